//! Picks the instruction and the type of each operator, on plaintext and encrypted operands.

use juliet_diagnostic::Span;
use juliet_jal::{Opcode, Operation};

use super::Checker;
use super::convert::{Demand, reinterpret};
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

impl<'a> Checker<'a, '_> {
    fn report_operands(&mut self, name: &str, types: &[Type], span: Span) -> Expr {
        if types.contains(&Type::TEXT) {
            return self.report_text(span);
        }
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
            Prefix::Plus if operand.ty.is_integer() || operand.ty.is_encrypted() => {
                Expr { ty: operand.ty.promoted(), ..operand }
            }
            Prefix::Not if operand.ty == Type::BOOLEAN || operand.ty.is_encrypted() => {
                self.binary(Operator::Equal, operand, Expr::number(0, Type::BOOLEAN, span), span)
            }
            Prefix::Plus => self.report_operands("+", &[operand.ty], span),
            Prefix::Not => self.report_operands("!", &[operand.ty], span),
        }
    }

    pub(super) fn unary(&mut self, name: &str, operation: Operation, operand: Expr, span: Span) -> Expr {
        match operand.ty {
            ty if ty.is_integer() => self.integer_unary(operation, operand, span),
            Type::ENC_INT if operation == Operation::Abs && self.is_hidden() => operand,
            // It costs no bootstrap, and lets simulation see a negative number that is taken as unsigned.
            Type::ENC_INT if operation == Operation::Abs => {
                let rule = Rule(Family::Ordered, Operation::Max, Operation::MaxSigned);
                self.combine(name, rule, operand, Expr::number(0, Type::INT, span), span)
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
        let (left, right, Rule(family, operation, _)) = (self.narrow(left), self.narrow(right), rule);
        let operands = match (family, left.ty, right.ty) {
            (_, a, b) if a.is_integer() && b.is_integer() => {
                return self.integer_binary(rule, left, right, span);
            }
            (Family::Equality, a, b) if a.class().or(b.class()).is_some() && self.table.may_overlap(a, b) => {
                vec![self.object_of(left), self.object_of(right)]
            }
            (Family::Equality, a, b) if a != Type::TEXT && self.table.may_overlap(a, b) => vec![left, right],
            (Family::Logic, Type::BOOLEAN, Type::BOOLEAN) => vec![left, right],
            (_, a, b) => return self.report_operands(name, &[a, b], span),
        };
        self.plain(operation, operands, Type::BOOLEAN, span)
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
            ShiftRight if left.ty.is_integer() && !matches!(left.kind, ExprKind::Wide(0..)) => {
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
        let right = |checker: &mut Self| {
            checker.assuming(left, operator == Operator::AndAlso, |checker| checker.value(right))
        };
        let left = self.value(left);
        let (right, region) = if left.ty.is_encrypted() && !self.is_hidden() {
            let (right, region) = self.oblivious(left.span, right);
            (right, Some(region))
        } else {
            (right(self), None)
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
            _ if a.is_integer() => self.truth(left),
            _ if self.is_hidden() => self.coerce(left, Type::BOOLEAN),
            _ => left,
        };
        let right = self.truth(right);
        let mut settled = Expr::number((operator == Operator::OrElse).into(), Type::BOOLEAN, span);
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
        self.binary(Operator::NotEqual, value, Expr::number(0, Type::INT, span), span)
    }

    pub(super) fn conditional(
        &mut self,
        [condition, then, otherwise]: &'a [tree::Expr<'a>; 3],
        span: Span,
    ) -> Expr {
        let arms = |checker: &mut Self| {
            [(then, true), (otherwise, false)]
                .map(|(arm, is_true)| checker.assuming(condition, is_true, |checker| checker.operand(arm)))
        };
        let condition = self.condition(condition);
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
        let common = || self.common_type(&arms.each_ref().map(|arm| (arm.ty, arm.constant())));
        let Some(ty) = sign.map(Type::encrypted).or_else(common) else {
            if a == Type::TEXT || b == Type::TEXT {
                return self.report_text(span);
            }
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
            (None, _) if ty.class().is_some() => self.object_of(arm),
            (None, _) => self.narrow(arm),
        });
        match (condition.constant(), then.constant(), otherwise.constant()) {
            (Some(0), Some(_), Some(value)) | (Some(_), Some(value), Some(_)) => {
                Expr::number(value, ty, span)
            }
            _ => Expr::new(ExprKind::Choose(Box::new([condition, then, otherwise])), ty, span),
        }
    }
}

/// The sign of a result from those of its encrypted operands.
fn mixed_sign(a: Option<Sign>, b: Option<Sign>) -> Option<Sign> {
    if b == Some(Sign::Signed) { b } else { a.or(b) }
}
