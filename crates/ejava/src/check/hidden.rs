//! What differs in a hidden program, where an `int` is as secret as an `EncInt` and no branch can be seen.

use juliet_jal::Opcode;

use super::Checker;
use crate::Dialect;
use crate::program::{Expr, ExprKind};
use crate::syntax::tree;
use crate::types::Type;

impl<'a> Checker<'a, '_> {
    pub(super) fn is_hidden(&self) -> bool {
        self.options.dialect == Dialect::Hidden
    }

    /// An encrypted value as an `int` with its bits, or as a `boolean` that says whether it is not zero.
    pub(super) fn as_plain(&mut self, value: Expr, ty: Type) -> Expr {
        let span = value.span;
        let word = Expr::new(ExprKind::Apply(Opcode::Reveal, vec![value]), Type::INT, span);
        if ty == Type::BOOLEAN { self.truth(word) } else { self.cast_integer(word, ty) }
    }

    /// The condition of an `if` or a loop.
    pub(super) fn branch_condition(&mut self, syntax: &'a tree::Expr<'a>) -> Expr {
        let condition = self.condition(syntax);
        if self.is_hidden() { self.coerce(condition, Type::BOOLEAN) } else { condition }
    }
}
