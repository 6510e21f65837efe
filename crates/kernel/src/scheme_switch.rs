//! The scheme switch, which makes a selector's other rows from those that hold its bit.
//!
//! The row for mask `j` is `-s_j · (body - Σ a_i · s_i)`. Putting the body in mask `j` gives the first term, and a gadget
//! product by encryptions of `s_j · s_i` the second. The rows never leave the Fourier domain, so a selector takes 21
//! transforms. They are therefore not reduced modulo 1, and are about 2^17. That costs a CMUX 17 of its 53 bits,
//! which it can spare only because its digits are small.

use crate::bit::Bit;
use crate::fft::{self, BLOCK_LINES, BLOCKS, Complex, GAIN, TWIDDLES};
use crate::product::{self, Entry, Row, blank, matrix_len, set_row};
use crate::ring::Glwe;
use crate::selector::{self, Selector};
use crate::simd::{Simd, Vectorised, dispatch};
use juliet_params::cmux::{RANK, SCHEME_SWITCH, SELECTOR};

const DIGITS: usize = RANK * SCHEME_SWITCH.levels;

/// A matrix for each polynomial of the key.
pub(crate) struct SchemeSwitchKey(pub [Vec<Entry>; RANK]);

impl SchemeSwitchKey {
    pub fn new(row: impl Fn(usize) -> Box<Glwe>) -> Self {
        Self(std::array::from_fn(|j| {
            let mut matrix = blank(matrix_len(DIGITS));
            (0..DIGITS).for_each(|index| set_row(&mut matrix, index, &row(j * DIGITS + index)));
            matrix
        }))
    }

    /// The selector of `bit`, which each of `levels` holds alone, at that level's weight.
    pub fn selector(&self, levels: &[Glwe; SELECTOR.levels], bit: Bit) -> Selector {
        let mut matrix = selector::MATRICES.take();
        product::with_rows(DIGITS + 1, |rows| {
            for (level, glwe) in levels.iter().enumerate() {
                dispatch(Level { matrix: &mut matrix, level, glwe, keys: &self.0, rows });
            }
        });
        Selector { matrix, bit }
    }
}

/// Fills the three rows of one level.
struct Level<'a> {
    matrix: &'a mut [Entry],
    level: usize,
    glwe: &'a Glwe,
    keys: &'a [Vec<Entry>; RANK],
    /// The spectra of the masks' digits, then of the body.
    rows: &'a mut [Row],
}

impl Vectorised for Level<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, l: S) {
        let Self { matrix, level, glwe, keys, rows } = self;
        let twiddles = &*TWIDDLES;
        for (digits, mask) in rows.as_chunks_mut::<{ SCHEME_SWITCH.levels }>().0.iter_mut().zip(&glwe.0) {
            product::decompose(l, mask, SCHEME_SWITCH, digits.each_mut());
        }
        product::start_spectrum(l, &glwe.0[RANK], &mut rows[DIGITS].spectrum);
        for row in rows.iter_mut() {
            fft::outer_pass::<S, false>(l, &mut row.spectrum, twiddles);
        }
        let weights = [1, 2, 3].map(|digit| 0.5f64.powi(digit * SCHEME_SWITCH.base_log as i32) / GAIN);
        for block in 0..BLOCKS {
            for row in rows.iter_mut() {
                fft::split_block(l, &mut row.spectrum.as_chunks_mut().0[block], twiddles.block(block), || {});
            }
            for line in block * BLOCK_LINES..(block + 1) * BLOCK_LINES {
                let entries = &mut matrix[line * selector::ROWS..][..selector::ROWS];
                let body = Complex::load(l, &rows[DIGITS].spectrum[line]);
                entries[RANK * SELECTOR.levels + level][RANK] = body.store(l);
                for j in 0..RANK {
                    let key = &keys[j][line * DIGITS..][..DIGITS];
                    let mut sums = product::row_sums(l, &rows[..DIGITS], line, key);
                    sums[j] = Complex { re: l.add(sums[j].re, body.re), im: l.add(sums[j].im, body.im) };
                    for (entry, sum) in entries[j * SELECTOR.levels + level].iter_mut().zip(sums) {
                        *entry = sum.store(l);
                    }
                    // A mask is the weighted sum of its digits, so it needs no transform of its own.
                    let mut mask = Complex::<S> { re: l.splat(0.0), im: l.splat(0.0) };
                    for (row, weight) in rows[j * SCHEME_SWITCH.levels..].iter().zip(weights) {
                        let (digit, weight) = (Complex::load(l, &row.spectrum[line]), l.splat(weight));
                        mask.re = l.add_product(mask.re, digit.re, weight);
                        mask.im = l.add_product(mask.im, digit.im, weight);
                    }
                    entries[RANK * SELECTOR.levels + level][j] = mask.store(l);
                }
            }
        }
    }
}
