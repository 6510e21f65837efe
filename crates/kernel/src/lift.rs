//! The evaluation keys, and the lift: a circuit bootstrap that turns a bit into a selector.

use crate::bit::Bit;
use crate::product::{Entry, add_product, blank, matrix_len, set_row};
use crate::ring::{COMPONENTS, Glwe};
use crate::rotation::RotationKey;
use crate::salt::Salts;
use crate::selector::Selector;
use crate::switch::{Exponents, SLOTS, SwitchKey};
use crate::trace::TraceKey;
use juliet_params::cmux::{DEGREE, RANK, SCHEME_SWITCH, SELECTOR, SMALL_DIMENSION};
use rayon::prelude::*;

const SCHEME_SWITCH_ROWS: usize = RANK * SCHEME_SWITCH.levels;
/// Fewer bits than this are not worth packing on another thread.
const PACKED_PER_THREAD: usize = 8;

/// The ciphertexts of an evaluation key, where `s` is the large key and `t` the small one. Each row is
/// multiplied by its level's weight, and the last index named runs fastest.
pub trait KeyRows: Sync {
    /// For each mask coefficient and level, least significant first, what that coefficient is multiplied by
    /// in a bit's phase, under `t`. Fills in the mask and gives the body.
    fn switch(&self, index: usize, mask: &mut [u16; SMALL_DIMENSION]) -> u16;
    /// For each bit of `t`: `-t_i · s_j` for each `j` and level, then `t_i` for each level.
    fn rotation(&self, index: usize) -> Box<Glwe>;
    /// For each step of the trace: the image of `-s_j` for each `j` and level.
    fn trace(&self, index: usize) -> Box<Glwe>;
    /// `s_j · s_i` for each `j`, `i` and level.
    fn scheme_switch(&self, index: usize) -> Box<Glwe>;
    /// Zero.
    fn salt(&self, index: usize) -> Box<Glwe>;
}

/// An evaluation key, laid out for evaluating.
pub struct Keys {
    switch: SwitchKey,
    rotation: RotationKey,
    trace: TraceKey,
    scheme_switch: [Vec<Entry>; RANK],
    pub(crate) salts: Salts,
    /// After rotation, slot `i` holds half of `slot_weight(i)`, negated for a 0.
    table: Box<Glwe>,
}

impl Keys {
    /// Lays out a key, on the current rayon pool.
    pub fn new(rows: &impl KeyRows) -> Self {
        let scheme_switch = std::array::from_fn(|j| {
            let mut matrix = blank(matrix_len(SCHEME_SWITCH_ROWS));
            for row in 0..SCHEME_SWITCH_ROWS {
                set_row(&mut matrix, row, &rows.scheme_switch(j * SCHEME_SWITCH_ROWS + row));
            }
            matrix
        });
        let mut table = Glwe::zero();
        *table.body_mut() = std::array::from_fn(|index| -slot_weight(index % SLOTS) / 2.0);
        Self {
            switch: SwitchKey::new(|index, mask| rows.switch(index, mask)),
            rotation: RotationKey::new(|index| rows.rotation(index)),
            trace: TraceKey::new(|index| rows.trace(index)),
            scheme_switch,
            salts: Salts::new(|index| rows.salt(index)),
            table,
        }
    }

    /// Turns bits into selectors, whose noise does not depend on that of the bits.
    pub fn lift(&self, batch: &[&Bit]) -> Vec<Selector> {
        self.rotate(&self.switch(batch)).iter().map(|rotated| self.build_selector(rotated)).collect()
    }

    /// The first stage of a lift, and the one where too much noise would flip a bit.
    pub fn switch(&self, batch: &[&Bit]) -> Vec<Exponents> {
        self.switch_salted(&batch.iter().map(|bit| self.salted(bit)).collect::<Vec<_>>())
    }

    /// The same bit under a new mask, which is what a lift starts from.
    pub fn salted(&self, bit: &Bit) -> Bit {
        bit.xor(&Bit(self.salts.draw()[..Bit::WORDS].into()))
    }

    /// [`Self::switch`] after the salt, in exact arithmetic.
    pub fn switch_salted(&self, batch: &[Bit]) -> Vec<Exponents> {
        self.switch.switch(batch)
    }

    /// For a device: the mask and body of each row of the key switch, in the order of [`KeyRows::switch`].
    pub fn switch_rows(&self) -> impl Iterator<Item = (&[u16; SMALL_DIMENSION], u16)> {
        self.switch.rows()
    }

    /// For a device: the matrices of the rotation, the trace and the scheme switch, as they lie in memory.
    pub fn matrices(&self) -> impl Iterator<Item = &[f64]> {
        let scheme_switch = self.scheme_switch.iter().map(Vec::as_slice);
        [&self.rotation.0[..], &self.trace.0].into_iter().chain(scheme_switch).map(bytemuck::cast_slice)
    }

    /// The second stage of a lift.
    pub fn rotate(&self, batch: &[Exponents]) -> Vec<Box<Glwe>> {
        self.rotation.rotate(&self.table, batch)
    }

    /// The last stage of a lift.
    pub fn build_selector(&self, rotated: &Glwe) -> Selector {
        let slot = |slot| {
            let mut glwe = rotated.shifted_down(slot);
            glwe.body_mut()[0] += slot_weight(slot) / 2.0;
            glwe
        };
        let mut levels: Vec<_> = (0..SELECTOR.levels).map(slot).collect();
        self.trace.keep_constants(&mut levels);
        let mut matrix = blank(matrix_len(COMPONENTS * SELECTOR.levels));
        for (level, glwe) in levels.iter().enumerate() {
            let [a, b, body] = &glwe.0;
            for (j, key) in self.scheme_switch.iter().enumerate() {
                // The row is -s_j · (body - Σ a_i · s_i), and putting the body in mask j gives the first term.
                let mut row = Glwe::zero();
                row.0[j] = *body;
                add_product(&mut row, &[(a, SCHEME_SWITCH), (b, SCHEME_SWITCH)], key, &[]);
                set_row(&mut matrix, j * SELECTOR.levels + level, &row);
            }
            set_row(&mut matrix, RANK * SELECTOR.levels + level, glwe);
        }
        Selector { matrix, bit: Bit::front_of(&slot(SELECTOR.levels)) }
    }

    /// One ciphertext whose coefficients are `bits`, of which there are at most [`DEGREE`].
    pub fn pack(&self, bits: &[Bit]) -> Box<Glwe> {
        assert!(bits.len() <= DEGREE);
        let add = |mut packed: Box<Glwe>, (index, part): (usize, Box<Glwe>)| {
            packed.combine_rotated(&part, index, |sum, moved, _| sum + moved);
            packed
        };
        let alone = |bit: &Bit| {
            let mut alone = Glwe::zero();
            alone.set_words(&bit.0);
            self.trace.keep_constants(std::slice::from_mut(&mut alone));
            alone
        };
        let parts = bits.par_iter().with_min_len(PACKED_PER_THREAD).map(alone).enumerate();
        parts
            .fold(Glwe::zero, add)
            .reduce_with(|left, right| add(left, (0, right)))
            .unwrap_or_else(Glwe::zero)
    }
}

fn slot_weight(slot: usize) -> f64 {
    SELECTOR.weights().nth(slot).map_or(0.5, |weight| weight as f64 * 0.5f64.powi(64))
}
