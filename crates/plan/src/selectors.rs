//! Chooses which bits of a bit graph to lift, which is what a run on `cmux` pays for.
//!
//! Every multiplexer needs its selecting bit as a selector, and every conjunction needs one of its two operands as one.
//! There are two ways to get a selector:
//!
//! - *Lift* the bit, for the price of 430 CMUXes.
//! - *Expand* it, if it is a small function of lifted bits. That is Shannon's expansion: `a ^ b ? x : y` is
//!   `a ? (b ? y : x) : (b ? x : y)`, three CMUXes for each selection and no lift.
//!
//! Take the bits as vertices and the conjunctions as edges: the selectors must then be a vertex cover. The smallest is
//! NP-hard to find, so this is greedy, in three parts:
//!
//! 1. Bits that counts read are lifted. So are *hubs*: the bits that the circuit library knows many gates select by.
//! 2. Adders and comparators select by `a ^ b`. In the graph whose edges are those pairs, a tree has no more edges than
//!    vertices, so there each `a ^ b` is itself lifted. A denser part has more, so there `a` and `b` are lifted and
//!    `a ^ b` is expanded. Peeling off leaves until none is left finds the dense part, the 2-core.
//! 3. One pass in the gates' order expands each bit where that is cheap. For a conjunction that is still uncovered it
//!    lifts the end with the most uncovered edges, and then applies the pendant rule: a vertex with one uncovered edge
//!    is never a better choice than the vertex at that edge's other end.
//!
//! Any choice gives right answers, since a bit that cannot be expanded is always lifted. Only the cost is at stake.

use juliet_circuit::{BitGraph, Gate, Wire};
use juliet_params::{Costs, EngineKind};
use std::cmp::Reverse;

/// The most CMUXes that one selection by an unlifted bit may take.
const LONGEST_EXPANSION: u32 = 24;
const COSTS: Costs = Costs::of(EngineKind::Cmux);
/// Stands for the cost of a bit that cannot be expanded.
const UNSELECTABLE: u32 = LONGEST_EXPANSION + 1;

/// How to select by each gate.
pub(crate) struct Selectors {
    /// The CMUXes that selecting by a gate takes.
    cost: Vec<u32>,
    lifted: Vec<bool>,
    /// For a conjunction, whether its second operand is the selector.
    second_selects: Vec<bool>,
    /// How many exclusive ors read each gate.
    sums: Vec<u32>,
}

impl Selectors {
    pub fn choose(circuit: &BitGraph, live: &[bool]) -> Self {
        let mut chooser = Chooser::new(circuit, live);
        chooser.lift_shared_addends(circuit, live);
        for (gate, _) in live.iter().enumerate().filter(|&(_, &live)| live) {
            chooser.visit(circuit, gate);
        }
        chooser.chosen
    }

    pub fn is_lifted(&self, gate: usize) -> bool {
        self.lifted[gate]
    }

    pub fn sums(&self, gate: usize) -> u32 {
        self.sums[gate]
    }

    /// The most CMUXes that selecting by `bit` takes.
    pub fn cost(&self, bit: Wire) -> u32 {
        self.cost[bit.gate()]
    }

    /// The operands of the conjunction `gate`, with the selector first.
    pub fn selector_first(&self, gate: usize, a: Wire, b: Wire) -> (Wire, Wire) {
        if self.second_selects[gate] { (b, a) } else { (a, b) }
    }

    /// Two bits, with the one that costs more to select by first.
    pub fn dearer_first(&self, a: Wire, b: Wire) -> (Wire, Wire) {
        if self.cost(a) >= self.cost(b) { (a, b) } else { (b, a) }
    }
}

/// An undirected graph on gates.
struct Edges {
    /// Each edge once from each end, sorted.
    pairs: Vec<(u32, u32)>,
    starts: Vec<u32>,
}

impl Edges {
    fn new(gates: usize, edges: impl Iterator<Item = (Wire, Wire)>) -> Self {
        let both_ways =
            |(a, b): (Wire, Wire)| [(a, b), (b, a)].map(|(a, b)| (a.gate() as u32, b.gate() as u32));
        let mut pairs: Vec<_> = edges.flat_map(both_ways).collect();
        pairs.sort_unstable();
        let mut starts = vec![0; gates + 1];
        pairs.iter().for_each(|&(from, _)| starts[from as usize + 1] += 1);
        (0..gates).for_each(|gate| starts[gate + 1] += starts[gate]);
        Self { pairs, starts }
    }

    fn degree(&self, gate: usize) -> u32 {
        self.starts[gate + 1] - self.starts[gate]
    }

    fn degrees(&self) -> Vec<u32> {
        (0..self.starts.len() - 1).map(|gate| self.degree(gate)).collect()
    }

    fn neighbours(&self, gate: usize) -> impl Iterator<Item = usize> + '_ {
        self.pairs[self.starts[gate] as usize..self.starts[gate + 1] as usize]
            .iter()
            .map(|&(_, to)| to as usize)
    }
}

struct Chooser {
    chosen: Selectors,
    /// How many multiplexers each gate selects for.
    muxes: Vec<u32>,
    /// Either operand of a conjunction can select, so the lifts must cover these edges.
    conjunctions: Edges,
    /// How many of each gate's edges have no selector at their other end.
    uncovered: Vec<u32>,
    /// Which gates are known to be selectors, lifted or expanded.
    covers: Vec<bool>,
    /// About how many lifts in a row come before each gate.
    depth: Vec<u32>,
    /// A rough rank of the gates by noise. Lifting the noisier of two bits may save a refresh.
    noise: Vec<u16>,
}

impl Chooser {
    fn new(circuit: &BitGraph, live: &[bool]) -> Self {
        let count = live.len();
        let (mut muxes, mut lifted) = (vec![0; count], vec![false; count]);
        let (mut conjunctions, mut sums) = (Vec::new(), vec![0; count]);
        for (gate, _) in circuit.gates().iter().zip(live).filter(|&(_, &live)| live) {
            match *gate {
                Gate::And(a, b) => conjunctions.push((a, b)),
                Gate::Mux([selector, ..]) => muxes[selector.gate()] += 1,
                Gate::Digit { counter, .. } => {
                    circuit.counters()[counter as usize].bits().for_each(|bit| lifted[bit.gate()] = true);
                }
                Gate::Xor(a, b) => [a, b].iter().for_each(|bit| sums[bit.gate()] += 1),
                Gate::Source(_) => {}
            }
        }
        circuit.hubs().iter().for_each(|hub| lifted[hub.gate()] = true);
        let conjunctions = Edges::new(count, conjunctions.into_iter());
        Self {
            chosen: Selectors {
                cost: vec![UNSELECTABLE; count],
                lifted,
                second_selects: vec![false; count],
                sums,
            },
            muxes,
            uncovered: conjunctions.degrees(),
            conjunctions,
            covers: vec![false; count],
            depth: vec![0; count],
            noise: vec![0; count],
        }
    }

    /// Part 2. It pays where the same bits meet in many pairs, as when all pairs of some words are compared.
    /// A bit that is a selector anyway is never peeled off.
    fn lift_shared_addends(&mut self, circuit: &BitGraph, live: &[bool]) {
        let selects = |gate: usize| live[gate] && !self.chosen.lifted[gate] && self.reads(gate) > 0;
        let pair = |(gate, node): (usize, &Gate)| match *node {
            Gate::Xor(a, b) if selects(gate) => Some((a, b)),
            _ => None,
        };
        let pairs = Edges::new(live.len(), circuit.gates().iter().enumerate().filter_map(pair));
        let anchored = |gate: usize| self.chosen.lifted[gate] || self.muxes[gate] > 0;
        let mut degrees = pairs.degrees();
        let mut leaves: Vec<_> =
            (0..live.len()).filter(|&gate| degrees[gate] == 1 && !anchored(gate)).collect();
        while let Some(leaf) = leaves.pop() {
            degrees[leaf] = 0;
            for next in pairs.neighbours(leaf) {
                degrees[next] = degrees[next].saturating_sub(1);
                if degrees[next] == 1 && !anchored(next) {
                    leaves.push(next);
                }
            }
        }
        for gate in (0..live.len()).filter(|&gate| degrees[gate] >= 2 && self.muxes[gate] == 0) {
            self.chosen.lifted[gate] = true;
        }
    }

    /// Part 3, for one gate. Its operands have been visited.
    fn visit(&mut self, circuit: &BitGraph, gate: usize) {
        if let Gate::And(a, b) = circuit.gates()[gate] {
            self.chosen.second_selects[gate] = self.second_should_select(a.gate(), b.gate());
        }
        self.noise[gate] = self.rough_noise(circuit.gates()[gate]);
        let cost = |bit: Wire| self.chosen.cost(bit);
        let depth = |bit: Wire| self.depth[bit.gate()];
        let (cost, depth) = match circuit.gates()[gate] {
            Gate::Source(_) => (UNSELECTABLE, 0),
            Gate::Xor(a, b) => (cost(a) + cost(b) + cost(a).min(cost(b)), depth(a).max(depth(b))),
            Gate::And(a, b) => {
                let (selector, data) = self.chosen.selector_first(gate, a, b);
                (cost(a) + cost(b), depth(data).max(depth(selector) + 1))
            }
            Gate::Mux([s, a, b]) => (cost(s) + cost(a) + cost(b), depth(a).max(depth(b)).max(depth(s) + 1)),
            Gate::Digit { counter, .. } => {
                (UNSELECTABLE, circuit.counters()[counter as usize].bits().map(depth).max().unwrap_or(0) + 1)
            }
        };
        (self.chosen.cost[gate], self.depth[gate]) = (cost.min(UNSELECTABLE), depth);
        if self.chosen.lifted[gate] || (self.muxes[gate] > 0 && !self.can_select(gate)) {
            self.lift(gate);
        } else if self.can_select(gate) {
            self.cover(gate);
        }
    }

    fn rough_noise(&self, gate: Gate) -> u16 {
        let noise = |bit: Wire| if self.chosen.lifted[bit.gate()] { 0 } else { self.noise[bit.gate()] };
        match gate {
            Gate::Source(_) | Gate::Digit { .. } => 0,
            Gate::Xor(a, b) => noise(a).saturating_add(noise(b)),
            Gate::And(a, b) | Gate::Mux([_, a, b]) => noise(a).max(noise(b)).saturating_add(1),
        }
    }

    /// How many gates may select by `gate`.
    fn reads(&self, gate: usize) -> u32 {
        self.muxes[gate] + self.conjunctions.degree(gate)
    }

    /// Whether `gate` is lifted, or is cheap enough to expand for all that select by it.
    fn can_select(&self, gate: usize) -> bool {
        let cost = self.chosen.cost[gate];
        let extra = COSTS.mux * u64::from(cost - 1) * u64::from(self.reads(gate));
        cost <= LONGEST_EXPANSION && extra <= COSTS.selector_avoided
    }

    fn second_should_select(&mut self, a: usize, b: usize) -> bool {
        if !self.can_select(a) && !self.can_select(b) {
            // The shallower bit wins a tie, so that a chain selects by its leaves.
            let merit = |gate: usize| {
                (self.uncovered[gate], Reverse(self.depth[gate]), self.noise[gate], Reverse(gate))
            };
            self.lift_and_follow(if merit(a) > merit(b) { a } else { b });
        }
        let price = |gate| (!self.can_select(gate), self.chosen.cost[gate], self.depth[gate]);
        price(b) < price(a)
    }

    /// Lifts a bit, and applies the pendant rule for as long as it holds. In the ring `a & b`, `b & c`, `c & d`, `d & a`,
    /// lifting `a` leaves `b` with one uncovered edge, so `c` is lifted, and all four are covered.
    fn lift_and_follow(&mut self, first: usize) {
        let mut pending = vec![first];
        while let Some(gate) = pending.pop() {
            if self.covers[gate] {
                continue;
            }
            self.lift(gate);
            let is_open =
                |gate: usize| !self.covers[gate] && !self.chosen.lifted[gate] && self.muxes[gate] == 0;
            let lone =
                self.conjunctions.neighbours(gate).filter(|&next| is_open(next) && self.uncovered[next] == 1);
            let far_ends = lone.flat_map(|next| self.conjunctions.neighbours(next));
            pending.extend(far_ends.filter(|&far| is_open(far) && self.uncovered[far] >= 2));
        }
    }

    fn lift(&mut self, gate: usize) {
        (self.chosen.lifted[gate], self.chosen.cost[gate]) = (true, 1);
        self.cover(gate);
    }

    fn cover(&mut self, gate: usize) {
        if !std::mem::replace(&mut self.covers[gate], true) {
            self.conjunctions.neighbours(gate).for_each(|next| self.uncovered[next] -= 1);
        }
    }
}
