//! Checks declarations, conditions and returns.

use juliet_diagnostic::{Diagnostic, Span};
use juliet_jal::Opcode;

use super::Checker;
use super::frame::Purpose;
use crate::program::{Expr, ExprKind, If, Local, Place, Statement};
use crate::syntax::tree::{self, Modifiers, StatementKind};
use crate::types::Type;

impl<'a> Checker<'a, '_> {
    pub(super) fn statements(&mut self, all: &'a [tree::Statement<'a>]) -> Vec<Statement> {
        all.iter().map(|statement| self.statement(statement)).collect()
    }

    pub(super) fn statement(&mut self, statement: &'a tree::Statement<'a>) -> Statement {
        let first = self.frame.new_patterns.len();
        let checked = self.bare_statement(statement);
        self.after_new_patterns(first, checked)
    }

    fn bare_statement(&mut self, statement: &'a tree::Statement<'a>) -> Statement {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Block(all) => Statement::Block(self.scoped(|checker| checker.statements(all))),
            StatementKind::Declare(all) => {
                Statement::Block(all.iter().map(|one| self.declare(one)).collect())
            }
            StatementKind::Expr(expr) => self.expression_statement(expr),
            StatementKind::If(branches) => self.branch(branches),
            StatementKind::ObliviousIf(branches) if self.is_plain() => {
                self.report.error(
                    span,
                    "plain Java has no `oblivious`",
                    "write `if`, which takes a secret condition",
                );
                self.branch(branches)
            }
            StatementKind::ObliviousIf(branches) if self.is_hidden() => self.branch(branches),
            StatementKind::ObliviousIf(branches) => {
                let condition = self.condition(&branches.condition);
                self.oblivious_branch(condition, branches)
            }
            StatementKind::Loop(syntax) => self.repeat(syntax, span),
            StatementKind::ForEach(syntax) => self.scoped(|checker| checker.for_each(syntax)),
            StatementKind::Switch(subject, cases) => self.scoped(|checker| checker.switch(subject, cases)),
            StatementKind::Labelled(label, body) => self.labelled(*label, body),
            StatementKind::Break(label) => self.break_out(*label, span),
            StatementKind::Continue(label) => self.continue_loop(*label, span),
            StatementKind::Return(value) => self.return_statement(value.as_ref(), span),
            StatementKind::Yield(value) => self.yield_value(value, span),
            StatementKind::Throw(thrown) => self.throw(thrown, span),
            StatementKind::Assert => {
                // Java leaves assertions out unless it is asked for them.
                if !self.is_plain() {
                    self.report.unsupported(
                        span,
                        "`assert`",
                        "test with `if`, and stop with `Processor.answer`",
                    );
                }
                Statement::Block(Vec::new())
            }
            StatementKind::Wrapping(inner) => self
                .under(Modifiers { wraps: true, ..Modifiers::default() }, |checker| checker.statement(inner)),
        }
    }

    fn expression_statement(&mut self, syntax: &'a tree::Expr<'a>) -> Statement {
        use tree::ExprKind::{Assign, Call, New, Step};
        let expr = self.expression(syntax);
        if !matches!(syntax.kind, Assign(..) | Step(..) | Call(..) | New(..)) && !expr.ty.is_unknown() {
            let hint = "assign it, print it or remove it";
            self.report.error(syntax.span, "this is not a statement: its value goes unused", hint);
        }
        if matches!(expr.kind, ExprKind::Apply(Opcode::Answer | Opcode::AnswerSigned, _)) {
            self.frame.is_reachable = false;
        }
        Statement::Expr(expr)
    }

    /// A `String` may be named only as a constant.
    pub(super) fn variable_type(&mut self, syntax: &'a tree::Variable<'a>) -> Type {
        let is_text = syntax.ty.name.text == "String" && syntax.ty.dimensions == 0 && self.is_plain();
        if is_text
            && syntax.modifiers.is_final
            && syntax.value.is_some()
            && self.find_type(syntax.ty.name).is_none()
        {
            return Type::TEXT;
        }
        self.resolve_type(syntax.ty)
    }

    fn declare(&mut self, syntax: &'a tree::Variable<'a>) -> Statement {
        let is_inferred = syntax.ty.name.text == "var" && syntax.ty.dimensions == 0;
        let (local, value) = self.under(syntax.modifiers, |checker| match &syntax.value {
            Some(value) if is_inferred => {
                let value = checker.value(value);
                if value.ty == Type::NULL {
                    checker.report.error(syntax.ty.name.span, "`null` gives `var` no type", "name the type");
                }
                (checker.declare_local(syntax.name, value.ty), Some(value))
            }
            value => {
                let ty = checker.variable_type(syntax);
                (
                    checker.declare_local(syntax.name, ty),
                    value.as_ref().map(|value| checker.value_for(value, ty)),
                )
            }
        });
        let Some(value) = value else { return self.zero(local, syntax.name.span) };
        if value.ty == Type::TEXT && !(syntax.modifiers.is_final && value.constant().is_some()) {
            self.frame.locals[local].ty = self.report_text(syntax.ty.name.span).ty;
        }
        let variable = &mut self.frame.locals[local];
        variable.is_final = syntax.modifiers.is_final;
        variable.constant = value
            .constant()
            .filter(|_| variable.is_final && (variable.ty.is_plain_scalar() || variable.ty == Type::TEXT));
        let reads_itself = variable.is_mentioned;
        let assignment = self.set_local(local, value);
        if reads_itself {
            Statement::Block(vec![self.zero(local, syntax.name.span), assignment])
        } else {
            assignment
        }
    }

    pub(super) fn set_local(&self, local: Local, value: Expr) -> Statement {
        let (ty, span) = (self.frame.locals[local].ty, value.span);
        Statement::Expr(Expr::new(ExprKind::Assign(Place::Local(local), Box::new(value)), ty, span))
    }

    pub(super) fn zero(&self, local: Local, span: Span) -> Statement {
        let ty = self.frame.locals[local].ty;
        let zero = Expr::new(ExprKind::Constant(0), ty, span);
        let encrypted = |zero| Expr::new(ExprKind::Apply(Opcode::Constant, vec![zero]), ty, span);
        self.set_local(local, if ty.is_encrypted() { encrypted(zero) } else { zero })
    }

    fn branch(&mut self, syntax: &'a tree::If<'a>) -> Statement {
        let condition = self.branch_condition(&syntax.condition);
        if condition.ty.is_encrypted() {
            let fault = Diagnostic::error("`if` cannot branch on an encrypted condition")
                .note("the server cannot see the condition, so it must run both sides")
                .hint("write `oblivious if`, or choose a value with `c ? x : y`");
            let warning = "this `if` on an encrypted condition is taken as `oblivious if`";
            if self.tolerate(condition.span, fault, warning) {
                return self.oblivious_branch(condition, syntax);
            }
        }
        let before = self.frame.is_reachable;
        let then = self.assuming(&syntax.condition, true, |checker| checker.statement(&syntax.then));
        let after_then = std::mem::replace(&mut self.frame.is_reachable, before);
        let otherwise = syntax.otherwise.as_ref();
        let otherwise = otherwise
            .map(|other| self.assuming(&syntax.condition, false, |checker| checker.statement(other)));
        if after_then != self.frame.is_reachable {
            self.bind_patterns(&syntax.condition, after_then);
        }
        self.frame.is_reachable |= after_then;
        Statement::If(Box::new(If { condition, then, otherwise }))
    }

    fn oblivious_branch(&mut self, condition: Expr, syntax: &'a tree::If<'a>) -> Statement {
        let before = self.frame.is_reachable;
        let ((then, otherwise), region) = self.oblivious(condition.span, |checker| {
            (checker.statement(&syntax.then), syntax.otherwise.as_ref().map(|other| checker.statement(other)))
        });
        // A block that leaves early has had its error, and needs no second one about a missing `return`.
        self.frame.is_reachable = before && (self.frame.is_reachable || otherwise.is_none());
        Statement::Oblivious(Box::new(If { condition, then, otherwise }), region)
    }

    fn return_statement(&mut self, value: Option<&'a tree::Expr<'a>>, span: Span) -> Statement {
        let hint = "keep the value in an encrypted variable, and return it after the block";
        self.report_observable(span, "this early `return`", hint);
        let result = self.frame.result;
        let statement = match value {
            Some(value) if self.frame.purpose == Purpose::Main => {
                let value = self.value(value);
                let answer = self.answer(value, span);
                // Under a guard it was reported just above.
                Statement::Expr(if self.frame.regions.is_empty() { answer } else { Expr::unknown(span) })
            }
            Some(value) if result == Type::VOID => {
                self.expression(value);
                let hint = "write `return;`, or give the method a return type";
                self.report.error(value.span, "this method returns no value", hint);
                Statement::Return(None, span)
            }
            Some(value) => Statement::Return(Some(self.value_for(value, result)), span),
            None => {
                if result != Type::VOID && !result.is_unknown() {
                    let hint = format!("return a value of type `{}`", self.table.describe(result));
                    self.report.error(span, "this `return` needs a value", hint);
                }
                self.return_nothing(span)
            }
        };
        self.frame.is_reachable = false;
        statement
    }

    pub(super) fn return_nothing(&self, span: Span) -> Statement {
        match self.frame.purpose {
            Purpose::Main => Statement::Trap("`main` ended without an answer", span),
            Purpose::Method | Purpose::SetUp => Statement::Return(None, span),
        }
    }
}
