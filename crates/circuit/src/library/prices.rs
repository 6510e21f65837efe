//! A quick guess at what it costs to select by each bit, for choosing among forms before anything is planned.
//!
//! It is the size of the bit's formula over selectors that are at hand. The planner's decision diagrams share what a
//! formula repeats, so the guess errs upward.

use crate::bit_graph::{BitGraph, Gate, Wire};
use crate::settled::{BitSource, Expandable, TapeBit};

/// A bit with a larger formula than this is lifted once it selects for a word or for the rows of a tall count.
const SMALL: u16 = 6;

pub(super) struct Prices {
    tape: Expandable,
    /// For each gate so far, the CMUXes of one selection by it. The greatest value stands for a bit that must be lifted.
    cmuxes: Vec<u16>,
}

impl Prices {
    pub fn new(tape: Expandable) -> Self {
        Self { tape, cmuxes: Vec::new() }
    }

    pub fn expect_selector(&mut self, circuit: &BitGraph, bit: Wire) {
        self.catch_up(circuit);
        self.cmuxes[bit.gate()] = self.cmuxes[bit.gate()].min(1);
    }

    /// Notes that `bit` selects often, which a small formula does with no lift.
    pub fn expect_busy(&mut self, circuit: &BitGraph, bit: Wire) {
        self.cmuxes[bit.gate()] = self.selection(circuit, bit) as u16;
    }

    /// The CMUXes of one selection by `bit`, if it selects often.
    pub fn selection(&mut self, circuit: &BitGraph, bit: Wire) -> u64 {
        Some(self.cmuxes(circuit, bit)).filter(|&cmuxes| cmuxes <= SMALL.into()).unwrap_or(1)
    }

    /// The CMUXes of one selection by `bit` with no lift.
    pub fn cmuxes(&mut self, circuit: &BitGraph, bit: Wire) -> u64 {
        self.catch_up(circuit);
        self.cmuxes[bit.gate()].into()
    }

    fn catch_up(&mut self, circuit: &BitGraph) {
        for &gate in &circuit.gates()[self.cmuxes.len()..] {
            let of = |bit: Wire| self.cmuxes[bit.gate()];
            self.cmuxes.push(match gate {
                Gate::Source(BitSource::Constant(_)) => 0,
                Gate::Source(BitSource::Tape(TapeBit::Word { word, .. })) if self.tape.contains(word) => 1,
                Gate::Weighed { .. } => 1,
                Gate::Source(_) | Gate::Count(_) | Gate::Reading { .. } | Gate::Entry { .. } => u16::MAX,
                // The cheaper operand is asked under both answers of the other.
                Gate::Xor(a, b) => of(a).saturating_add(of(b)).saturating_add(of(a).min(of(b))),
                Gate::And(..) | Gate::Mux(_) => gate.operands().map(of).fold(0, u16::saturating_add),
            });
        }
    }
}
