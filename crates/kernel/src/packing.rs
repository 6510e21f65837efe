//! Puts loose bits at chosen coefficients of one ciphertext, by the packing tree of Chen, Dai, Kim and Song.
//!
//! A subtree holds the bits whose positions agree in their lowest `b` binary digits, moved down so that those digits
//! are zero. Its halves, `even` and `odd`, differ in the next digit, and each has junk where the other's bits belong.
//! One step of the trace keeps `even`'s positions and negates `odd`'s. So the mean of `even - odd` and its image is
//! `even - odd` at the first and zero at the second, and adding `odd` takes each position from the right half. A stray
//! half from taking the mean is doubled or cancelled there too. So `n` bits take `n - 1` automorphisms, wherever they go.

use crate::bit::Bit;
use crate::keys::Keys;
use crate::packed::Packed;
use crate::ring::{Glwe, from_word};
use crate::trace::TraceKey;
use juliet_params::cmux::{DEGREE, TRACE_STEPS, lane};

/// Fewer bits than this are not worth sharing with another thread.
const SHARED_FROM: usize = 16;

/// A bit, and the coefficient that it goes to.
type Placed<'a> = (usize, &'a Bit);

#[derive(Clone, Copy)]
enum Threads {
    One,
    Pool,
}

impl Keys {
    /// Puts each of at most [`DEGREE`] bits in its [`lane`], on this thread. Other coefficients hold junk.
    pub fn pack(&self, bits: &[&Bit]) -> Packed {
        assert!(bits.len() <= DEGREE);
        let placed = bits.iter().enumerate().map(|(index, &bit)| (lane(index), bit)).collect();
        Packed::rounded(&subtree(&self.trace, placed, 0, Threads::One))
    }

    /// Puts at most [`DEGREE`] bits in the first coefficients, on the current rayon pool. The rest hold junk.
    pub fn pack_in_order(&self, bits: &[Bit]) -> Box<Glwe> {
        assert!(bits.len() <= DEGREE);
        subtree(&self.trace, bits.iter().enumerate().collect(), 0, Threads::Pool)
    }
}

/// The ciphertext of `bits`, whose positions are distinct multiples of `2^digit`.
fn subtree(key: &TraceKey, bits: Vec<Placed>, digit: usize, threads: Threads) -> Box<Glwe> {
    if bits.iter().all(|(_, bit)| bit.is_constant()) {
        let mut glwe = Glwe::zero();
        bits.iter().for_each(|&(position, bit)| glwe.body_mut()[position] = from_word(bit.body()));
        return glwe;
    }
    if let [(position, bit)] = bits[..] {
        let mut glwe = Glwe::zero();
        glwe.set_words(bit.words());
        return if position == 0 { glwe } else { glwe.shifted_down(position.wrapping_neg()) };
    }
    let (offset, count) = (1 << digit, bits.len());
    let (evens, mut odds): (Vec<_>, Vec<_>) = bits.into_iter().partition(|(at, _)| at & offset == 0);
    if odds.is_empty() {
        return subtree(key, evens, digit + 1, threads);
    }
    odds.iter_mut().for_each(|(position, _)| *position -= offset);
    let half = |bits| subtree(key, bits, digit + 1, threads);
    let (mut even, odd) = match threads {
        Threads::Pool if count >= SHARED_FROM => rayon::join(|| half(evens), || half(odds)),
        _ => (half(evens), half(odds)),
    };
    even.combine_rotated(&odd, offset, |even, odd, _| even - odd);
    even.scale(0.5);
    key.add_image(&mut even, TRACE_STEPS - 1 - digit);
    even.combine_rotated(&odd, offset, |even, odd, _| even + odd);
    even
}
