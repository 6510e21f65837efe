//! The three passes of a negacyclic Fourier transform, of radix 8.
//!
//! A real polynomial modulo `X^1024 + 1` is read as a complex one modulo `X^512 - i`, with its upper half as
//! the imaginary part. Each pass splits every modulus `X^8m - w^8` into the eight `X^m - w·e^(2πi·k/8)`, so there is
//! no twisting step, and the points stay in the order in which they fall out.

use crate::simd::{Eight, Simd, inlined};
use bytemuck_derive::{Pod, Zeroable};
use juliet_params::cmux::DEGREE;
use std::cell::RefCell;
use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::sync::LazyLock;

/// Eight complex numbers.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Line {
    re: Eight,
    im: Eight,
}

pub(crate) const RADIX: usize = 8;
/// The lines in a spectrum.
pub(crate) const LINES: usize = DEGREE / 16;
/// The inverse transform multiplies by this.
pub(crate) const GAIN: f64 = (DEGREE / 2) as f64;

/// After the first pass a spectrum falls into blocks, which are independent.
pub(crate) type Block = [Line; RADIX];
pub(crate) type Spectrum = [Block; RADIX];

/// One [part](Simd::PARTS) of a [`Line`], in registers.
#[derive(Clone, Copy)]
pub(crate) struct Complex<S: Simd> {
    pub re: S::Vector,
    pub im: S::Vector,
}

impl<S: Simd> Complex<S> {
    #[inline(always)]
    pub fn zero(l: S) -> Self {
        Self { re: l.splat(0.0), im: l.splat(0.0) }
    }

    #[inline(always)]
    pub fn load(l: S, line: &Line, part: usize) -> Self {
        Self { re: l.load(&line.re, part), im: l.load(&line.im, part) }
    }

    #[inline(always)]
    pub fn store(self, l: S, line: &mut Line, part: usize) {
        l.store(&mut line.re, part, self.re);
        l.store(&mut line.im, part, self.im);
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

    /// `self + a * factor`.
    #[inline(always)]
    pub fn plus_multiple(self, l: S, a: Self, factor: f64) -> Self {
        let factor = l.splat(factor);
        Self { re: l.add_product(self.re, a.re, factor), im: l.add_product(self.im, a.im, factor) }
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

    /// `self + other * factor` and `self - other * factor`.
    #[inline(always)]
    fn plus_minus_multiple(self, l: S, other: Self, factor: f64) -> (Self, Self) {
        (self.plus_multiple(l, other, factor), self.plus_multiple(l, other, -factor))
    }
}

/// `w` to `w^7`, for one split.
type Powers = [Line; RADIX - 1];

/// The powers that each pass multiplies by. In the last pass each lane has its own.
pub(crate) struct Twiddles {
    pub first: Powers,
    pub blocks: [[Powers; 2]; RADIX],
}

pub(crate) static TWIDDLES: LazyLock<Twiddles> = LazyLock::new(|| {
    // A modulus is `X^m - e^(2πi·turn)`. Turns are dyadic, so they are exact.
    let part = |turn: f64, index: usize| (turn + index as f64) / RADIX as f64;
    let block = |index: usize| {
        let turn = part(0.25, index);
        [powers([turn; RADIX]), powers(std::array::from_fn(|lane| part(turn, lane)))]
    };
    Twiddles { first: powers([0.25; RADIX]), blocks: std::array::from_fn(block) }
});

fn powers(turns: [f64; RADIX]) -> Powers {
    std::array::from_fn(|index| {
        let units = turns.map(|turn| unit(turn * (index + 1) as f64 / RADIX as f64));
        Line { re: Eight(units.map(|(re, _)| re)), im: Eight(units.map(|(_, im)| im)) }
    })
}

/// `e^(2πi·turn)`, by way of a small angle, since any error here becomes noise.
fn unit(turn: f64) -> (f64, f64) {
    let quarters = (turn * 4.0).round();
    let (sin, cos) = ((turn - quarters / 4.0) * TAU).sin_cos();
    [(cos, sin), (-sin, cos), (-cos, -sin), (sin, -cos)][quarters as usize % 4]
}

// Every closure here must inline, or it would lose the instruction set. Points are read as late and written as early
// as they can be, since AVX2 has too few registers for all eight.

/// The first pass, on one line from each eighth of a polynomial.
#[inline(always)]
pub(crate) fn split_first<S: Simd>(
    l: S,
    read: impl FnMut(usize) -> Complex<S>,
    spectrum: &mut Spectrum,
    (line, part): (usize, usize),
    twiddles: &Twiddles,
) {
    split(
        l,
        (&twiddles.first, part),
        read,
        #[inline(always)]
        |at, y| y.store(l, &mut spectrum[at][line], part),
    );
}

/// Undoes [`split_first`].
#[inline(always)]
pub(crate) fn join_first<S: Simd>(
    l: S,
    spectrum: &Spectrum,
    (line, part): (usize, usize),
    twiddles: &Twiddles,
    write: impl FnMut(usize, Complex<S>),
) {
    join(
        l,
        (&twiddles.first, part),
        #[inline(always)]
        |at| Complex::load(l, &spectrum[at][line], part),
        write,
    );
}

/// The other two passes. The last works across lanes, so the block is transposed before it, and stays so.
#[inline(always)]
pub(crate) fn split_block<S: Simd>(l: S, block: &mut Block, [across, within]: &[Powers; 2]) {
    block_pass::<S, false>(l, block, across);
    transpose(l, block);
    block_pass::<S, false>(l, block, within);
}

/// Undoes [`split_block`].
#[inline(always)]
pub(crate) fn join_block<S: Simd>(l: S, block: &mut Block, [across, within]: &[Powers; 2]) {
    block_pass::<S, true>(l, block, within);
    transpose(l, block);
    block_pass::<S, true>(l, block, across);
}

#[inline(always)]
fn block_pass<S: Simd, const INVERSE: bool>(l: S, block: &mut Block, powers: &Powers) {
    for part in 0..S::PARTS {
        // Both closures need it. All reads come before the first write, and the checks compile away.
        let block = RefCell::new(&mut *block);
        let read = inlined(
            #[inline(always)]
            |at: usize| Complex::load(l, &block.borrow()[at], part),
        );
        let write = inlined(
            #[inline(always)]
            |at: usize, y: Complex<S>| y.store(l, &mut block.borrow_mut()[at], part),
        );
        if INVERSE { join(l, (powers, part), read, write) } else { split(l, (powers, part), read, write) }
    }
}

#[inline(always)]
fn split<S: Simd>(
    l: S,
    (powers, part): (&Powers, usize),
    mut read: impl FnMut(usize) -> Complex<S>,
    write: impl FnMut(usize, Complex<S>),
) {
    evaluate(
        l,
        FRAC_1_SQRT_2,
        #[inline(always)]
        |at| {
            let low =
                if at == 0 { read(0) } else { read(at).times(l, Complex::load(l, &powers[at - 1], part)) };
            low.plus_minus(l, read(at + 4).times(l, Complex::load(l, &powers[at + 3], part)))
        },
        write,
    );
}

#[inline(always)]
fn join<S: Simd>(
    l: S,
    (powers, part): (&Powers, usize),
    mut read: impl FnMut(usize) -> Complex<S>,
    mut write: impl FnMut(usize, Complex<S>),
) {
    // The inverse roots are the same ones in reverse order. The nearest double to 1/√2 is too large, by about as
    // much as the next is too small, so each direction takes one and their errors cancel.
    evaluate(
        l,
        FRAC_1_SQRT_2.next_down(),
        #[inline(always)]
        |at| read(at).plus_minus(l, read(at + 4)),
        #[inline(always)]
        |root, x| match root {
            0 => write(0, x),
            _ => write(RADIX - root, x.over(l, Complex::load(l, &powers[RADIX - 1 - root], part))),
        },
    );
}

/// A polynomial's values at the eighth roots of unity, from the sums and differences of its two halves.
/// `diagonal` is 1/√2.
#[inline(always)]
fn evaluate<S: Simd>(
    l: S,
    diagonal: f64,
    mut halves: impl FnMut(usize) -> (Complex<S>, Complex<S>),
    mut write: impl FnMut(usize, Complex<S>),
) {
    let (a, c) = (halves(0), halves(2));
    let ((e0, e2), (e1, e3)) = (a.0.plus_minus(l, c.0), a.1.plus_minus_i(l, c.1));
    let (b, d) = (halves(1), halves(3));
    let (o0, o2) = b.0.plus_minus(l, d.0);
    let (y0, y4) = e0.plus_minus(l, o0);
    write(0, y0);
    write(4, y4);
    let (y2, y6) = e2.plus_minus_i(l, o2);
    write(2, y2);
    write(6, y6);
    let (o1, o3) = b.1.plus_minus_i(l, d.1);
    let (y1, y5) = e1.plus_minus_multiple(l, o1.plus_minus_i(l, o1).0, diagonal);
    write(1, y1);
    write(5, y5);
    let (y7, y3) = e3.plus_minus_multiple(l, o3.plus_minus_i(l, o3).1, diagonal);
    write(3, y3);
    write(7, y7);
}

#[inline(always)]
fn transpose<S: Simd>(l: S, [a, b, c, d, e, f, g, h]: &mut Block) {
    l.transpose([&mut a.re, &mut b.re, &mut c.re, &mut d.re, &mut e.re, &mut f.re, &mut g.re, &mut h.re]);
    l.transpose([&mut a.im, &mut b.im, &mut c.im, &mut d.im, &mut e.im, &mut f.im, &mut g.im, &mut h.im]);
}
