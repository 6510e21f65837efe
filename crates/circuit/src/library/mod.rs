//! The circuits, written once for every engine. A word is a slice of bits, least significant first.

mod adder;
mod branches;
mod columns;
mod counting;
mod divide;
mod keystream;
mod memory;
mod multiply;
mod prices;
mod shift;
mod sum;
mod weighed_digits;

use crate::bit_graph::{BitGraph, Wire};
use crate::counter::TYPICAL_PASSES;
use crate::settled::Expandable;
use juliet_params::{Costs, Sign};
pub(crate) use keystream::Request;
pub(crate) use multiply::NARROW_FACTOR;
use prices::Prices;
pub(crate) use sum::{Chosen, MOST_HELD_BITS, Sum};

/// How an adder finds its carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carry {
    /// One after the other: the least work.
    Ripple,
    /// By a parallel prefix: the least depth in gates.
    KoggeStone,
}

/// What suits the engine that will evaluate the circuits.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// The adder.
    pub carry: Carry,
    /// What its gates cost.
    pub costs: Costs,
}

/// Builds circuits into a bit graph.
pub(crate) struct Builder {
    pub circuit: BitGraph,
    pub style: Style,
    prices: Prices,
    /// The words whose bits can be weighed.
    pub tape: Expandable,
    /// How many sums so far have had many terms from the tape.
    long_sums: usize,
}

impl Builder {
    pub fn new(style: Style, tape: Expandable) -> Self {
        let weighable = if style.costs.selectors_dominate() { tape.clone() } else { Expandable::none() };
        Self { circuit: BitGraph::default(), style, prices: Prices::new(tape), tape: weighable, long_sums: 0 }
    }

    /// Notes that these bits will be counted, so that those that take a lift cost little to count again.
    pub fn expect_counted(&mut self, bits: impl IntoIterator<Item = Wire>) {
        for bit in bits {
            if self.prices.cmuxes(&self.circuit, bit) * TYPICAL_PASSES
                >= self.style.costs.selector_in_cmuxes()
            {
                self.prices.expect_selector(&self.circuit, bit);
            }
        }
    }

    pub fn bitwise(
        &mut self,
        gate: fn(&mut BitGraph, Wire, Wire) -> Wire,
        a: &[Wire],
        b: &[Wire],
    ) -> Vec<Wire> {
        a.iter().zip(b).map(|(&a, &b)| gate(&mut self.circuit, a, b)).collect()
    }

    pub fn select(&mut self, selector: Wire, if_true: &[Wire], if_false: &[Wire]) -> Vec<Wire> {
        let gates = self.circuit.gates().len();
        let chosen = self.circuit.select(selector, if_true, if_false);
        if self.circuit.gates().len() > gates {
            self.prices.expect_busy(&self.circuit, selector);
        }
        chosen
    }

    /// Whether any bit is set.
    pub fn any(&mut self, bits: &[Wire]) -> Wire {
        let bits = &bits[..signed_len(bits)];
        // A chain selects with its leaves alone, so it is the shallow form where selecting is what costs.
        if self.style.costs.selectors_dominate() || bits.len() <= 2 {
            return bits.iter().rfold(Wire::FALSE, |so_far, &bit| self.circuit.or(so_far, bit));
        }
        let (low, high) = bits.split_at(bits.len() / 2);
        let (low, high) = (self.any(low), self.any(high));
        self.circuit.or(low, high)
    }

    /// Whether the high bits of an index or a key are all clear. Each test of its low bits shares that.
    fn none_of(&mut self, high_bits: &[Wire]) -> Wire {
        let any = self.any(high_bits);
        self.circuit.mark_hub(any);
        self.prices.expect_busy(&self.circuit, any);
        !any
    }

    pub fn equal(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let [a, b] = without_sign_copies([a, b]);
        let mut differences = self.bitwise(BitGraph::xor, a, b);
        self.align(&differences);
        // Diagrams are built from the lowest column up. Tests against small constants rather share their high bits.
        match constant(b) {
            Some(value) => drop(self.none_of(&differences[128 - value.leading_zeros() as usize..])),
            None => differences.reverse(),
        }
        let differs = self.any(&differences);
        !self.verdict(differs)
    }

    /// Marks the one bit that a test of two words comes down to.
    fn verdict(&mut self, bit: Wire) -> Wire {
        self.circuit.mark_hub(bit);
        self.expect_counted([bit]);
        bit
    }

    fn align(&mut self, word: &[Wire]) {
        word.iter().enumerate().for_each(|(column, &bit)| self.circuit.align(bit, column));
    }
}

pub(crate) fn negated(bits: &[Wire]) -> Vec<Wire> {
    bits.iter().map(|&bit| !bit).collect()
}

/// `bits`, cut or filled with zeros to `width`.
pub(crate) fn resized(bits: &[Wire], width: usize) -> Vec<Wire> {
    bits.iter().copied().chain(std::iter::repeat(Wire::FALSE)).take(width).collect()
}

/// `bits`, cut or filled to `width` as a number with that sign.
pub(crate) fn extended(bits: &[Wire], sign: Sign, width: usize) -> Vec<Wire> {
    let fill = bits.last().filter(|_| sign == Sign::Signed).map_or(Wire::FALSE, |&top| top);
    bits.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}

/// How many bits are left without the copies of the highest.
fn signed_len(bits: &[Wire]) -> usize {
    bits.windows(2).rposition(|pair| pair[0] != pair[1]).map_or(bits.len().min(1), |last| last + 2)
}

/// Two words less the columns that repeat the one below in both. They compare as before, signed or not.
fn without_sign_copies(words: [&[Wire]; 2]) -> [&[Wire]; 2] {
    let len = signed_len(words[0]).max(signed_len(words[1]));
    words.map(|word| &word[..len])
}

/// `bits` without the leading ones that are known to be zero.
fn significant(bits: &[Wire]) -> &[Wire] {
    &bits[..bits.iter().rposition(|&bit| bit != Wire::FALSE).map_or(0, |top| top + 1)]
}

fn constant(bits: &[Wire]) -> Option<u128> {
    bits.iter().try_rfold(0, |word, bit| Some(word << 1 | u128::from(bit.value()?)))
}
