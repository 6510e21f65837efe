//! Java's arithmetic on plaintext integers.
//!
//! A value fills its register: it is extended by its sign, or with zeros if it is a `char`. So widening computes
//! nothing, and a result that is narrower than a register is cut to its type where it can leave it.

use juliet_diagnostic::Span;
use juliet_jal::{Opcode, Operation};

use super::Checker;
use super::operator::{Family, Rule};
use crate::fold::fold;
use crate::program::{Expr, ExprKind};
use crate::types::{Sign, Type};

/// The type that arithmetic on both is done in.
pub fn promote(a: Type, b: Type) -> Type {
    if a == Type::LONG || b == Type::LONG { Type::LONG } else { Type::INT }
}

impl Checker<'_, '_> {
    /// One plaintext instruction, or its value if the operands are constants.
    pub(super) fn plain(&self, operation: Operation, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
        let ends = operands.first().and_then(Expr::constant).zip(operands.last().and_then(Expr::constant));
        match ends.and_then(|(a, b)| fold(operation, a, b, self.widths.register)) {
            Some(value) => Expr::number(value, ty, span),
            None => Expr::new(ExprKind::Apply(Opcode::Plain(operation), operands), ty, span),
        }
    }

    pub(super) fn with_constant(&self, operation: Operation, value: Expr, constant: i64) -> Expr {
        let (ty, span) = (value.ty, value.span);
        self.plain(operation, vec![value, Expr::number(constant, Type::INT, span)], ty, span)
    }

    /// The low bits of a register, as a value of the type.
    pub(super) fn cut(&self, mut value: Expr, ty: Type) -> Expr {
        let (sign, bits) = self.widths.of(ty);
        if let ExprKind::Apply(Opcode::Plain(Operation::SignExtend), operands) = &mut value.kind
            && operands[1].constant() >= Some(bits.into())
        {
            value = operands.swap_remove(0);
        }
        let value = Expr { ty, ..value };
        match sign {
            _ if bits >= self.widths.register => value,
            Sign::Signed => self.with_constant(Operation::SignExtend, value, bits.into()),
            Sign::Unsigned => self.low_bits(value, bits),
        }
    }

    fn low_bits(&self, value: Expr, bits: u32) -> Expr {
        self.with_constant(Operation::And, value, (1 << bits) - 1)
    }

    pub(super) fn cast_integer(&self, value: Expr, ty: Type) -> Expr {
        if value.ty.widens_to(ty) { Expr { ty, ..value } } else { self.cut(value, ty) }
    }

    /// Whether assignment takes it as it stands: it widens, or is a constant that fits a narrow type.
    pub(super) fn fits(&self, (from, constant): (Type, Option<i64>), ty: Type) -> bool {
        let is_small =
            |value: i64| from.promoted() == Type::INT && self.widths.range(ty).contains(&value.into());
        from.widens_to(ty) || (ty.is_integer() && constant.is_some_and(is_small))
    }

    /// The type of a choice among values, each given with its type and its value if that is constant.
    pub(super) fn common_type(&self, arms: &[(Type, Option<i64>)]) -> Option<Type> {
        if !arms.iter().all(|(ty, _)| ty.is_integer()) {
            return arms.iter().try_fold(arms.first()?.0, |all, &(ty, _)| self.table.join(all, ty));
        }
        let holds_all = |&ty: &Type| {
            arms.iter().any(|arm| arm.0 == ty)
                && arms.iter().all(|&arm| arm.0.widens_to(ty) || (arm.0 == Type::INT && self.fits(arm, ty)))
        };
        let promoted = arms.iter().fold(Type::INT, |all, arm| promote(all, arm.0));
        Some([Type::BYTE, Type::SHORT, Type::CHAR].into_iter().find(holds_all).unwrap_or(promoted))
    }

    pub(super) fn integer_unary(&self, operation: Operation, operand: Expr, span: Span) -> Expr {
        let ty = operand.ty.promoted();
        let spare = self.widths.register - self.widths.of(ty).1;
        let apply = |operand, ty| self.plain(operation, vec![operand], ty, span);
        match operation {
            Operation::Negate | Operation::Abs => self.cut(apply(operand, ty), ty),
            Operation::CountOnes if spare > 0 => apply(self.low_bits(operand, self.widths.int), Type::INT),
            Operation::CountOnes => apply(operand, Type::INT),
            Operation::ReverseBits | Operation::ReverseBytes if spare > 0 => {
                self.with_constant(Operation::ShiftRightSigned, apply(operand, ty), spare.into())
            }
            _ => apply(operand, ty),
        }
    }

    pub(super) fn integer_binary(
        &mut self,
        Rule(family, unsigned, signed): Rule,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Expr {
        use Operation::*;
        // Plaintext instructions never warn, so each shift needs only one of its forms.
        let operation = match (family, unsigned) {
            (Family::Logic | Family::Ring | Family::Equality, _) | (_, ShiftLeft) => unsigned,
            (_, ShiftRightWrapping) => ShiftRight,
            _ => signed,
        };
        let ty = if family == Family::Shift { left.ty.promoted() } else { promote(left.ty, right.ty) };
        let result = if matches!(family, Family::Test | Family::Equality) { Type::BOOLEAN } else { ty };
        let bits = self.widths.of(ty).1;
        if bits == self.widths.register {
            return self.plain(operation, vec![left, right], result, span);
        }
        let right = if family == Family::Shift { self.low_bits(right, bits.ilog2()) } else { right };
        let (left, constant) = (Expr { ty, ..left }, right.constant());
        match operation {
            Add | Sub | Mul | ShiftLeft => self.cut(self.plain(operation, vec![left, right], ty, span), ty),
            DivSigned if constant.is_none_or(|divisor| divisor == -1) => {
                self.cut(self.plain(operation, vec![left, right], ty, span), ty)
            }
            ShiftRight => {
                let shifted = self.plain(operation, vec![self.low_bits(left, bits), right], ty, span);
                if constant > Some(0) { shifted } else { self.cut(shifted, ty) }
            }
            // Both halves of the register hold the value, and turn together.
            RotateLeft | RotateRight => {
                let (first, again) = self.frame.remember(left);
                let halves = vec![
                    self.with_constant(ShiftLeft, first, bits.into()),
                    self.low_bits(self.frame.read(again, span), bits),
                ];
                self.cut(self.plain(operation, vec![self.plain(Or, halves, ty, span), right], ty, span), ty)
            }
            AddOverflow | SubOverflow | MulOverflow => {
                let exact = if operation == AddOverflow {
                    Add
                } else if operation == SubOverflow {
                    Sub
                } else {
                    Mul
                };
                let (exact, again) =
                    self.frame.remember(self.plain(exact, vec![left, right], Type::LONG, span));
                self.plain(NotEqual, vec![exact, self.cut(self.frame.read(again, span), ty)], result, span)
            }
            _ => self.plain(operation, vec![left, right], result, span),
        }
    }
}
