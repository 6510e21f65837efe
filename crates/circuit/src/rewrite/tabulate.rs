//! Replaces work on few secret bits by a public table of its results.
//!
//! This is technology mapping onto lookup tables, as for an FPGA, by priority cuts and exact area:
//!
//! 1. A *cut* of a word is a few slices of earlier words that it is a function of. Each word keeps its most promising
//!    cuts, made by joining a cut of each operand, or the operand itself.
//! 2. From the roots backwards, so that the largest cone comes first, each cut is tried: every word of that cut that
//!    something else reads becomes a table, and each is then changed back if that is cheaper.
//! 3. A [`Ledger`] counts the readers of every word and the uses of every selector. So a trial is credited with just
//!    the work that no one needs any more, and the best trial is kept if it lowers the total.

use super::Renamed;
use super::cones::{Cone, within_range};
use super::estimate::{Estimates, Recipe};
use super::reconvergence::boxes;
use crate::entries::Entries;
use crate::operation::Binary;
use crate::word_graph::{Node, Slice, Word, WordGraph};
use juliet_params::Work;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const MOST_ADDRESS_BITS: u32 = 18;
const MOST_SLICES: usize = 6;
const CUTS_KEPT: usize = 5;
/// A cut is tried for at most so many of its words, which keeps the search linear in the graph.
const MOST_TRIALS: u32 = 3;
/// A window's tables have at most so many entries, which bounds the memory that planning takes.
const MOST_ENTRIES: usize = 1 << 23;
/// Evaluating an operation at so many addresses takes about as long as a CMUX.
const ADDRESSES_IN_A_CMUX: u64 = 1 << 13;

/// Shares of shared work are only guessed, and along a chain the guesses would grow without bound.
const MOST_COVERED_LIFTS: u64 = 1 << 30;

/// Slices of distinct words, in order.
type Index = Vec<Slice>;

#[derive(Clone, Default)]
struct Cut {
    index: Index,
    /// The work between it and the word. Each reader of a shared word counts its share.
    covered: Work,
}

/// The words that are better read from a table.
pub(super) struct Tables(FxHashMap<Word, (Index, Entries)>);

impl Tables {
    pub fn find(estimates: &Estimates, roots: &[Word]) -> Self {
        let (mut tables, mut evaluated, mut entries) = (FxHashMap::default(), FxHashMap::default(), 0);
        for (index, words) in choose(estimates, roots) {
            let cone = Cone::of(estimates, &index, &words);
            let more = if evaluated.contains_key(&cone) { 0 } else { cone.addresses() * words.len() };
            if entries + more <= MOST_ENTRIES {
                entries += more;
                let results = evaluated.entry(cone).or_insert_with_key(Cone::evaluate);
                tables.extend(
                    words.into_iter().zip(results.iter().map(|table| (index.clone(), table.clone()))),
                );
            }
        }
        Self(tables)
    }

    /// Records the table that replaces `word`, if there is one. It is right only in the bits that are needed.
    pub fn as_table(
        &self,
        old: &WordGraph,
        word: Word,
        new: &mut WordGraph,
        renamed: Renamed,
    ) -> Option<Word> {
        if let node @ Node::Binary(Binary::And, ..) = old.node(word)
            && !self.0.contains_key(&word)
        {
            let copy = new.copy(node, renamed);
            return Some(within_range(old, word, copy, new));
        }
        let (index, entries) = self.0.get(&word)?;
        let index = index.iter().map(|&slice| Slice { word: renamed(slice.word), ..slice });
        let found = new.table(index, entries.clone());
        Some(within_range(old, word, found, new))
    }
}

/// The words to tabulate, by their index.
fn choose(estimates: &Estimates, roots: &[Word]) -> BTreeMap<Index, Vec<Word>> {
    let mut cuts = vec![Vec::new(); estimates.graph.len()];
    let mut members: FxHashMap<Index, (Vec<Word>, u32)> = FxHashMap::default();
    for word in estimates.usage.live() {
        cuts[word.index()] = cuts_of(estimates, &cuts, word);
        cuts[word.index()].iter().for_each(|cut| members.entry(cut.index.clone()).or_default().0.push(word));
    }
    for (inputs, words) in boxes(estimates) {
        let index = merged(inputs);
        words.iter().for_each(|word| cuts[word.index()].push(Cut { index: index.clone(), ..Cut::default() }));
        members.insert(index, (words, 0));
    }
    let mut chosen: BTreeMap<_, Vec<_>> = BTreeMap::new();
    if members.is_empty() {
        return chosen;
    }
    let mut ledger = Ledger::new(estimates, roots);
    for word in estimates.usage.live().rev() {
        let mut best = (ledger.total, None);
        for Cut { index, .. } in
            cuts[word.index()].iter().filter(|_| ledger.is_open(word)).collect::<Vec<_>>()
        {
            let Some((words, trials @ ..MOST_TRIALS)) = members.get_mut(index) else { continue };
            *trials += 1;
            let tabulated = ledger.tabulate(index, &words[..words.partition_point(|&member| member <= word)]);
            if ledger.total < best.0 && !tabulated.is_empty() {
                best = (ledger.total, Some((index, tabulated.clone())));
            }
            tabulated.into_iter().for_each(|member| drop(ledger.set(member, None)));
        }
        if let (_, Some((index, tabulated))) = best {
            tabulated.iter().rev().for_each(|&member| ledger.set_table(member, index));
            chosen.entry(index.clone()).or_default().extend(tabulated);
        }
    }
    chosen
}

/// The most promising cuts of `word`, given those of earlier words.
fn cuts_of(estimates: &Estimates, cuts: &[Vec<Cut>], word: Word) -> Vec<Cut> {
    let (graph, node) = (estimates.graph, estimates.graph.node(word));
    let is_bare_flag = |operand: Word| {
        graph.range(operand).max <= 1 && cuts[estimates.slice(operand).word.index()].is_empty()
    };
    // Logic on single bits has too many cuts, so only its boxes are tried.
    let is_logic = graph.range(word).max <= 1 && node.operands().all(is_bare_flag);
    let reads_the_tape = matches!(node, Node::TapeLookup { .. }) || node.operands().next().is_none();
    if is_logic || estimates.is_wiring(word) || reads_the_tape {
        return Vec::new();
    }
    let mut joined = vec![Cut { index: Vec::new(), covered: estimates.recipe(word).work }];
    for operand in node.operands().filter(|&operand| estimates.slice(operand).mask != 0) {
        let slice = estimates.slice(operand);
        let readers = u64::from(estimates.usage.reads(operand).max(estimates.usage.reads(slice.word)));
        let share = |cut: &Cut| {
            let saved = (cut.covered + estimates.selectors(operand)).min(Work::LIFT * MOST_COVERED_LIFTS);
            Work::CMUX * saved.in_units_of(Work::CMUX * readers)
        };
        let deeper = cuts[slice.word.index()].iter().map(|cut| (cut.index.as_slice(), share(cut)));
        let options: Vec<_> = deeper.chain([(std::slice::from_ref(&slice), Work::FREE)]).collect();
        let join = |(cut, &(index, covered)): (&Cut, _)| {
            Some(Cut { index: union(&cut.index, index)?, covered: cut.covered + covered })
        };
        let pairs = joined.iter().flat_map(|cut| options.iter().map(move |option| (cut, option)));
        joined = pairs.filter_map(join).collect();
        joined.sort_by(|a, b| (&a.index, b.covered).cmp(&(&b.index, a.covered)));
        joined.dedup_by(|a, b| a.index == b.index);
        joined.sort_by_cached_key(|cut| {
            let selector = |slice: &Slice| estimates.selector(slice.word) * slice.mask.count_ones().into();
            let price = estimates.table(&cut.index, 1 << address_bits(&cut.index), estimates.bits(word)).work
                + cut.index.iter().map(selector).sum();
            Reverse(cmuxes(cut.covered) - cmuxes(price))
        });
        joined.truncate(CUTS_KEPT);
        if joined.is_empty() {
            break;
        }
    }
    joined
}

/// The bits of both, if they are few enough for an index.
fn union(a: &[Slice], b: &[Slice]) -> Option<Index> {
    let index = merged([a, b].concat());
    (index.len() <= MOST_SLICES && address_bits(&index) <= MOST_ADDRESS_BITS).then_some(index)
}

fn merged(mut index: Vec<Slice>) -> Index {
    index.sort_unstable();
    index.dedup_by(|later, earlier| {
        earlier.mask |= if later.word == earlier.word { later.mask } else { 0 };
        later.word == earlier.word
    });
    index
}

fn address_bits(index: &[Slice]) -> u32 {
    index.iter().map(|slice| slice.mask.count_ones()).sum()
}

fn cmuxes(work: Work) -> i64 {
    work.in_units_of(Work::CMUX) as i64
}

/// The estimated price of the roots, kept up to date as words become tables and change back.
struct Ledger<'a> {
    estimates: &'a Estimates<'a>,
    roots: FxHashSet<Word>,
    /// In CMUXes.
    total: i64,
    recipes: Vec<Recipe>,
    tables: Vec<Option<Recipe>>,
    readers: Vec<i32>,
    /// How many recipes select by each bit of each word.
    uses: Vec<i32>,
}

impl<'a> Ledger<'a> {
    fn new(estimates: &'a Estimates, roots: &[Word]) -> Self {
        let graph = estimates.graph;
        let recipe =
            |word| if estimates.usage.reads(word) > 0 { estimates.recipe(word) } else { Recipe::default() };
        let mut ledger = Self {
            estimates,
            roots: roots.iter().copied().collect(),
            total: 0,
            recipes: graph.words().map(recipe).collect(),
            tables: vec![None; graph.len()],
            readers: vec![0; graph.len()],
            uses: vec![0; graph.len() * graph.width() as usize],
        };
        ledger.read(roots.to_vec(), 1);
        ledger
    }

    /// Whether `word` is needed, and is no table yet.
    fn is_open(&self, word: Word) -> bool {
        self.readers[word.index()] > 0 && self.tables[word.index()].is_none()
    }

    /// Makes tables of those of `members` for which that is cheaper, and returns them, operands first.
    fn tabulate(&mut self, index: &[Slice], members: &[Word]) -> Vec<Word> {
        let mut tabulated = Vec::new();
        // A member that is still needed once all later ones are tables has a reader outside the cone.
        for &member in members.iter().rev() {
            if self.is_open(member) {
                self.set_table(member, index);
                tabulated.push(member);
            }
        }
        tabulated.reverse();
        tabulated.retain(|&member| {
            let (as_table, table) = (self.total, self.set(member, None));
            let pays = as_table < self.total;
            if pays {
                self.set(member, table);
            }
            pays
        });
        tabulated
    }

    fn set_table(&mut self, word: Word, index: &[Slice]) {
        let (estimates, bits) = (self.estimates, self.estimates.bits(word));
        let mut table = estimates.table(index, 1 << address_bits(index), bits);
        // Planning pays for the entries too, at about as much as eight operations each.
        table.work += Work::CMUX * (8u64 << address_bits(index)).div_ceil(ADDRESSES_IN_A_CMUX);
        if estimates.spares_lifts(word) && (estimates.usage.reads(word) > 1 || !self.roots.contains(&word)) {
            table.work += Work::LIFT * bits.into();
        }
        self.set(word, Some(table));
    }

    /// Changes how a word is had, and returns the table that it was.
    fn set(&mut self, word: Word, mut table: Option<Recipe>) -> Option<Recipe> {
        // The new operands are read before the old are let go, so that what they share is not walked.
        for change in [1, -1] {
            std::mem::swap(&mut self.tables[word.index()], &mut table);
            if self.readers[word.index()] > 0 {
                let mut operands = Vec::new();
                self.charge(word, change, &mut operands);
                self.read(operands, change);
            }
        }
        std::mem::replace(&mut self.tables[word.index()], table)
    }

    /// Adds or takes away a reader of each word, and with the first or last reader the word's own price.
    fn read(&mut self, mut pending: Vec<Word>, change: i32) {
        while let Some(word) = pending.pop() {
            if crosses_zero(&mut self.readers[word.index()], change) {
                self.charge(word, change, &mut pending);
            }
        }
    }

    fn charge(&mut self, word: Word, change: i32, operands: &mut Vec<Word>) {
        let (graph, table) = (self.estimates.graph, self.tables[word.index()].as_ref());
        match table {
            Some(table) => operands.extend(table.selectors.iter().map(|slice| slice.word)),
            None => operands.extend(graph.node(word).operands()),
        }
        let Recipe { mut work, ref selectors } = *table.unwrap_or(&self.recipes[word.index()]);
        for slice in selectors {
            let uses = &mut self.uses[slice.word.index() * graph.width() as usize..];
            let selectors = slice.places().filter(|&place| crosses_zero(&mut uses[place], change)).count();
            work += self.estimates.selector(slice.word) * selectors as u64;
        }
        self.total += i64::from(change) * cmuxes(work);
    }
}

/// Changes a count by one, and tells whether it was or has become zero.
fn crosses_zero(count: &mut i32, change: i32) -> bool {
    *count += change;
    *count == 0 || *count == change
}
