//! Plans one window of work after another, within a memory budget.

use crate::cmux::{self, History};
use crate::fit::OverBudget;
use crate::gates;
use crate::noise::Noise;
use crate::plan::Plan;
use crate::target::Target;
use juliet_circuit::text::Listing;
use juliet_circuit::{
    BitGraph, BitSource, Expandable, Gate, Lowered, Root, Settled, Wire, Word, WordGraph, lower,
};
use juliet_params::cmux::EXPANSION_BYTES;
use juliet_params::{BIT_BYTES, Costs, EngineKind, Work};
use rustc_hash::FxHashSet;
use std::cell::Cell;
use std::collections::BTreeMap;

/// In a smaller budget expansions may crowd out all else, so each window is also planned with its inputs lifted.
const LEAST_BYTES_TO_EXPAND: u64 = 12 * EXPANSION_BYTES;
/// That is, unless its [bulk](WordGraph::bulk) would then be more than this.
const MOST_BULK_TO_LIFT: u64 = 1 << 16;

/// Plans the windows of one run, in order.
#[derive(Clone)]
pub struct Planner {
    target: Target,
    expandable: Expandable,
    /// What the latest window took to be so.
    tape: Expandable,
    history: History,
    next_stored: u64,
    stored_bits: u64,
    depth: u64,
    peak_bytes: u64,
    /// The work of the windows so far, as it is and before it was fitted to the budget.
    work: [Work; 2],
}

impl Planner {
    /// A planner for a new run.
    pub fn new(target: Target) -> Self {
        Self::resume(target, 0, 0)
    }

    /// A planner for a run that has `stored_bits` under ids below `next_stored`. It refreshes them before use.
    pub fn resume(target: Target, stored_bits: u64, next_stored: u64) -> Self {
        let (expandable, tape, history, work) = Default::default();
        Self { target, expandable, tape, history, next_stored, stored_bits, depth: 0, peak_bytes: 0, work }
    }

    /// The same, for a private tape of which only these words are expandable.
    pub fn reading(self, tape: Expandable) -> Self {
        Self { expandable: tape.clone(), tape, ..self }
    }

    /// The words of the private tape whose bits can be weighed.
    pub fn weighable(&self) -> Expandable {
        if self.target.engine == EngineKind::Cmux { self.expandable.clone() } else { Expandable::none() }
    }

    /// The [bulk](WordGraph::bulk) of a window.
    pub fn bulk(&self, graph: &WordGraph, roots: &[Word]) -> u64 {
        graph.bulk(roots, &Costs::of(self.target.engine), &self.weighable())
    }

    /// The id of the next bit to be stored.
    pub fn next_stored(&self) -> u64 {
        self.next_stored
    }

    /// The most bootstrapped steps that must run one after the other, over all windows so far.
    pub fn bootstrap_depth(&self) -> u64 {
        self.depth
    }

    /// The least memory that the ciphertexts of the windows so far can do with, stored bits included.
    pub fn peak_bytes(&self) -> u64 {
        self.peak_bytes
    }

    /// What it plans for.
    pub fn target(&self) -> Target {
        self.target
    }

    /// Whether the budget may have added much to the work of the windows so far.
    pub fn was_squeezed(&self) -> bool {
        let [fitted, unfitted] = self.work;
        self.target.memory_bytes < LEAST_BYTES_TO_EXPAND || fitted * 2 > unfitted * 3
    }

    /// The model's bound on the noise of a bit that the latest window left in the store.
    pub fn noise(&self, stored: u64) -> Option<&Noise> {
        self.history.stored.get(&stored)
    }

    /// Plans the work that `roots`, which are all the live words, need. Returns where each will then lie.
    /// Stored bits that none of them names are dead once the plan has run.
    pub fn window(&mut self, graph: &WordGraph, roots: &[Word]) -> Result<(Plan, Vec<Settled>), OverBudget> {
        Ok(self.window_within(graph, roots, usize::MAX)?.expect("no circuit is too large"))
    }

    /// The same, unless its circuit would have more than `most_size` [gates and steps](BitGraph::size).
    pub fn window_within(
        &mut self,
        graph: &WordGraph,
        roots: &[Word],
        most_size: usize,
    ) -> Result<Option<(Plan, Vec<Settled>)>, OverBudget> {
        let plan = |planner: &mut Self, tape| {
            planner.tape = tape;
            let lowered = planner.lowered(graph, roots);
            (lowered.circuit.size() <= most_size).then(|| planner.window_of(lowered)).transpose()
        };
        let is_tiny = self.target.engine == EngineKind::Cmux
            && self.target.memory_bytes < LEAST_BYTES_TO_EXPAND
            && graph.bulk(roots, &Costs::of(EngineKind::Cmux), &Expandable::none()) <= MOST_BULK_TO_LIFT;
        let (lifting, tape) = (is_tiny.then(|| self.clone()), self.expandable.clone());
        let expanded = plan(self, tape);
        let Some(mut lifting) = lifting else { return expanded };
        let lifted = plan(&mut lifting, self.expandable.unexpanded());
        let price = |planned: &Result<Option<(Plan, _)>, OverBudget>| match planned {
            Ok(planned) => (0, planned.as_ref().map_or(Work::ENDLESS, |(plan, _)| plan.work())),
            Err(over) => (over.needed_bytes, Work::ENDLESS),
        };
        if price(&expanded) <= price(&lifted) {
            return expanded;
        }
        *self = lifting;
        lifted
    }

    fn window_of(&mut self, lowered: Lowered) -> Result<(Plan, Vec<Settled>), OverBudget> {
        let mut ids = BTreeMap::new();
        let settle = |root| match root {
            Root::Settled(word) => word,
            Root::Bits(bits) => Settled::Bits(
                bits.into_iter().map(|bit| self.place(&lowered.circuit, bit, &mut ids)).collect(),
            ),
        };
        let words: Vec<_> = lowered.roots.into_iter().map(settle).collect();
        // What is kept stays in memory to the end, so no plan could do with less.
        let needed_bytes = (self.stored_bits + ids.len() as u64) * BIT_BYTES;
        if let Some(last) = ids.keys().next_back().filter(|_| needed_bytes > self.target.memory_bytes) {
            return Err(OverBudget { needed_bytes, instruction: lowered.circuit.instruction(last.gate()) });
        }
        let plan =
            self.plan(&lowered.circuit, &ids.into_iter().map(|(bit, id)| (id, bit)).collect::<Vec<_>>())?;

        let mut stored = FxHashSet::default();
        for word in &words {
            if let Settled::Bits(sources) = word {
                stored.extend(
                    sources
                        .iter()
                        .filter_map(|&s| if let BitSource::Stored(id) = s { Some(id) } else { None }),
                );
            }
        }
        self.history.stored.retain(|id, _| stored.contains(id));
        self.stored_bits = stored.len() as u64;
        self.depth += plan.bootstrap_depth();
        Ok((plan, words))
    }

    /// The circuit that the latest window was planned from, given its graph and roots.
    pub fn lowered(&self, graph: &WordGraph, roots: &[Word]) -> Lowered {
        lower(graph, roots, self.target.style(graph.width()), &self.tape)
    }

    /// Lists the words that a window is planned from.
    pub fn list_words(&self, graph: &WordGraph, roots: &[Word], listing: &mut Listing) {
        graph.list(roots, &self.target.style(graph.width()).costs, &self.tape, listing);
    }

    fn place(&mut self, circuit: &BitGraph, bit: Wire, ids: &mut BTreeMap<Wire, u64>) -> BitSource {
        match (bit.value(), circuit.gates()[bit.gate()]) {
            (Some(value), _) => BitSource::Constant(value),
            (None, Gate::Source(source)) if !bit.is_negated() => source,
            _ => BitSource::Stored(*ids.entry(bit).or_insert_with(|| {
                self.next_stored += 1;
                self.next_stored - 1
            })),
        }
    }

    fn plan(&mut self, circuit: &BitGraph, outputs: &[(u64, Wire)]) -> Result<Plan, OverBudget> {
        let (memory_bytes, stored_bytes) = (self.target.memory_bytes, self.stored_bits * BIT_BYTES);
        let unfitted = Cell::new(Work::ENDLESS);
        let fit = |plan: Plan| {
            unfitted.set(unfitted.get().min(plan.work()));
            plan.fitted(memory_bytes, stored_bytes)
        };
        let plan = match self.target.engine {
            EngineKind::Cmux => cmux::plan(circuit, outputs, &self.tape, &mut self.history, fit),
            EngineKind::Gates => fit(gates::plan(circuit, outputs)),
        }?;
        self.peak_bytes = self.peak_bytes.max(plan.peak_bytes() + stored_bytes);
        self.work = [self.work[0] + plan.work(), self.work[1] + unfitted.get()];
        Ok(plan)
    }
}
