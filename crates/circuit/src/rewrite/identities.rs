//! Identities whose result is never dearer, so that none is priced.
//!
//! Most find the selections in arithmetic on flags, as in `flag * x + (1 - flag) * y`. A sum needs a selector for each
//! of its bits, and a selection only one.

use super::Renamed;
use crate::operation::Binary;
use crate::word_graph::{Node, Word, WordGraph};

/// Records `node` in a simpler form, if it has one. It looks at the new graph, so that each rule sees what others made.
pub(super) fn simpler(node: &Node, new: &mut WordGraph, renamed: Renamed) -> Option<Word> {
    let Node::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul), a, b) = *node else { return None };
    let (a, b, zero) = (renamed(a), renamed(b), new.constant(0));
    let is_flag = |word| new.range(word).max == 1 && new.value(word).is_none();
    match op {
        Binary::Sub if is_flag(b) && new.value(a) == Some(1) => Some(new.binary(Binary::Xor, b, a)),
        Binary::Sub if is_flag(b) && a == zero => {
            let ones = new.constant(u64::MAX);
            Some(new.select(b, ones, zero))
        }
        // `y - x` selects by the same bits as `x - y`, so a distance takes one adder's selectors.
        Binary::Sub if a == zero => match *new.node(b) {
            Node::Binary(Binary::Sub, x, y) => Some(new.binary(Binary::Sub, y, x)),
            _ => None,
        },
        Binary::Mul if is_flag(a) => Some(new.select(a, b, zero)),
        Binary::Mul if is_flag(b) => Some(new.select(b, a, zero)),
        Binary::Add => blend(new, a, b, zero).or_else(|| blend(new, b, a, zero)),
        _ => None,
    }
}

/// `(c ? x : 0) + (c ? 0 : y)` and `(c ? x - y : 0) + y` are both `c ? x : y`.
fn blend(graph: &mut WordGraph, a: Word, b: Word, zero: Word) -> Option<Word> {
    let Node::Select { condition, if_true, if_false } = *graph.node(a) else { return None };
    let step = if if_false == zero { if_true } else { Some(if_false).filter(|_| if_true == zero)? };
    let (stepped, otherwise) = match (graph.node(step), graph.node(b)) {
        (&Node::Binary(Binary::Sub, x, y), _) if y == b => (x, y),
        (_, &Node::Select { condition: same, if_true: nothing, if_false: y })
            if same == condition && nothing == zero && if_false == zero =>
        {
            (step, y)
        }
        _ => return None,
    };
    let (if_true, if_false) = if if_false == zero { (stepped, otherwise) } else { (otherwise, stepped) };
    Some(graph.select(condition, if_true, if_false))
}
