//! Splits a weighted sum of the tape's bits into parts that the torus has room for.
//!
//! The tape holds each bit at 2^-18, so a sum of its ciphertexts holds a number modulo 2^18, and the errors stay
//! readable while the weights' magnitudes add up to less than that. A wider or taller sum is done in limbs, like long
//! addition with the carries put off:
//!
//! 1. `-w · b` is restated as `w · !b - w`, so that no weight is negative.
//! 2. From the lowest column up, each part takes as many columns of all the weights as cannot add up to 2^18.
//! 3. A column that is too tall even alone is dealt to several parts.
//!
//! The sum is then `Σ 2^shift · part`. No part wraps, except where that would wrap the sum too.

use juliet_params::cmux::{DEGREE, SUM_BITS};
use juliet_params::{Sign, Work, mask};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A long part is cut into pieces of this many weights, for threads to share.
const PIECE_WEIGHTS: usize = 4096;
/// The total of a part's weights is under this.
const ROOM: u64 = 1 << SUM_BITS;

/// A bit of an expandable word, with its weight modulo the sum's width.
#[derive(Clone, Copy)]
pub(crate) struct TapeTerm {
    pub word: u64,
    pub bit: u8,
    pub weight: u64,
}

/// What a bit of an [expandable](crate::Expandable) word adds to a [`Piece`] when it is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Weight {
    /// The word's index on the tape.
    pub word: u64,
    /// The bit's place in the word.
    pub bit: u8,
    /// What it adds.
    pub value: i32,
}

/// What an engine weighs in one step: a constant plus some bits' weights, modulo 2^[`SUM_BITS`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    /// The size of the tape's words.
    pub word_bits: u32,
    /// The constant term.
    pub constant: u32,
    /// In the tape's order, which reads each block of it once.
    pub weights: Vec<Weight>,
}

impl Piece {
    /// What weighing it costs.
    pub fn work(&self) -> Work {
        let block = |weight: &Weight| weight.word >> (DEGREE as u32 / self.word_bits).ilog2();
        let blocks = self.weights.chunk_by(|a, b| block(a) == block(b)).count();
        Work::of_weighing(self.weights.len() as u64, blocks as u64)
    }

    /// The total of its weights' magnitudes, which its error is in proportion to.
    pub fn norm(&self) -> u64 {
        self.weights.iter().map(|weight| u64::from(weight.value.unsigned_abs())).sum()
    }
}

/// A number that a sum holds 2^`shift` times.
#[derive(Clone, Debug)]
pub struct Part {
    /// The column of its lowest digit.
    pub shift: u32,
    /// Its higher digits are zero, or beyond the sum's width.
    pub digits: u32,
    /// It is their total. There is at least one.
    pub pieces: Vec<Piece>,
}

impl Part {
    /// Its value, if that depends on no secret.
    pub fn as_constant(&self) -> Option<u32> {
        self.pieces[0].weights.is_empty().then_some(self.pieces[0].constant)
    }

    /// What weighing it costs.
    pub fn work(&self) -> Work {
        self.pieces.iter().map(Piece::work).sum()
    }

    /// Whether their sum determines each of them. Where two share a column, the carries between them show too.
    pub fn show_only_their_sum(parts: &[Self]) -> bool {
        let secret: Vec<_> = parts.iter().filter(|part| part.as_constant().is_none()).collect();
        secret.windows(2).all(|pair| pair[0].shift + pair[0].digits <= pair[1].shift)
    }

    /// `constant` counts the negative weights as set, so that the part's least value is `constant`.
    fn new(columns: &Range<u32>, constant: u64, weights: &[Weight], width: u32, word_bits: u32) -> Self {
        let magnitude = |weight: &Weight| u64::from(weight.value.unsigned_abs());
        let greatest = constant + weights.iter().map(magnitude).sum::<u64>();
        let constant =
            constant + weights.iter().filter(|weight| weight.value < 0).map(magnitude).sum::<u64>();
        let piece = |weights: &[Weight]| Piece { word_bits, constant: 0, weights: weights.to_vec() };
        let mut pieces: Vec<_> = weights.chunks(PIECE_WEIGHTS).map(piece).collect();
        pieces.resize_with(pieces.len().max(1), || piece(&[]));
        pieces[0].constant = (constant % ROOM) as u32;
        Self { shift: columns.start, digits: bit_length(greatest).min(width - columns.start), pieces }
    }
}

/// The parts of `constant + Σ terms` modulo 2^`width`, from the lowest. No bit may come twice.
pub(crate) fn split(
    terms: impl Iterator<Item = TapeTerm> + Clone,
    mut constant: u64,
    width: u32,
    word_bits: u32,
) -> Vec<Part> {
    let signed = terms.map(|term| (term, Sign::Signed.read(term.weight, width)));
    let mut heights = [0; 64];
    for (_, weight) in signed.clone() {
        constant = constant.wrapping_add(weight.min(0) as u64);
        let mut rest = weight.unsigned_abs() as u64;
        while rest != 0 {
            heights[rest.trailing_zeros() as usize] += 1;
            rest &= rest - 1;
        }
    }
    let groups = groups(&heights[..width as usize], constant);
    let group_of: Vec<_> =
        groups.iter().enumerate().flat_map(|(index, columns)| columns.clone().map(move |_| index)).collect();
    let mut weights = vec![Vec::new(); groups.len()];
    for (TapeTerm { word, bit, .. }, weight) in signed {
        let mut rest = weight.unsigned_abs() as u64;
        while rest != 0 {
            let index = group_of[rest.trailing_zeros() as usize];
            let value = slice(rest, &groups[index]) as i32 * weight.signum() as i32;
            weights[index].push(Weight { word, bit, value });
            rest &= !mask(groups[index].end);
        }
    }
    let mut parts = Vec::new();
    for (columns, weights) in groups.iter().zip(weights) {
        let mut constant = slice(constant, columns);
        let (first, later) = weights.split_at(weights.len().min(ROOM as usize - 2));
        for weights in std::iter::once(first).chain(later.chunks(ROOM as usize - 1)) {
            parts.push(Part::new(columns, std::mem::take(&mut constant), weights, width, word_bits));
        }
    }
    parts.retain(|part| part.digits > 0);
    parts
}

/// The columns of each part, where `heights` says how many weights have each column's digit set.
fn groups(heights: &[u64], constant: u64) -> Vec<Range<u32>> {
    let (width, mut groups) = (heights.len() as u32, Vec::<Range<u32>>::new());
    let total = |columns: Range<u32>| {
        (0..).zip(columns).map(|(place, column)| heights[column as usize] << place).sum::<u64>()
    };
    for column in 0..width {
        let takes_column = |&&mut Range { start, end }: &&mut Range<u32>| {
            let (before, after, is_empty) =
                (total(start..end), total(start..end + 1), heights[end as usize] == 0);
            let constant = if end + 1 == width { 0 } else { slice(constant, &(start..end + 1)) };
            // An empty column joins a part that has a digit there anyway, and a constant takes no weights.
            let belongs = if before == 0 { is_empty } else { !is_empty || end - start < bit_length(before) };
            belongs && end - start < SUM_BITS && after + constant < ROOM
        };
        match groups.last_mut().filter(takes_column) {
            Some(last) => last.end += 1,
            None => groups.push(column..column + 1),
        }
    }
    groups
}

fn slice(value: u64, columns: &Range<u32>) -> u64 {
    (value & mask(columns.end)) >> columns.start
}

fn bit_length(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}
