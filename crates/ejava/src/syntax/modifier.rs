//! Parses modifiers and annotations.

use super::token::{Kind, is_modifier};
use super::tree::{Annotation, Modifiers, Name};
use super::{Parsed, Parser, Reported};

const JULIETS: [&str; 7] = ["Secret", "Kept", "Range", "Decimals", "Hashed", "Text", "MaxRounds"];

impl<'s> Parser<'s, '_> {
    pub(super) fn modifiers(&mut self) -> Parsed<Modifiers> {
        let first = self.file.annotations.len() as u32;
        let mut modifiers = Modifiers::default();
        loop {
            match self.peek(0) {
                "@" if self.peek(1) != "interface" => {
                    self.annotation(&mut modifiers)?;
                    continue;
                }
                "static" => modifiers.is_static = true,
                "final" => modifiers.is_final = true,
                "public" => modifiers.is_public = true,
                "private" => modifiers.is_private = true,
                "abstract" => modifiers.is_abstract = true,
                "protected" | "default" => {}
                "sealed" if is_modifier(self.peek(1)) || matches!(self.peek(1), "class" | "interface") => {}
                "non" if self.peek(1) == "-" && self.peek(2) == "sealed" => self.position += 2,
                word if is_modifier(word) && self.is_lazy() => {}
                word if is_modifier(word) => {
                    self.unsupported(&format!("`{word}`"), "remove it");
                }
                _ => {
                    return Ok(Modifiers {
                        annotations: (first, self.file.annotations.len() as u32),
                        ..modifiers
                    });
                }
            }
            self.advance();
        }
    }

    /// Those within a type.
    pub(super) fn skip_annotations(&mut self) -> Parsed<()> {
        while self.at("@") {
            self.annotation(&mut Modifiers::default())?;
        }
        Ok(())
    }

    pub(super) fn annotation(&mut self, modifiers: &mut Modifiers) -> Parsed<()> {
        self.advance();
        let (mut name, mut package) = (self.name()?, None);
        while self.eat(".") {
            package = Some(std::mem::replace(&mut name, self.name()?).text);
        }
        let is_juliets = JULIETS.contains(&name.text)
            && package
                .map_or_else(|| !self.is_imported_from_elsewhere(name.text), |package| package == "juliet");
        match name.text {
            "Override" => modifiers.overrides = true,
            "SuppressWarnings" if self.is_lazy() && self.at("(") => {
                let length = self.bracketed_length().unwrap_or(0);
                modifiers.wraps |= (0..length).any(|ahead| silences_wraps(self.peek(ahead)));
                self.skip_bracketed()?;
            }
            "SuppressWarnings" => {
                self.expect("(")?;
                let names =
                    if self.eat("{") { self.list("}", Self::warning)? } else { vec![self.warning()?] };
                self.expect(")")?;
                modifiers.wraps |= names.into_iter().any(silences_wraps);
            }
            _ if self.is_lazy() && is_juliets => {
                let argument = |parser: &mut Self| {
                    let mut name = Name { text: "value", span: parser.span() };
                    if parser.peek(1) == "=" {
                        name = parser.name()?;
                        parser.advance();
                    }
                    Ok((name, parser.nested(Self::initial_value)?))
                };
                let arguments = if self.eat("(") { self.list(")", argument)? } else { Vec::new() };
                self.file.annotations.push(Annotation { name, arguments });
            }
            _ if self.is_lazy() && self.at("(") => self.skip_bracketed()?,
            "Deprecated" | "FunctionalInterface" => {}
            _ if self.is_lazy() => {}
            other => {
                let instead = match is_juliets {
                    true => "it is for plain Java, whose entry has a `@Secret` parameter",
                    false => "the annotations are `@Override` and `@SuppressWarnings(\"wrap\")`",
                };
                self.report.unsupported(name.span, &format!("the annotation `@{other}`"), instead);
                if self.at("(") {
                    return Err(Reported);
                }
            }
        }
        Ok(())
    }

    fn is_imported_from_elsewhere(&self, name: &str) -> bool {
        self.file
            .imports
            .iter()
            .any(|import| import.member.as_deref() == Some(name) && import.owner != "juliet")
    }

    fn warning(&mut self) -> Parsed<&'s str> {
        if self.token(0).kind != Kind::Text {
            return Err(self.missing(self.span(), "the name of a warning, such as `\"wrap\"`"));
        }
        Ok(self.advance().text)
    }
}

fn silences_wraps(warning: &str) -> bool {
    matches!(warning, "\"wrap\"" | "\"all\"")
}
