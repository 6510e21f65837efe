//! Simon 64/128 on public counters, under a secret key.

use super::Builder;
use crate::bit_graph::{BitGraph, Wire};
use crate::simon::{self, KEY_BITS, KEY_WORDS, ROUNDS, RoundKeys};
use juliet_params::Work;
use std::array::from_fn;

const HALF_BITS: usize = 32;
/// Sums of this many neighbouring key bits are shared among the round keys.
const GROUP_BITS: usize = 4;

type Half = [Wire; HALF_BITS];

/// A block to encrypt, and the instruction that asks for it.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub counter: u64,
    pub instruction: u32,
}

impl Builder {
    /// The encryption of each counter. The blocks advance a round at a time, so that they run side by side.
    pub fn keystream(&mut self, key: &[Wire], requests: &[Request]) -> Vec<Vec<Wire>> {
        let map = (self.style.costs.xor == Work::FREE).then(KeyMap::new);
        let mut keys: Vec<Half> = key.as_chunks().0.to_vec();
        let halves = |request: &Request| {
            [request.counter >> HALF_BITS, request.counter].map(|half| constant(half as u32))
        };
        let mut blocks: Vec<_> = requests.iter().map(halves).collect();
        for round in 0..ROUNDS {
            if round >= KEY_WORDS {
                keys.push(match &map {
                    Some(map) => from_fn(|place| map.bit(&mut self.circuit, key, round, place)),
                    None => next_key(&mut self.circuit, &keys),
                });
            }
            for (request, [left, right]) in requests.iter().zip(&mut blocks) {
                self.circuit.set_instruction(request.instruction);
                // Each conjunction has one even bit and one odd, so either kind can do all the selecting.
                // Changing kind every second round makes the noise of the other bits grow slowest.
                left.iter().skip(round / 2 % 2).step_by(2).for_each(|&bit| self.circuit.mark_hub(bit));
                let (one, eight) = (rotated_left(left, 1), rotated_left(left, 8));
                let both = from_fn(|place| self.circuit.and(one[place], eight[place]));
                let mixed = sum(&mut self.circuit, [both, rotated_left(left, 2), *right, keys[round]]);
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

    fn bit(&self, circuit: &mut BitGraph, key: &[Wire], round: usize, place: usize) -> Wire {
        let is_set = |keys: &RoundKeys| keys[round] >> place & 1 == 1;
        let offset = is_set(&self.of_zero);
        let mut total = Wire::constant(offset);
        for (bits, images) in key.chunks(GROUP_BITS).zip(self.of_each_bit.chunks(GROUP_BITS)) {
            let terms = bits.iter().zip(images).filter(|(_, image)| is_set(image) != offset);
            let group = terms.fold(Wire::FALSE, |group, (&bit, _)| circuit.xor(group, bit));
            total = circuit.xor(total, group);
        }
        total
    }
}

fn next_key(circuit: &mut BitGraph, keys: &[Half]) -> Half {
    let round = keys.len();
    let mixed = sum(circuit, [rotated_left(&keys[round - 1], HALF_BITS - 3), keys[round - 3]]);
    let offset = constant(simon::round_constant(round));
    sum(circuit, [keys[round - KEY_WORDS], mixed, rotated_left(&mixed, HALF_BITS - 1), offset])
}

fn sum<const N: usize>(circuit: &mut BitGraph, halves: [Half; N]) -> Half {
    from_fn(|place| halves.iter().fold(Wire::FALSE, |total, half| circuit.xor(total, half[place])))
}

fn rotated_left(half: &Half, by: usize) -> Half {
    from_fn(|place| half[(place + HALF_BITS - by) % HALF_BITS])
}

fn constant(value: u32) -> Half {
    from_fn(|place| Wire::constant(value >> place & 1 == 1))
}
