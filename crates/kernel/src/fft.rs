//! The passes of a negacyclic Fourier transform.
//!
//! A real polynomial modulo `X^1024 + 1` is read as a complex one modulo `X^512 - i`, with its upper half as
//! the imaginary part. Each pass splits every modulus `X^4m - w^4` into the four `X^m - w·i^k`, so there is
//! no twisting step, and the points stay in the order in which they fall out.

use crate::simd::{Four, Simd};
use bytemuck_derive::{Pod, Zeroable};
use juliet_params::cmux::DEGREE;
use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::sync::LazyLock;

/// Four complex numbers, which fill a cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line {
    re: Four,
    im: Four,
}

/// The lines in a spectrum.
pub(crate) const LINES: usize = DEGREE / 8;
/// After the outer passes a spectrum falls into blocks of this many lines, which are independent.
pub(crate) const BLOCK_LINES: usize = 16;
pub(crate) const BLOCKS: usize = LINES / BLOCK_LINES;
/// The inverse transform multiplies by this.
pub(crate) const GAIN: f64 = (DEGREE / 2) as f64;

pub(crate) type Spectrum = [Line; LINES];
pub(crate) type Block = [Line; BLOCK_LINES];

/// A [`Line`] in registers.
#[derive(Clone, Copy)]
pub(crate) struct Complex<S: Simd> {
    pub re: S::Vector,
    pub im: S::Vector,
}

impl<S: Simd> Complex<S> {
    #[inline(always)]
    pub fn load(l: S, line: &Line) -> Self {
        Self { re: l.load(line.re), im: l.load(line.im) }
    }

    #[inline(always)]
    pub fn store(self, l: S) -> Line {
        Line { re: l.store(self.re), im: l.store(self.im) }
    }

    #[inline(always)]
    pub fn times(self, l: S, w: Self) -> Self {
        let re = l.sub_product(l.mul(self.re, w.re), self.im, w.im);
        Self { re, im: l.add_product(l.mul(self.im, w.re), self.re, w.im) }
    }

    /// `self + a * b`.
    #[inline(always)]
    pub fn plus_product(self, l: S, a: Self, b: Self) -> Self {
        let re = l.sub_product(l.add_product(self.re, a.re, b.re), a.im, b.im);
        Self { re, im: l.add_product(l.add_product(self.im, a.re, b.im), a.im, b.re) }
    }

    #[inline(always)]
    fn over(self, l: S, unit: Self) -> Self {
        let re = l.add_product(l.mul(self.re, unit.re), self.im, unit.im);
        Self { re, im: l.sub_product(l.mul(self.im, unit.re), self.re, unit.im) }
    }

    /// `self + other` and `self - other`.
    #[inline(always)]
    fn plus_minus(self, l: S, other: Self) -> (Self, Self) {
        let plus = Self { re: l.add(self.re, other.re), im: l.add(self.im, other.im) };
        (plus, Self { re: l.sub(self.re, other.re), im: l.sub(self.im, other.im) })
    }

    /// `self + i * other` and `self - i * other`.
    #[inline(always)]
    fn plus_minus_i(self, l: S, other: Self) -> (Self, Self) {
        let plus = Self { re: l.sub(self.re, other.im), im: l.add(self.im, other.re) };
        (plus, Self { re: l.add(self.re, other.im), im: l.sub(self.im, other.re) })
    }
}

/// `w`, `w²` and `w³` for one split.
type Powers = [Line; 3];

/// The powers that each pass multiplies by. In the last pass each lane has its own.
pub(crate) struct Twiddles {
    outer: [Powers; 2],
    blocks: [BlockTwiddles; BLOCKS],
}

pub(crate) struct BlockTwiddles {
    whole: Powers,
    quarters: [Powers; 4],
    within_lines: [Powers; 4],
}

pub(crate) static TWIDDLES: LazyLock<Twiddles> = LazyLock::new(|| {
    // A modulus is `X^m - e^(2πi·turn)`. Turns are dyadic, so they are exact.
    let part = |turn: f64, index: usize| (turn + index as f64) / 4.0;
    let halves = [0.125, 0.625];
    let block = |index: usize| {
        let turn = part(halves[index / 4], index % 4);
        BlockTwiddles {
            whole: powers([turn; 4]),
            quarters: std::array::from_fn(|quarter| powers([part(turn, quarter); 4])),
            within_lines: std::array::from_fn(|quarter| {
                powers(std::array::from_fn(|i| part(part(turn, quarter), i)))
            }),
        }
    };
    Twiddles { outer: halves.map(|turn| powers([turn; 4])), blocks: std::array::from_fn(block) }
});

fn powers(turns: Four) -> Powers {
    [1.0, 2.0, 3.0].map(|power| {
        let units = turns.map(|turn| unit(turn * power / 4.0));
        Line { re: units.map(|(re, _)| re), im: units.map(|(_, im)| im) }
    })
}

/// `e^(2πi·turn)`, by way of a small angle, since any error here becomes noise.
fn unit(turn: f64) -> (f64, f64) {
    let quarters = (turn * 4.0).round();
    let (sin, cos) = ((turn - quarters / 4.0) * TAU).sin_cos();
    [(cos, sin), (-sin, cos), (-cos, -sin), (sin, -cos)][quarters as usize % 4]
}

impl Twiddles {
    pub fn block(&self, index: usize) -> &BlockTwiddles {
        &self.blocks[index]
    }
}

/// The first pass, on one line from each half.
#[inline(always)]
pub(crate) fn split_halves<S: Simd>(l: S, low: Complex<S>, high: Complex<S>) -> [Line; 2] {
    let root = l.splat(FRAC_1_SQRT_2);
    let (re, im) = (l.sub(high.re, high.im), l.add(high.re, high.im));
    let plus = Complex { re: l.add_product(low.re, re, root), im: l.add_product(low.im, im, root) };
    let minus = Complex { re: l.sub_product(low.re, re, root), im: l.sub_product(low.im, im, root) };
    [plus.store(l), minus.store(l)]
}

/// Undoes [`split_halves`].
#[inline(always)]
pub(crate) fn join_halves<S: Simd>(l: S, plus: &Line, minus: &Line) -> [Complex<S>; 2] {
    let root = l.splat(FRAC_1_SQRT_2);
    let (low, rest) = Complex::load(l, plus).plus_minus(l, Complex::load(l, minus));
    [low, Complex { re: l.mul(l.add(rest.re, rest.im), root), im: l.mul(l.sub(rest.im, rest.re), root) }]
}

/// The second pass, or with `INVERSE` its inverse.
#[inline(always)]
pub(crate) fn outer_pass<S: Simd, const INVERSE: bool>(l: S, spectrum: &mut Spectrum, twiddles: &Twiddles) {
    for (half, powers) in spectrum.as_chunks_mut::<{ LINES / 2 }>().0.iter_mut().zip(&twiddles.outer) {
        strided_pass::<S, INVERSE, { LINES / 2 }>(l, half, powers);
    }
}

/// The last three passes. `between` is called before each.
#[inline(always)]
pub(crate) fn split_block<S: Simd>(
    l: S,
    block: &mut Block,
    twiddles: &BlockTwiddles,
    mut between: impl FnMut(),
) {
    between();
    strided_pass::<S, false, BLOCK_LINES>(l, block, &twiddles.whole);
    between();
    for (lines, powers) in block.as_chunks_mut::<4>().0.iter_mut().zip(&twiddles.quarters) {
        strided_pass::<S, false, 4>(l, lines, powers);
    }
    between();
    for (lines, powers) in block.as_chunks_mut::<4>().0.iter_mut().zip(&twiddles.within_lines) {
        let points = split(l, transpose(l, gather(l, lines, 0, 1)), load_powers(l, powers));
        scatter(l, lines, 0, 1, points);
    }
}

/// Undoes [`split_block`].
#[inline(always)]
pub(crate) fn join_block<S: Simd>(
    l: S,
    block: &mut Block,
    twiddles: &BlockTwiddles,
    mut between: impl FnMut(),
) {
    between();
    for (lines, powers) in block.as_chunks_mut::<4>().0.iter_mut().zip(&twiddles.within_lines) {
        let parts = transpose(l, join(l, gather(l, lines, 0, 1), load_powers(l, powers)));
        scatter(l, lines, 0, 1, parts);
    }
    between();
    for (lines, powers) in block.as_chunks_mut::<4>().0.iter_mut().zip(&twiddles.quarters) {
        strided_pass::<S, true, 4>(l, lines, powers);
    }
    between();
    strided_pass::<S, true, BLOCK_LINES>(l, block, &twiddles.whole);
}

#[inline(always)]
fn strided_pass<S: Simd, const INVERSE: bool, const LEN: usize>(
    l: S,
    lines: &mut [Line; LEN],
    powers: &Powers,
) {
    let powers = load_powers(l, powers);
    for first in 0..LEN / 4 {
        let values = gather(l, lines, first, LEN / 4);
        let values = if INVERSE { join(l, values, powers) } else { split(l, values, powers) };
        scatter(l, lines, first, LEN / 4, values);
    }
}

#[inline(always)]
fn split<S: Simd>(l: S, x: [Complex<S>; 4], w: [Complex<S>; 3]) -> [Complex<S>; 4] {
    let (even_sum, even_difference) = x[0].plus_minus(l, x[2].times(l, w[1]));
    let (odd_sum, odd_difference) = x[1].times(l, w[0]).plus_minus(l, x[3].times(l, w[2]));
    let ((y0, y2), (y1, y3)) =
        (even_sum.plus_minus(l, odd_sum), even_difference.plus_minus_i(l, odd_difference));
    [y0, y1, y2, y3]
}

#[inline(always)]
fn join<S: Simd>(l: S, y: [Complex<S>; 4], w: [Complex<S>; 3]) -> [Complex<S>; 4] {
    let ((even_sum, even_difference), (odd_sum, odd_difference)) =
        (y[0].plus_minus(l, y[2]), y[1].plus_minus(l, y[3]));
    let ((x0, x2), (x3, x1)) =
        (even_sum.plus_minus(l, odd_sum), even_difference.plus_minus_i(l, odd_difference));
    [x0, x1.over(l, w[0]), x2.over(l, w[1]), x3.over(l, w[2])]
}

#[inline(always)]
fn transpose<S: Simd>(l: S, [a, b, c, d]: [Complex<S>; 4]) -> [Complex<S>; 4] {
    let (re, im) = (l.transpose([a.re, b.re, c.re, d.re]), l.transpose([a.im, b.im, c.im, d.im]));
    [
        Complex { re: re[0], im: im[0] },
        Complex { re: re[1], im: im[1] },
        Complex { re: re[2], im: im[2] },
        Complex { re: re[3], im: im[3] },
    ]
}

// Closures and `array::map` may fail to inline, which would lose the instruction set, so these spell it out.

#[inline(always)]
fn load_powers<S: Simd>(l: S, powers: &Powers) -> [Complex<S>; 3] {
    [Complex::load(l, &powers[0]), Complex::load(l, &powers[1]), Complex::load(l, &powers[2])]
}

#[inline(always)]
fn gather<S: Simd>(l: S, lines: &[Line], first: usize, stride: usize) -> [Complex<S>; 4] {
    [
        Complex::load(l, &lines[first]),
        Complex::load(l, &lines[first + stride]),
        Complex::load(l, &lines[first + 2 * stride]),
        Complex::load(l, &lines[first + 3 * stride]),
    ]
}

#[inline(always)]
fn scatter<S: Simd>(l: S, lines: &mut [Line], first: usize, stride: usize, values: [Complex<S>; 4]) {
    for index in 0..4 {
        lines[first + index * stride] = values[index].store(l);
    }
}
