//! Keeps sign extensions out of the middle of sums.
//!
//! A number narrower than a word, such as Java's `int`, is extended after each operation that may wrap. Where bounds rule
//! that out, nothing is recorded. Otherwise the extension moves to the outside of sums and of selections among them, as
//! `extend(extend(a + b) + c)` is `extend(a + b + c)`. The rewrites then see the shapes that whole words would have.

use super::{Node, Word, WordGraph};
use crate::linear::is_sum;
use crate::operation::{Binary, Unary};
use crate::range::Range;
use juliet_params::{Sign, mask};

impl WordGraph {
    /// The number in so many low bits of `word`.
    pub(crate) fn cut(&mut self, word: Word, sign: Sign, bits: u32) -> Word {
        if sign == Sign::Signed {
            return self.sign_extend(word, bits);
        }
        let kept = self.constant(mask(bits));
        self.binary(Binary::And, word, kept)
    }

    pub(super) fn sign_extend(&mut self, word: Word, bits: u32) -> Word {
        if self.fits(word, bits) {
            return word;
        }
        // The operation that it replaces has been weighed.
        let weight = self.weight;
        let word = self.low_part(word, bits).or_else(|| self.on_low_parts(word, bits)).unwrap_or(word);
        self.weight = weight;
        match self.fits(word, bits) {
            true => word,
            false => self.push(Node::Unary(Unary::SignExtend(bits), word), Range::up_to(mask(self.width)), 1),
        }
    }

    /// What `word` extends, if that has the same low `bits`.
    pub(super) fn low_part(&self, word: Word, bits: u32) -> Option<Word> {
        match *self.node(word) {
            Node::Unary(Unary::SignExtend(kept), operand) if kept >= bits => Some(operand),
            _ => None,
        }
    }

    /// Words that give these when extended from so many bits, if some of these are extended sums.
    pub(super) fn unextended(&self, words: &[Word]) -> Option<(Vec<Word>, u32)> {
        let extended_sum = |&word: &Word| match *self.node(word) {
            Node::Unary(Unary::SignExtend(bits), operand) => {
                let is_chosen = matches!(self.node(operand), Node::Select { .. } | Node::Lookup { .. });
                (is_chosen || is_sum(self, operand)).then_some(bits)
            }
            _ => None,
        };
        let bits = words.iter().filter_map(extended_sum).max()?;
        let low_part =
            |&word: &Word| self.fits(word, bits).then(|| self.low_part(word, bits).unwrap_or(word));
        Some((words.iter().map(low_part).collect::<Option<_>>()?, bits))
    }

    /// The same operation on what its operands extend, if its low `bits` depend only on theirs.
    fn on_low_parts(&mut self, word: Word, bits: u32) -> Option<Word> {
        let Node::Binary(op, a, b) = *self.node(word) else { return None };
        let [low_a, low_b] = [a, b].map(|operand| self.low_part(operand, bits).unwrap_or(operand));
        match op {
            Binary::Add | Binary::Sub | Binary::Mul => Some(self.binary(op, low_a, low_b)),
            Binary::ShiftLeft => Some(self.binary(op, low_a, b)),
            _ => None,
        }
    }

    fn fits(&self, word: Word, bits: u32) -> bool {
        self.bounds(word).signed_bits() <= bits
    }
}
