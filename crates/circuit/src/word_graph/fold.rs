//! What a word is replaced by as it is recorded, whatever will read it.

use super::{Node, Word, WordGraph};
use crate::operation::Binary;
use juliet_params::{Sign, mask};

impl WordGraph {
    /// A word that is non-zero exactly when `condition` is zero, if `condition` is a negation.
    pub(super) fn opposite(&self, condition: Word) -> Option<Word> {
        match self.with_constant(condition)? {
            (Binary::Equal, a, 0) => Some(a),
            (Binary::Xor, a, 1) if self.range(a).max == 1 => Some(a),
            _ => None,
        }
    }

    /// On words that cannot be negative the unsigned operation gives the same, for less.
    pub(super) fn unsigned_if_alike(&self, op: Binary, a: Word, b: Word) -> Binary {
        let small = |word| self.range(word).bits() < self.width;
        match op {
            Binary::ShiftRight(_) if small(a) => Binary::ShiftRight(Sign::Unsigned),
            Binary::Less(_) if small(a) && small(b) => Binary::Less(Sign::Unsigned),
            Binary::Div(_) if small(a) && small(b) => Binary::Div(Sign::Unsigned),
            Binary::Rem(_) if small(a) && small(b) => Binary::Rem(Sign::Unsigned),
            _ => op,
        }
    }

    pub(super) fn fold(&mut self, op: Binary, a: Word, b: Word) -> Option<Word> {
        match (op, self.value(a), self.value(b)) {
            (_, Some(a), Some(b)) => Some(self.constant(op.apply(a, b, self.width))),
            (_, _, Some(constant)) => self.fold_constant(op, a, constant),
            (Binary::And | Binary::Or, ..) if a == b => Some(a),
            (Binary::Sub | Binary::Xor | Binary::Less(_), ..) if a == b => Some(self.constant(0)),
            (Binary::Equal, ..) if a == b => Some(self.constant(1)),
            (Binary::Equal, ..) => {
                let ((a, offset), (b, same)) = (self.offset_input(a)?, self.offset_input(b)?);
                (offset == same).then(|| self.binary(op, a, b))
            }
            _ => None,
        }
    }

    fn fold_constant(&mut self, op: Binary, a: Word, constant: u64) -> Option<Word> {
        let bits = mask(self.range(a).bits());
        let (op, a, constant) = match (op, constant, self.with_constant(a)) {
            (Binary::Add | Binary::Sub | Binary::Or | Binary::Xor, 0, _) => return Some(a),
            (Binary::ShiftLeft | Binary::ShiftRight(_), 0, _) => return Some(a),
            (Binary::Mul | Binary::Div(_), 1, _) => return Some(a),
            (Binary::And, ..) if constant & bits == bits => return Some(a),
            (Binary::And, ..) => (op, self.low_part(a, 64 - constant.leading_zeros())?, constant),
            (Binary::Equal, 0 | 1, _) if bits == 1 => (Binary::Xor, a, constant ^ 1),
            (Binary::Equal, ..) => {
                let (input, offset) = self.offset_input(a)?;
                (op, input, constant.wrapping_sub(offset))
            }
            (Binary::Xor, _, Some((Binary::Xor, original, same)))
            | (Binary::Sub, _, Some((Binary::Add, original, same))) => {
                return (same == constant).then_some(original);
            }
            (Binary::Add, _, Some((Binary::Add, original, other))) => {
                return (other.wrapping_add(constant) & mask(self.width) == 0).then_some(original);
            }
            _ => return None,
        };
        let constant = self.constant(constant);
        Some(self.binary(op, a, constant))
    }

    /// `word` as an input plus a constant, which is how an enum is held.
    fn offset_input(&self, word: Word) -> Option<(Word, u64)> {
        let (op, input, offset) = self.with_constant(word)?;
        (op == Binary::Add && matches!(self.node(input), Node::Input(..))).then_some((input, offset))
    }

    pub(super) fn with_constant(&self, word: Word) -> Option<(Binary, Word, u64)> {
        let Node::Binary(op, a, b) = *self.node(word) else { return None };
        Some((op, a, self.value(b)?))
    }
}
