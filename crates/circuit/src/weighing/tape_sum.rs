//! A word that is a weighted sum of the tape's bits, in a form that can wait between windows.

use super::parts::{Part, TapeTerm, split};
use crate::bounds::Bounds;
use crate::operation::Binary;
use crate::range::Range;
use juliet_params::{Sign, Work, mask};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

/// Adjacent bits of a word of the tape, read as a number, times a weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// The word's index on the tape.
    pub word: u64,
    /// The place of the lowest bit.
    pub first: u8,
    /// How many bits there are.
    pub bits: u8,
    /// That of the lowest bit.
    pub weight: u64,
}

impl Field {
    fn terms(self) -> impl Iterator<Item = TapeTerm> + Clone {
        let Self { word, first, bits, weight } = self;
        (0..bits).map(move |place| TapeTerm { word, bit: first + place, weight: weight << place })
    }

    /// Appends a term to `fields`, as one more bit of the last if it can be.
    pub(super) fn push(fields: &mut Vec<Self>, TapeTerm { word, bit, weight }: TapeTerm, width: u32) {
        match fields.last_mut() {
            _ if weight & mask(width) == 0 => {}
            Some(last)
                if (last.word, last.first + last.bits) == (word, bit)
                    && (last.weight << last.bits ^ weight) & mask(width) == 0 =>
            {
                last.bits += 1
            }
            _ => fields.push(Self { word, first: bit, bits: 1, weight: weight & mask(width) }),
        }
    }
}

/// A constant plus some fields of [expandable](crate::Expandable) words, modulo the word size.
#[derive(Debug)]
pub struct TapeSum {
    /// It stands for the fields in a hash, as a graph is copied many times.
    digest: u64,
    width: u32,
    constant: u64,
    /// In the tape's order, with no bit in two.
    fields: Vec<Field>,
    size: u64,
    range: Range,
    bounds: Bounds,
    work: OnceLock<Work>,
}

impl PartialEq for TapeSum {
    fn eq(&self, other: &Self) -> bool {
        (self.digest, self.constant, self.bounds, &self.fields)
            == (other.digest, other.constant, other.bounds, &other.fields)
    }
}

impl Eq for TapeSum {}

impl Hash for TapeSum {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.digest, self.constant).hash(state);
    }
}

impl TapeSum {
    /// The most [size](Self::size) that a window's sums may have together, and the most steps to gather them.
    /// It bounds the memory that they take, and the copying that each window does.
    pub const MOST_SIZE: u64 = 1 << 23;

    /// The fields must lie within words of `width` bits. They may come in any order, and overlap.
    pub fn new(width: u32, constant: u64, mut given: Vec<Field>) -> Self {
        given.sort_by_key(|field| field.word);
        let mut fields = Vec::with_capacity(given.len());
        for of_word in given.chunk_by(|a, b| a.word == b.word) {
            match *of_word {
                [field] if field.weight & mask(width) != 0 => {
                    fields.push(Field { weight: field.weight & mask(width), ..field })
                }
                _ => merged(of_word).for_each(|term| Field::push(&mut fields, term, width)),
            }
        }
        let (constant, mut hasher, mut size) = (constant & mask(width), FxHasher::default(), 0);
        let [mut least, mut greatest] = [i128::from(constant); 2];
        for field in &fields {
            field.hash(&mut hasher);
            let weight = Sign::Signed.read(field.weight, width);
            let end = if weight < 0 { &mut least } else { &mut greatest };
            *end = end.saturating_add(weight.saturating_mul(mask(field.bits.into()).into()));
            size += u64::from(field.bits) * u64::from(weight.unsigned_abs().count_ones());
        }
        let range = match least >> width == greatest >> width {
            true => Range { min: least as u64 & mask(width), max: greatest as u64 & mask(width) },
            false => Range::up_to(mask(width)),
        };
        let bounds = Bounds::wrapping(least, greatest, width);
        Self { digest: hasher.finish(), width, constant, fields, size, range, bounds, work: OnceLock::new() }
    }

    /// The same, where its inputs are known to keep it within `bounds`.
    pub(crate) fn within(self, bounds: Bounds) -> Self {
        Self { bounds: self.bounds.meet(bounds), ..self }
    }

    /// The input that it only adds its constant to, if that has a range of its own.
    pub(crate) fn as_offset_input(&self) -> Option<(u64, Bounds)> {
        let [Field { word, first: 0, bits, weight: 1 }] = self.fields[..] else { return None };
        let constant = Bounds::of_range(Range::exactly(self.constant), self.width);
        let bounds = Bounds::binary(Binary::Sub, self.bounds, constant, self.width);
        (bounds.min >= 0 && bounds.bits() == bits.into()).then_some((word, bounds))
    }

    /// The constant term.
    pub fn constant(&self) -> u64 {
        self.constant
    }

    /// The other terms, in the tape's order.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// About the most weights that its parts can have together.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// What an engine weighs to get it.
    pub fn parts(&self) -> Vec<Part> {
        split(self.terms(), self.constant, self.width, self.width)
    }

    /// What weighing all its parts costs.
    pub fn work(&self) -> Work {
        *self.work.get_or_init(|| self.parts().iter().map(Part::work).sum())
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = TapeTerm> + Clone + '_ {
        self.fields.iter().copied().flat_map(Field::terms)
    }

    pub(crate) fn range(&self) -> Range {
        self.range
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.bounds
    }
}

/// The total weight of each bit, for some fields of one word.
fn merged(fields: &[Field]) -> impl Iterator<Item = TapeTerm> {
    let (word, mut weights) = (fields[0].word, [0u64; 64]);
    for term in fields.iter().copied().flat_map(Field::terms) {
        weights[usize::from(term.bit)] = weights[usize::from(term.bit)].wrapping_add(term.weight);
    }
    (0..).zip(weights).map(move |(bit, weight)| TapeTerm { word, bit, weight })
}
