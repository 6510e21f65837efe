//! Parses classes, their members, types and modifiers.

use juliet_diagnostic::Diagnostic;

use super::token::{Kind, is_modifier, is_primitive};
use super::tree::{Class, Expr, ExprKind, Initialiser, Method, Modifiers, Name, TypeName, Variable};
use super::{Parsed, Parser, Reported};
use crate::limits::MAX_DIMENSIONS;

impl<'s> Parser<'s, '_> {
    pub(super) fn classes(&mut self) {
        while !self.at_end() {
            let start = self.position;
            if self.top_level().is_err() {
                self.recover(start);
            }
        }
    }

    fn top_level(&mut self) -> Parsed<()> {
        if self.eat(";") {
            return Ok(());
        }
        if self.at("import") {
            let instead = "remove this line: a program is one file, and `Math` and `Integer` are built in";
            return Err(self.unsupported("`import`", instead));
        }
        if self.eat("package") {
            self.name()?;
            while self.eat(".") {
                self.name()?;
            }
            return self.semicolon();
        }
        let modifiers = self.modifiers()?;
        self.refuse_other_types()?;
        if !self.at("class") {
            let fault = Diagnostic::error(format!("expected a class, found `{}`", self.peek(0)))
                .hint("put code inside `class Main { public static void main(String[] args) { ... } }`");
            self.fail(self.span(), fault);
            while !self.at_end() && !self.at("class") {
                let word = self.advance().text;
                self.file.skipped.insert(word);
            }
            return Ok(());
        }
        self.class(modifiers, None)
    }

    fn refuse_other_types(&mut self) -> Parsed<()> {
        Err(match self.peek(0) {
            "interface" => self.unsupported("`interface`", "use an `abstract class`"),
            "enum" => self.unsupported("`enum`", "use `static final int` constants"),
            "record" if self.is_name(1) && self.peek(2) == "(" => {
                self.unsupported("`record`", "use a class with fields and a constructor")
            }
            _ => return Ok(()),
        })
    }

    fn class(&mut self, modifiers: Modifiers, outer: Option<usize>) -> Parsed<()> {
        self.advance();
        let name = self.name()?;
        self.refuse_generics()?;
        let parent = if self.eat("extends") { Some(self.name()?) } else { None };
        if self.at("implements") {
            self.unsupported("`implements`", "extend an `abstract class`");
            self.skip_names();
        }
        self.expect("{")?;
        let index = self.file.classes.len();
        self.file.classes.push(Class {
            modifiers,
            name,
            parent,
            outer,
            initialisers: vec![],
            methods: vec![],
        });
        while !self.at("}") && !self.at_end() {
            let start = self.position;
            if self.nested(|parser| parser.member(index)).is_err() {
                self.recover(start);
            }
        }
        self.close_brace(name.span);
        Ok(())
    }

    pub(super) fn close_brace(&mut self, opened: juliet_diagnostic::Span) {
        if !self.eat("}") {
            let fault = Diagnostic::error("expected `}`, found the end of the file")
                .note_at(self.report.source.locate(opened), "this is never closed");
            self.fail(self.previous(), fault);
        }
    }

    fn skip_names(&mut self) {
        self.advance();
        while self.is_name(0) || self.at(",") || self.at(".") {
            self.advance();
        }
    }

    fn member(&mut self, class: usize) -> Parsed<()> {
        if self.eat(";") {
            return Ok(());
        }
        let modifiers = self.modifiers()?;
        self.refuse_other_types()?;
        self.refuse_generics()?;
        if self.at("class") {
            if !modifiers.is_static {
                self.unsupported("inner classes", "make it a `static class`, or move it to the top level");
            }
            return self.class(modifiers, Some(class));
        }
        if self.at("{") {
            let block = Initialiser::Block(modifiers, self.statement()?);
            self.file.classes[class].initialisers.push(block);
            return Ok(());
        }
        let result = if self.is_name(0) && self.peek(1) == "(" { None } else { Some(self.type_name()?) };
        if let Some(ty) = result.filter(|_| self.peek(1) != "(") {
            let fields = self.variables(modifiers, ty)?;
            self.file.classes[class].initialisers.extend(fields.into_iter().map(Initialiser::Field));
            return self.semicolon();
        }
        let method = self.method(modifiers, result)?;
        self.file.classes[class].methods.push(method);
        Ok(())
    }

    fn method(&mut self, modifiers: Modifiers, result: Option<TypeName<'s>>) -> Parsed<Method<'s>> {
        let name = self.name()?;
        self.expect("(")?;
        let parameters = self.list(")", Self::parameter)?;
        if self.at("throws") {
            self.unsupported("exceptions", "remove the `throws` clause");
            self.skip_names();
        }
        let errors = self.report.errors();
        let body = if self.eat(";") { None } else { Some(self.block()?) };
        let damaged = self.report.errors() > errors;
        Ok(Method { modifiers, result, name, parameters, body, end: self.previous(), damaged })
    }

    pub(super) fn parameter(&mut self) -> Parsed<Variable<'s>> {
        let modifiers = self.modifiers()?;
        let mut ty = self.type_name()?;
        if (0..3).all(|ahead| self.peek(ahead) == ".") {
            if ty.name.text != "String" {
                self.unsupported("variable arguments", "take an array");
            }
            self.position += 3;
            ty.dimensions += 1;
        }
        let name = self.name()?;
        Ok(Variable { modifiers, ty: self.brackets(ty)?, name, value: None })
    }

    /// `a, b[] = {1}, c = 2`, without the `;`.
    pub(super) fn variables(&mut self, modifiers: Modifiers, ty: TypeName<'s>) -> Parsed<Vec<Variable<'s>>> {
        let mut variables = Vec::new();
        loop {
            let name = self.name()?;
            let ty = self.brackets(ty)?;
            let value = if self.eat("=") { Some(self.initial_value()?) } else { None };
            variables.push(Variable { modifiers, ty, name, value });
            if !self.eat(",") {
                return Ok(variables);
            }
        }
    }

    pub(super) fn initial_value(&mut self) -> Parsed<Expr<'s>> {
        if self.at("{") { self.array_literal(None) } else { self.expression() }
    }

    pub(super) fn array_literal(&mut self, ty: Option<TypeName<'s>>) -> Parsed<Expr<'s>> {
        let start = self.advance().span;
        let elements = self.nested(|parser| parser.list("}", Self::initial_value))?;
        self.finish(start, ExprKind::ArrayLiteral(ty, elements))
    }

    pub(super) fn is_type_word(&self, ahead: usize) -> bool {
        self.is_name(ahead) || is_primitive(self.peek(ahead))
    }

    pub(super) fn type_word(&mut self) -> Parsed<Name<'s>> {
        if !self.is_type_word(0) {
            return Err(self.missing(self.span(), "a type"));
        }
        let name = self.advance();
        if self.at(".") && self.is_name(1) {
            return Err(self.unsupported("qualified type names", "write the name of the class alone"));
        }
        Ok(name)
    }

    pub(super) fn type_name(&mut self) -> Parsed<TypeName<'s>> {
        let name = self.type_word()?;
        self.refuse_generics()?;
        self.brackets(TypeName { name, dimensions: 0 })
    }

    pub(super) fn refuse_generics(&mut self) -> Parsed<()> {
        if self.at("<") {
            return Err(self.unsupported("generics or collections", "use an array, or a class for each type"));
        }
        Ok(())
    }

    pub(super) fn brackets(&mut self, mut ty: TypeName<'s>) -> Parsed<TypeName<'s>> {
        while self.at("[") && self.peek(1) == "]" {
            self.add_dimension(&mut ty)?;
            self.position += 2;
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

    pub(super) fn modifiers(&mut self) -> Parsed<Modifiers> {
        let mut modifiers = Modifiers::default();
        loop {
            match self.peek(0) {
                "@" => {
                    self.annotation(&mut modifiers)?;
                    continue;
                }
                "static" => modifiers.is_static = true,
                "final" => modifiers.is_final = true,
                "private" => modifiers.is_private = true,
                "abstract" => modifiers.is_abstract = true,
                "public" | "protected" => {}
                word if is_modifier(word) => {
                    self.unsupported(&format!("`{word}`"), "remove it");
                }
                _ => return Ok(modifiers),
            }
            self.advance();
        }
    }

    pub(super) fn annotation(&mut self, modifiers: &mut Modifiers) -> Result<(), Reported> {
        self.advance();
        let name = self.name()?;
        match name.text {
            "Override" => modifiers.overrides = true,
            "Deprecated" => {}
            "SuppressWarnings" => {
                self.expect("(")?;
                let names =
                    if self.eat("{") { self.list("}", Self::warning)? } else { vec![self.warning()?] };
                self.expect(")")?;
                modifiers.wraps |= names.iter().any(|name| matches!(*name, "\"wrap\"" | "\"all\""));
            }
            other => {
                let instead = "the annotations are `@Override` and `@SuppressWarnings(\"wrap\")`";
                self.report.unsupported(name.span, &format!("the annotation `@{other}`"), instead);
                if self.at("(") {
                    return Err(Reported);
                }
            }
        }
        Ok(())
    }

    fn warning(&mut self) -> Parsed<&'s str> {
        if self.token(0).kind != Kind::Text {
            return Err(self.missing(self.span(), "the name of a warning, such as `\"wrap\"`"));
        }
        Ok(self.advance().text)
    }
}
