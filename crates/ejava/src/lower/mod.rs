//! Lowers the statements of a checked method to IR.

mod counters;
mod dispatch;
mod entry;
mod expression;
mod recursion;
mod rounds;

use juliet_diagnostic::Span;
use juliet_jal::{Opcode, Operation};

pub use self::entry::{add_wrapper, wrapper};
pub use self::recursion::Recursions;
use self::rounds::Rounds;
use crate::fold::opposite;
use crate::ir::{Function, Instruction, Kind, Label, Operand, Value};
use crate::program::{
    Body, Exception, Expr, ExprKind, FirstTest, If, Local, Loop, Method, MethodId, Place, Region, Statement,
    Switch,
};
use crate::sources::Sources;
use crate::types::Type;

struct Lowering<'p> {
    source: &'p Sources,
    method: &'p Method,
    function: Function,
    /// Whether the expression at hand writes a variable part of the way through, as `x + x++` does.
    /// Each read must then take a copy.
    copies_reads: bool,
    /// What the places of the open updates held.
    current: Vec<Operand>,
    /// Only in plain Java, where any test may turn out to be secret.
    rounds: Option<Rounds<'p>>,
    /// There, the one place to return from, at which all paths have met, and the value to return.
    exit: Option<(Label, Option<Value>)>,
}

/// A method of eJava. `start_up` lists methods to call before the body.
pub fn lower(source: &Sources, method: &Method, body: &[Statement], start_up: &[MethodId]) -> Function {
    let mut lowering = Lowering::new(source, method);
    for &initialiser in start_up {
        lowering.perform(Kind::Call(initialiser), &[], method.span);
    }
    body.iter().for_each(|statement| lowering.statement(statement));
    lowering.function
}

/// A method of plain Java.
pub fn lower_mixed(source: &Sources, recursions: &Recursions, id: MethodId) -> Function {
    let method = &recursions.program.methods[id];
    let mut lowering = Lowering::new(source, method);
    lowering.exit = Some((lowering.function.new_label(), None));
    lowering.count_rounds(recursions, id);
    match &method.body {
        Body::Code(body) => body.iter().for_each(|statement| lowering.statement(statement)),
        Body::Dispatch(targets) => lowering.dispatch(targets),
    }
    if let Some((exit, result)) = lowering.exit {
        lowering.place_label(exit);
        lowering.perform(Kind::Return, result.map(Operand::Value).as_slice(), method.span);
    }
    lowering.function
}

fn variable(local: Local) -> Value {
    Value::from_u32(local.as_u32())
}

fn writes_variable(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Assign(Place::Local(_), _) | ExprKind::Update(Place::Local(_), ..) | ExprKind::After(..)
    ) || expr.children().any(writes_variable)
}

impl<'p> Lowering<'p> {
    fn new(source: &'p Sources, method: &'p Method) -> Self {
        let Method { locals: values, labels, parameters, .. } = *method;
        let function = Function { code: Vec::new(), values, labels, parameters, texts: Vec::new() };
        let mut lowering = Self {
            source,
            method,
            function,
            copies_reads: false,
            current: Vec::new(),
            rounds: None,
            exit: None,
        };
        for index in 0..parameters {
            lowering.push(Kind::Parameter(index), Some(Value::from_u32(index)), &[], method.span);
        }
        lowering
    }

    fn push(&mut self, kind: Kind, result: Option<Value>, operands: &[Operand], span: Span) {
        let line = self.source.line_of(self.method.place_of(span).start);
        self.function.code.push(Instruction::new(kind, result, operands, line));
    }

    fn perform(&mut self, kind: Kind, operands: &[Operand], span: Span) {
        self.push(kind, None, operands, span);
    }

    fn compute(&mut self, kind: Kind, operands: &[Operand], span: Span) -> Operand {
        let result = self.function.new_value();
        self.push(kind, Some(result), operands, span);
        Operand::Value(result)
    }

    fn operate(&mut self, operation: Operation, operands: &[Operand], span: Span) -> Operand {
        self.compute(Kind::Machine(Opcode::Plain(operation)), operands, span)
    }

    /// A new variable with this value.
    fn declare(&mut self, value: Operand, span: Span) -> Value {
        let variable = self.function.new_value();
        self.push(Kind::MOVE, Some(variable), &[value], span);
        variable
    }

    /// Runs what `body` lowers only if the comparison fails.
    fn unless(&mut self, test: Operation, operands: [Operand; 2], span: Span, body: impl FnOnce(&mut Self)) {
        let skip = self.function.new_label();
        self.perform(Kind::Branch(test, skip), &operands, span);
        body(self);
        self.place_label(skip);
    }

    fn throw(&mut self, text: String, span: Span) {
        let text = self.function.new_text(text);
        self.perform(Kind::Throw(text), &[], span);
    }

    fn give_back(&mut self, value: Option<Operand>, span: Span) {
        let Some((exit, result)) = self.exit else {
            return self.perform(Kind::Return, value.as_slice(), span);
        };
        if let Some(value) = value {
            let result = result.unwrap_or_else(|| self.function.new_value());
            self.exit = Some((exit, Some(result)));
            self.push(Kind::MOVE, Some(result), &[value], span);
        }
        self.perform(Kind::Jump(exit), &[], span);
    }

    fn place_label(&mut self, label: Label) {
        self.function.code.push(Instruction::new(Kind::Label(label), None, &[], 0));
    }

    /// Lowers an expression that stands in a statement.
    fn root(&mut self, expr: &Expr) -> Operand {
        self.copies_reads = expr.children().any(writes_variable);
        self.expr(expr)
    }

    fn root_branch(&mut self, condition: &Expr, when: bool, target: Label) {
        self.copies_reads = condition.children().any(writes_variable);
        self.branch(condition, when, target);
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Block(all) => all.iter().for_each(|one| self.statement(one)),
            Statement::Expr(expr) => {
                self.root(expr);
            }
            Statement::If(branches) => self.branches(branches),
            Statement::Oblivious(branches, region) => self.oblivious(branches, region),
            Statement::Loop(repeat) if self.rounds.is_some() => self.repeat_in_rounds(repeat),
            Statement::Loop(repeat) => self.repeat(repeat),
            Statement::Switch(switch) => self.switch(switch),
            Statement::Label(label) => self.place_label(*label),
            Statement::Jump(label, span) => self.perform(Kind::Jump(*label), &[], *span),
            Statement::Return(value, span) => {
                let value = value.as_ref().map(|value| self.root(value));
                self.give_back(value, *span);
            }
            Statement::Throw(Exception { class, message }, span) => self
                .throw(if message.is_empty() { class.clone() } else { format!("{class}: {message}") }, *span),
            Statement::Trap(message, span) => self.perform(Kind::Trap(message), &[], *span),
        }
    }

    fn branches(&mut self, If { condition, then, otherwise }: &If) {
        let skip = self.function.new_label();
        self.root_branch(condition, false, skip);
        self.statement(then);
        let Some(otherwise) = otherwise else { return self.place_label(skip) };
        let end = self.function.new_label();
        self.perform(Kind::Jump(end), &[], condition.span);
        self.place_label(skip);
        self.statement(otherwise);
        self.place_label(end);
    }

    /// The test stands at the bottom, so that a turn takes one jump.
    fn repeat(&mut self, Loop { first_test, condition, body }: &Loop) {
        let (top, end) = (self.function.new_label(), self.function.new_label());
        if *first_test == FirstTest::BeforeBody {
            self.root_branch(condition, false, end);
        }
        self.place_label(top);
        self.statement(body);
        self.root_branch(condition, true, top);
        self.place_label(end);
    }

    fn switch(&mut self, Switch { subject, cases, default, body }: &Switch) {
        let value = self.root(subject);
        for &(case, label) in cases {
            self.perform(
                Kind::Branch(Operation::Equal, label),
                &[value, Operand::Constant(case)],
                subject.span,
            );
        }
        self.perform(Kind::Jump(*default), &[], subject.span);
        self.statement(body);
    }

    fn oblivious(&mut self, If { condition, then, otherwise }: &If, region: &Region) {
        let condition = self.root(condition);
        let condition = self.compute(Kind::MOVE, &[condition], region.span);
        let otherwise = otherwise.as_ref().map(|block| |lowering: &mut Self| lowering.statement(block));
        self.guarded(condition, region, |lowering| lowering.statement(then), otherwise);
    }

    /// Runs both sides. The machine's guard covers memory and warnings. Variables are selected once, at the
    /// end, so that neither side computes on a value that has passed through a multiplexer.
    fn guarded(
        &mut self,
        condition: Operand,
        region: &Region,
        then: impl FnOnce(&mut Self),
        otherwise: Option<impl FnOnce(&mut Self)>,
    ) {
        let span = region.span;
        let variables = || region.written.iter().map(|&local| variable(local));
        let snapshot = |lowering: &mut Self| -> Vec<_> {
            variables().map(|value| lowering.compute(Kind::MOVE, &[Operand::Value(value)], span)).collect()
        };
        let before = snapshot(self);
        self.perform(Kind::Machine(Opcode::If), &[condition], span);
        then(self);
        let after_then = snapshot(self);
        for (value, old) in variables().zip(before) {
            self.push(Kind::MOVE, Some(value), &[old], span);
        }
        if let Some(otherwise) = otherwise {
            self.perform(Kind::Machine(Opcode::Else), &[], span);
            otherwise(self);
        }
        self.perform(Kind::Machine(Opcode::End), &[], span);
        for (value, chosen) in variables().zip(after_then) {
            self.push(
                Kind::Machine(Opcode::Select),
                Some(value),
                &[condition, chosen, Operand::Value(value)],
                span,
            );
        }
    }

    /// Jumps to `target` if a plaintext condition comes out as `when`.
    fn branch(&mut self, condition: &Expr, when: bool, target: Label) {
        let span = condition.span;
        match &condition.kind {
            _ if self.is_watched(condition) => self.branch_on_value(condition, when, target),
            ExprKind::Constant(value) if (*value != 0) == when => self.perform(Kind::Jump(target), &[], span),
            ExprKind::Constant(_) => {}
            ExprKind::Apply(Opcode::Plain(Operation::Equal), operands)
                if operands[0].ty == Type::BOOLEAN && operands[1].constant() == Some(0) =>
            {
                self.branch(&operands[0], !when, target);
            }
            ExprKind::Apply(Opcode::Plain(test), operands) if opposite(*test).is_some() => {
                let operands = self.all(operands);
                let test = opposite(*test).filter(|_| !when).unwrap_or(*test);
                self.perform(Kind::Branch(test, target), &operands, span);
            }
            // `&&` and `||`: one arm is a constant.
            ExprKind::Choose(parts) if parts[1..].iter().any(|arm| arm.constant().is_some()) => {
                let [first, then, otherwise] = &**parts;
                let settles_when = then.constant().is_some();
                let (settled, rest) = if settles_when { (then, otherwise) } else { (otherwise, then) };
                let skip = self.function.new_label();
                self.branch(
                    first,
                    settles_when,
                    if (settled.constant() != Some(0)) == when { target } else { skip },
                );
                self.branch(rest, when, target);
                self.place_label(skip);
            }
            _ => self.branch_on_value(condition, when, target),
        }
    }

    fn branch_on_value(&mut self, condition: &Expr, when: bool, target: Label) {
        let test = if when { Operation::NotEqual } else { Operation::Equal };
        let value = self.expr(condition);
        self.perform(Kind::Branch(test, target), &[value, Operand::Constant(0)], condition.span);
    }
}
