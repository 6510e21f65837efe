//! Draws a diagnostic with its source line.

use std::borrow::Cow;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::{Diagnostic, Location, Severity};

/// A message may quote the user's text, which can be of any length.
const MESSAGE_BYTES: usize = 1000;

/// How a diagnostic is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Text alone.
    Plain,
    /// With colours, for a terminal.
    Coloured,
}

/// Escapes what could break a line, drive a terminal or reorder text. Tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |character: char| {
        (character.is_control() && character != '\t')
            || matches!(character, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
            || matches!(character, '\u{61c}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// Keeps both ends of a long message, as the cause often follows the quotation.
fn bounded(message: &str) -> Cow<'_, str> {
    if message.len() <= MESSAGE_BYTES {
        return printable(message);
    }
    let head = &message[..message.floor_char_boundary(MESSAGE_BYTES / 4)];
    let tail = &message[message.floor_char_boundary(message.len() - MESSAGE_BYTES / 4)..];
    format!("{}...{}", printable(head), printable(tail)).into()
}

fn show(location: &Location) -> Element<'_> {
    let (file, line) = (printable(location.file()), location.line() as usize);
    let Some(excerpt) = location.0.excerpt.as_ref().filter(|excerpt| !excerpt.text.is_empty()) else {
        return Origin::path(file).line(line).into();
    };
    let escaped = |offset: usize| printable(&excerpt.text[..offset]).len();
    let mark = AnnotationKind::Primary.span(escaped(excerpt.marked.start)..escaped(excerpt.marked.end));
    Snippet::source(printable(&excerpt.text)).path(file).line_start(line).annotation(mark).into()
}

impl Diagnostic {
    /// The text to show, with no final newline. It holds `file:line` where there is a location.
    pub fn render(&self, style: Style) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let unplaced = self.notes.iter().filter(|note| note.location.is_none());
        let main = Group::with_title(level.primary_title(bounded(&self.message)))
            .elements(self.location.as_ref().map(show))
            .elements(unplaced.map(|note| Level::NOTE.message(bounded(&note.message))))
            .elements(self.hint.as_ref().map(|hint| Level::HELP.message(bounded(&hint.text))));
        let placed = self.notes.iter().filter_map(|note| {
            Some(Level::NOTE.secondary_title(bounded(&note.message)).element(show(note.location.as_ref()?)))
        });
        let renderer = match style {
            Style::Plain => Renderer::plain(),
            Style::Coloured => Renderer::styled(),
        };
        renderer.render(&std::iter::once(main).chain(placed).collect::<Vec<_>>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    #[test]
    fn shows_the_line_and_what_to_write() {
        let source = Source::new("a.ejava", "one\r\nint x = y;\n");
        let shown = Diagnostic::error("no `y`").at(source.locate(12..13)).hint("declare it").to_string();
        let expected =
            "error: no `y`\n --> a.ejava:2:9\n  |\n2 | int x = y;\n  |         ^\n  |\n  = help: declare it";
        assert_eq!(shown, expected);
    }

    #[test]
    fn every_span_of_any_text_gives_short_clean_text_with_file_and_line() {
        let long = format!("\n{}\x1b[2J\t\u{202e}{}\n\n", "日".repeat(90), "é\u{7}".repeat(60));
        for text in ["", "\n", "a", " \t ", &long] {
            let source = Source::new("f", text);
            for start in 0..text.len() + 2 {
                for length in [0, 1, 1000] {
                    let location = source.locate(start..start + length);
                    let wanted = format!("f:{}", location.line());
                    let shown = Diagnostic::warning(text.repeat(9)).at(location).to_string();
                    assert!(shown.contains(&wanted) && shown.len() < 3000, "{shown}");
                    assert!(!shown.contains(['\x1b', '\u{7}', '\u{202e}']), "{shown}");
                }
            }
        }
    }

    #[test]
    fn a_line_without_text_is_still_named() {
        assert!(Diagnostic::error("e").at(Location::new("p.jal", 7)).to_string().contains("p.jal:7"));
    }
}
