//! Simon 64/128 on public counters, under a secret key.

use super::Builder;
use crate::netlist::{Bit, Netlist};
use crate::simon::{self, KEY_BITS, KEY_WORDS, ROUNDS, RoundKeys};
use std::array::from_fn;

const HALF_BITS: usize = 32;
/// Sums of this many neighbouring key bits are shared among the round keys.
const GROUP_BITS: usize = 4;

type Half = [Bit; HALF_BITS];

/// A block to encrypt, and the line that asks for it.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub counter: u64,
    pub line: u32,
}

impl Builder {
    /// The encryption of each counter. The blocks advance a round at a time, so that they run side by side.
    pub fn keystream(&mut self, key: &[Bit], requests: &[Request]) -> Vec<Vec<Bit>> {
        let map = self.style.counters.is_some().then(KeyMap::new);
        let mut keys: Vec<Half> = key.as_chunks().0.to_vec();
        let halves = |request: &Request| {
            [request.counter >> HALF_BITS, request.counter].map(|half| constant(half as u32))
        };
        let mut blocks: Vec<_> = requests.iter().map(halves).collect();
        for round in 0..ROUNDS {
            if round >= KEY_WORDS {
                keys.push(match &map {
                    Some(map) => from_fn(|place| map.bit(&mut self.net, key, round, place)),
                    None => next_key(&mut self.net, &keys),
                });
            }
            for (request, [left, right]) in requests.iter().zip(&mut blocks) {
                self.net.set_line(request.line);
                // Each conjunction has one even bit and one odd, so either kind can do all the selecting.
                // Changing kind every second round makes the noise of the other bits grow slowest.
                left.iter().skip(round / 2 % 2).step_by(2).for_each(|&bit| self.net.mark_hub(bit));
                let (one, eight) = (rotated_left(left, 1), rotated_left(left, 8));
                let both = from_fn(|place| self.net.and(one[place], eight[place]));
                let mixed = sum(&mut self.net, [both, rotated_left(left, 2), *right, keys[round]]);
                (*left, *right) = (mixed, *left);
            }
        }
        blocks.into_iter().map(|[left, right]| [right, left].concat()).collect()
    }
}

/// The round keys as an affine map of the key.
///
/// Where sums take no bootstrap this beats the cipher's recurrence, whose noise more than doubles each round.
struct KeyMap {
    of_zero: RoundKeys,
    of_each_bit: Vec<RoundKeys>,
}

impl KeyMap {
    fn new() -> Self {
        let of_each_bit = (0..KEY_BITS).map(|bit| simon::round_keys(1 << bit)).collect();
        Self { of_zero: simon::round_keys(0), of_each_bit }
    }

    fn bit(&self, net: &mut Netlist, key: &[Bit], round: usize, place: usize) -> Bit {
        let is_set = |keys: &RoundKeys| keys[round] >> place & 1 == 1;
        let offset = is_set(&self.of_zero);
        let mut total = Bit::constant(offset);
        for (bits, images) in key.chunks(GROUP_BITS).zip(self.of_each_bit.chunks(GROUP_BITS)) {
            let terms = bits.iter().zip(images).filter(|(_, image)| is_set(image) != offset);
            let group = terms.fold(Bit::FALSE, |group, (&bit, _)| net.xor(group, bit));
            total = net.xor(total, group);
        }
        total
    }
}

fn next_key(net: &mut Netlist, keys: &[Half]) -> Half {
    let round = keys.len();
    let mixed = sum(net, [rotated_left(&keys[round - 1], HALF_BITS - 3), keys[round - 3]]);
    let offset = constant(simon::round_constant(round));
    sum(net, [keys[round - KEY_WORDS], mixed, rotated_left(&mixed, HALF_BITS - 1), offset])
}

fn sum<const N: usize>(net: &mut Netlist, halves: [Half; N]) -> Half {
    from_fn(|place| halves.iter().fold(Bit::FALSE, |total, half| net.xor(total, half[place])))
}

fn rotated_left(half: &Half, by: usize) -> Half {
    from_fn(|place| half[(place + HALF_BITS - by) % HALF_BITS])
}

fn constant(value: u32) -> Half {
    from_fn(|place| Bit::constant(value >> place & 1 == 1))
}
