//! The forward half of covering a bit graph: where to cut it, and the form of each gate.
//!
//! A multiplexer needs its selecting bit as a selector, and a conjunction needs one of its two operands as one. The
//! bits of the tape are selectors already. Any other gate has three ways to do without a lift of 430 CMUXes:
//!
//! - It selects *through the diagram* of its selecting bit, with its arms at the leaves.
//! - It is computed *by its own diagram*, of which the gates before it have often paid for the most part.
//! - A bit further up is cut, which gives its selecting bit a small diagram.
//!
//! Failing these, the selecting bit is cut. A cut bit is a variable of all later diagrams, and is lifted unless
//! [the backward half](super::cover) finds that it is used too seldom.
//!
//! The best cuts are NP-hard to find, as those of the conjunctions alone are a vertex cover. So this is one greedy pass
//! in the gates' order, with three rules that look ahead:
//!
//! 1. A bit that chooses between words is cut, as are the *hubs* that the circuit library names. Then a comparison
//!    of two chosen words is a tree of choices over comparisons of the words that they were chosen from, and all
//!    pairs are compared once, however often a sort moves them.
//! 2. Adders and comparators select by `a ^ b`. In the graph whose edges are those pairs, a tree has no more edges than
//!    vertices, so there each `a ^ b` is itself cut. The 2-core has more, so there `a` and `b` are.
//! 3. For a conjunction of opaque bits, the end with the most uncovered edges is cut. Then the pendant rule applies: a
//!    vertex with one uncovered edge is never a better choice than the vertex at that edge's other end.
//!
//! A strategy may also set a *horizon* after every few dozen flags. Later diagrams do not look past it, so the words that
//! the flags have chosen are cut as a whole.
//!
//! Any choice gives right answers, since a bit with no diagram is always lifted. Only the cost is at stake.

use super::diagram::Leaves;
use super::edges::Edges;
use super::functions::Functions;
use super::readers::Readers;
use super::{LIFT, Strategy};
use juliet_circuit::{BitGraph, Expandable, Gate, Selection, Wire};
use std::cmp::Reverse;

/// Selecting through a diagram no larger than this is never worth a second thought.
const TINY: u32 = 4;
/// A larger diagram than this is dear, when it comes to choosing that bit.
const SMALL: u32 = 16;

/// How a gate is computed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// As it is written. The first operand of a conjunction selects.
    Written,
    /// A conjunction whose second operand selects.
    Swapped,
    /// By its own diagram.
    Diagram,
}

pub(super) fn choose<'a>(
    circuit: &'a BitGraph,
    readers: &Readers,
    tape: &Expandable,
    strategy: Strategy,
) -> (Functions<'a>, Vec<Form>) {
    let count = readers.live.len();
    let mut chooser = Chooser {
        circuit,
        readers,
        strategy,
        functions: Functions::new(circuit, tape, |gate| readers.is_control(gate), strategy.growth),
        forms: vec![Form::Written; count],
        wanted: vec![false; count],
        uncovered: readers.conjunctions.degrees(),
        covers: vec![false; count],
        depth: vec![0; count],
        noise: vec![0; count],
        diagrammed: vec![false; count],
        paid_for: Vec::new(),
        flags: 0,
    };
    chooser.want_hubs_and_shared_addends();
    readers.live_gates().for_each(|gate| chooser.visit(gate));
    (chooser.functions, chooser.forms)
}

struct Chooser<'a, 'b> {
    circuit: &'a BitGraph,
    readers: &'b Readers<'b>,
    strategy: Strategy,
    functions: Functions<'a>,
    forms: Vec<Form>,
    /// Which gates are to be cut when their turn comes.
    wanted: Vec<bool>,
    /// How many of each gate's conjunctions have no selector at their other end.
    uncovered: Vec<u32>,
    /// Which gates are known to be selectors.
    covers: Vec<bool>,
    /// About how many lifts in a row come before each gate.
    depth: Vec<u32>,
    /// A rough rank of the gates by noise. Lifting the noisier of two bits may save a refresh.
    noise: Vec<u16>,
    /// Which gates are computed by their diagrams, or are sums of such gates.
    diagrammed: Vec<bool>,
    /// The nodes of those diagrams.
    paid_for: Vec<bool>,
    /// How many bits that choose between words have been cut since the horizon.
    flags: u32,
}

impl Chooser<'_, '_> {
    fn want_hubs_and_shared_addends(&mut self) {
        let (circuit, readers) = (self.circuit, self.readers);
        circuit.hubs().iter().for_each(|hub| self.wanted[hub.gate()] = true);
        let pair = |gate: usize| match circuit.gates()[gate] {
            Gate::Xor(a, b) if !self.wanted[gate] && readers.may_select(gate) > 0 => Some((a, b)),
            _ => None,
        };
        let pairs = Edges::new(self.wanted.len(), readers.live_gates().filter_map(pair));
        let core = pairs
            .core(|gate| self.wanted[gate] || self.functions.is_variable(gate) || readers.selects[gate] > 0);
        self.wanted.iter_mut().zip(core).for_each(|(wanted, is_core)| *wanted |= is_core);
    }

    /// Its operands have been visited.
    fn visit(&mut self, gate: usize) {
        let node = self.circuit.gates()[gate];
        // The fewest words are under way where a new input comes in.
        let is_input = matches!(node, Gate::Source(_));
        if self.flags / (2 - u32::from(is_input)) >= self.strategy.flags {
            self.functions.set_horizon(gate);
            self.flags = 0;
        }
        match (node, self.readers.selection[gate]) {
            (Gate::Source(_) | Gate::Weighed { .. }, _) => {}
            (Gate::Xor(a, b), _) => self.visit_sum(gate, a.gate(), b.gate()),
            (Gate::And(a, _), Some(noted)) => {
                self.forms[gate] =
                    if a.gate() == noted.selector.gate() { Form::Written } else { Form::Swapped };
                self.visit_choice(gate, noted.selector.gate());
            }
            (Gate::And(a, b), None) => self.visit_conjunction(gate, a.gate(), b.gate()),
            (Gate::Mux([selector, ..]), _) => self.visit_choice(gate, selector.gate()),
            (Gate::Reading { count, .. }, _) => self.depth[gate] = self.depth[count.gate()],
            (Gate::Count(_) | Gate::Entry { .. }, _) => self.visit_part(gate),
        }
        self.rank(gate);
        if self.is_worth_cutting(gate) {
            self.cut(gate);
            self.flags += u32::from(self.readers.is_control(gate));
        } else if self.readers.conjunctions.degree(gate) > 0 && self.can_select(gate) {
            self.cover(gate);
        }
    }

    /// Adding two diagrams would add the errors that they share. One diagram of the sum is quieter, and replaces both.
    fn visit_sum(&mut self, gate: usize, a: usize, b: usize) {
        let [a, b] = [a, b].map(|bit| self.diagrammed[bit] && !self.functions.is_variable(bit));
        self.diagrammed[gate] = a || b;
        if a && b {
            self.try_diagram(gate, self.strategy.growth / 2);
        }
    }

    fn visit_choice(&mut self, gate: usize, selector: usize) {
        if !self.does_without_a_cut(gate, selector) {
            self.cut_for(selector);
            self.functions.forget(gate);
        }
    }

    fn visit_conjunction(&mut self, gate: usize, a: usize, b: usize) {
        let price = |this: &mut Self, bit: usize| {
            (this.functions.size(bit, LIFT).unwrap_or(u32::MAX), this.depth[bit])
        };
        let mut selector = if price(self, b) < price(self, a) { b } else { a };
        if !self.does_without_a_cut(gate, selector) {
            // The shallower bit wins a tie, so that a chain selects by its leaves.
            let merit =
                |bit: usize| (self.uncovered[bit], Reverse(self.depth[bit]), self.noise[bit], Reverse(bit));
            selector = if merit(a) > merit(b) { a } else { b };
            self.cut_and_follow(selector);
            self.functions.forget(gate);
        }
        if self.forms[gate] == Form::Written && selector == b {
            self.forms[gate] = Form::Swapped;
        }
    }

    /// A count, or a table, whose first live bit answers for all.
    fn visit_part(&mut self, gate: usize) {
        let (gates, live) = (self.circuit.gates(), &self.readers.live);
        if !(0..gate).rev().take_while(|&part| gates[part].is_part_with(gates[gate])).any(|part| live[part]) {
            for bit in self.circuit.inputs(gates[gate]) {
                if !self.can_select(bit.gate()) {
                    self.cut_for(bit.gate());
                }
                self.depth[gate] = self.depth[gate].max(self.depth[bit.gate()] + 1);
            }
        } else {
            self.depth[gate] = (0..gate).rev().find(|&part| live[part]).map_or(0, |part| self.depth[part]);
        }
    }

    fn does_without_a_cut(&mut self, gate: usize, selector: usize) -> bool {
        let Some(size) = self.functions.size(selector, LIFT) else { return false };
        let share_of_lift = 1 + LIFT / self.readers.may_select(selector);
        // A diagram is given the benefit of the doubt, as the next gate will build on it.
        size <= TINY
            || self.try_diagram(gate, (2 * size.min(share_of_lift)).min(self.strategy.growth))
            || self.can_select(selector)
    }

    /// Computes `gate` by its own diagram if that takes at most `most` more CMUXes.
    fn try_diagram(&mut self, gate: usize, most: u32) -> bool {
        let Some(root) = self.functions.build(gate) else { return false };
        let diagrams = &mut self.functions.diagrams;
        self.paid_for.resize(diagrams.len(), false);
        let new = diagrams.walk(root, Leaves::Constant, most as usize, |edge| self.paid_for[edge.index()]);
        let is_cheap = new.len() <= most as usize;
        if is_cheap {
            new.iter().for_each(|edge| self.paid_for[edge.index()] = true);
            self.functions.expect_cmuxes(new.len());
            (self.forms[gate], self.diagrammed[gate]) = (Form::Diagram, true);
        }
        is_cheap
    }

    /// Whether `gate` is cheap enough to select through for all that may select by it.
    fn can_select(&mut self, gate: usize) -> bool {
        let most = 1 + self.strategy.selections / self.readers.may_select(gate).max(1);
        self.functions.size(gate, most).is_some_and(|size| size <= most)
    }

    fn is_worth_cutting(&mut self, gate: usize) -> bool {
        if !self.wanted[gate] && !self.readers.is_control(gate) {
            return false;
        }
        let Some(size) = self.functions.size(gate, LIFT) else { return true };
        size > TINY || self.readers.muxes[gate] as usize >= Selection::LEAST_GATES
    }

    /// Cuts `selector`, or else the one dear bit that it stems from, if others read that too. That costs the same lift,
    /// and gives all between them small diagrams again.
    fn cut_for(&mut self, selector: usize) {
        let (mut path, mut size, uses) = (vec![selector], 1, self.readers.may_select(selector));
        while let Some(&gate) = path.last().filter(|&&gate| !self.functions.is_beyond_horizon(gate)) {
            let mut dear = Vec::new();
            for bit in self.circuit.gates()[gate].operands() {
                match self.functions.size(bit.gate(), SMALL).filter(|&size| size <= SMALL) {
                    Some(other) => size += 2 * other,
                    None => dear.push(bit.gate()),
                }
            }
            match dear[..] {
                [only] if size * uses <= self.strategy.detour => path.push(only),
                [a, b]
                    if self.strategy.cuts_both
                        && path.len() == 1
                        && matches!(self.circuit.gates()[gate], Gate::Xor(..)) =>
                {
                    self.cut(a);
                    self.cut(b);
                    self.rebuild(gate);
                    return self.cover(selector);
                }
                _ => break,
            }
        }
        let deepest = path.iter().rposition(|&gate| self.readers.fanout[gate] > 1).unwrap_or(0);
        self.cut(path[deepest]);
        path[..deepest].iter().rev().for_each(|&gate| self.rebuild(gate));
        self.cover(selector);
    }

    fn rebuild(&mut self, gate: usize) {
        self.functions.forget(gate);
        if self.functions.build(gate).is_none() && self.forms[gate] == Form::Diagram {
            self.forms[gate] = Form::Written;
        }
    }

    /// Cuts for a bit, and applies the pendant rule for as long as it holds. In the ring `a & b`, `b & c`, `c & d`,
    /// `d & a`, cutting `a` leaves `b` with one uncovered edge, so `c` is cut, and all four are covered.
    fn cut_and_follow(&mut self, first: usize) {
        let (conjunctions, selects) = (&self.readers.conjunctions, &self.readers.selects);
        self.cut_for(first);
        let mut pending = vec![first];
        while let Some(gate) = pending.pop() {
            if gate != first {
                if self.covers[gate] {
                    continue;
                }
                self.cut(gate);
            }
            let is_open = |gate: usize| !self.covers[gate] && !self.wanted[gate] && selects[gate] == 0;
            let lone =
                conjunctions.neighbours(gate).filter(|&next| is_open(next) && self.uncovered[next] == 1);
            let far_ends = lone.flat_map(|next| conjunctions.neighbours(next));
            pending.extend(far_ends.filter(|&far| is_open(far) && self.uncovered[far] >= 2));
        }
    }

    fn cut(&mut self, gate: usize) {
        let cmuxes = self.functions.size(gate, LIFT).unwrap_or(LIFT);
        self.functions.expect_cmuxes(cmuxes as usize);
        self.functions.cut(gate);
        self.cover(gate);
    }

    fn cover(&mut self, gate: usize) {
        if !std::mem::replace(&mut self.covers[gate], true) {
            self.readers.conjunctions.neighbours(gate).for_each(|next| self.uncovered[next] -= 1);
        }
    }

    fn rank(&mut self, gate: usize) {
        let noise =
            |bit: Wire| if self.functions.is_variable(bit.gate()) { 0 } else { self.noise[bit.gate()] };
        let depth = |bit: Wire| self.depth[bit.gate()];
        (self.noise[gate], self.depth[gate]) = match (self.circuit.gates()[gate], self.forms[gate]) {
            (
                Gate::Source(_)
                | Gate::Count(_)
                | Gate::Reading { .. }
                | Gate::Entry { .. }
                | Gate::Weighed { .. },
                _,
            ) => return,
            (Gate::Xor(a, b), _) => (noise(a).saturating_add(noise(b)), depth(a).max(depth(b))),
            (Gate::And(data, selector), Form::Swapped) | (Gate::And(selector, data), _) => {
                (noise(selector).max(noise(data)).saturating_add(1), depth(data).max(depth(selector) + 1))
            }
            (Gate::Mux([selector, a, b]), _) => {
                (noise(a).max(noise(b)).saturating_add(1), depth(a).max(depth(b)).max(depth(selector) + 1))
            }
        };
    }
}
