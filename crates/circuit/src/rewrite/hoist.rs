//! Does once what both arms of a selection do: `c ? x * a : x * b` becomes `x * (c ? a : b)`.
//!
//! Both branches of an `oblivious if` are computed, so this is where they are seen to share an operation.

use super::Renamed;
use super::estimate::Estimates;
use crate::word_graph::{Node, Word, WordGraph};
use juliet_params::Work;

/// Records the one operation that replaces `word`, if it selects between two that are dear and that nothing else reads.
pub(super) fn shared_operation(
    estimates: &Estimates,
    word: Word,
    new: &mut WordGraph,
    renamed: Renamed,
) -> Option<Word> {
    let graph = estimates.graph;
    let Node::Select { condition, if_true, if_false } = *graph.node(word) else { return None };
    let (&Node::Binary(op, a, b), &Node::Binary(other, c, d)) = (graph.node(if_true), graph.node(if_false))
    else {
        return None;
    };
    let crossed = op.commutes() && (a == d || b == c);
    let (c, d) = if crossed { (d, c) } else { (c, d) };
    // An operation by a constant is far cheaper than one by a selected word.
    let is_secret = |word| graph.value(word).is_none();
    let differs_once = (a == c && is_secret(b) && is_secret(d)) || (b == d && is_secret(a) && is_secret(c));
    let pays = |arm| estimates.usage.reads(arm) == 1 && estimates.recipe(arm).work >= Work::LIFT;
    (op == other && differs_once && pays(if_true) && pays(if_false)).then(|| {
        let [left, right] =
            [(a, c), (b, d)].map(|(x, y)| new.select(renamed(condition), renamed(x), renamed(y)));
        new.binary(op, left, right)
    })
}
