//! Logic on single bits: it comes to the same gates however it is drawn, and agrees with word arithmetic.

use crate::forms::{at_every_width, computed, having};
use crate::harness::*;
use juliet_circuit::Binary::{And, Or, ShiftRight, Xor};
use juliet_params::Sign;
use proptest::collection::vec;
use proptest::prelude::*;

/// The low bits of a word that is not straight from the tape.
fn bits<const N: usize>(run: &mut Recorder, value: u64) -> [Known; N] {
    let words = [value, value >> 8].map(|byte| computed(run, byte));
    std::array::from_fn(|place| {
        let shifted = run.with(ShiftRight(Sign::Unsigned), words[place / 8], place as u64 % 8);
        run.with(And, shifted, 1)
    })
}

fn not(run: &mut Recorder, a: Known) -> Known {
    run.with(Xor, a, 1)
}

fn nand(run: &mut Recorder, a: Known, b: Known) -> Known {
    let both = run.binary(And, a, b);
    not(run, both)
}

fn xor_of_nands(run: &mut Recorder, a: Known, b: Known) -> Known {
    let not_both = nand(run, a, b);
    let [left, right] = [a, b].map(|bit| nand(run, bit, not_both));
    nand(run, left, right)
}

fn sum_of_products(run: &mut Recorder, pairs: &[(Known, Known)]) -> Known {
    let terms: Vec<_> = pairs.iter().map(|&(a, b)| run.binary(And, a, b)).collect();
    terms[1..].iter().fold(terms[0], |sum, &term| run.binary(Or, sum, term))
}

/// Each of `bits` takes an `and` to come out of its word, and the gates take none.
fn gates(inputs: usize, selections: usize) -> impl Fn(&crate::forms::Listed, u32) {
    having(["and", "or", "select"], [inputs, 0, selections])
}

#[test]
fn a_multiplexer_an_exclusive_or_and_a_majority_are_found_in_any_drawing() {
    type Drawing = fn(&mut Recorder, [Known; 3]) -> Known;
    let drawings: [(Drawing, usize); 7] = [
        (
            |run, [s, a, b]| {
                let otherwise = not(run, s);
                sum_of_products(run, &[(s, a), (otherwise, b)])
            },
            1,
        ),
        (
            |run, [s, a, b]| {
                let otherwise = nand(run, s, s);
                let (a, b) = (nand(run, s, a), nand(run, otherwise, b));
                nand(run, a, b)
            },
            1,
        ),
        (
            |run, [s, a, b]| {
                let differ = run.binary(Xor, a, b);
                let flip = run.binary(And, s, differ);
                run.binary(Xor, b, flip)
            },
            1,
        ),
        (
            |run, [a, b, c]| {
                let half = xor_of_nands(run, a, b);
                xor_of_nands(run, half, c)
            },
            0,
        ),
        (|run, [a, b, c]| sum_of_products(run, &[(a, b), (b, c), (a, c)]), 1),
        (
            |run, [a, b, c]| {
                let either = run.binary(Or, a, b);
                sum_of_products(run, &[(a, b), (either, c)])
            },
            1,
        ),
        (
            |run, [a, b, c]| {
                let [a, b] = [a, b].map(|bit| run.binary(Xor, bit, c));
                let both = run.binary(And, a, b);
                run.binary(Xor, c, both)
            },
            1,
        ),
    ];
    for (draw, selections) in drawings {
        for case in 0..64 {
            let drawn = |run: &mut Recorder| {
                let inputs = bits::<3>(run, case);
                let signed = [0, 1, 2].map(|place| run.with(Xor, inputs[place], case >> (3 + place) & 1));
                vec![draw(run, signed)]
            };
            at_every_width(drawn, gates(3, selections));
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_one_hot_choice_is_a_chain_of_multiplexers(value in any::<u64>(), as_tree in any::<bool>()) {
        let chosen = |run: &mut Recorder| {
            let [low, high, data @ ..] = bits::<6>(run, value);
            let term = |case: usize| {
                let (low, high) = (run.with(Xor, low, case as u64 & 1), run.with(Xor, high, case as u64 >> 1));
                (run.binary(And, low, high), data[case])
            };
            let terms: Vec<_> = (0..4).map(term).collect();
            let (first, rest) = terms.split_at(if as_tree { 2 } else { 3 });
            let (first, rest) = (sum_of_products(run, first), sum_of_products(run, rest));
            vec![run.binary(Or, first, rest)]
        };
        at_every_width(chosen, having(["select"], [3]));
    }

    /// Two levels of a lookahead adder over four places, and a carry in.
    #[test]
    fn lookahead_carries_select_by_what_propagates(value in any::<u64>()) {
        let carry = |run: &mut Recorder| {
            let (inputs, one) = (bits::<9>(run, value), run.constant(1));
            let places = [0, 2, 4, 6].map(|at| [And, Xor].map(|op| run.binary(op, inputs[at], inputs[at + 1])));
            let mut join = |[generates, propagates]: [Known; 2], high: [Known; 2]| {
                [sum_of_products(run, &[(high[0], one), (high[1], generates)]), run.binary(And, high[1], propagates)]
            };
            let (low, high) = (join(places[0], places[1]), join(places[2], places[3]));
            let all = join(low, high);
            vec![join([inputs[8], one], all)[0]]
        };
        at_every_width(carry, having(["select"], [4]));
    }

    /// Each output is a sum of random products of all six inputs' parities.
    #[test]
    fn a_box_of_many_conjunctions_is_a_table(value in any::<u64>(), picks in vec(0..1000usize, 80)) {
        let substituted = |run: &mut Recorder| {
            let inputs = bits::<6>(run, value);
            let mut layer: Vec<_> = (0..12).map(|at| run.binary(Xor, inputs[at % 6], inputs[(at + 1 + at / 6) % 6])).collect();
            for picks in picks.chunks(20) {
                let gate = |at: usize| {
                    let both = run.binary(And, layer[at], layer[(at + 1 + picks[at] % 5) % 12]);
                    run.binary(Xor, both, layer[(at + 6 + picks[at] % 6) % 12])
                };
                layer = (0..12).map(gate).collect();
            }
            layer[..3].to_vec()
        };
        at_every_width(substituted, having(["table"], [3]));
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    /// Operands are mostly recent gates, so that paths meet again.
    #[test]
    fn random_logic_agrees_with_word_arithmetic(
        width in prop::sample::select(&WIDTHS),
        value in any::<u64>(),
        reach in 3..16usize,
        gates in vec((0..8u8, prop::array::uniform3(0..48usize)), 1..80),
    ) {
        let mut run = Recorder::new(width, CMUX);
        let mut wires = bits::<6>(&mut run, value).to_vec();
        for (kind, picks) in gates {
            let [a, b, c] = picks.map(|pick| {
                let bit = wires[if pick % 4 == 0 { pick / 4 % 6 } else { wires.len() - 1 - pick % reach.min(wires.len()) }];
                run.with(Xor, bit, pick as u64 / 24)
            });
            wires.push(match kind {
                0..2 => run.binary(And, a, b),
                2 => run.binary(Or, a, b),
                3..5 => run.binary(Xor, a, b),
                5 => run.select(a, b, c),
                _ => { let last = wires[wires.len() - 1]; sum_of_products(&mut run, &[(last, last), (a, b)]) }
            });
        }
        let first = wires.len() - 1 - reach.min(wires.len() - 1);
        run.check(&mut wires[first..]);
    }
}
