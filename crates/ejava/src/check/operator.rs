//! Picks the instruction and the type of each operator, on plaintext and encrypted operands.

use juliet_diagnostic::Span;
use juliet_jal::{Opcode, Operation};

use super::Checker;
use super::convert::{Demand, reinterpret};
use crate::fold::fold;
use crate::program::{Expr, ExprKind};
use crate::syntax::tree::{self, Operator, Prefix};
use crate::types::{Sign, Type};

/// Operations that share their typing rules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// The same bits whatever the sign; takes booleans too.
    Logic,
    /// The same bits whatever the sign.
    Ring,
    /// Has the type of its left operand.
    Shift,
    /// Depends on the sign, and gives a number.
    Ordered,
    /// Depends on the sign, and gives a truth.
    Test,
    /// A test that takes booleans and references too.
    Equality,
}

/// How an operator or built-in function is done: unsigned, then signed. An `int` is signed.
#[derive(Clone, Copy)]
pub struct Rule(pub Family, pub Operation, pub Operation);

fn rule(operator: Operator) -> Rule {
    use Family::*;
    use Operation::*;
    match operator {
        Operator::And | Operator::AndAlso => Rule(Logic, And, And),
        Operator::Or | Operator::OrElse => Rule(Logic, Or, Or),
        Operator::Xor => Rule(Logic, Xor, Xor),
        Operator::Add => Rule(Ring, Add, AddSigned),
        Operator::Subtract => Rule(Ring, Sub, SubSigned),
        Operator::Multiply => Rule(Ring, Mul, MulSigned),
        Operator::Divide => Rule(Ordered, Div, DivSigned),
        Operator::Remainder => Rule(Ordered, Rem, RemSigned),
        Operator::ShiftLeft => Rule(Shift, ShiftLeft, ShiftLeftSigned),
        Operator::ShiftRight => Rule(Shift, ShiftRight, ShiftRightSigned),
        Operator::ShiftRightUnsigned => Rule(Shift, ShiftRightWrapping, ShiftRightWrapping),
        Operator::Equal => Rule(Equality, Equal, EqualSigned),
        Operator::NotEqual => Rule(Equality, NotEqual, NotEqualSigned),
        Operator::Less => Rule(Test, Less, LessSigned),
        Operator::LessOrEqual => Rule(Test, LessOrEqual, LessOrEqualSigned),
        Operator::Greater => Rule(Test, Greater, GreaterSigned),
        Operator::GreaterOrEqual => Rule(Test, GreaterOrEqual, GreaterOrEqualSigned),
    }
}

fn constant(value: i64, ty: Type, span: Span) -> Expr {
    Expr::new(ExprKind::Constant(value), ty, span)
}

impl<'a> Checker<'a, '_> {
    /// One plaintext instruction, or its value if the operands are constants.
    fn plain(&self, operation: Operation, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
        let ends = operands.first().and_then(Expr::constant).zip(operands.last().and_then(Expr::constant));
        match ends.and_then(|(a, b)| fold(operation, a, b, self.widths.int)) {
            Some(value) => constant(value, ty, span),
            None => Expr::new(ExprKind::Apply(Opcode::Plain(operation), operands), ty, span),
        }
    }

    fn report_operands(&mut self, name: &str, types: &[Type], span: Span) -> Expr {
        if !types.iter().any(|ty| ty.is_unknown()) {
            let names: Vec<_> = types.iter().map(|&ty| format!("`{}`", self.table.describe(ty))).collect();
            let hint = if types.iter().any(|ty| ty.is_reference()) {
                "use its elements or fields; references only compare with `==` and `!=`"
            } else {
                "turn a `boolean` into a number with `b ? 1 : 0`, or an `int` into a `boolean` with `x != 0`"
            };
            self.report.error(span, format!("`{name}` cannot take {}", names.join(" and ")), hint);
        }
        Expr::unknown(span)
    }

    pub(super) fn prefix(&mut self, prefix: Prefix, operand: Expr, span: Span) -> Expr {
        match prefix {
            Prefix::Minus => self.unary("-", Operation::Negate, operand, span),
            Prefix::Complement => self.unary("~", Operation::Not, operand, span),
            Prefix::Plus if operand.ty == Type::INT || operand.ty.is_encrypted() => operand,
            Prefix::Not if operand.ty == Type::BOOLEAN || operand.ty.is_encrypted() => {
                self.binary(Operator::Equal, operand, constant(0, Type::BOOLEAN, span), span)
            }
            Prefix::Plus => self.report_operands("+", &[operand.ty], span),
            Prefix::Not => self.report_operands("!", &[operand.ty], span),
        }
    }

    pub(super) fn unary(&mut self, name: &str, operation: Operation, operand: Expr, span: Span) -> Expr {
        match operand.ty {
            Type::INT => self.plain(operation, vec![operand], Type::INT, span),
            Type::ENC_INT if operation == Operation::Abs && self.is_hidden() => operand,
            // It costs no bootstrap, and lets simulation see a negative number that is taken as unsigned.
            Type::ENC_INT if operation == Operation::Abs => {
                let rule = Rule(Family::Ordered, Operation::Max, Operation::MaxSigned);
                self.combine(name, rule, operand, constant(0, Type::INT, span), span)
            }
            ty if ty.is_encrypted() => {
                let apply = |operand| {
                    Expr::new(ExprKind::Apply(Opcode::Encrypted(operation), vec![operand]), ty, span)
                };
                match operation {
                    Operation::Abs => apply(self.unwatched_if_wrapping(operand)),
                    Operation::Negate => self.unwatched_if_wrapping(apply(operand)),
                    _ => apply(operand),
                }
            }
            ty => self.report_operands(name, &[ty], span),
        }
    }

    pub(super) fn binary(&mut self, operator: Operator, left: Expr, right: Expr, span: Span) -> Expr {
        self.combine(operator.symbol(), rule(operator), left, right, span)
    }

    pub(super) fn combine(&mut self, name: &str, rule: Rule, left: Expr, right: Expr, span: Span) -> Expr {
        if (left.ty.is_encrypted() && right.ty.is_scalar())
            || (left.ty.is_scalar() && right.ty.is_encrypted())
        {
            return self.combine_encrypted(name, rule, left, right, span);
        }
        if left.ty.is_unknown() || right.ty.is_unknown() {
            return Expr::unknown(span);
        }
        let (left, right, Rule(family, unsigned, signed)) = (self.narrow(left), self.narrow(right), rule);
        let are_related = |a, b| self.table.is_subtype(a, b) || self.table.is_subtype(b, a);
        let (operation, ty) = match (family, left.ty, right.ty) {
            (Family::Equality, a, b) if are_related(a, b) => (unsigned, Type::BOOLEAN),
            (Family::Logic, Type::BOOLEAN, Type::BOOLEAN) => (unsigned, Type::BOOLEAN),
            (Family::Logic | Family::Ring, Type::INT, Type::INT) => (unsigned, Type::INT),
            // Plaintext instructions never warn, so each shift needs only one of its forms.
            (Family::Shift, Type::INT, Type::INT) if unsigned == Operation::ShiftLeft => {
                (unsigned, Type::INT)
            }
            (Family::Shift, Type::INT, Type::INT) if unsigned == Operation::ShiftRightWrapping => {
                (Operation::ShiftRight, Type::INT)
            }
            (Family::Shift | Family::Ordered, Type::INT, Type::INT) => (signed, Type::INT),
            (Family::Test, Type::INT, Type::INT) => (signed, Type::BOOLEAN),
            (_, a, b) => return self.report_operands(name, &[a, b], span),
        };
        self.plain(operation, vec![left, right], ty, span)
    }

    fn combine_encrypted(&mut self, name: &str, rule: Rule, left: Expr, right: Expr, span: Span) -> Expr {
        use Operation::*;
        let Rule(family, unsigned, signed) = rule;
        let keeps_bits = matches!(family, Family::Logic | Family::Ring);
        let sign = match (left.ty.sign(), right.ty.sign()) {
            (left, _) if family == Family::Shift => left.unwrap_or(Sign::Unsigned),
            (Some(left), Some(right)) if left != right && !keeps_bits => {
                let message =
                    format!("`{name}` cannot mix `EncInt` and `EncSigned`: its result depends on the sign");
                self.report.error(span, message, "cast one side, as in `(EncSigned) x` or `(EncInt) y`");
                return Expr::unknown(span);
            }
            (left, right) => mixed_sign(left, right).unwrap_or(Sign::Unsigned),
        };
        let operation = match sign.pick(unsigned, signed) {
            Add | AddSigned if self.frame.wraps => AddWrapping,
            Sub | SubSigned if self.frame.wraps => SubWrapping,
            Mul | MulSigned if self.frame.wraps => MulWrapping,
            ShiftLeft | ShiftLeftSigned if self.frame.wraps => ShiftLeftWrapping,
            // An `int` has a sign, though the result is an `EncInt`.
            ShiftRight if left.ty == Type::INT && !matches!(left.kind, ExprKind::Wide(0..)) => {
                ShiftRightSigned
            }
            operation => operation,
        };
        let shifts_right = matches!(unsigned, ShiftRight | ShiftRightWrapping);
        let demands = match family {
            Family::Shift if shifts_right => [Demand::Fits, Demand::Modulo],
            Family::Logic | Family::Ring | Family::Shift => [Demand::Modulo; 2],
            Family::Ordered | Family::Test => [Demand::InRange; 2],
            Family::Equality => [Demand::Equatable; 2],
        };
        // Memory that is still zero holds a plaintext zero, by which the machine would refuse to divide.
        let right = match right.ty {
            ty if ty.is_encrypted() && matches!(unsigned, Div | Rem) => {
                Expr::new(ExprKind::Apply(Opcode::Constant, vec![right]), ty, span)
            }
            _ => right,
        };
        let mut operands = Vec::with_capacity(2);
        for (operand, demand) in [left, right].into_iter().zip(demands) {
            operands.push(match operand.ty.is_encrypted() {
                true if family == Family::Ring => reinterpret(operand, sign),
                true if matches!(demand, Demand::InRange | Demand::Fits) => {
                    self.unwatched_if_wrapping(operand)
                }
                true => operand,
                false => self.beside_encrypted(operand, sign, demand),
            });
        }
        let ty = if matches!(family, Family::Test | Family::Equality) {
            Type::ENC_INT
        } else {
            Type::encrypted(sign)
        };
        Expr::new(ExprKind::Apply(Opcode::Encrypted(operation), operands), ty, span)
    }

    /// `&&` or `||`.
    pub(super) fn short_circuit(
        &mut self,
        operator: Operator,
        left: &'a tree::Expr<'a>,
        right: &'a tree::Expr<'a>,
        span: Span,
    ) -> Expr {
        let left = self.value(left);
        let (right, region) = if left.ty.is_encrypted() && !self.is_hidden() {
            let (right, region) = self.oblivious(left.span, |checker| checker.value(right));
            (right, Some(region))
        } else {
            (self.value(right), None)
        };
        let (a, b) = (left.ty, right.ty);
        let ty = if a.is_encrypted() || b.is_encrypted() { Type::ENC_INT } else { Type::BOOLEAN };
        if !(a.is_scalar() && b.is_scalar()) || (ty == Type::BOOLEAN && (a, b) != (ty, ty)) {
            return self.report_operands(operator.symbol(), &[a, b], span);
        }
        if left.constant().and(right.constant()).is_some() {
            return self.binary(operator, left, right, span);
        }
        let left = match a {
            Type::INT => self.truth(left),
            _ if self.is_hidden() => self.coerce(left, Type::BOOLEAN),
            _ => left,
        };
        let right = self.truth(right);
        let mut settled = constant((operator == Operator::OrElse).into(), Type::BOOLEAN, span);
        if region.is_none() && ty.is_encrypted() {
            settled = self.encrypt(settled, Sign::Unsigned, span);
        }
        let parts = Box::new(if operator == Operator::OrElse {
            [left, settled, right]
        } else {
            [left, right, settled]
        });
        let kind = match region {
            Some(region) => ExprKind::Select(parts, Box::new(region)),
            None => ExprKind::Choose(parts),
        };
        Expr::new(kind, ty, span)
    }

    /// The value as 0 or 1.
    pub(super) fn truth(&mut self, value: Expr) -> Expr {
        let span = value.span;
        if value.ty == Type::BOOLEAN {
            return value;
        }
        self.binary(Operator::NotEqual, value, constant(0, Type::INT, span), span)
    }

    pub(super) fn conditional(
        &mut self,
        [condition, then, otherwise]: &'a [tree::Expr<'a>; 3],
        span: Span,
    ) -> Expr {
        let condition = self.condition(condition);
        let arms = |checker: &mut Self| [checker.operand(then), checker.operand(otherwise)];
        if !condition.ty.is_encrypted() {
            let arms = arms(self);
            return self.choose(condition, arms, span);
        }
        let (arms, region) = if self.is_hidden() {
            (arms(self), None)
        } else {
            let (arms, region) = self.oblivious(condition.span, arms);
            (arms, Some(region))
        };
        if region.is_none() && arms.iter().any(|arm| arm.ty.is_reference()) {
            let condition = self.as_plain(condition, Type::BOOLEAN);
            return self.choose(condition, arms, span);
        }
        if let Some(arm) = arms.iter().find(|arm| !arm.ty.is_scalar()) {
            if !arm.ty.is_unknown() {
                let found = self.table.describe(arm.ty);
                let message =
                    format!("an encrypted condition can only choose between numbers, not `{found}`");
                self.report.error(arm.span, message, "choose each element or field on its own");
            }
            return Expr::unknown(span);
        }
        let is_negative = |arm: &Expr| matches!(arm.kind, ExprKind::Constant(..0) | ExprKind::Wide(..0));
        let by_constants = if arms.iter().any(is_negative) { Sign::Signed } else { Sign::Unsigned };
        let sign = mixed_sign(arms[0].ty.sign(), arms[1].ty.sign()).unwrap_or(by_constants);
        let Some(region) = region else {
            let (condition, arms) =
                (self.as_plain(condition, Type::BOOLEAN), arms.map(|arm| self.encrypt(arm, sign, span)));
            return self.choose(condition, arms, span);
        };
        let [then, otherwise] = arms.map(|arm| self.beside_encrypted(arm, sign, Demand::Fits));
        let kind = ExprKind::Select(Box::new([condition, then, otherwise]), Box::new(region));
        Expr::new(kind, Type::encrypted(sign), span)
    }

    fn choose(&mut self, condition: Expr, arms: [Expr; 2], span: Span) -> Expr {
        let (a, b) = (arms[0].ty, arms[1].ty);
        if condition.ty.is_unknown() || a.is_unknown() || b.is_unknown() {
            return Expr::unknown(span);
        }
        let sign = mixed_sign(a.sign(), b.sign()).filter(|_| a.is_scalar() && b.is_scalar());
        let Some(ty) = sign.map(Type::encrypted).or_else(|| self.table.join(a, b)) else {
            let (a, b) = (self.table.describe(a), self.table.describe(b));
            self.report.error(
                span,
                format!("the arms of `?:` are `{a}` and `{b}`"),
                "give both the same type",
            );
            return Expr::unknown(span);
        };
        let [then, otherwise] = arms.map(|arm| match (sign, arm.span) {
            (Some(sign), span) => self.encrypt(arm, sign, span),
            (None, _) => self.narrow(arm),
        });
        match (condition.constant(), then.constant(), otherwise.constant()) {
            (Some(0), Some(_), Some(value)) | (Some(_), Some(value), Some(_)) => constant(value, ty, span),
            _ => Expr::new(ExprKind::Choose(Box::new([condition, then, otherwise])), ty, span),
        }
    }
}

/// The sign of a result from those of its encrypted operands.
fn mixed_sign(a: Option<Sign>, b: Option<Sign>) -> Option<Sign> {
    if b == Some(Sign::Signed) { b } else { a.or(b) }
}
