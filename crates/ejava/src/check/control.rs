//! Checks loops, labels and the jumps out of them.

use juliet_diagnostic::{Diagnostic, Span};
use juliet_jal::{Opcode, Operation};

use super::Checker;
use super::frame::Exit;
use crate::program::{Expr, ExprKind, FirstTest, Label, Loop, Place, Statement};
use crate::syntax::tree::{self, Name, StatementKind};
use crate::types::Type;

impl<'a> Checker<'a, '_> {
    /// Checks a statement that can be left by `break`, and gives the label to put after it.
    pub(super) fn breakable<T>(
        &mut self,
        label: Option<&'a str>,
        next: Option<Label>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> (T, Label) {
        let after = self.frame.labels.push(false);
        self.frame.exits.push(Exit { label, after, next, regions: self.frame.regions.len() });
        let checked = check(self);
        self.frame.exits.pop();
        (checked, after)
    }

    /// The body of a loop up to where `continue` lands, and the label of `break`.
    fn loop_body(&mut self, body: &'a tree::Statement<'a>) -> (Vec<Statement>, Label) {
        let next = self.frame.labels.push(false);
        let (body, after) = self.breakable(None, Some(next), |checker| checker.statement(body));
        self.frame.is_reachable |= self.frame.labels[next];
        (vec![body, Statement::Label(next)], after)
    }

    pub(super) fn repeat(&mut self, syntax: &'a tree::Loop<'a>, span: Span) -> Statement {
        let (repeat, after) = self.scoped(|checker| checker.scoped_loop(syntax, span));
        if let Some(condition) = syntax.condition.as_ref().filter(|_| !self.frame.labels[after]) {
            self.bind_patterns(condition, false);
        }
        repeat
    }

    /// Also gives the label of `break`.
    fn scoped_loop(&mut self, syntax: &'a tree::Loop<'a>, span: Span) -> (Statement, Label) {
        let mut all = self.statements(&syntax.start);
        let condition = match &syntax.condition {
            Some(condition) => self.branch_condition(condition),
            None => Expr::new(ExprKind::Constant(1), Type::BOOLEAN, span),
        };
        if condition.ty.is_encrypted() {
            let fault = Diagnostic::error("a loop cannot depend on an encrypted condition")
                .note("the number of turns would show the server the secret")
                .hint("loop to a plaintext bound, and put the condition in an `oblivious if` in the body");
            self.report.add(condition.span, fault);
        }
        let (before, first_test) = (self.frame.is_reachable, syntax.first_test);
        if let Some(condition) = syntax.condition.as_ref().filter(|_| first_test == FirstTest::BeforeBody) {
            self.bind_patterns(condition, true);
        }
        let (mut body, after) = self.loop_body(&syntax.body);
        let reaches_test = if first_test == FirstTest::BeforeBody { before } else { self.frame.is_reachable };
        body.extend(self.statements(&syntax.step));
        self.frame.is_reachable =
            (reaches_test && condition.constant() != Some(1)) || self.frame.labels[after];
        all.push(Statement::Loop(Box::new(Loop { first_test, condition, body: Statement::Block(body) })));
        all.push(Statement::Label(after));
        (Statement::Block(all), after)
    }

    pub(super) fn for_each(&mut self, syntax: &'a tree::ForEach<'a>) -> Statement {
        let (source, span) = (self.value(&syntax.array), syntax.array.span);
        let element = self.element_type(&source);
        let written = syntax.variable.ty;
        let ty = if written.name.text == "var" { element } else { self.resolve_type(written) };
        let (array, index) = (self.frame.hidden_local(source.ty), self.frame.hidden_local(Type::INT));
        let variable = self.declare_local(syntax.variable.name, ty);
        self.frame.locals[variable].is_final = syntax.variable.modifiers.is_final;

        let read = |local| self.frame.read(local, span);
        let apply = |opcode, operands, ty| Expr::new(ExprKind::Apply(opcode, operands), ty, span);
        let length = apply(Opcode::Length, vec![read(array)], Type::INT);
        let condition = apply(Opcode::Plain(Operation::LessSigned), vec![read(index), length], Type::BOOLEAN);
        let one = Expr::new(ExprKind::Constant(1), Type::INT, span);
        let step =
            self.set_local(index, apply(Opcode::Plain(Operation::Add), vec![read(index), one], Type::INT));
        let item = ExprKind::Read(Place::Element(Box::new([read(array), read(index)])));
        let item = self.coerce(Expr::new(item, element, syntax.variable.name.span), ty);

        let before = self.frame.is_reachable;
        let (mut body, after) = self.loop_body(&syntax.body);
        self.frame.is_reachable = before;
        body.insert(0, self.set_local(variable, item));
        body.push(step);
        let repeat = Loop { first_test: FirstTest::BeforeBody, condition, body: Statement::Block(body) };
        let (start, repeat) = (self.set_local(array, source), Statement::Loop(Box::new(repeat)));
        Statement::Block(vec![start, self.zero(index, span), repeat, Statement::Label(after)])
    }

    pub(super) fn labelled(&mut self, label: Name<'a>, body: &'a tree::Statement<'a>) -> Statement {
        if self.frame.exits.iter().any(|exit| exit.label == Some(label.text)) {
            let message = format!("the label `{}` is in use already", label.text);
            self.report.error(label.span, message, "choose another name");
        }
        let mut inner = body;
        while let StatementKind::Labelled(_, wrapped) | StatementKind::Wrapping(wrapped) = &inner.kind {
            inner = wrapped;
        }
        // This only marks a label on a loop: `continue` finds the loop's own entry.
        let is_loop = matches!(inner.kind, StatementKind::Loop(_) | StatementKind::ForEach(_));
        let next = is_loop.then(|| self.frame.labels.next_key());
        let (body, after) = self.breakable(Some(label.text), next, |checker| checker.statement(body));
        self.frame.is_reachable |= self.frame.labels[after];
        Statement::Block(vec![body, Statement::Label(after)])
    }

    pub(super) fn break_out(&mut self, label: Option<Name>, span: Span) -> Statement {
        let exit = self.frame.exits.iter().rfind(|exit| exit.label == label.map(|label| label.text));
        self.jump("break", exit.map(|exit| (exit.after, exit.regions)), label, span)
    }

    pub(super) fn continue_loop(&mut self, label: Option<Name>, span: Span) -> Statement {
        let exits = &self.frame.exits;
        let named =
            exits.iter().rposition(|exit| exit.label == label.map(|label| label.text) && exit.next.is_some());
        let exit = named.and_then(|from| exits[from..].iter().find(|exit| exit.label.is_none()));
        self.jump("continue", exit.and_then(|exit| Some((exit.next?, exit.regions))), label, span)
    }

    pub(super) fn jump(
        &mut self,
        keyword: &str,
        target: Option<(Label, usize)>,
        label: Option<Name>,
        span: Span,
    ) -> Statement {
        let Some((target, regions)) = target else {
            let message = match label {
                Some(label) => format!("no loop around this `{keyword}` has the label `{}`", label.text),
                None => format!("this `{keyword}` is outside any loop"),
            };
            self.report.error(span, message, "move it into its loop, or use `return`");
            return Statement::Block(Vec::new());
        };
        if regions < self.frame.regions.len() {
            let hint = "let the loop run on, with an encrypted flag that says that the work is done";
            self.report_observable(span, &format!("this `{keyword}`"), hint);
        }
        self.frame.labels[target] |= std::mem::take(&mut self.frame.is_reachable);
        Statement::Jump(target, span)
    }
}
