//! Each gate of a bit graph as a decision diagram, where it has a small one. They are built on demand.
//!
//! The variables are the bits of the tape and the gates that have been *cut*. A gate is *opaque* if it depends on any
//! other source, or if its diagram grows too fast. The order of the variables decides a diagram's size. Bits that choose
//! between words come first, and then the columns of sums from the highest down. So a sum of a few words is as narrow
//! as its carry, and each of its bits is built on the nodes of the bits below.

use super::diagram::{Diagrams, Edge, Leaves, Variable};
use juliet_circuit::{BitGraph, BitSource, Expandable, Gate, TapeBit, Wire};

/// The tier of the bits that choose between words.
const CONTROL: u8 = u8::MAX;
/// How far down to look for a cut that has cleared the way to an opaque gate.
const SECOND_LOOK: usize = 12;
/// The nodes that may be built before any work is in sight,
const FIRST_ALLOWANCE: usize = 60_000;
/// and those that each CMUX of work adds. Building one takes about a hundredth of the time.
const NODES_PER_CMUX: usize = 2;
/// No work in sight allows more than these, which bounds the memory that a long window takes.
const MOST_NODES: usize = 1 << 23;
/// A gate may always take this many.
const LEAST_GROWTH: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Not,
    Diagram(Edge),
    /// It is a source, or it grew too fast.
    Opaque,
    /// This operand was opaque when it was last tried.
    Blocked(u32),
}

pub(super) struct Functions<'a> {
    circuit: &'a BitGraph,
    pub diagrams: Diagrams,
    known: Vec<Known>,
    is_variable: Vec<bool>,
    tiers: Vec<u8>,
    /// The most new nodes that one gate may take.
    growth: u32,
    /// The most nodes in all, so that planning stays a small part of a run.
    allowance: usize,
    /// New diagrams do not look into the gates before this one.
    horizon: usize,
}

/// The word and the place of a gate that the tape gives a selector for.
pub(super) fn expandable_bit(gate: Gate, tape: &Expandable) -> Option<(u64, u32)> {
    match gate {
        Gate::Source(BitSource::Tape(TapeBit::Word { word, bit })) if tape.contains(word) => {
            Some((word, bit))
        }
        _ => None,
    }
}

/// Whether a gate selects with no lift beyond those that making it takes.
pub(super) fn is_ready_to_select(gate: Gate, tape: &Expandable) -> bool {
    let is_kept = matches!(gate, Gate::Source(source) if tape.is_kept(source));
    matches!(gate, Gate::Weighed { .. }) || is_kept || expandable_bit(gate, tape).is_some()
}

impl<'a> Functions<'a> {
    pub fn new(
        circuit: &'a BitGraph,
        tape: &Expandable,
        is_control: impl Fn(usize) -> bool,
        growth: u32,
    ) -> Self {
        let mut tiers: Vec<u8> = Vec::with_capacity(circuit.gates().len());
        for (index, &gate) in circuit.gates().iter().enumerate() {
            let inherited = || match gate {
                Gate::Source(BitSource::Tape(TapeBit::Word { bit, .. })) => bit as u8,
                _ => gate.operands().map(|bit| tiers[bit.gate()]).max().unwrap_or(0),
            };
            tiers.push(circuit.column(index).unwrap_or_else(inherited));
        }
        // A word of the tape that is both an index and an addend stays in its columns.
        let is_addend =
            |gate: usize| circuit.column(gate).is_some() && matches!(circuit.gates()[gate], Gate::Source(_));
        (0..tiers.len())
            .filter(|&gate| is_control(gate) && !is_addend(gate))
            .for_each(|gate| tiers[gate] = CONTROL);
        let is_variable = circuit.gates().iter().map(|&gate| is_ready_to_select(gate, tape)).collect();
        let mut known = vec![Known::Not; tiers.len()];
        known[0] = Known::Diagram(Edge::FALSE);
        Self {
            circuit,
            diagrams: Diagrams::new(),
            known,
            is_variable,
            tiers,
            growth,
            allowance: FIRST_ALLOWANCE,
            horizon: 0,
        }
    }

    pub fn is_variable(&self, gate: usize) -> bool {
        self.is_variable[gate]
    }

    /// Makes a variable of `gate`. It keeps its own diagram, and so do the gates that have one already.
    pub fn cut(&mut self, gate: usize) {
        self.is_variable[gate] = true;
    }

    /// Has later diagrams take the gates before `gate` for opaque, as they would be in the next window.
    pub fn set_horizon(&mut self, gate: usize) {
        self.horizon = gate;
    }

    pub fn is_beyond_horizon(&self, gate: usize) -> bool {
        (1..self.horizon).contains(&gate) && !self.is_variable[gate]
    }

    /// Notes that the plan will have this much more work.
    pub fn expect_cmuxes(&mut self, cmuxes: usize) {
        self.allowance = MOST_NODES.min(self.allowance + NODES_PER_CMUX * cmuxes);
    }

    /// Has `gate` built again, on the variables that there will then be.
    pub fn forget(&mut self, gate: usize) {
        self.known[gate] = Known::Not;
    }

    /// The diagram of `gate` over other gates, if one has been built.
    pub fn built(&self, gate: usize) -> Option<Edge> {
        if let Known::Diagram(edge) = self.known[gate] { Some(edge) } else { None }
    }

    /// The CMUXes of one selection by `gate`, if it is a variable or has a diagram. It stops counting past `most`.
    pub fn size(&mut self, gate: usize, most: u32) -> Option<u32> {
        if self.is_variable[gate] {
            return Some(1);
        }
        let root = self.build(gate).filter(|_| !self.is_beyond_horizon(gate))?;
        Some(self.diagrams.walk(root, Leaves::Arms, most as usize, |_| false).len() as u32)
    }

    /// The diagram of `gate` over other gates, unless it is opaque.
    pub fn build(&mut self, gate: usize) -> Option<Edge> {
        let mut pending = vec![gate];
        while let Some(&next) = pending.last() {
            if self.is_settled(next) {
                pending.pop();
                continue;
            }
            let operands = self.circuit.gates()[next].operands().map(Wire::gate);
            let mut missing = operands.filter(|&read| {
                self.is_beyond_horizon(read) || (!self.is_variable[read] && self.built(read).is_none())
            });
            if let Some(opaque) = missing.clone().find(|&read| self.is_settled(read)) {
                self.known[next] = Known::Blocked(opaque as u32);
                pending.pop();
            } else if let Some(read) = missing.next() {
                pending.push(read);
            } else {
                self.known[next] = self.join(next).map_or(Known::Opaque, Known::Diagram);
            }
        }
        self.built(gate)
    }

    /// Whether building `gate` would find nothing new.
    fn is_settled(&self, mut gate: usize) -> bool {
        if self.is_beyond_horizon(gate) {
            return true;
        }
        if matches!(self.known[gate], Known::Not) {
            return false;
        }
        for _ in 0..SECOND_LOOK {
            let Known::Blocked(operand) = self.known[gate] else { break };
            gate = operand as usize;
            if self.is_beyond_horizon(gate) {
                break;
            }
            if self.is_variable[gate] || matches!(self.known[gate], Known::Not | Known::Diagram(_)) {
                return false;
            }
        }
        true
    }

    fn join(&mut self, gate: usize) -> Option<Edge> {
        let operands = match self.circuit.gates()[gate] {
            Gate::Source(_)
            | Gate::Count(_)
            | Gate::Reading { .. }
            | Gate::Entry { .. }
            | Gate::Weighed { .. } => return None,
            Gate::Xor(a, b) => [a, !b, b],
            Gate::And(a, b) => [a, b, Wire::FALSE],
            Gate::Mux(operands) => operands,
        };
        let [selector, if_true, if_false] = operands.map(|bit| self.edge(bit));
        let left = self.allowance.saturating_sub(self.diagrams.len());
        self.diagrams
            .mux([selector?, if_true?, if_false?], left.clamp(LEAST_GROWTH, self.growth as usize) as u32)
    }

    fn edge(&mut self, bit: Wire) -> Option<Edge> {
        let variable = Variable { tier: self.tiers[bit.gate()], gate: bit.gate() as u32 };
        let edge =
            if self.is_variable[bit.gate()] { self.diagrams.of(variable) } else { self.built(bit.gate())? };
        Some(edge.negated_if(bit.is_negated()))
    }
}
