//! Parses a file's package and imports, and the outlines of its classes, interfaces and enums.

use juliet_diagnostic::{Diagnostic, Span};

use super::tree::{Class, ClassKind, ExprKind, Import, Initialiser, Modifiers, Name, TypeName, Variable};
use super::{Parsed, Parser};
use crate::limits::MAX_IMPORTS;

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
            return self.import();
        }
        if self.eat("package") {
            self.file.package = self.path()?.join(".");
            return self.semicolon();
        }
        let modifiers = self.modifiers()?;
        if !self.at_class() {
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

    /// Names parted by dots, up to any `.*`.
    fn path(&mut self) -> Parsed<Vec<&'s str>> {
        let mut path = vec![self.name()?.text];
        while self.peek(1) != "*" && self.eat(".") {
            path.push(self.name()?.text);
        }
        Ok(path)
    }

    fn import(&mut self) -> Parsed<()> {
        if self.file.imports.len() == MAX_IMPORTS {
            return Err(self.stop_at_limit(format!("this file is past the limit of {MAX_IMPORTS} imports")));
        }
        self.advance();
        let (is_static, mut path) = (self.eat("static"), self.path()?);
        let member = if self.eat(".") && self.eat("*") { None } else { path.pop().map(str::to_owned) };
        self.file.imports.push(Import { is_static, owner: path.join("."), member });
        self.semicolon()
    }

    pub(super) fn at_class(&self) -> bool {
        match self.peek(0) {
            "class" | "interface" | "enum" => true,
            "record" => self.has_records && self.is_name(1) && matches!(self.peek(2), "(" | "<"),
            word => word == "@" && self.peek(1) == "interface",
        }
    }

    /// `scope` is for a class within a method.
    pub(super) fn class(&mut self, modifiers: Modifiers, scope: Option<Span>) -> Parsed<()> {
        if self.eat("@") {
            self.skip_to(&["{"])?;
            return self.skip_bracketed();
        }
        let kind = match self.advance().text {
            "interface" => ClassKind::Interface,
            "enum" => ClassKind::Enum,
            "record" => ClassKind::Record,
            _ => ClassKind::Class,
        };
        let is_abstract = modifiers.is_abstract || kind == ClassKind::Interface;
        let modifiers =
            Modifiers { is_abstract, is_final: modifiers.is_final || kind == ClassKind::Record, ..modifiers };
        let name = self.name()?;
        let mut class = self.empty_class(kind, modifiers, name, scope);
        let (components, held) = self.held(|parser| {
            parser.refuse_generics()?;
            let components = if kind == ClassKind::Record { Some(parser.parameters()?) } else { None };
            parser.supertypes(&mut class)?;
            Ok(components)
        })?;
        class.faults = held.faults;
        let index = self.class_body(class)?;
        components.into_iter().for_each(|components| self.complete_record(index, components));
        Ok(())
    }

    fn empty_class(
        &self,
        kind: ClassKind,
        modifiers: Modifiers,
        name: Name<'s>,
        scope: Option<Span>,
    ) -> Class<'s> {
        Class {
            kind,
            modifiers,
            name,
            parent: None,
            interfaces: Vec::new(),
            outer: self.class,
            scope,
            initialisers: Vec::new(),
            methods: Vec::new(),
            faults: Vec::new(),
        }
    }

    fn supertypes(&mut self, class: &mut Class<'s>) -> Parsed<()> {
        if class.kind == ClassKind::Class && self.eat("extends") {
            class.parent = Some(self.type_word()?);
            self.refuse_generics()?;
        }
        let mut has_more =
            self.eat(if class.kind == ClassKind::Interface { "extends" } else { "implements" });
        while has_more {
            let interface = self.type_word()?;
            // Nothing can be held as a generic interface, such as `Comparable`, so the class does without it.
            if self.at("<") {
                self.skip_type_arguments()?;
            } else {
                class.interfaces.push(interface);
            }
            has_more = self.eat(",");
        }
        if self.at("permits") { self.skip_to(&["{"]) } else { Ok(()) }
    }

    /// Gives the class's index.
    fn class_body(&mut self, class: Class<'s>) -> Parsed<usize> {
        self.expect("{")?;
        let (index, name) = (self.file.classes.len(), class.name);
        let has_constants = class.kind == ClassKind::Enum && class.parent.is_none();
        self.file.classes.push(class);
        let around = (self.class.replace(index), self.tallest_in_switch.take());
        let start = self.position;
        if has_constants && self.nested(|parser| parser.enum_constants(index)).is_err() {
            self.recover(start);
        }
        while !self.at("}") && !self.at_end() {
            let start = self.position;
            if self.nested(|parser| parser.member(index)).is_err() {
                self.recover(start);
            }
        }
        (self.class, self.tallest_in_switch) = around;
        self.close_brace(name.span);
        Ok(index)
    }

    pub(super) fn close_brace(&mut self, opened: Span) {
        if !self.eat("}") {
            let fault = Diagnostic::error("expected `}`, found the end of the file")
                .note_at(self.report.sources.locate(opened), "this is never closed");
            self.fail(self.previous(), fault);
        }
    }

    /// Each becomes a static field.
    fn enum_constants(&mut self, class: usize) -> Parsed<()> {
        let ty = TypeName { name: self.file.classes[class].name, dimensions: 0 };
        let modifiers = Modifiers { is_static: true, is_final: true, ..Modifiers::default() };
        while !matches!(self.peek(0), "}" | ";" | ",") {
            self.skip_annotations()?;
            let name = self.name()?;
            let (arguments, held) = self.held(|parser| match parser.at("(") {
                true => parser.code(Self::bracketed_length, Self::arguments),
                false => Ok(None),
            })?;
            let mut body = None;
            if self.at("{") {
                let nameless =
                    self.empty_class(ClassKind::Enum, Modifiers::default(), name, Some(Span::default()));
                body = Some(self.class_body(Class { parent: Some(ty.name), ..nameless })? - class);
            }
            let ordinal = self.file.classes[class].initialisers.len() as u32;
            let value =
                self.finish(name.span, ExprKind::EnumConstant(ordinal, arguments.unwrap_or_default(), body))?;
            let field = Variable { modifiers, ty, name, value: Some(value) };
            self.file.classes[class].initialisers.push(Initialiser::Field(field, held));
            if !self.eat(",") {
                break;
            }
        }
        self.eat(",");
        if self.at("}") { Ok(()) } else { self.expect(";") }
    }
}
