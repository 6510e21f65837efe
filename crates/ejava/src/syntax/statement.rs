//! Parses statements.

use juliet_diagnostic::{Diagnostic, Span};

use super::token::{is_modifier, is_primitive};
use super::tree::{Case, Expr, ExprKind, FirstTest, ForEach, If, Loop, Modifiers, Statement, StatementKind};
use super::{Parsed, Parser};

/// Parses what follows `->` in the case at a span.
type Arm<P, S> = fn(&mut P, Span) -> Parsed<Vec<S>>;

impl<'s> Parser<'s, '_> {
    pub(super) fn block(&mut self) -> Parsed<Vec<Statement<'s>>> {
        let opened = self.span();
        self.expect("{")?;
        let first_class = self.file.classes.len();
        let statements = self.statements_until(&["}"]);
        self.close_brace(opened);
        let end = self.previous().end;
        for scope in self.file.classes[first_class..].iter_mut().filter_map(|class| class.scope.as_mut()) {
            scope.end = scope.end.min(end);
        }
        Ok(statements)
    }

    fn statements_until(&mut self, ends: &[&str]) -> Vec<Statement<'s>> {
        let mut statements = Vec::new();
        while !ends.contains(&self.peek(0)) && !self.at_end() {
            let start = self.position;
            match self.statement() {
                Ok(statement) => statements.push(statement),
                Err(_) => self.recover(start),
            }
        }
        statements
    }

    pub(super) fn statement(&mut self) -> Parsed<Statement<'s>> {
        self.nested(Self::bare_statement)
    }

    fn bare_statement(&mut self) -> Parsed<Statement<'s>> {
        let span = self.span();
        Ok(Statement { span, kind: self.statement_kind()? })
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind<'s>> {
        match self.peek(0) {
            "{" => Ok(StatementKind::Block(self.block()?)),
            ";" => {
                self.advance();
                Ok(StatementKind::Block(Vec::new()))
            }
            "@" => self.annotated(),
            "if" => Ok(StatementKind::If(self.branches()?)),
            "oblivious" if self.peek(1) == "if" => {
                self.advance();
                Ok(StatementKind::ObliviousIf(self.branches()?))
            }
            "oblivious" if matches!(self.peek(1), "while" | "for" | "switch") => {
                let instead = "loop to a plaintext bound, with `oblivious if` in the body";
                Err(self.unsupported(&format!("`oblivious {}`", self.peek(1)), instead))
            }
            "while" | "do" => self.while_loop(),
            "for" => self.for_loop(),
            "switch" => {
                let (subject, cases) = self.switch(Self::statement_arm)?;
                Ok(StatementKind::Switch(subject, cases))
            }
            "break" | "continue" | "return" | "throw" => self.jump(),
            "yield" if self.at_yield() => self.jump(),
            "try" if self.is_lazy() => {
                Err(self.unsupported("`try`, `catch` or `finally`", "test for the fault first, with `if`"))
            }
            "try" => {
                Err(self.unsupported("exceptions", "return a value that says what went wrong, and test it"))
            }
            "assert" => {
                self.skip_to(&[";"])?;
                self.advance();
                Ok(StatementKind::Assert)
            }
            "synchronized" => Err(self.unsupported("threads", "remove it: encrypted work uses every core")),
            "goto" => Err(self.unsupported("`goto`", "use a labelled `break` or `continue`")),
            _ if self.at_class() => self.local_class(Modifiers::default()),
            _ if self.peek(1) == ":" && self.is_name(0) => {
                let label = self.advance();
                self.advance();
                Ok(StatementKind::Labelled(label, Box::new(self.body()?)))
            }
            _ => {
                let kind = self.simple()?;
                self.semicolon()?;
                Ok(kind)
            }
        }
    }

    fn at_yield(&self) -> bool {
        let is_variable = matches!(self.peek(1), "." | "[" | ":")
            || (self.peek(1).ends_with('=') && self.peek(1).len() <= 4)
            || (matches!(self.peek(1), "++" | "--") && self.peek(2) == ";");
        self.tallest_in_switch.is_some() && !is_variable
    }

    /// Records, enums and interfaces are static, so they need nothing of the method around them.
    fn local_class(&mut self, modifiers: Modifiers) -> Parsed<StatementKind<'s>> {
        if self.at("class") {
            return Err(self.unsupported("classes declared inside a method", "write it outside the method"));
        }
        // The block around it ends the scope.
        self.class(modifiers, Some(Span { end: u32::MAX, ..self.span() }))?;
        Ok(StatementKind::Block(Vec::new()))
    }

    fn annotated(&mut self) -> Parsed<StatementKind<'s>> {
        let mut modifiers = Modifiers::default();
        self.annotation(&mut modifiers)?;
        let statement = self.statement()?;
        Ok(if modifiers.wraps { StatementKind::Wrapping(Box::new(statement)) } else { statement.kind })
    }

    /// A declaration or an expression, without the `;`.
    fn simple(&mut self) -> Parsed<StatementKind<'s>> {
        if !self.at_declaration() {
            return Ok(StatementKind::Expr(self.expression()?));
        }
        let start = self.span();
        let modifiers = self.modifiers()?;
        if self.at("class") {
            return self.local_class(modifiers);
        }
        let ty = self.type_name()?;
        if self.peek(1) == "(" {
            let fault = Diagnostic::error("a method cannot be declared inside another")
                .hint("close the method before it with `}`");
            return Err(self.fail(start, fault));
        }
        if modifiers.is_static || modifiers.is_private || modifiers.is_abstract {
            self.report.error(start, "a local variable can only be `final`", "make it a field of the class");
        }
        Ok(StatementKind::Declare(self.variables(modifiers, ty)?))
    }

    fn at_declaration(&self) -> bool {
        is_modifier(self.peek(0))
            || is_primitive(self.peek(0))
            || self.type_end(0).is_some_and(|end| self.is_name(end) || self.peek(end - 1) == "]")
    }

    /// The statement that a condition, loop or label governs.
    fn body(&mut self) -> Parsed<Statement<'s>> {
        // Braces count as one level with the statement that they belong to.
        let body = if self.at("{") { self.bare_statement()? } else { self.statement()? };
        let mut inner = &body;
        while let StatementKind::Wrapping(wrapped) = &inner.kind {
            inner = wrapped;
        }
        if matches!(inner.kind, StatementKind::Declare(_)) {
            self.report.error(body.span, "a declaration cannot stand here alone", "put it inside `{ }`");
        }
        Ok(body)
    }

    fn condition(&mut self) -> Parsed<Expr<'s>> {
        self.expect("(")?;
        let condition = self.expression()?;
        self.expect(")")?;
        Ok(condition)
    }

    fn branches(&mut self) -> Parsed<Box<If<'s>>> {
        self.advance();
        let (condition, then) = (self.condition()?, self.body()?);
        let otherwise = match self.eat("else") {
            true if self.at("if") || self.peek(1) == "if" && self.at("oblivious") => {
                Some(self.chained(Self::bare_statement)?)
            }
            true => Some(self.body()?),
            false => None,
        };
        Ok(Box::new(If { condition, then, otherwise }))
    }

    fn while_loop(&mut self) -> Parsed<StatementKind<'s>> {
        let (first_test, condition, body) = if self.advance().text == "while" {
            (FirstTest::BeforeBody, self.condition()?, self.body()?)
        } else {
            let body = self.body()?;
            self.expect("while")?;
            let condition = self.condition()?;
            self.semicolon()?;
            (FirstTest::AfterBody, condition, body)
        };
        let condition = Some(condition);
        Ok(StatementKind::Loop(Box::new(Loop { start: vec![], first_test, condition, step: vec![], body })))
    }

    fn for_loop(&mut self) -> Parsed<StatementKind<'s>> {
        self.advance();
        self.expect("(")?;
        let simple = |parser: &mut Self| Ok(Statement { span: parser.span(), kind: parser.simple()? });
        let colon = (2..80).find(|&ahead| matches!(self.peek(ahead), ":" | ";" | "=" | ")"));
        if colon.is_some_and(|ahead| self.peek(ahead) == ":") {
            let (variable, _) = self.parameter()?;
            self.expect(":")?;
            let array = self.expression()?;
            self.expect(")")?;
            return Ok(StatementKind::ForEach(Box::new(ForEach { variable, array, body: self.body()? })));
        }
        let start = self.list(";", simple)?;
        let condition = if self.at(";") { None } else { Some(self.expression()?) };
        self.expect(";")?;
        let step = self.list(")", |parser| {
            Ok(Statement { span: parser.span(), kind: StatementKind::Expr(parser.expression()?) })
        })?;
        let (first_test, body) = (FirstTest::BeforeBody, self.body()?);
        Ok(StatementKind::Loop(Box::new(Loop { start, first_test, condition, step, body })))
    }

    pub(super) fn switch_expression(&mut self) -> Parsed<Expr<'s>> {
        let (start, around) = (self.span(), self.tallest_in_switch.replace(0));
        let parsed = self.nested(|parser| parser.switch(Self::value_arm));
        let tallest = std::mem::replace(&mut self.tallest_in_switch, around).unwrap_or(0);
        let (subject, cases) = parsed?;
        self.finish(start, ExprKind::Switch(Box::new(Expr { height: tallest, ..subject }), cases))
    }

    /// What follows `->` in a statement.
    fn statement_arm(&mut self, case: Span) -> Parsed<Vec<Statement<'s>>> {
        Ok(vec![self.body()?, Statement { span: case, kind: StatementKind::Break(None) }])
    }

    /// What follows `->` in an expression.
    fn value_arm(&mut self, span: Span) -> Parsed<Vec<Statement<'s>>> {
        if self.at("{") || self.at("throw") {
            return Ok(vec![self.body()?]);
        }
        let kind = StatementKind::Yield(self.expression()?);
        self.semicolon()?;
        Ok(vec![Statement { span, kind }])
    }

    fn switch(&mut self, arm: Arm<Self, Statement<'s>>) -> Parsed<(Expr<'s>, Vec<Case<'s>>)> {
        self.advance();
        let subject = self.condition()?;
        let opened = self.span();
        self.expect("{")?;
        let mut cases = Vec::new();
        while !self.at("}") && !self.at_end() {
            cases.push(self.case(arm)?);
        }
        self.close_brace(opened);
        Ok((subject, cases))
    }

    fn case(&mut self, arm: Arm<Self, Statement<'s>>) -> Parsed<Case<'s>> {
        let span = self.span();
        let default = self.eat("default").then_some(span);
        let mut values = Vec::new();
        if default.is_none() {
            self.expect("case")?;
            values.push(self.case_value()?);
            while self.eat(",") {
                values.push(self.case_value()?);
            }
        }
        let body = if self.eat("->") {
            arm(self, span)?
        } else {
            self.expect(":")?;
            self.statements_until(&["}", "case", "default"])
        };
        Ok(Case { values, default, body })
    }

    fn jump(&mut self) -> Parsed<StatementKind<'s>> {
        let kind = match self.advance().text {
            "return" if self.at(";") => StatementKind::Return(None),
            "return" => StatementKind::Return(Some(self.expression()?)),
            "throw" => StatementKind::Throw(self.expression()?),
            "yield" => StatementKind::Yield(self.expression()?),
            "break" => StatementKind::Break(self.is_name(0).then(|| self.advance())),
            _ => StatementKind::Continue(self.is_name(0).then(|| self.advance())),
        };
        self.semicolon()?;
        Ok(kind)
    }
}
