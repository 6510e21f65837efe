//! Lowers the statements of a checked method to IR.

mod expression;

use juliet_diagnostic::{Source, Span};
use juliet_jal::{Opcode, Operation};

use crate::fold::opposite;
use crate::ir::{Function, Instruction, Kind, Label, Operand, Value};
use crate::program::{
    Expr, ExprKind, FirstTest, If, Local, Loop, Method, MethodId, Place, Region, Statement, Switch,
};
use crate::types::Type;

struct Lowering<'p> {
    source: &'p Source,
    method: &'p Method,
    function: Function,
    /// Whether the expression at hand writes a variable part of the way through, as `x + x++` does.
    /// Each read must then take a copy.
    copies_reads: bool,
    /// What the places of the open updates held.
    current: Vec<Operand>,
}

/// `start_up` lists methods to call before the body.
pub fn lower(source: &Source, method: &Method, body: &[Statement], start_up: &[MethodId]) -> Function {
    let function = Function { code: Vec::new(), values: method.locals, labels: method.labels };
    let mut lowering = Lowering { source, method, function, copies_reads: false, current: Vec::new() };
    for index in 0..method.parameters {
        lowering.push(Kind::Parameter(index), Some(Value::from_u32(index)), &[], method.span);
    }
    for &initialiser in start_up {
        lowering.perform(Kind::Call(initialiser), &[], method.span);
    }
    body.iter().for_each(|statement| lowering.statement(statement));
    lowering.function
}

fn variable(local: Local) -> Value {
    Value::from_u32(local.as_u32())
}

fn writes_variable(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Assign(Place::Local(_), _) | ExprKind::Update(Place::Local(_), ..))
        || expr.children().any(writes_variable)
}

impl Lowering<'_> {
    fn push(&mut self, kind: Kind, result: Option<Value>, operands: &[Operand], span: Span) {
        self.function.code.push(Instruction::new(kind, result, operands, self.source.line_of(span.start)));
    }

    fn perform(&mut self, kind: Kind, operands: &[Operand], span: Span) {
        self.push(kind, None, operands, span);
    }

    fn compute(&mut self, kind: Kind, operands: &[Operand], span: Span) -> Operand {
        let result = self.function.new_value();
        self.push(kind, Some(result), operands, span);
        Operand::Value(result)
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
            Statement::Loop(repeat) => self.repeat(repeat),
            Statement::Switch(switch) => self.switch(switch),
            Statement::Label(label) => self.place_label(*label),
            Statement::Jump(label, span) => self.perform(Kind::Jump(*label), &[], *span),
            Statement::Return(value, span) => {
                let value = value.as_ref().map(|value| self.root(value));
                self.perform(Kind::Return, value.as_slice(), *span);
            }
            Statement::Throw(..) => unreachable!("the checker makes none"),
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
            _ => {
                let test = if when { Operation::NotEqual } else { Operation::Equal };
                let value = self.expr(condition);
                self.perform(Kind::Branch(test, target), &[value, Operand::Constant(0)], span);
            }
        }
    }
}
