//! Signed numbers narrower than the word: that they are right, and that they cost only their own bits.

use crate::harness::*;
use crate::programs::{Instruction, perform};
use juliet_circuit::{Binary, Bounds, Unary};
use juliet_params::{Sign, Work};
use proptest::prelude::*;

const REGISTERS: usize = 6;
const LESS: Binary = Binary::Less(Sign::Signed);

impl Recorder {
    fn bounded(&mut self, value: i64, min: i64, max: i64) -> Known {
        let (bounds, low_bits) = (Bounds { min, max }, juliet_params::mask(Bounds { min, max }.bits()));
        // The higher bits of the tape's word belong to others.
        let input = self.input(value as u64 & low_bits | 0x5a5a_5a5a_5a5a_5a5a & !low_bits);
        Known(self.graph.within(input.0, bounds), value as u64 & juliet_params::mask(self.width))
    }

    /// `a op b` as a number of so many bits.
    fn wrapped(&mut self, op: Binary, a: Known, b: Known, bits: u32) -> Known {
        let exact = self.binary(op, a, b);
        self.unary(Unary::SignExtend(bits), exact)
    }

    fn some_bounded(&mut self, number: u64) -> Known {
        let mixed = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let bits = 1 + (mixed >> 58) as u32 % [4, 8, self.width][(number % 3) as usize];
        let mut ends = [0, 7, 19].map(|turn| Sign::Signed.read(mixed.rotate_right(turn), bits) as i64);
        ends.sort_unstable();
        self.bounded(ends[(mixed >> 40) as usize % 3], ends[0], ends[2])
    }
}

fn perform_narrow(
    run: &mut Recorder,
    registers: &mut [Known],
    int: u32,
    &(kind, places, number): &Instruction,
) {
    let [to, a, b, c] = places;
    let (a, b, c, small) = (registers[a], registers[b], registers[c], (number % 23).wrapping_sub(11));
    let arithmetic = [Binary::Add, Binary::Sub, Binary::Mul][(number % 3) as usize];
    let signed =
        [Binary::Div, Binary::Rem, Binary::ShiftRight, Binary::Less][(number % 4) as usize](Sign::Signed);
    let (small, zero) = (run.constant(small), run.constant(0));
    registers[to] = match kind {
        ..36 => return perform(run, registers, &(kind, places, number)),
        36..42 => run.some_bounded(number),
        42..48 => run.wrapped(arithmetic, a, b, int),
        48..51 => run.wrapped(arithmetic, a, small, int),
        51..53 => run.unary(Unary::SignExtend(1 + number as u32 % run.width), a),
        53..55 => run.binary(signed, a, b),
        55..58 => run.binary(signed, a, small),
        58..61 => {
            let (test, updated) = (run.binary(LESS, c, small), run.wrapped(arithmetic, a, b, int));
            run.select(test, updated, a)
        }
        61..65 => {
            let b = if number % 2 == 0 { b } else { small };
            let test = match number % 5 {
                0 => run.with(Binary::ShiftRight(Sign::Unsigned), a, (run.width - 1).into()),
                _ => run.binary(LESS, a, b),
            };
            let differences = [(a, b), (b, a), (zero, a)].map(|(x, y)| run.binary(Binary::Sub, x, y));
            let arms = [a, b, differences[0], differences[1], differences[2]];
            run.select(test, arms[places[3] % 5], arms[(number / 10 % 5) as usize])
        }
        65..67 => (0..12u64).fold(b, |so_far, case| {
            let key = run.constant((case * (1 + number % 3)).wrapping_sub(number % 9));
            let test = run.binary(if number % 4 == 0 { LESS } else { Binary::Equal }, a, key);
            let value = run.constant((case.wrapping_mul(number) % 41).wrapping_sub(20));
            run.select(test, value, so_far)
        }),
        67..69 => {
            let entry = |at: u64| (at.wrapping_mul(number) % 41).wrapping_sub(20);
            let entries: Vec<_> =
                (0..[7, 40, 200][places[3] % 3]).map(|at| run.constant(entry(at))).collect();
            run.lookup(a, &entries)
        }
        69 => run.lookup(a, &registers[1..]),
        70 => {
            let (cell, always) = (run.lookup(a, &registers[..3]), run.constant(1));
            let sum = run.wrapped(Binary::Add, cell, b, int);
            return run.store(always, a, sum, &mut registers[..3]);
        }
        _ => return drop(run.check(registers)),
    };
}

proptest! {
    #![proptest_config(seeded(800))]

    #[test]
    fn random_programs_on_narrow_numbers_agree_with_word_arithmetic(
        (width, int) in prop::sample::select(&[(8, 4), (8, 6), (16, 5), (16, 8), (16, 8), (32, 8), (64, 12)]),
        target in prop::sample::select(&[0, 0, 0, 0, 0, 1, 2]),
        inputs in prop::array::uniform6(any::<u64>()),
        program in prop::collection::vec((prop_oneof![1 => 0..36u8, 3 => 36..72u8], prop::array::uniform4(0..REGISTERS), word()), 1..30),
        outputs in 1..=REGISTERS,
    ) {
        let mut run = Recorder::new(width, TARGETS[target]);
        let mut registers = inputs.map(|number| run.some_bounded(number));
        program.iter().for_each(|instruction| perform_narrow(&mut run, &mut registers, int, instruction));
        run.check(&mut registers[..outputs]);
    }
}

#[test]
fn signed_division_is_right_for_all_narrow_numbers() {
    for (a, b) in (-8..8).flat_map(|a| (-4..4).map(move |b| (a, b))) {
        let mut run = Recorder::new(16, GATES);
        let (dividend, divisors) =
            (run.bounded(a, -8, 7), [run.bounded(b, -4, 3), run.constant((b * b * b) as u64)]);
        let ops = [Binary::Div(Sign::Signed), Binary::Rem(Sign::Signed)];
        let mut roots = ops.map(|op| divisors.map(|divisor| run.binary(op, dividend, divisor))).concat();
        run.check(&mut roots);
    }
}

/// A filtered sum of products that wraps, and a maximum, on numbers of `bits` in words of `width`.
fn work_of_wrapping(bits: u32, width: u32) -> Work {
    let (mut run, Bounds { min, max }) = (Recorder::new(width, CMUX), Bounds::of_bits(bits));
    let (mut total, mut best) = (run.constant(0), run.constant(0));
    for row in 0..12 {
        let [a, b] = [row * 7 - 40, 90 - row * row].map(|value| run.bounded(value, min, max));
        let (is_less, product) = (run.binary(LESS, a, b), run.wrapped(Binary::Mul, a, b, bits));
        let added = run.wrapped(Binary::Add, total, product, bits);
        total = run.select(is_less, added, total);
        let difference = run.wrapped(Binary::Sub, a, b, bits);
        let is_better = run.binary(LESS, best, difference);
        best = run.select(is_better, difference, best);
    }
    run.check(&mut [total, best]).work()
}

#[test]
fn a_number_that_wraps_costs_what_a_word_of_its_width_does() {
    for bits in [8, 16, 32] {
        let [own, wide] = [bits, 64].map(|width| work_of_wrapping(bits, width));
        assert!(wide * 10 <= own * 11, "{bits}: {wide:?} against {own:?}");
    }
}

#[test]
fn bounds_decide_a_test_in_any_window() {
    let mut run = Recorder::new(64, CMUX);
    let mut held = [run.bounded(-3, -5, 20), run.bounded(2, 1, 6)];
    assert!(run.check(&mut held).steps().next().is_none());
    assert!(run.with(Binary::Less(Sign::Unsigned), held[1], 6).0 != run.constant(1).0);
    let [sum, zero] = [run.binary(Binary::Add, held[0], held[1]), run.constant(0)];
    let is_negative = run.binary(LESS, sum, zero);
    let clamped = run.select(is_negative, zero, sum);
    let mut tests =
        [run.with(Binary::Less(Sign::Unsigned), clamped, 27), run.with(Binary::Equal, held[1], 0)];
    assert!(run.check(&mut tests).steps().next().is_none());
}
