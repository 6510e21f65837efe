//! The gadget product, which all the work comes down to: decompose polynomials into digits, and multiply
//! the digits by a matrix of encrypted rows.

use crate::fft::{self, BLOCK_LINES, BLOCKS, Complex, GAIN, LINES, Line, Spectrum, TWIDDLES};
use crate::ring::{COMPONENTS, Glwe, Polynomial};
use crate::simd::{Simd, Vectorised, dispatch};
use bytemuck_derive::{Pod, Zeroable};
use juliet_params::cmux::{Gadget, RANK, SELECTOR};
use std::cell::RefCell;

/// One line of each component of one row. A matrix holds every row's first line, then every row's second,
/// and so on, which is the order that a product reads it in.
pub(crate) type Entry = [Line; COMPONENTS];

/// The entries in a matrix with `rows` rows.
pub(crate) const fn matrix_len(rows: usize) -> usize {
    rows * LINES
}

/// Room for `len` entries.
pub(crate) fn blank(len: usize) -> Vec<Entry> {
    vec![bytemuck::Zeroable::zeroed(); len]
}

const MOST_ROWS: usize = (RANK + 1) * SELECTOR.levels;

/// The padding keeps the same block of different rows out of the same cache sets.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Row {
    pub spectrum: Spectrum,
    padding: [Line; 9],
}

thread_local! {
    static ROWS: RefCell<Box<[Row; MOST_ROWS]>> = RefCell::new(Box::new(bytemuck::Zeroable::zeroed()));
}

/// Lends this thread's room for `count` spectra.
pub(crate) fn with_rows(count: usize, work: impl FnOnce(&mut [Row])) {
    ROWS.with_borrow_mut(|rows| work(&mut rows[..count]));
}

/// Makes `glwe` row `row` of `matrix`.
pub(crate) fn set_row(matrix: &mut [Entry], row: usize, glwe: &Glwe) {
    with_rows(1, |rows| dispatch(SetRow { matrix, row, glwe, spectrum: &mut rows[0].spectrum }));
}

/// Adds to `output` the digits of `inputs` times the rows of `matrix`, while `upcoming` is fetched from memory.
pub(crate) fn add_product(
    output: &mut Glwe,
    inputs: &[(&Polynomial, Gadget)],
    matrix: &[Entry],
    upcoming: &[Entry],
) {
    with_rows(matrix.len() / LINES, |rows| {
        dispatch(Product { output, inputs, matrix, upcoming: upcoming.as_flattened(), rows });
    });
}

struct SetRow<'a> {
    matrix: &'a mut [Entry],
    row: usize,
    glwe: &'a Glwe,
    spectrum: &'a mut Spectrum,
}

impl Vectorised for SetRow<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, l: S) {
        let Self { matrix, row, glwe, spectrum } = self;
        let (twiddles, rows) = (&*TWIDDLES, matrix.len() / LINES);
        for (component, polynomial) in glwe.0.iter().enumerate() {
            start_spectrum(l, polynomial, spectrum);
            fft::outer_pass::<S, false>(l, spectrum, twiddles);
            for (index, block) in spectrum.as_chunks_mut().0.iter_mut().enumerate() {
                fft::split_block(l, block, twiddles.block(index), || {});
            }
            for (entries, line) in matrix.chunks_exact_mut(rows).zip(&*spectrum) {
                entries[row][component] = *line;
            }
        }
    }
}

struct Product<'a> {
    output: &'a mut Glwe,
    inputs: &'a [(&'a Polynomial, Gadget)],
    matrix: &'a [Entry],
    upcoming: &'a [Line],
    /// The digits' spectra. The first rows then take the output's.
    rows: &'a mut [Row],
}

impl Vectorised for Product<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, l: S) {
        let Self { output, inputs, matrix, upcoming, rows } = self;
        let twiddles = &*TWIDDLES;
        let mut unfilled = &mut *rows;
        for &(polynomial, gadget) in inputs {
            let (digits, rest) = unfilled.split_at_mut(gadget.levels);
            match digits {
                [a, b] => decompose(l, polynomial, gadget, [a, b]),
                [a, b, c] => decompose(l, polynomial, gadget, [a, b, c]),
                _ => unreachable!("every gadget has two or three levels"),
            }
            for row in digits {
                fft::outer_pass::<S, false>(l, &mut row.spectrum, twiddles);
            }
            unfilled = rest;
        }

        // Each block goes through the rest of the transform, the product and back while it is in the first cache.
        let passes = BLOCKS * 3 * (rows.len() + COMPONENTS);
        let mut portions = upcoming.chunks(upcoming.len().div_ceil(passes).max(1));
        for (block, entries) in matrix.chunks_exact(BLOCK_LINES * rows.len()).enumerate().take(BLOCKS) {
            for row in rows.iter_mut() {
                let lines = &mut row.spectrum.as_chunks_mut().0[block];
                fft::split_block(
                    l,
                    lines,
                    twiddles.block(block),
                    #[inline(always)]
                    || prefetch(l, portions.next()),
                );
            }
            for (line, entries) in (block * BLOCK_LINES..LINES).zip(entries.chunks_exact(rows.len())) {
                let sums = row_sums(l, rows, line, entries);
                for component in 0..COMPONENTS {
                    rows[component].spectrum[line] = sums[component].store(l);
                }
            }
            for row in &mut rows[..COMPONENTS] {
                let lines = &mut row.spectrum.as_chunks_mut().0[block];
                fft::join_block(
                    l,
                    lines,
                    twiddles.block(block),
                    #[inline(always)]
                    || prefetch(l, portions.next()),
                );
            }
        }

        for (row, polynomial) in rows.iter_mut().zip(&mut output.0) {
            fft::outer_pass::<S, true>(l, &mut row.spectrum, twiddles);
            let fours = polynomial.0.as_chunks_mut().0;
            for line in 0..LINES / 2 {
                let [low, high] = fft::join_halves(l, &row.spectrum[line], &row.spectrum[line + LINES / 2]);
                let values = [low.re, high.re, low.im, high.im];
                for quarter in 0..4 {
                    let four = &mut fours[line + quarter * LINES / 2];
                    *four = l.store(l.add(l.load(*four), l.fraction(values[quarter])));
                }
            }
        }
    }
}

#[inline(always)]
fn prefetch<S: Simd>(l: S, lines: Option<&[Line]>) {
    for line in lines.unwrap_or_default() {
        l.prefetch(line);
    }
}

/// Four coefficients from each quarter of a polynomial, modulo 1.
#[inline(always)]
fn fractions<S: Simd>(l: S, polynomial: &Polynomial, line: usize) -> [S::Vector; 4] {
    let mut values = [l.splat(0.0); 4];
    for (quarter, value) in values.iter_mut().enumerate() {
        *value = l.fraction(l.load(polynomial.0.as_chunks().0[line + quarter * LINES / 2]));
    }
    values
}

#[inline(always)]
fn split_quarters<S: Simd>(l: S, spectrum: &mut Spectrum, line: usize, [a, b, c, d]: [S::Vector; 4]) {
    [spectrum[line], spectrum[line + LINES / 2]] =
        fft::split_halves(l, Complex { re: a, im: c }, Complex { re: b, im: d });
}

/// Writes a polynomial of a matrix through the first pass of the transform, less the gain of the inverse.
#[inline(always)]
pub(crate) fn start_spectrum<S: Simd>(l: S, polynomial: &Polynomial, spectrum: &mut Spectrum) {
    for line in 0..LINES / 2 {
        let mut values = fractions(l, polynomial, line);
        for value in &mut values {
            *value = l.mul(*value, l.splat(1.0 / GAIN));
        }
        split_quarters(l, spectrum, line, values);
    }
}

/// Writes each level's digits, most significant first, through the first pass of the transform.
#[inline(always)]
pub(crate) fn decompose<S: Simd, const LEVELS: usize>(
    l: S,
    polynomial: &Polynomial,
    gadget: Gadget,
    mut rows: [&mut Row; LEVELS],
) {
    let base = l.splat(f64::from(1u32 << gadget.base_log));
    for line in 0..LINES / 2 {
        let mut rests = fractions(l, polynomial, line);
        for row in &mut rows {
            let mut digits = rests;
            for quarter in 0..4 {
                let scaled = l.mul(rests[quarter], base);
                digits[quarter] = l.round(scaled);
                rests[quarter] = l.sub(scaled, digits[quarter]);
            }
            split_quarters(l, &mut row.spectrum, line, digits);
        }
    }
}

/// One line of the digits times the same line of a matrix.
#[inline(always)]
pub(crate) fn row_sums<S: Simd>(
    l: S,
    rows: &[Row],
    line: usize,
    entries: &[Entry],
) -> [Complex<S>; COMPONENTS] {
    let first = Complex::load(l, &rows[0].spectrum[line]);
    let mut sums = [first; COMPONENTS];
    for (sum, key) in sums.iter_mut().zip(&entries[0]) {
        *sum = first.times(l, Complex::load(l, key));
    }
    for (row, entry) in rows[1..].iter().zip(&entries[1..]) {
        let digit = Complex::load(l, &row.spectrum[line]);
        for (sum, key) in sums.iter_mut().zip(entry) {
            *sum = sum.plus_product(l, digit, Complex::load(l, key));
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Portable;
    use juliet_params::cmux::{DEGREE, TRACE};

    /// The product by the schoolbook, on integers modulo 2^64, against each instruction set.
    #[test]
    fn every_instruction_set_computes_the_negacyclic_product() {
        let mut state = 1u64;
        let mut random = || -> Vec<u64> {
            let next = |_| {
                state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                (state ^ state >> 29) & !0xfff
            };
            (0..COMPONENTS * DEGREE).map(next).collect()
        };
        let (input, rows) = (Glwe::from_words(&random()), [random(), random(), random()]);
        let mut expected = vec![0u64; COMPONENTS * DEGREE];
        for (i, mut rest) in input.0[0].0.into_iter().enumerate() {
            for row in &rows {
                let digit = (rest * 2048.0).round_ties_even();
                rest = rest * 2048.0 - digit;
                for (index, word) in row.iter().enumerate() {
                    let sign = if i + index % DEGREE < DEGREE { 1.0 } else { -1.0 };
                    let sum = &mut expected[index / DEGREE * DEGREE + (i + index) % DEGREE];
                    *sum = sum.wrapping_add(word.wrapping_mul((digit * sign) as i64 as u64));
                }
            }
        }

        let mut matrix = blank(matrix_len(3));
        rows.iter().enumerate().for_each(|(row, words)| set_row(&mut matrix, row, &Glwe::from_words(words)));
        let (mut best, mut portable) = (Glwe::zero(), Glwe::zero());
        let inputs = [(&input.0[0], TRACE)];
        add_product(&mut best, &inputs, &matrix, &matrix);
        let rows = &mut [bytemuck::Zeroable::zeroed(); 3];
        Product { output: &mut portable, inputs: &inputs, matrix: &matrix, upcoming: &[], rows }
            .run(Portable);

        let expected = Glwe::from_words(&expected);
        for output in [best, portable] {
            let errors = output
                .coefficients()
                .iter()
                .zip(expected.coefficients())
                .map(|(a, b)| (a - b) - (a - b).round());
            let variance = errors.map(|error| error * error).sum::<f64>() / (COMPONENTS * DEGREE) as f64;
            // The values are about 2^13, so this is three times the rounding of a double.
            assert!(variance.log2() < -76.0, "{}", variance.log2());
        }
    }
}
