//! How many bits each word really has. Its unsigned range and its signed bounds each tighten the other.

use super::{Node, Slice, Word, WordGraph};
use crate::bounds::Bounds;
use crate::operation::Binary;
use juliet_params::{Sign, mask};

/// A window holds no more operations on narrow words than on words of so many bits, as each has a node.
const LEAST_WEIGHED_BITS: u32 = 32;

impl WordGraph {
    pub(crate) fn bounds(&self, word: Word) -> Bounds {
        self.entries[word.index()].bounds
    }

    /// How many low bits of `word` tell all the others, which are zeros or copies of its sign.
    pub(crate) fn significant_bits(&self, word: Word) -> u32 {
        self.bounds(word).bits().min(self.range(word).bits())
    }

    /// Those bits.
    pub(crate) fn significant(&self, word: Word) -> Slice {
        Slice { word, mask: mask(self.significant_bits(word)) }
    }

    /// The weight of an operation that works bit by bit.
    pub(super) fn widest(&self, words: impl IntoIterator<Item = Word>) -> u64 {
        words.into_iter().map(|word| self.significant_bits(word)).fold(1, u32::max).into()
    }

    /// The width that any other operation is weighed by.
    pub(super) fn usual_bits(&self, words: impl IntoIterator<Item = Word>) -> u64 {
        self.widest(words).max(LEAST_WEIGHED_BITS.min(self.width).into())
    }

    /// How `condition` compares, and which word it takes for the lesser, if it compares just these two.
    pub(super) fn compared(&self, condition: Word, arms: [Word; 2]) -> Option<(Sign, Word)> {
        let Node::Binary(Binary::Less(sign), a, b) = *self.node(condition) else { return None };
        [[a, b], [b, a]].contains(&arms).then_some((sign, a))
    }

    pub(super) fn bounds_of(&self, node: &Node) -> Bounds {
        let width = self.width;
        match *node {
            Node::Input(_, bounds) => bounds,
            Node::Bits(ref sources) => {
                let copies = sources.iter().rev().take_while(|&source| Some(source) == sources.last());
                Bounds::of_bits(width + 1 - copies.count() as u32)
            }
            Node::TapeSum(ref sum) => sum.bounds(),
            Node::Unary(op, a) => Bounds::unary(op, self.bounds(a), width),
            Node::Binary(op, a, b) => Bounds::binary(op, self.bounds(a), self.bounds(b), width),
            Node::Select { condition, if_true, if_false } => {
                self.bounds_if(condition, true, if_true).union(self.bounds_if(condition, false, if_false))
            }
            Node::Lookup { ref entries, .. } => {
                entries.iter().map(|&entry| self.bounds(entry)).fold(Bounds { min: 0, max: 0 }, Bounds::union)
            }
            _ => Bounds::of_bits(width),
        }
    }

    /// Those of `arm` where `condition` has this truth. They make a minimum, a clamp or a distance narrow.
    fn bounds_if(&self, condition: Word, truth: bool, arm: Word) -> Bounds {
        let (own, top) = (self.bounds(arm), u64::from(self.width - 1));
        let (a, b) = match *self.node(condition) {
            Node::Binary(Binary::Less(Sign::Signed), a, b) => (a, Some(b)),
            Node::Binary(Binary::Less(_), a, b) if self.bounds(a).union(self.bounds(b)).min >= 0 => {
                (a, Some(b))
            }
            Node::Binary(Binary::ShiftRight(_), a, count) if self.value(count) == Some(top) => (a, None),
            _ => return own,
        };
        let right = b.map_or(Bounds { min: 0, max: 0 }, |b| self.bounds(b));
        let [left, right] = Bounds::ordered(self.bounds(a), right, truth);
        let of = |word| match word {
            _ if word == a => left,
            _ if Some(word) == b => right,
            _ => self.bounds(word),
        };
        let implied = match *self.node(arm) {
            Node::Binary(Binary::Sub, x, y) if [(x, Some(y)), (y, Some(x))].contains(&(a, b)) => {
                let ((min, max), gap) = (Bounds::corners(of(x), of(y), |x, y| x - y), i128::from(truth));
                let (min, max) = if (x == a) == truth { (min, max.min(-gap)) } else { (min.max(gap), max) };
                if min <= max { Bounds::wrapping(min, max, self.width) } else { own }
            }
            Node::Binary(op, x, y) => Bounds::binary(op, of(x), of(y), self.width),
            _ => own,
        };
        of(arm).meet(implied)
    }
}
