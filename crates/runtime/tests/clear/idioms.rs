//! Random programs made of what the rewrites and the planner look for: tables, chains of tests, linear forms, updates at
//! secret indexes, narrow words and logic on flags. They run on mixed tapes and in small budgets too.

use crate::harness::*;
use crate::programs::{Instruction, perform};
use juliet_circuit::Binary::*;
use juliet_circuit::Expandable;
use juliet_params::Sign::{Signed, Unsigned};
use juliet_plan::Target;
use proptest::prelude::*;

const PLAIN_KINDS: u8 = 36;
const KINDS: u8 = 52;

/// The further choices of one instruction, drawn from its number.
struct Dice(u64);

impl Dice {
    fn any(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.0 ^ self.0 >> 29
    }

    fn below(&mut self, end: u64) -> u64 {
        (self.any() >> 8) % end
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u64) as usize]
    }
}

fn perform_idiom(run: &mut Recorder, registers: &mut [Known], instruction: &Instruction) {
    let &(kind, [to, a, b, c], number) = instruction;
    let Some(kind) = kind.checked_sub(PLAIN_KINDS) else { return perform(run, registers, instruction) };
    let (a, b, c, mut dice) = (registers[a], registers[b], registers[c], Dice(number));
    registers[to] = match kind {
        0 => run.with(And, a, (2 << dice.below(6)) - 1),
        1 => {
            run.with(ShiftRight(dice.pick(&[Signed, Unsigned])), a, u64::from(run.width) - 1 - dice.below(6))
        }
        2 => run.binary(dice.pick(&[And, Or, Equal]), a, b),
        3 | 4 => {
            let (kept, length) =
                (dice.pick(&[3, 15, 255, 300, 0xff00]), dice.pick(&[2u64, 5, 8, 13, 64, 300]));
            let entries: Vec<_> = (0..length).map(|_| run.constant(dice.any() & kept)).collect();
            let index = run.with(And, a, dice.pick(&[length.next_power_of_two() - 1, u64::MAX]));
            run.lookup(index, &entries)
        }
        5 => {
            let form = |_| {
                let (x, y) = (run.with(Mul, a, dice.below(300)), run.with(Mul, b, dice.below(4)));
                run.binary(Add, x, y)
            };
            let entries: Vec<_> = (0..2 + number % 15).map(form).collect();
            let index = run.with(And, c, dice.below(32));
            run.lookup(index, &entries)
        }
        6 => {
            let op = dice.pick(&[Add, Sub, Xor, Less(Signed)]);
            let (x, y, odd) = (run.binary(op, a, b), run.binary(op, a, c), run.with(And, registers[to], 1));
            run.select(odd, x, y)
        }
        7 => {
            let is_less = run.binary(Less(dice.pick(&[Signed, Unsigned])), a, b);
            run.select(is_less, a, b)
        }
        8 => {
            run.with(dice.pick(&[Rem(Unsigned), Div(Unsigned), Rem(Signed), Div(Signed)]), a, dice.below(20))
        }
        9 => run.with(dice.pick(&[RotateLeft, Or, Xor, Less(Unsigned)]), a, dice.any()),
        10 => (0..dice.below(20)).fold(a, |sum, _| {
            let input = run.input(dice.below(8));
            let term = if number % 2 == 0 { run.binary(Equal, input, b) } else { run.with(And, input, 7) };
            run.binary(Add, sum, term)
        }),
        11 => (0..4 + dice.below(6)).fold(b, |otherwise, _| {
            let (is_case, constant) = (run.with(Equal, c, dice.below(9)), run.constant(dice.any()));
            run.select(is_case, dice.pick(&[constant, a]), otherwise)
        }),
        12 => {
            let (cells, one) = (&mut registers[..2 + dice.below(5) as usize], run.constant(1));
            for _ in 0..2 + dice.below(8) {
                let index = run.input(dice.below(8));
                let cell = run.lookup(index, cells);
                let sum = run.binary(dice.pick(&[Add, Add, Sub]), cell, one);
                run.store(dice.pick(&[one, one, c]), index, sum, cells);
            }
            return;
        }
        13 => {
            let [x, y, z] = [(); 3].map(|()| run.input(dice.any()));
            let is_less = run.binary(Less(Signed), x, y);
            run.select(is_less, z, a)
        }
        14 => {
            let other = run.with(Xor, c, 1);
            let (x, y) = (run.binary(And, a, c), run.binary(And, b, other));
            run.binary(dice.pick(&[Or, Xor]), x, y)
        }
        _ => {
            let input = run.input(dice.any());
            run.with(And, input, (2 << dice.below(5)) - 1)
        }
    };
}

/// A few kinds, each used often, meet in more ways than all kinds used once.
fn program() -> impl Strategy<Value = Vec<Instruction>> {
    prop::collection::vec(0..KINDS, 3..10).prop_flat_map(|kinds| {
        prop::collection::vec((prop::sample::select(kinds), prop::array::uniform4(0..6usize), word()), 1..30)
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn random_idioms_agree_with_word_arithmetic(
        width in prop::sample::select(&[8, 8, 8, 16, 16, 16, 32, 64]),
        (is_mixed, memory_bytes) in (any::<bool>(), prop::sample::select(&[1 << 32, 1 << 32, 1 << 25])),
        (inputs, kept) in (prop::array::uniform6(word()), prop::sample::select(&[u64::MAX, u64::MAX, 1, 7, 0x36])),
        program in program(),
        outputs in 1..=6usize,
    ) {
        let tape = Expandable::all_but([1..3, 7..9, 14..30].into_iter().filter(|_| is_mixed));
        let mut run = Recorder::new(width, Target { memory_bytes: memory_bytes * u64::from(width / 8), ..CMUX }).reading(tape);
        let mut registers = inputs.map(|value| {
            let input = run.input(value);
            run.with(And, input, kept)
        });
        program.iter().for_each(|instruction| perform_idiom(&mut run, &mut registers, instruction));
        run.check(&mut registers[..outputs]);
    }
}
