//! The backward half of covering a bit graph: which gates are needed as bits, and which are lifted.
//!
//! A gate's readers come after it. So going from the outputs back, by a gate's turn it is known how many CMUXes will
//! select by it, and its diagram can be priced exactly against a lift.

use super::count::Count;
use super::diagram::{Edge, Leaves};
use super::functions::{Functions, expandable_bit, is_ready_to_select};
use super::readers::Readers;
use super::variables::{Form, choose};
use super::{LIFT, Strategy, table};
use juliet_circuit::{BitGraph, Expandable, Gate, Wire};
use juliet_params::Work;
use juliet_params::cmux::{COUNTER_BITS, SIBLINGS};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// About how many CMUXes in a row a bit takes between two refreshes.
const CMUXES_PER_REFRESH: u64 = 1500;
/// Diagrams within diagrams may be this tall together. It bounds their noise, and the emitter's recursion.
const MOST_NESTING: u16 = 320;
/// The price of a diagram takes in that of its variables, going by those of so many nodes,
const FEW_NODES: usize = 16;
/// down to this many diagrams within diagrams.
const LOOKAHEAD: u32 = 2;

pub(super) struct Cover<'a> {
    pub functions: Functions<'a>,
    pub forms: Vec<Form>,
    /// Which gates are computed as bits.
    pub needed: Vec<bool>,
    /// Which gates select with one CMUX. The others select through their diagrams.
    pub is_selector: Vec<bool>,
    /// About the most CMUXes in a row in a selection by each gate, those in its variables' diagrams included.
    pub heights: Vec<u16>,
    /// The counts that are needed, the last first.
    pub counts: Vec<Count<'a>>,
}

/// What selects by a gate.
#[derive(Clone, Copy, Default)]
struct Demand {
    cmuxes: u64,
    /// The bits of words among what is selected, which are packed for it and which its noise reaches.
    lanes: u64,
    /// The heights of the diagrams that it would be selected through within, added up.
    nesting: u16,
    /// The first gate of the latest choice between words that was counted, which takes one CMUX for all its bits.
    latest_choice: Option<usize>,
}

impl<'a> Cover<'a> {
    pub fn of(
        circuit: &'a BitGraph,
        readers: &Readers,
        outputs: impl Iterator<Item = Wire>,
        tape: &Expandable,
        strategy: Strategy,
    ) -> Self {
        let (functions, forms) = choose(circuit, readers, tape, strategy);
        let is_selector = circuit.gates().iter().map(|&gate| is_ready_to_select(gate, tape)).collect();
        let mut cover = Self {
            functions,
            needed: vec![false; forms.len()],
            forms,
            is_selector,
            heights: vec![1; circuit.gates().len()],
            counts: Vec::new(),
        };
        for gate in readers.live_gates() {
            if cover.functions.is_variable(gate) {
                cover.heights[gate] = cover.likely_height(gate, readers.may_select(gate));
            }
        }
        outputs.for_each(|bit| cover.needed[bit.gate()] = true);
        let mut walk = Walk {
            circuit,
            readers,
            tape,
            demands: vec![Demand::default(); cover.forms.len()],
            paid_for: vec![false; cover.functions.diagrams.len()],
            latest_needed: 0,
            readings: FxHashMap::default(),
            cover,
        };
        for gate in readers.live_gates().rev() {
            walk.lift_or_pass_on(gate);
            if walk.cover.needed[gate] {
                walk.ask_for_operands(gate);
                walk.latest_needed = gate;
            }
        }
        let Walk { mut cover, demands, .. } = walk;
        for gate in readers.live_gates().filter(|&gate| demands[gate].cmuxes > 0) {
            cover.heights[gate] = cover.likely_height(gate, 1);
        }
        cover
    }

    /// That of a gate that selects so many times, or 1 if it is likely to be lifted for them.
    fn likely_height(&mut self, gate: usize, selections: u32) -> u16 {
        let Some(root) = self.functions.built(gate).filter(|_| !self.is_selector[gate]) else { return 1 };
        let most = (LIFT / selections.max(1)) as usize;
        let nodes = self.functions.diagrams.walk(root, Leaves::Arms, most, |_| false);
        Some(self.nested_height(root, &nodes))
            .filter(|&height| nodes.len() <= most && height <= MOST_NESTING)
            .unwrap_or(1)
    }

    /// The height of a diagram, were each node on its longest path to ask an average variable.
    fn nested_height(&self, root: Edge, nodes: &[Edge]) -> u16 {
        let diagrams = &self.functions.diagrams;
        let all: usize =
            nodes.iter().map(|&edge| usize::from(self.heights[diagrams.variable(edge).gate as usize])).sum();
        (usize::from(diagrams.height(root)) * all / nodes.len().max(1)).clamp(1, u16::MAX.into()) as u16
    }

    /// The selector and `[if_true, if_false]` of a conjunction or multiplexer, as it is written.
    pub fn choice(&self, circuit: &BitGraph, gate: usize) -> Option<(Wire, [Wire; 2])> {
        match (circuit.gates()[gate], self.forms[gate]) {
            (Gate::And(data, selector), Form::Swapped) | (Gate::And(selector, data), _) => {
                Some((selector, [data, Wire::FALSE]))
            }
            (Gate::Mux([selector, if_true, if_false]), _) => Some((selector, [if_true, if_false])),
            _ => None,
        }
    }
}

struct Walk<'a, 'b> {
    circuit: &'a BitGraph,
    readers: &'b Readers<'b>,
    tape: &'b Expandable,
    cover: Cover<'a>,
    demands: Vec<Demand>,
    /// The nodes that are computed as bits.
    paid_for: Vec<bool>,
    latest_needed: usize,
    /// The needed readings of each count, each with its function.
    readings: FxHashMap<usize, Vec<(usize, u32)>>,
}

impl Walk<'_, '_> {
    fn lift_or_pass_on(&mut self, gate: usize) {
        let Demand { cmuxes, lanes, nesting, .. } = self.demands[gate];
        if cmuxes == 0 || self.cover.is_selector[gate] {
            return;
        }
        if let Some(root) = self.cover.functions.built(gate) {
            let (diagrams, lift) = (&mut self.cover.functions.diagrams, u64::from(LIFT));
            let nodes = diagrams.walk(root, Leaves::Arms, LIFT as usize, |_| false);
            let nesting = nesting + diagrams.height(root);
            let height = u64::from(self.cover.nested_height(root, &nodes));
            let noise = (cmuxes + lanes) * height * lift / CMUXES_PER_REFRESH;
            let data = if self.readers.is_control(gate) { self.lone_expansions(&nodes) } else { 0 };
            let [passed_on, lifted] = [cmuxes, 1].map(|times| self.price_below(&nodes, times, LOOKAHEAD));
            let through = nodes.len() as u64 * cmuxes + lanes + noise + data + passed_on;
            if through < lift + cmuxes + lifted && nesting <= MOST_NESTING {
                return self.ask_for_variables(&nodes, cmuxes, nesting);
            }
        }
        (self.cover.is_selector[gate], self.cover.needed[gate]) = (true, true);
    }

    /// What selecting `times` through `nodes` adds for the variables that nothing else reads. So of a conjunction of
    /// several tests it is the outcome that is lifted, and not each test.
    fn price_below(&mut self, nodes: &[Edge], times: u64, depth: u32) -> u64 {
        let mut price = 0;
        for &edge in nodes.iter().take(FEW_NODES).filter(|_| depth > 0) {
            let gate = self.cover.functions.diagrams.variable(edge).gate as usize;
            let is_own = !self.cover.is_selector[gate]
                && self.readers.fanout[gate] == 1
                && self.readers.selects[gate] == 0;
            if let Some(root) = self.cover.functions.built(gate).filter(|_| is_own) {
                let below = self.cover.functions.diagrams.walk(root, Leaves::Arms, LIFT as usize, |_| false);
                let [through, once] = [times, 1]
                    .map(|times| below.len() as u64 * times + self.price_below(&below, times, depth - 1));
                price += through.min(u64::from(LIFT) + once);
            }
        }
        price * nodes.len().max(FEW_NODES) as u64 / FEW_NODES as u64
    }

    /// The price of the bytes of which `nodes` ask just one bit. Under a flag those are likely cells of a table,
    /// which nothing else expands.
    fn lone_expansions(&self, nodes: &[Edge]) -> u64 {
        let gate =
            |&edge: &Edge| self.circuit.gates()[self.cover.functions.diagrams.variable(edge).gate as usize];
        let bits: BTreeSet<_> =
            nodes.iter().filter_map(|edge| expandable_bit(gate(edge), self.tape)).collect();
        let bytes: Vec<_> = bits.into_iter().map(|(word, bit)| (word, bit as usize / SIBLINGS)).collect();
        let lone = bytes.chunk_by(PartialEq::eq).filter(|asked| asked.len() == 1).count();
        // A few are no sign of data.
        (Work::EXPANSION * (lone as u64).saturating_sub(4)).in_units_of(Work::CMUX)
    }

    fn ask_for_operands(&mut self, gate: usize) {
        let (circuit, node) = (self.circuit, self.circuit.gates()[gate]);
        if let (Form::Diagram, Some(root)) = (self.cover.forms[gate], self.cover.functions.built(gate)) {
            let is_paid_for = |edge: Edge| self.paid_for[edge.index()];
            let nodes = self.cover.functions.diagrams.walk(root, Leaves::Constant, usize::MAX, is_paid_for);
            nodes.iter().for_each(|edge| self.paid_for[edge.index()] = true);
            return self.ask_for_variables(&nodes, 1, 0);
        }
        if let Some((selector, arms)) = self.cover.choice(circuit, gate) {
            arms.iter().for_each(|arm| self.cover.needed[arm.gate()] = true);
            let choice = self.readers.selection[gate].map(|noted| noted.gates.start);
            let demand = &mut self.demands[selector.gate()];
            demand.cmuxes += u64::from(choice.is_none() || choice != demand.latest_choice);
            demand.lanes += u64::from(choice.is_some());
            demand.latest_choice = choice;
            return;
        }
        let ask = |(bit, cmuxes): (Wire, u64)| self.demands[bit.gate()].cmuxes += cmuxes;
        match node {
            _ if node.is_part_with(circuit.gates()[self.latest_needed]) => {}
            Gate::Reading { count, function } => {
                self.cover.needed[count.gate()] = true;
                self.readings.entry(count.gate()).or_default().push((gate, function));
            }
            Gate::Count(counter) => self.ask_for_terms(gate, counter),
            Gate::Entry { table, .. } => table::demands(&circuit.tables()[table as usize]).for_each(ask),
            _ => node.operands().for_each(|bit| self.cover.needed[bit.gate()] = true),
        }
    }

    /// Settles the passes of a count, now that it is known what is read of it.
    fn ask_for_terms(&mut self, gate: usize, counter: u32) {
        let (counter, functions) = (&self.circuit.counters()[counter as usize], self.circuit.functions());
        let readings = self.readings.remove(&gate).unwrap_or_default();
        let is_lifted_digit =
            |&&(gate, function): &&(usize, u32)| function < COUNTER_BITS && self.cover.is_selector[gate];
        let lifted = readings.iter().filter(is_lifted_digit).map(|&(_, place)| 1 << place).sum();
        let readings: Vec<_> =
            readings.into_iter().map(|(gate, function)| (gate, functions[function as usize])).collect();
        let pages: Vec<_> = readings.iter().map(|reading| reading.1).collect();
        let known = &self.cover.functions;
        let cmuxes = |bit: Wire| match known.built(bit.gate()) {
            Some(root) if !known.is_variable(bit.gate()) => known.diagrams.height(root).into(),
            _ => 1,
        };
        let (passes, _) = counter.passes(&pages, lifted, cmuxes);
        counter.each_demand(&passes, |bit, cmuxes| self.demands[bit.gate()].cmuxes += cmuxes);
        self.cover.counts.push(Count::new(gate, counter, readings, passes));
    }

    fn ask_for_variables(&mut self, nodes: &[Edge], times: u64, nesting: u16) {
        for &edge in nodes {
            let demand = &mut self.demands[self.cover.functions.diagrams.variable(edge).gate as usize];
            (demand.cmuxes, demand.nesting) = (demand.cmuxes + times, demand.nesting.max(nesting));
        }
    }
}
