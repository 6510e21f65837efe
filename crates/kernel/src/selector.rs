//! A lifted bit, and the two things done with it: selecting between bits, and counting in the exponent.

use crate::bit::Bit;
use crate::lift::Keys;
use crate::product::{Entry, add_product, blank, matrix_len};
use crate::ring::{COMPONENTS, Glwe};
use juliet_params::cmux::{DEGREE, SELECTOR};

/// A GGSW encryption of a bit, in the Fourier domain.
pub struct Selector {
    /// Rows by component, then by level.
    pub(crate) matrix: Vec<Entry>,
    pub(crate) bit: Bit,
}

impl Selector {
    /// A selector that was lifted elsewhere. `fill` writes its matrix as it lies in memory.
    pub fn filled<E>(bit: Bit, fill: impl FnOnce(&mut [f64]) -> Result<(), E>) -> Result<Self, E> {
        let mut matrix = blank(matrix_len(COMPONENTS * SELECTOR.levels));
        fill(bytemuck::cast_slice_mut(&mut matrix)).map(|()| Self { matrix, bit })
    }

    /// Appends the selector exactly, for another rank of a cluster, in this processor's byte order. No file holds this form.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(bytemuck::cast_slice(&self.matrix));
        out.extend_from_slice(bytemuck::cast_slice(self.bit.words()));
    }

    /// The selector that [`Self::write`] wrote.
    pub fn read(bytes: &[u8]) -> Self {
        let (mut matrix, mut bit) = (blank(matrix_len(COMPONENTS * SELECTOR.levels)), Bit::constant(false));
        let (matrix_bytes, bit_bytes) = bytes.split_at(size_of_val(matrix.as_slice()));
        bytemuck::cast_slice_mut(&mut matrix).copy_from_slice(matrix_bytes);
        bytemuck::cast_slice_mut(&mut bit.0).copy_from_slice(bit_bytes);
        Self { matrix, bit }
    }

    /// The same bit, with the noise of a fresh bootstrap.
    pub fn bit(&self) -> &Bit {
        &self.bit
    }

    /// Adds `change` to `output` if the bit is set.
    fn add_if_set(&self, output: &mut Glwe, change: &Glwe) {
        add_product(output, &change.0.each_ref().map(|polynomial| (polynomial, SELECTOR)), &self.matrix, &[]);
    }
}

impl Keys {
    /// `selector ? if_true : if_false`.
    pub fn cmux(&self, selector: &Selector, if_true: &Bit, if_false: &Bit) -> Bit {
        let mut words = self.salts.draw();
        for ((word, a), b) in words.iter_mut().zip(&if_true.0).zip(&if_false.0) {
            *word = word.wrapping_add(a.wrapping_sub(*b));
        }
        let [mut change, mut chosen]: [Glwe; 2] = bytemuck::Zeroable::zeroed();
        change.set_words(&words);
        selector.add_if_set(&mut chosen, &change);
        if_false.clone().plus_front_of(&chosen)
    }

    /// A counter at zero. `table(index)` is the bit that [`Counter::read`] gives when the count plus its
    /// offset is `index`, modulo [`DEGREE`].
    pub fn counter(&self, table: impl Fn(usize) -> bool) -> Counter {
        let mut value = Glwe::zero();
        value.set_words(&self.salts.draw());
        for (index, coefficient) in value.body_mut().iter_mut().enumerate() {
            *coefficient += if table(index) { 0.5 } else { 0.0 };
        }
        Counter { value, change: Glwe::zero() }
    }
}

/// A table that has been rotated by an encrypted count. At half the modulus signs do not matter,
/// so the table is cyclic.
#[derive(Clone)]
pub struct Counter {
    value: Box<Glwe>,
    change: Box<Glwe>,
}

impl Counter {
    /// Adds `amount` if the selector's bit equals `when`.
    pub fn add(&mut self, amount: usize, selector: &Selector, when: bool) {
        let exponent = (amount % DEGREE).wrapping_neg();
        if !when {
            self.value = self.value.shifted_down(amount % DEGREE);
        }
        self.change.set_rotation_change(&self.value, if when { exponent } else { amount % DEGREE });
        selector.add_if_set(&mut self.value, &self.change);
    }

    /// Becomes `other` if the selector's bit equals `when`.
    pub fn replace(&mut self, mut other: Self, selector: &Selector, when: bool) {
        if !when {
            std::mem::swap(self, &mut other);
        }
        other.value.combine_rotated(&self.value, 0, |other, own, _| other - own);
        selector.add_if_set(&mut self.value, &other.value);
    }

    /// The table's bit at the count plus `offset`.
    pub fn read(&self, offset: usize) -> Bit {
        Bit::extract(&self.value, offset)
    }
}
