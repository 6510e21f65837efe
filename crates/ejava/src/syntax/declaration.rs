//! Parses the members of a class, and variables.

use super::tree::{
    ClassKind, Expr, ExprKind, Held, Initialiser, Method, Modifiers, Statement, StatementKind, TypeName,
    Variable,
};
use super::{Parsed, Parser};

pub(super) struct Parameters<'s> {
    pub all: Vec<Variable<'s>>,
    pub is_variadic: bool,
}

impl<'s> Parser<'s, '_> {
    pub(super) fn member(&mut self, class: usize) -> Parsed<()> {
        if self.eat(";") {
            return Ok(());
        }
        let mut modifiers = self.modifiers()?;
        let kind = self.file.classes[class].kind;
        if self.at_class() {
            if self.at("class") && !modifiers.is_static && kind != ClassKind::Interface && !self.is_lazy() {
                self.unsupported("inner classes", "make it a `static class`, or move it to the top level");
            }
            return self.class(modifiers, None);
        }
        if self.at("{") {
            let span = self.span();
            let (block, held) = self.held(|parser| parser.code(Self::bracketed_length, Self::block))?;
            let block = Statement { kind: StatementKind::Block(block.unwrap_or_default()), span };
            self.file.classes[class].initialisers.push(Initialiser::Block(modifiers, block, held));
            return Ok(());
        }
        let is_compact = |parser: &Self| kind == ClassKind::Record && parser.peek(1) == "{";
        let (result, Held { faults, .. }) = self.held(|parser| {
            parser.refuse_generics()?;
            let is_constructor = parser.is_name(0) && (parser.peek(1) == "(" || is_compact(parser));
            if is_constructor { Ok(None) } else { parser.type_name().map(Some) }
        })?;
        if let Some(ty) = result.filter(|_| self.peek(1) != "(") {
            if kind == ClassKind::Interface {
                (modifiers.is_static, modifiers.is_final) = (true, true);
            }
            let mut fields = Vec::new();
            while fields.is_empty() || self.eat(",") {
                let (field, mut held) = self.held(|parser| parser.field(modifiers, ty))?;
                held.faults.extend_from_slice(&faults);
                fields.push(Initialiser::Field(field, held));
            }
            self.file.classes[class].initialisers.extend(fields);
            return self.semicolon();
        }
        let (mut method, held) = self.held(|parser| parser.method(modifiers, result))?;
        method.held = Held { faults: [faults, held.faults].concat(), ..held };
        if kind == ClassKind::Interface {
            method.modifiers.is_abstract |= method.body.is_none();
            method.modifiers.is_public = !modifiers.is_private;
        }
        self.file.classes[class].methods.push(method);
        Ok(())
    }

    fn method(&mut self, modifiers: Modifiers, mut result: Option<TypeName<'s>>) -> Parsed<Method<'s>> {
        let name = self.name()?;
        // A compact constructor counts as implied until its record gives it parameters.
        let is_implied = self.at("{");
        let Parameters { all: parameters, is_variadic } =
            if is_implied { Parameters { all: Vec::new(), is_variadic: false } } else { self.parameters()? };
        if let Some(ty) = result {
            result = Some(self.brackets(ty)?);
        }
        if self.at("throws") {
            self.skip_to(&["{", ";"])?;
        }
        let errors = self.report.errors();
        let body = match self.eat(";") {
            true => None,
            false if !self.at("{") => Some(self.block()?),
            false => Some(self.code(Self::bracketed_length, Self::block)?.unwrap_or_default()),
        };
        let (end, damaged, held) = (self.previous(), self.report.errors() > errors, Held::default());
        Ok(Method { modifiers, result, name, parameters, is_variadic, body, end, damaged, is_implied, held })
    }

    pub(super) fn parameters(&mut self) -> Parsed<Parameters<'s>> {
        self.expect("(")?;
        // The receiver, which is there only to be annotated.
        if self.length_before(&[",", ")"]).is_some_and(|end| end > 1 && self.peek(end - 1) == "this") {
            self.skip_to(&[",", ")"])?;
            self.eat(",");
        }
        let mut is_variadic = false;
        let all = self.list(")", |parser| {
            let parameter;
            (parameter, is_variadic) = parser.parameter()?;
            Ok(parameter)
        })?;
        Ok(Parameters { all, is_variadic })
    }

    /// Also says whether it has `...`.
    pub(super) fn parameter(&mut self) -> Parsed<(Variable<'s>, bool)> {
        let modifiers = self.modifiers()?;
        let mut ty = self.type_name()?;
        let has_dots = (0..3).all(|ahead| self.peek(ahead) == ".");
        if has_dots {
            self.position += 3;
            self.add_dimension(&mut ty)?;
        }
        let name = self.name()?;
        Ok((Variable { modifiers, ty: self.brackets(ty)?, name, value: None }, has_dots))
    }

    fn field(&mut self, modifiers: Modifiers, ty: TypeName<'s>) -> Parsed<Variable<'s>> {
        self.variable(modifiers, ty, |parser| {
            let start = parser.span();
            let value = parser.code(|parser| parser.length_before(&[",", ";"]), Self::initial_value)?;
            value.map_or_else(|| parser.finish(start, ExprKind::Error), Ok)
        })
    }

    /// `a, b[] = {1}, c = 2`, without the `;`.
    pub(super) fn variables(&mut self, modifiers: Modifiers, ty: TypeName<'s>) -> Parsed<Vec<Variable<'s>>> {
        let mut variables = Vec::new();
        while variables.is_empty() || self.eat(",") {
            variables.push(self.variable(modifiers, ty, Self::initial_value)?);
        }
        Ok(variables)
    }

    fn variable(
        &mut self,
        modifiers: Modifiers,
        ty: TypeName<'s>,
        value: impl FnOnce(&mut Self) -> Parsed<Expr<'s>>,
    ) -> Parsed<Variable<'s>> {
        let name = self.name()?;
        let ty = self.brackets(ty)?;
        let value = if self.eat("=") { Some(value(self)?) } else { None };
        Ok(Variable { modifiers, ty, name, value })
    }

    pub(super) fn initial_value(&mut self) -> Parsed<Expr<'s>> {
        if self.at("{") { self.array_literal(None) } else { self.expression() }
    }

    pub(super) fn array_literal(&mut self, ty: Option<TypeName<'s>>) -> Parsed<Expr<'s>> {
        let start = self.advance().span;
        let elements = self.nested(|parser| parser.list("}", Self::initial_value))?;
        self.finish(start, ExprKind::ArrayLiteral(ty, elements))
    }
}
