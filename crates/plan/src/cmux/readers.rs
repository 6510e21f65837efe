//! How the live gates of a bit graph are read.

use super::edges::Edges;
use juliet_circuit::{BitGraph, Gate, Selection, TYPICAL_PASSES};

pub(super) struct Readers<'a> {
    pub live: Vec<bool>,
    /// The choice between words that each gate was made for.
    pub selection: Vec<Option<&'a Selection>>,
    /// How many gates read each gate.
    pub fanout: Vec<u32>,
    /// How many of those are exclusive ors.
    pub sums: Vec<u32>,
    /// How many times each gate must select.
    pub selects: Vec<u32>,
    /// How many of those times are between two secret bits.
    pub muxes: Vec<u32>,
    /// How many are for a bit of a word and a constant.
    pub masks: Vec<u32>,
    /// The operands of the other conjunctions, either of which can select.
    pub conjunctions: Edges,
}

impl<'a> Readers<'a> {
    pub fn of(circuit: &'a BitGraph, live: Vec<bool>) -> Self {
        let mut selection = vec![None; live.len()];
        circuit.selections().iter().for_each(|noted| selection[noted.gates.clone()].fill(Some(noted)));
        let [mut fanout, mut sums, mut selects, mut muxes, mut masks] =
            std::array::from_fn(|_| vec![0; live.len()]);
        let (mut conjunctions, mut previous) = (Vec::new(), circuit.gates()[0]);
        for (index, &gate) in circuit.gates().iter().enumerate().filter(|&(index, _)| live[index]) {
            gate.operands().for_each(|bit| fanout[bit.gate()] += 1);
            match (gate, selection[index]) {
                (Gate::Source(_) | Gate::Reading { .. }, _) => {}
                (Gate::Xor(a, b), _) => [a, b].iter().for_each(|bit| sums[bit.gate()] += 1),
                (Gate::And(..), Some(noted)) => masks[noted.selector.gate()] += 1,
                (Gate::And(a, b), None) => conjunctions.push((a, b)),
                (Gate::Mux([selector, ..]), _) => muxes[selector.gate()] += 1,
                _ if gate.is_part_with(previous) => {}
                _ => circuit.inputs(gate).for_each(|bit| selects[bit.gate()] += TYPICAL_PASSES as u32),
            }
            previous = gate;
        }
        (0..live.len()).for_each(|gate| selects[gate] += muxes[gate] + masks[gate]);
        let conjunctions = Edges::new(live.len(), conjunctions.into_iter());
        Self { live, selection, fanout, sums, selects, muxes, masks, conjunctions }
    }

    pub fn live_gates(&self) -> impl DoubleEndedIterator<Item = usize> + '_ {
        (0..self.live.len()).filter(|&gate| self.live[gate])
    }

    /// How many times `gate` may select.
    pub fn may_select(&self, gate: usize) -> u32 {
        self.selects[gate] + self.conjunctions.degree(gate)
    }

    /// Whether `gate` chooses between words.
    pub fn is_control(&self, gate: usize) -> bool {
        (self.muxes[gate] + self.masks[gate]) as usize >= Selection::LEAST_GATES
    }
}
