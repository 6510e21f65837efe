//! Rewrites of the word graph that need to know how each word is used.
//!
//! Each pass copies the live words into a new graph, and records another form for those that it has one for. All
//! engines get [`tournament`]s and [`addends`]. The other forms trade selectors for gates, so only an engine whose
//! selectors are what costs gets them, and only where the [`estimate`] is lower.

mod addends;
mod coefficients;
mod cones;
mod estimate;
mod first_match;
mod hoist;
mod identities;
mod intervals;
mod literal;
mod logic;
mod lookups;
mod piecewise;
mod reconvergence;
mod stretches;
mod switches;
mod tabulate;
mod telescopes;
mod tournament;

use crate::settled::Expandable;
use crate::usage::Usage;
use crate::word_graph::{Word, WordGraph};
use addends::{Steps, Updates};
use coefficients::Coefficients;
use estimate::Estimates;
use first_match::FirstMatches;
use juliet_params::Costs;
use logic::Logic;
use stretches::Stretches;
use switches::Switches;
use tabulate::Tables;
use telescopes::Telescopes;
use tournament::Tournaments;

/// Gives the new graph's handle for a word of the old one.
type Renamed<'a> = &'a dyn Fn(Word) -> Word;

/// A graph that computes the same roots, and their handles in it.
pub(crate) fn rewrite(
    graph: &WordGraph,
    roots: &[Word],
    costs: &Costs,
    tape: &Expandable,
) -> (WordGraph, Vec<Word>) {
    let recorded = Pass::new(graph, roots);
    if !costs.selectors_dominate() {
        return recorded.regroup();
    }
    let searches = FirstMatches::find(graph, &recorded.usage);
    let (graph, roots) = recorded.copy(|word, new, renamed| {
        let chain = searches.as_chain(word, new, renamed);
        chain.or_else(|| identities::simpler(graph.node(word), new, renamed))
    });

    let pass = Pass::new(&graph, &roots);
    let switches = Switches::find(&graph, &pass.usage);
    let (graph, roots) = pass.copy(|word, new, renamed| switches.as_tables(word, new, renamed));

    let pass = Pass::new(&graph, &roots);
    let estimates = Estimates::of(&graph, &pass.usage, tape);
    let (coefficients, updates) = (Coefficients::find(&estimates), Updates::find(&estimates));
    let (graph, roots) = pass.copy(|word, new, renamed| {
        let form =
            updates.in_place(word, new, renamed).or_else(|| coefficients.as_products(word, new, renamed));
        form.or_else(|| hoist::shared_operation(&estimates, word, new, renamed))
    });

    let (graph, roots) = Pass::new(&graph, &roots).regroup();

    let pass = Pass::new(&graph, &roots);
    let stretches = Stretches::find(&Estimates::of(&graph, &pass.usage, tape));
    let telescopes = Telescopes::find(&graph, &pass.usage);
    let (graph, roots) = pass.copy(|word, new, renamed| {
        telescopes.as_sum(word, new, renamed).or_else(|| stretches.as_stretch(word, new, renamed))
    });

    let pass = Pass::new(&graph, &roots);
    let (mut logic, factors) = (Logic::default(), lookups::factors(&graph, &pass.usage));
    let (graph, roots) = pass.copy(|word, new, renamed| {
        let gate = logic.restate(&graph, word, new, renamed);
        gate.or_else(|| lookups::among_constants(&graph, &factors, word, new, renamed))
    });

    let pass = Pass::new(&graph, &roots);
    let tables = Tables::find(&Estimates::of(&graph, &pass.usage, tape), &roots);
    pass.copy(|word, new, renamed| tables.as_table(&graph, word, new, renamed))
}

struct Pass<'a> {
    old: &'a WordGraph,
    roots: &'a [Word],
    usage: Usage,
}

impl<'a> Pass<'a> {
    fn new(old: &'a WordGraph, roots: &'a [Word]) -> Self {
        Self { old, roots, usage: Usage::of(old, roots) }
    }

    fn regroup(&self) -> (WordGraph, Vec<Word>) {
        let (tournaments, mut steps) = (Tournaments::find(self.old, &self.usage), Steps::default());
        self.copy(|word, new, renamed| {
            let tree = tournaments.as_tree(word, new, renamed);
            tree.or_else(|| steps.as_sum(self.old, &self.usage, word, new, renamed))
        })
    }

    fn copy(
        &self,
        mut form: impl FnMut(Word, &mut WordGraph, Renamed) -> Option<Word>,
    ) -> (WordGraph, Vec<Word>) {
        let mut new = self.old.emptied();
        let mut copies = vec![new.constant(0); self.old.len()];
        for word in self.usage.live() {
            new.set_instruction(self.old.instruction(word));
            let renamed = |word: Word| copies[word.index()];
            copies[word.index()] =
                form(word, &mut new, &renamed).unwrap_or_else(|| new.copy(self.old.node(word), renamed));
        }
        (new, self.roots.iter().map(|root| copies[root.index()]).collect())
    }
}
