//! Parses types, and looks ahead for them.

use juliet_diagnostic::Diagnostic;

use super::token::{Kind, is_primitive};
use super::tree::{Name, TypeName};
use super::{Parsed, Parser, Reported};
use crate::limits::MAX_DIMENSIONS;

/// How far a `<` is followed to see whether it opens type arguments.
const LOOKAHEAD: usize = 200;

impl<'s> Parser<'s, '_> {
    fn is_type_word(&self, ahead: usize) -> bool {
        self.is_name(ahead) || is_primitive(self.peek(ahead))
    }

    /// Where the type ends that starts so far ahead, if one does.
    pub(super) fn type_end(&self, mut ahead: usize) -> Option<usize> {
        loop {
            ahead = self.is_type_word(ahead).then_some(ahead + 1)?;
            if self.peek(ahead) == "<" {
                ahead = self.type_arguments_end(ahead)?;
            }
            if self.peek(ahead) != "." {
                break;
            }
            ahead += 1;
        }
        while self.peek(ahead) == "[" && self.peek(ahead + 1) == "]" {
            ahead += 2;
        }
        Some(ahead)
    }

    pub(super) fn type_arguments_end(&self, start: usize) -> Option<usize> {
        let mut depth = 0_usize;
        for ahead in start..start + LOOKAHEAD {
            match self.peek(ahead) {
                "<" => depth += 1,
                closing @ (">" | ">>" | ">>>") => depth = depth.checked_sub(closing.len())?,
                "," | "." | "?" | "&" | "[" | "]" | "@" => {}
                _ if self.token(ahead).kind == Kind::Word => {}
                _ => return None,
            }
            if depth == 0 {
                return Some(ahead + 1);
            }
        }
        None
    }

    /// A type's name with any qualifiers before it.
    pub(super) fn type_word(&mut self) -> Parsed<Name<'s>> {
        self.skip_annotations()?;
        if !self.is_type_word(0) {
            return Err(self.missing(self.span(), "a type"));
        }
        let first = self.advance().span;
        while self.at(".") && (self.is_name(1) || self.peek(1) == "@") {
            self.advance();
            self.skip_annotations()?;
            self.name()?;
        }
        let span = first.to(self.previous());
        Ok(Name { text: self.text_of(span), span })
    }

    pub(super) fn type_name(&mut self) -> Parsed<TypeName<'s>> {
        let name = self.type_word()?;
        self.refuse_generics()?;
        self.brackets(TypeName { name, dimensions: 0 })
    }

    /// Goes on after the type arguments, if the fault may never matter.
    pub(super) fn refuse_generics(&mut self) -> Parsed<()> {
        if self.at("<") {
            self.unsupported("generics or collections", "use an array, or a class for each type");
            if !self.is_lazy() {
                return Err(Reported);
            }
            self.skip_type_arguments()?;
        }
        Ok(())
    }

    pub(super) fn skip_type_arguments(&mut self) -> Parsed<()> {
        let mut depth = 0_usize;
        while depth > 0 || self.at("<") {
            match self.peek(0) {
                "<" => depth += 1,
                closing @ (">" | ">>" | ">>>") => depth = depth.saturating_sub(closing.len()),
                ";" | "" => return Err(self.missing(self.span(), "`>`")),
                _ => {}
            }
            self.advance();
            while depth == 0 && self.at(".") && self.is_name(1) {
                self.position += 2;
            }
        }
        Ok(())
    }

    pub(super) fn brackets(&mut self, mut ty: TypeName<'s>) -> Parsed<TypeName<'s>> {
        self.skip_annotations()?;
        while self.at("[") && self.peek(1) == "]" {
            self.add_dimension(&mut ty)?;
            self.position += 2;
            self.skip_annotations()?;
        }
        if self.at("[") {
            let fault = Diagnostic::error("a type does not give an array's length")
                .hint("write it as `int[] a = new int[10];`");
            return Err(self.fail(self.span(), fault));
        }
        Ok(ty)
    }

    pub(super) fn add_dimension(&mut self, ty: &mut TypeName) -> Parsed<()> {
        if ty.dimensions >= MAX_DIMENSIONS {
            return Err(
                self.stop_at_limit(format!("this array is past the limit of {MAX_DIMENSIONS} dimensions"))
            );
        }
        ty.dimensions += 1;
        Ok(())
    }
}
