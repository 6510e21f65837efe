//! Barrel shifters: one selection of the whole word for each bit of the count.

use super::Builder;
use crate::netlist::Bit;
use crate::operation::{Sign, shift_modulus};

impl Builder {
    pub fn shift_left(&mut self, word: &[Bit], count: &[Bit]) -> Vec<Bit> {
        self.barrel(word, shift_count(count), |word, place, by| {
            place.checked_sub(by).map_or(Bit::FALSE, |i| word[i])
        })
    }

    pub fn shift_right(&mut self, sign: Sign, word: &[Bit], count: &[Bit]) -> Vec<Bit> {
        let fill = if sign == Sign::Signed { word[word.len() - 1] } else { Bit::FALSE };
        self.barrel(word, shift_count(count), |word, place, by| word.get(place + by).copied().unwrap_or(fill))
    }

    pub fn rotate_left(&mut self, word: &[Bit], count: &[Bit]) -> Vec<Bit> {
        self.barrel(word, turn_count(count), |word, place, by| word[(place + word.len() - by) % word.len()])
    }

    pub fn rotate_right(&mut self, word: &[Bit], count: &[Bit]) -> Vec<Bit> {
        self.barrel(word, turn_count(count), |word, place, by| word[(place + by) % word.len()])
    }

    /// `moved(word, place, by)` is the bit that lands in `place` when `word` moves by `by`.
    fn barrel(
        &mut self,
        word: &[Bit],
        count: &[Bit],
        moved: impl Fn(&[Bit], usize, usize) -> Bit,
    ) -> Vec<Bit> {
        let mut word = word.to_vec();
        for (stage, &selector) in count.iter().enumerate().filter(|&(_, &bit)| bit != Bit::FALSE) {
            let shifted: Vec<_> = (0..word.len()).map(|place| moved(&word, place, 1 << stage)).collect();
            word = self.select(selector, &shifted, &word);
        }
        word
    }
}

fn shift_count(count: &[Bit]) -> &[Bit] {
    &count[..shift_modulus(count.len() as u32).ilog2() as usize]
}

fn turn_count(count: &[Bit]) -> &[Bit] {
    &count[..count.len().ilog2() as usize]
}
