//! The circuits, written once for every engine. A word is a slice of bits, least significant first.

mod adder;
mod columns;
mod counting;
mod divide;
mod keystream;
mod memory;
mod multiply;
mod shift;
mod sum;

use crate::bit_graph::{BitGraph, Wire};
use juliet_params::Costs;
pub(crate) use keystream::Request;
pub(crate) use multiply::NARROW_FACTOR;
use rustc_hash::FxHashSet;
pub(crate) use sum::Sum;

/// How an adder finds its carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carry {
    /// One after the other: the least work.
    Ripple,
    /// By a parallel prefix: the least depth in gates.
    KoggeStone,
}

/// The largest [`Counter`](crate::Counter) that an engine evaluates.
#[derive(Clone, Copy, Debug)]
pub struct CounterLimits {
    /// Terms and guards in all.
    pub steps: usize,
    /// Terms and guards that name any one bit. At least 32.
    pub repeats: usize,
    /// Distinct bits, all of which are in memory at once. At least 48.
    pub bits: usize,
}

/// What suits the engine that will evaluate the circuits.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// The adder.
    pub carry: Carry,
    /// What its gates cost.
    pub costs: Costs,
    /// Set for an engine that can count.
    pub counters: Option<CounterLimits>,
}

/// Builds circuits into a bit graph.
pub(crate) struct Builder {
    pub circuit: BitGraph,
    pub style: Style,
    /// Bits that something selects with anyway, so that counting them costs little.
    selectors: FxHashSet<Wire>,
}

impl Builder {
    pub fn new(style: Style) -> Self {
        Self { circuit: BitGraph::default(), style, selectors: FxHashSet::default() }
    }

    pub fn expect_selectors(&mut self, bits: &[Wire]) {
        self.selectors.extend(bits.iter().map(|bit| bit.positive()));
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
        if_true.iter().zip(if_false).map(|(&a, &b)| self.circuit.mux(selector, a, b)).collect()
    }

    /// Whether any bit is set.
    pub fn any(&mut self, bits: &[Wire]) -> Wire {
        // A chain selects with its leaves alone, so it is the shallow form where selecting is what costs.
        if self.style.costs.selectors_dominate() || bits.len() <= 2 {
            return bits.iter().rfold(Wire::FALSE, |so_far, &bit| self.circuit.or(so_far, bit));
        }
        let (low, high) = bits.split_at(bits.len() / 2);
        let (low, high) = (self.any(low), self.any(high));
        self.circuit.or(low, high)
    }

    pub fn equal(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let differences = self.bitwise(BitGraph::xor, a, b);
        !self.any(&differences)
    }
}

pub(crate) fn negated(bits: &[Wire]) -> Vec<Wire> {
    bits.iter().map(|&bit| !bit).collect()
}

/// `bits`, cut or filled with zeros to `width`.
pub(crate) fn resized(bits: &[Wire], width: usize) -> Vec<Wire> {
    bits.iter().copied().chain(std::iter::repeat(Wire::FALSE)).take(width).collect()
}

/// `bits` without the leading ones that are known to be zero.
fn significant(bits: &[Wire]) -> &[Wire] {
    &bits[..bits.iter().rposition(|&bit| bit != Wire::FALSE).map_or(0, |top| top + 1)]
}

fn constant(bits: &[Wire]) -> Option<u128> {
    bits.iter().try_rfold(0, |word, bit| Some(word << 1 | u128::from(bit.value()?)))
}
