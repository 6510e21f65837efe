//! Barrel shifters: one selection of the whole word for each bit of the count.

use super::Builder;
use crate::bit_graph::Wire;
use crate::operation::shift_modulus;
use juliet_params::Sign;

impl Builder {
    pub fn shift_left(&mut self, word: &[Wire], count: &[Wire]) -> Vec<Wire> {
        self.barrel(word, shift_count(count), |word, place, by| {
            place.checked_sub(by).map_or(Wire::FALSE, |i| word[i])
        })
    }

    pub fn shift_right(&mut self, sign: Sign, word: &[Wire], count: &[Wire]) -> Vec<Wire> {
        let fill = if sign == Sign::Signed { word[word.len() - 1] } else { Wire::FALSE };
        self.barrel(word, shift_count(count), |word, place, by| word.get(place + by).copied().unwrap_or(fill))
    }

    pub fn rotate_left(&mut self, word: &[Wire], count: &[Wire]) -> Vec<Wire> {
        self.barrel(word, turn_count(count), |word, place, by| word[(place + word.len() - by) % word.len()])
    }

    pub fn rotate_right(&mut self, word: &[Wire], count: &[Wire]) -> Vec<Wire> {
        self.barrel(word, turn_count(count), |word, place, by| word[(place + by) % word.len()])
    }

    /// `moved(word, place, by)` is the bit that lands in `place` when `word` moves by `by`.
    fn barrel(
        &mut self,
        word: &[Wire],
        count: &[Wire],
        moved: impl Fn(&[Wire], usize, usize) -> Wire,
    ) -> Vec<Wire> {
        let mut word = word.to_vec();
        for (stage, &selector) in count.iter().enumerate().filter(|&(_, &bit)| bit != Wire::FALSE) {
            let shifted: Vec<_> = (0..word.len()).map(|place| moved(&word, place, 1 << stage)).collect();
            word = self.select(selector, &shifted, &word);
        }
        word
    }
}

fn shift_count(count: &[Wire]) -> &[Wire] {
    &count[..shift_modulus(count.len() as u32).ilog2() as usize]
}

fn turn_count(count: &[Wire]) -> &[Wire] {
    &count[..count.len().ilog2() as usize]
}
