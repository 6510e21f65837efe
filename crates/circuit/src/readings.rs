//! Reads functions of a count's total from the count's own table.
//!
//! Logic on the digits of a count needs their lifts. But a total has only 1,024 values, so a gate that depends on nothing
//! else has a truth table of one page, which the count can turn in place of a digit's. A comparison, an activation or a
//! polynomial of a narrow sum then lifts none of its digits. The price is the passes that the wider tables take.

use crate::bit_graph::{BitGraph, Gate, Wire};
use crate::page::Page;
use juliet_params::Work;
use juliet_params::cmux::COUNTER_BITS;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The gates that depend on one count alone.
#[derive(Default)]
struct Cone {
    /// Those that something outside reads, each with whether it selects there.
    frontier: BTreeMap<usize, bool>,
    /// The digits that select within it, as a mask.
    selecting: u32,
}

struct Finder<'a> {
    circuit: &'a BitGraph,
    /// For each gate in a cone: the count, and the gate's value for each total.
    functions: FxHashMap<usize, (Wire, Page)>,
    cones: BTreeMap<Wire, Cone>,
}

/// Turns the frontier of each count's cone into readings, where that seems cheaper.
pub(crate) fn read_from_counts(circuit: &mut BitGraph, outputs: impl Iterator<Item = Wire> + Clone) {
    if circuit.counters().is_empty() {
        return;
    }
    let mut finder = Finder { circuit, functions: FxHashMap::default(), cones: BTreeMap::new() };
    let live = circuit.live(outputs.clone());
    (0..live.len()).filter(|&gate| live[gate]).for_each(|gate| finder.visit(gate));
    outputs.for_each(|bit| finder.read_outside(bit, false));
    let cheaper = finder.cones.iter().filter(|&(&count, cone)| finder.is_cheaper_read(count, cone));
    let gates = cheaper.flat_map(|(_, cone)| cone.frontier.keys()).filter(|&&gate| !finder.is_digit(gate));
    for (gate, (count, function)) in gates.map(|&gate| (gate, finder.functions[&gate])).collect::<Vec<_>>() {
        circuit.read_from_count(gate, count, function);
    }
}

impl Finder<'_> {
    fn visit(&mut self, gate: usize) {
        let (circuit, node) = (self.circuit, self.circuit.gates()[gate]);
        if let Gate::Reading { count, function } = node {
            self.functions.insert(gate, (count, circuit.functions()[function as usize]));
            return;
        }
        let count_of = |bit: Wire| self.functions.get(&bit.gate()).map(|function| function.0);
        let mut counts = circuit.inputs(node).map(count_of);
        let count = counts.next().flatten().filter(|&first| counts.all(|count| count == Some(first)));
        if let Some((count, (function, selecting))) =
            count.and_then(|count| Some((count, self.join(node, count)?)))
        {
            self.functions.insert(gate, (count, function));
            self.cones.entry(count).or_default().selecting |= selecting;
            return;
        }
        for (position, bit) in circuit.inputs(node).enumerate() {
            self.read_outside(bit, !matches!((node, position), (Gate::Xor(..), _) | (Gate::Mux(_), 1..)));
        }
    }

    /// The function of a gate whose inputs are all in the cone of `count`, and the digits that it selects by.
    fn join(&self, node: Gate, count: Wire) -> Option<(Page, u32)> {
        let of = |bit: Wire| match bit.value() {
            Some(value) => Page::from_fn(|_| value),
            None => {
                Page(self.functions[&bit.gate()].1.0.map(|word| if bit.is_negated() { !word } else { word }))
            }
        };
        let mux = |[s, a, b]: [Page; 3]| Page(std::array::from_fn(|i| s.0[i] & a.0[i] | !s.0[i] & b.0[i]));
        Some(match node {
            Gate::Xor(a, b) => (mux([of(a), of(!b), of(b)]), 0),
            Gate::Mux(bits) => (mux(bits.map(of)), of(bits[0]).support()),
            Gate::And(a, b) => {
                let lifted = self.cones.get(&count).map_or(0, |cone| cone.selecting);
                let [x, y] = [a, b].map(|bit| of(bit).support() & !lifted);
                let fewer = if (x.count_ones(), y) < (y.count_ones(), x) { x } else { y };
                (mux([of(a), of(b), Page::default()]), fewer)
            }
            Gate::Entry { table, place } => {
                // The words of the tape are secrets of their own, and so no function of the total.
                let table = Some(&self.circuit.tables()[table as usize]).filter(|table| !table.is_of_tape)?;
                let address: Vec<_> = table.address.iter().map(|&bit| of(bit)).collect();
                let at = |total| address.iter().rfold(0, |at, bit| at << 1 | u128::from(bit.get(total)));
                let function = Page::from_fn(|total| table.entries.run_at(at(total)).0 >> place & 1 == 1);
                (function, address.iter().fold(0, |all, bit| all | bit.support()))
            }
            _ => return None,
        })
    }

    fn read_outside(&mut self, bit: Wire, selects: bool) {
        if let Some(&(count, _)) = self.functions.get(&bit.gate()) {
            *self.cones.entry(count).or_default().frontier.entry(bit.gate()).or_default() |= selects;
        }
    }

    fn is_digit(&self, gate: usize) -> bool {
        matches!(self.circuit.gates()[gate], Gate::Reading { .. })
    }

    fn is_cheaper_read(&self, count: Wire, cone: &Cone) -> bool {
        let (Gate::Count(counter), 1..) = (self.circuit.gates()[count.gate()], cone.selecting) else {
            return false;
        };
        let function = |gate: &usize| self.functions[gate].1;
        let support = |gates: &[usize]| gates.iter().fold(0, |all, gate| all | function(gate).support());
        let frontier: Vec<_> = cone.frontier.keys().copied().collect();
        let selectors: Vec<_> = frontier.iter().copied().filter(|gate| cone.frontier[gate]).collect();
        // A selector is either lifted itself, or has a diagram over the digits. A table's bit has none.
        let is_entry = |gate: &&usize| matches!(self.circuit.gates()[**gate], Gate::Entry { .. });
        let by_diagrams = (cone.selecting | support(&selectors)).count_ones() as usize
            + selectors.iter().filter(is_entry).count();
        let lifts = by_diagrams.min(cone.selecting.count_ones() as usize + selectors.len());

        let used = support(&frontier);
        let digits: Vec<_> =
            (0..COUNTER_BITS).filter(|place| used >> place & 1 == 1).map(Page::digit).collect();
        let price = |readings: &[Page], lifted: u32, lifts: usize| {
            self.circuit.counters()[counter as usize].passes(readings, lifted, |_| 1).1
                + Work::LIFT * lifts as u64
        };
        let readings: Vec<_> = frontier.iter().map(function).collect();
        price(&readings, 0, selectors.len()) < price(&digits, cone.selecting, lifts)
    }
}
