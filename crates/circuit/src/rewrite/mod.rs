//! Rewrites of the word graph that need to know how each word is used.

mod tournament;

use crate::operation::Binary;
use crate::usage::Usage;
use crate::word_graph::{Node, Word, WordGraph};
use tournament::Tournaments;

/// A graph that computes the same roots, and their handles in it.
pub(crate) fn rewrite(old: &WordGraph, roots: &[Word]) -> (WordGraph, Vec<Word>) {
    let usage = Usage::of(old, roots);
    let tournaments = Tournaments::find(old, &usage);
    let mut new = old.emptied();
    let mut copies = vec![new.constant(0); old.len()];
    for word in old.words().filter(|&word| usage.reads(word) > 0) {
        new.set_instruction(old.instruction(word));
        let renamed = |word: Word| copies[word.index()];
        copies[word.index()] = tournaments
            .as_tree(word, &mut new, &renamed)
            .or_else(|| select_addend(old, &usage, word, &mut new, &renamed))
            .unwrap_or_else(|| new.copy(old.node(word), renamed));
    }
    (new, roots.iter().map(|root| copies[root.index()]).collect())
}

/// `c ? x + y : x` becomes `x + (c ? y : 0)`, so that a run of conditional updates fuses into one sum.
fn select_addend(
    old: &WordGraph,
    usage: &Usage,
    word: Word,
    new: &mut WordGraph,
    renamed: &impl Fn(Word) -> Word,
) -> Option<Word> {
    let Node::Select { condition, if_true, if_false } = *old.node(word) else { return None };
    let update = |updated: Word, base: Word| match *old.node(updated) {
        _ if usage.reads(updated) > 1 => None,
        Node::Binary(op @ (Binary::Add | Binary::Sub), a, b) if a == base => Some((op, base, renamed(b))),
        Node::Binary(Binary::Add, a, b) if b == base => Some((Binary::Add, base, renamed(a))),
        _ => None,
    };
    let zero = new.constant(0);
    let (op, base, arms) = update(if_true, if_false)
        .map(|(op, base, step)| (op, base, (step, zero)))
        .or_else(|| update(if_false, if_true).map(|(op, base, step)| (op, base, (zero, step))))?;
    let step = new.select(renamed(condition), arms.0, arms.1);
    Some(new.binary(op, renamed(base), step))
}
