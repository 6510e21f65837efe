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

use crate::netlist::{Bit, Netlist};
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
    /// Set for an engine that pays once to select with a bit, however often it then does, and can count.
    /// Otherwise every gate costs about the same.
    pub counters: Option<CounterLimits>,
}

/// Builds circuits into a netlist.
pub(crate) struct Builder {
    pub net: Netlist,
    pub style: Style,
    /// Bits that something selects with anyway, so that counting them costs little.
    selectors: FxHashSet<Bit>,
}

impl Builder {
    pub fn new(style: Style) -> Self {
        Self { net: Netlist::default(), style, selectors: FxHashSet::default() }
    }

    pub fn expect_selectors(&mut self, bits: &[Bit]) {
        self.selectors.extend(bits.iter().map(|bit| bit.positive()));
    }

    pub fn bitwise(&mut self, gate: fn(&mut Netlist, Bit, Bit) -> Bit, a: &[Bit], b: &[Bit]) -> Vec<Bit> {
        a.iter().zip(b).map(|(&a, &b)| gate(&mut self.net, a, b)).collect()
    }

    pub fn select(&mut self, selector: Bit, if_true: &[Bit], if_false: &[Bit]) -> Vec<Bit> {
        if_true.iter().zip(if_false).map(|(&a, &b)| self.net.mux(selector, a, b)).collect()
    }

    /// Whether any bit is set.
    pub fn any(&mut self, bits: &[Bit]) -> Bit {
        // A chain selects with its leaves alone, so it is the shallow form where selecting is what costs.
        if self.style.counters.is_some() || bits.len() <= 2 {
            return bits.iter().rfold(Bit::FALSE, |so_far, &bit| self.net.or(so_far, bit));
        }
        let (low, high) = bits.split_at(bits.len() / 2);
        let (low, high) = (self.any(low), self.any(high));
        self.net.or(low, high)
    }

    pub fn equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let differences = self.bitwise(Netlist::xor, a, b);
        !self.any(&differences)
    }
}

pub(crate) fn negated(bits: &[Bit]) -> Vec<Bit> {
    bits.iter().map(|&bit| !bit).collect()
}

/// `bits`, cut or filled with zeros to `width`.
pub(crate) fn resized(bits: &[Bit], width: usize) -> Vec<Bit> {
    bits.iter().copied().chain(std::iter::repeat(Bit::FALSE)).take(width).collect()
}

/// `bits` without the leading ones that are known to be zero.
fn significant(bits: &[Bit]) -> &[Bit] {
    &bits[..bits.iter().rposition(|&bit| bit != Bit::FALSE).map_or(0, |top| top + 1)]
}

fn constant(bits: &[Bit]) -> Option<u128> {
    bits.iter().try_rfold(0, |word, bit| Some(word << 1 | u128::from(bit.value()?)))
}
