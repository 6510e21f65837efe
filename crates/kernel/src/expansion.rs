//! Selectors from a byte of the tape with no bootstrap, by the oblivious expansion of SealPIR and OnionPIR.
//!
//! A tape holds each bit at the selector's smallest weight, so multiplying it by an integer gives every level.
//! What is left is to put each bit alone in a ciphertext, and to switch scheme. The trace's last seven steps clear
//! all but the byte's eight coefficients. Its first three then run backwards as a binary tree: a node plus its image
//! keeps every other coefficient, and the node minus its image keeps the rest.
//!
//! Halving in the tree would leave stray halves that nothing clears. So the division by eight comes first, and each
//! level of the tree doubles the variance. That is what limits an expansion to a byte.

use crate::keys::Keys;
use crate::packed::Packed;
use crate::recycled::{Pool, Recycled};
use crate::ring::{COMPONENTS, Glwe};
use crate::selector::Selector;
use juliet_params::cmux::{DEGREE, SELECTOR, SIBLINGS, TAPE_SCALE, TRACE_STEPS, lane};

const DEPTH: usize = SIBLINGS.ilog2() as usize;

pub(crate) static LEVELS: Pool<Glwe> = Pool::new(SIBLINGS * SELECTOR.levels);

/// A byte of the tape, one scheme switch short of its selectors.
pub struct Expansion {
    /// By bit, then by level. Each holds its bit alone, at its level's weight.
    levels: Recycled<Glwe>,
    byte: Packed,
}

impl Keys {
    /// Expands the byte that starts at coefficient `front` of a block of tape, whose words are out of 2^64.
    /// Each level has a salt of its own, so its errors are independent of any other's, in this call or another.
    pub fn expand(&self, block: &[u64; COMPONENTS * DEGREE], front: usize) -> Expansion {
        let mut nodes = LEVELS.take();
        let (roots, later) = nodes.split_at_mut(SELECTOR.levels);
        let unshifted = &mut later[0];
        for (root, weight) in roots.iter_mut().zip(SELECTOR.weights()) {
            unshifted.set_multiple(block, weight / TAPE_SCALE);
            root.set_shifted_down(unshifted, front);
            self.salts.add_precise(root);
            root.scale(1.0 / SIBLINGS as f64);
        }
        self.trace.average(roots, DEPTH..TRACE_STEPS);

        for (depth, step) in (0..DEPTH).rev().enumerate() {
            let (evens, odds) = nodes.split_at_mut(SELECTOR.levels << depth);
            for (even, odd) in evens.iter_mut().zip(odds) {
                let stride = lane(1 << depth);
                odd.set_shifted_down(even, stride);
                self.trace.add_image(even, step);
                odd.combine_rotated(even, stride.wrapping_neg(), |node, even, _| 2.0 * node - even);
            }
        }
        Expansion { levels: nodes, byte: Packed::from_block(block, TAPE_SCALE, front) }
    }

    /// The selector of one bit of an expanded byte.
    pub fn sibling(&self, expansion: &Expansion, bit: usize) -> Selector {
        self.scheme_switch.selector(&expansion.levels.as_chunks().0[bit], expansion.byte.extract(lane(bit)))
    }
}
