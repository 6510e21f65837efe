//! Finds the tables that are written as many tests of one key against constants.
//!
//! A chain of tests asks all the key's bits for each test, and its noise grows with its length. A table asks each bit
//! once on any path. Two shapes are found:
//!
//! - A chain of selections: `key == 1 ? a : key < 9 ? b : … : otherwise`.
//! - The terms of a sum, or of a tree of one bitwise operation, that test the same key: `count += key == a[j]`. The
//!   order of the terms does not matter, so tests of other keys may come between them.

use super::Renamed;
use super::intervals::{Interval, Intervals, Key};
use super::piecewise::Piecewise;
use crate::operation::Binary;
use crate::usage::Usage;
use crate::word_graph::{Node, Slice, Word, WordGraph};
use juliet_params::{Work, mask};
use rustc_hash::FxHashMap;

/// A lookup replaces at least so many selections,
const LEAST_CASES: usize = 4;
/// and has at most so many entries for each.
const MOST_SPREAD: u128 = 3;
/// A count takes in about so many columns at a time, and asks each test again for the next.
const COUNTED_COLUMNS: u32 = 8;

/// A word of the old graph, or a constant that it may lack.
#[derive(Clone, Copy)]
enum Arm {
    Word(Word),
    Constant(u64),
}

/// `interval ? inside : outside`.
#[derive(Clone, Copy)]
struct Case {
    interval: Interval,
    inside: Arm,
    outside: Arm,
}

/// What a tree of one operation takes in.
#[derive(Clone, Copy)]
struct Term {
    /// The tree's own operation, or a subtraction.
    op: Binary,
    word: Word,
    /// It counts only if this condition has this truth.
    guard: Option<(Word, bool)>,
}

enum Switch {
    /// Outermost first. The `outside` of each is the next, but for the last.
    Chain(Vec<Case>),
    Tree {
        op: Binary,
        tables: Vec<(Binary, Vec<Case>)>,
        others: Vec<Term>,
    },
}

/// The switches of a graph, by their last word.
pub(super) struct Switches<'a> {
    graph: &'a WordGraph,
    usage: &'a Usage,
    intervals: Intervals<'a>,
    /// Which words are inside a chain or a tree that has been looked at.
    is_inner: Vec<bool>,
    found: FxHashMap<Word, Switch>,
}

impl<'a> Switches<'a> {
    pub fn find(graph: &'a WordGraph, usage: &'a Usage) -> Self {
        let (intervals, is_inner) = (Intervals::find(graph, usage), vec![false; graph.len()]);
        let mut switches = Self { graph, usage, intervals, is_inner, found: FxHashMap::default() };
        for word in usage.live().rev() {
            if !switches.is_inner[word.index()]
                && let Some(switch) = switches.chain(word).or_else(|| switches.tree(word))
            {
                switches.found.insert(word, switch);
            }
        }
        switches
    }

    /// Records the tables that replace `word`, if it ends a switch.
    pub fn as_tables(&self, word: Word, new: &mut WordGraph, renamed: Renamed) -> Option<Word> {
        let arm = |arm, new: &mut WordGraph| match arm {
            Arm::Word(word) => renamed(word),
            Arm::Constant(value) => new.constant(value),
        };
        let chained = |cases: &[Case], new: &mut WordGraph| {
            let Case { interval, outside, .. } = cases[cases.len() - 1];
            let mut function = Piecewise::everywhere(arm(outside, new), interval.bits);
            cases.iter().rev().for_each(|case| function.assign(case.interval, arm(case.inside, new)));
            function
        };
        let record = |function: Piecewise, cases: &[Case], new: &mut WordGraph| {
            let slice = |word| Slice { word: renamed(word), ..self.graph.significant(word) };
            let key: Vec<_> = self.intervals.words(cases[0].interval.key).into_iter().map(slice).collect();
            let lookup = function.as_lookup(&key, MOST_SPREAD * cases.len() as u128, new);
            lookup.or_else(|| outweighs(cases, 1).then(|| function.as_tables(&key, new)))
        };
        let (op, tables, others) = match self.found.get(&word)? {
            Switch::Chain(cases) => return record(chained(cases, new), cases, new),
            Switch::Tree { op, tables, others } => (*op, tables, others),
        };
        let none = new.constant(self.identity(op));
        let mut terms = Vec::new();
        for term in others {
            let word = match term.guard {
                Some((condition, true)) => new.select(renamed(condition), renamed(term.word), none),
                Some((condition, false)) => new.select(renamed(condition), none, renamed(term.word)),
                None => renamed(term.word),
            };
            terms.push((term.op, word));
        }
        for (taken_by, cases) in tables {
            let each = cases.chunks(1).map(|case| chained(case, new)).collect();
            terms.push((*taken_by, record(Piecewise::join_all(op, each, new), cases, new)?));
        }
        terms.sort_by_key(|&(op, _)| op == Binary::Sub);
        let take =
            |so_far, (by, term)| if so_far == none && by == op { term } else { new.binary(by, so_far, term) };
        Some(terms.into_iter().fold(none, take))
    }

    fn chain(&mut self, top: Word) -> Option<Switch> {
        let (mut cases, mut link, mut inner) = (Vec::new(), self.selection(top)?, Vec::new());
        loop {
            let (interval, if_true, if_false) = link;
            let next = |arm| {
                let next = self.selection(arm).filter(|next| next.0.key == interval.key);
                next.filter(|_| self.usage.reads(arm) == 1)
            };
            let goes_on_if_true = next(if_false).is_none() && next(if_true).is_some();
            let (interval, inside, outside) = match goes_on_if_true {
                true => (interval.negated(), if_false, if_true),
                false => link,
            };
            cases.push(Case { interval, inside: Arm::Word(inside), outside: Arm::Word(outside) });
            let Some(next) = next(outside) else { break };
            link = next;
            inner.push(outside);
        }
        (cases.len() >= LEAST_CASES).then(|| {
            inner.iter().for_each(|word| self.is_inner[word.index()] = true);
            Switch::Chain(cases)
        })
    }

    fn selection(&self, word: Word) -> Option<(Interval, Word, Word)> {
        let Node::Select { condition, if_true, if_false } = *self.graph.node(word) else { return None };
        Some((self.intervals.of_condition(condition)?, if_true, if_false))
    }

    fn tree(&mut self, top: Word) -> Option<Switch> {
        let op = joined_by(self.operation(top)?.1.op);
        let terms = self.terms(top, op);
        let cases: Vec<_> = terms.iter().map(|term| self.case(term)).collect();
        let (mut groups, mut indexes) = (Vec::new(), FxHashMap::<(Key, Binary), usize>::default());
        for (term, case) in terms.iter().zip(&cases).filter_map(|(term, case)| Some((term, (*case)?))) {
            let index = *indexes.entry((case.interval.key, term.op)).or_insert(groups.len());
            groups.resize_with(groups.len().max(index + 1), || (term.op, Vec::new()));
            groups[index].1.push(case);
        }
        // To be added to something else a table's bits are lifted, where the tests could drive the count themselves.
        let pays = |cases: &[Case]| {
            let widest =
                cases.iter().flat_map(|case| [case.inside, case.outside]).map(|arm| self.bits(arm)).max();
            let is_added = op == Binary::Add && cases.len() < terms.len();
            let lifts = if is_added { widest.unwrap_or(1).clamp(1, COUNTED_COLUMNS) } else { 1 };
            cases.len() >= LEAST_CASES && outweighs(cases, lifts)
        };
        let paying: Vec<_> = groups.iter().map(|(_, cases)| pays(cases)).collect();
        let is_left = |(term, case): &(&Term, &Option<Case>)| {
            case.is_none_or(|case| !paying[indexes[&(case.interval.key, term.op)]])
        };
        paying.contains(&true).then(|| Switch::Tree {
            op,
            others: terms.iter().zip(&cases).filter(is_left).map(|(term, _)| *term).collect(),
            tables: groups
                .into_iter()
                .zip(&paying)
                .filter(|&(_, &pays)| pays)
                .map(|(group, _)| group)
                .collect(),
        })
    }

    /// What the tree of `op` that ends in `top` takes in, earliest first.
    fn terms(&mut self, top: Word, op: Binary) -> Vec<Term> {
        let (mut terms, mut pending) = (Vec::new(), vec![(Term { op, word: top, guard: None }, None)]);
        while let Some((term, reads)) = pending.pop() {
            let is_own =
                reads.is_none_or(|reads| self.usage.reads(term.word) == reads) && term.guard.is_none();
            match self.operation(term.word).filter(|(_, step)| is_own && joined_by(step.op) == op) {
                Some((base, step)) => {
                    self.is_inner[term.word.index()] = true;
                    let step_op =
                        if (term.op == Binary::Sub) == (step.op == Binary::Sub) { op } else { Binary::Sub };
                    pending.push((Term { op: step_op, ..step }, Some(1)));
                    pending.push((Term { word: base, ..term }, Some(1 + u32::from(step.guard.is_some()))));
                }
                None => terms.push(term),
            }
        }
        terms
    }

    /// `word` as `base op term`. A guarded term is written `guard ? base op term : base`.
    fn operation(&self, word: Word) -> Option<(Word, Term)> {
        let plain = |word| match *self.graph.node(word) {
            Node::Binary(op @ (Binary::Add | Binary::Sub | Binary::And | Binary::Or | Binary::Xor), a, b)
                if self.intervals.of_flag(word).is_none() =>
            {
                Some((a, Term { op, word: b, guard: None }))
            }
            _ => None,
        };
        let Node::Select { condition, if_true, if_false } = *self.graph.node(word) else {
            return plain(word);
        };
        let is_logic = [word, condition].iter().all(|&flag| self.graph.range(flag).max == 1);
        match (self.graph.value(if_true), self.graph.value(if_false)) {
            _ if self.intervals.of_flag(word).is_some() => return None,
            (Some(1), _) if is_logic => {
                return Some((condition, Term { op: Binary::Or, word: if_false, guard: None }));
            }
            (_, Some(0)) if is_logic => {
                return Some((condition, Term { op: Binary::And, word: if_true, guard: None }));
            }
            _ => {}
        }
        [(if_true, if_false, true), (if_false, if_true, false)].into_iter().find_map(
            |(updated, base, when)| {
                let (a, term) = plain(updated).filter(|_| self.usage.reads(updated) == 1)?;
                let word = if a == base {
                    term.word
                } else {
                    Some(a).filter(|_| term.word == base && term.op.commutes())?
                };
                Some((base, Term { word, guard: Some((condition, when)), ..term }))
            },
        )
    }

    /// A term that is a function of a key. Joining secret words takes work, so it may be one at a single value only.
    fn case(&self, term: &Term) -> Option<Case> {
        let none = self.identity(term.op);
        let arm = |word| self.graph.value(word).map_or(Arm::Word(word), Arm::Constant);
        let (interval, inside, outside) = match (term.guard, self.intervals.of_flag(term.word)) {
            (Some((condition, when)), _) => {
                let interval = self.intervals.of_condition(condition)?;
                (if when { interval } else { interval.negated() }, arm(term.word), Arm::Constant(none))
            }
            (None, Some(interval)) => (interval, Arm::Constant(1), Arm::Constant(0)),
            (None, None) => {
                let (interval, if_true, if_false) = self.selection(term.word)?;
                (interval, arm(if_true), arm(if_false))
            }
        };
        let is_sparse =
            |interval: Interval, rest| interval.is_point() && rest == none && term.op != Binary::And;
        let can_join = match (inside, outside) {
            (Arm::Constant(_), Arm::Constant(_)) => true,
            (Arm::Word(_), Arm::Constant(rest)) => is_sparse(interval, rest),
            (Arm::Constant(rest), Arm::Word(_)) => is_sparse(interval.negated(), rest),
            (Arm::Word(_), Arm::Word(_)) => false,
        };
        can_join.then_some(Case { interval, inside, outside })
    }

    fn bits(&self, arm: Arm) -> u32 {
        match arm {
            Arm::Word(word) => self.graph.significant_bits(word),
            Arm::Constant(value) => u64::BITS - value.leading_zeros(),
        }
    }

    /// The term that changes nothing.
    fn identity(&self, op: Binary) -> u64 {
        if op == Binary::And { mask(self.graph.width()) } else { 0 }
    }
}

/// The associative operation of the tree that `op` may be part of.
fn joined_by(op: Binary) -> Binary {
    if op == Binary::Sub { Binary::Add } else { op }
}

/// Whether asking each of these tests takes more work than so many lifts, which a table's bits may need to select.
fn outweighs(cases: &[Case], lifts: u32) -> bool {
    Work::CMUX * (cases.len() as u64 * u64::from(cases[0].interval.bits)) >= Work::LIFT * lifts.into()
}
