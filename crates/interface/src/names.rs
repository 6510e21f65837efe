//! Matches the names that people write to those of the source, and quotes them in messages.

const CHARACTERS_SHOWN: usize = 40;
const NAMES_SHOWN: usize = 12;

/// What is left of a name when letter case, spaces, underscores and hyphens do not count.
pub fn folded(name: &str) -> impl Iterator<Item = char> {
    let is_filler = |letter: char| letter.is_whitespace() || matches!(letter, '_' | '-' | '\u{feff}');
    name.chars().filter(move |&letter| !is_filler(letter)).flat_map(char::to_lowercase)
}

/// The place of the name that is `written`, or else of the only one that folds to the same.
pub fn find<'a>(mut names: impl Iterator<Item = &'a str> + Clone, written: &str) -> Option<usize> {
    let mut alike = names.clone().enumerate().filter(|(_, name)| folded(name).eq(folded(written)));
    let only_alike = || alike.next().filter(|_| alike.next().is_none()).map(|(place, _)| place);
    names.position(|name| name == written.trim()).or_else(only_alike)
}

/// A user's text, cut short.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(CHARACTERS_SHOWN) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// The first few, quoted.
pub fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let mut shown: Vec<_> = names.by_ref().take(NAMES_SHOWN).map(quoted).collect();
    shown.extend(names.next().map(|_| "…".into()));
    if shown.is_empty() { "none".into() } else { shown.join(", ") }
}
