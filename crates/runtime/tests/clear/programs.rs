//! Random programs, which mix every operation with narrow words, shared values, memory and windows.

use crate::harness::*;
use juliet_circuit::Binary;
use juliet_params::Sign;
use proptest::prelude::*;

const REGISTERS: usize = 6;

pub type Instruction = (u8, [usize; 4], u64);

fn instruction() -> impl Strategy<Value = Instruction> {
    (0..36u8, prop::array::uniform4(0..REGISTERS), word())
}

pub fn perform(run: &mut Recorder, registers: &mut [Known], &(kind, [to, a, b, c], number): &Instruction) {
    let (a, b, c) = (registers[a], registers[b], registers[c]);
    let all = binaries();
    let any_op = all[(number % 1009) as usize % all.len()];
    registers[to] = match kind {
        0..4 => run.binary(Binary::Add, a, b),
        4..6 => run.binary(Binary::Sub, a, b),
        6..8 => run.binary(Binary::Mul, a, b),
        8 => run.with(Binary::Mul, a, number),
        9 => run.with(Binary::Add, a, number),
        10 => run.with(Binary::ShiftLeft, a, number % 9),
        11 => run.with(Binary::ShiftRight(Sign::Unsigned), a, number % 9),
        12..14 => run.with(Binary::And, a, number),
        14..16 => run.binary(Binary::Xor, a, b),
        16 => run.binary(Binary::Less(Sign::Unsigned), a, b),
        17 => run.with(Binary::Equal, a, number % 3),
        18..20 => run.select(c, a, b),
        20..23 => run.binary(any_op, a, b),
        23 => run.with(any_op, a, number / 7),
        24 => run.unary(UNARIES[number as usize % 4], a),
        25 => run.constant(number),
        26..28 => run.input(number),
        28 => {
            let index = run.with(Binary::And, a, number & 15);
            run.lookup(index, &registers[..number as usize % (REGISTERS + 1)])
        }
        29 => {
            let index = run.with(Binary::And, a, number % 16);
            return run.store(c, index, b, &mut registers[to..]);
        }
        30 => {
            let sum = run.binary(if number % 2 == 0 { Binary::Add } else { Binary::Sub }, a, b);
            if number % 3 == 0 { run.select(c, a, sum) } else { run.select(c, sum, a) }
        }
        // The shapes that have cheaper forms: work on a few bits, a choice of multiples, and updates of cells.
        31 => {
            let few = run.with(Binary::And, a, 0x3f << (number % 7));
            let square = run.binary(Binary::Mul, few, few);
            run.with(any_op, square, number / 7)
        }
        32 => (1..5).fold(b, |so_far, step| {
            let (test, multiple) =
                (run.with(Binary::Equal, c, step), run.with(Binary::Mul, a, number ^ step << 2));
            run.select(test, multiple, so_far)
        }),
        33 => {
            for index in [a, b, c] {
                let (index, always) = (run.with(Binary::And, index, 3), run.constant(1));
                let cell = run.lookup(index, &registers[..2]);
                let sum = run.with(Binary::Add, cell, number % 5);
                run.store(always, index, sum, &mut registers[..2]);
            }
            return;
        }
        34 => {
            let flag = run.with(Binary::And, c, 1);
            run.binary(Binary::Mul, flag, a)
        }
        _ if number % 3 == 0 => return drop(run.check(registers)),
        _ => run.with(Binary::Xor, a, 1),
    };
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn random_programs_agree_with_word_arithmetic(
        width in prop::sample::select(&[8, 8, 8, 16, 16, 16, 32, 64]),
        target in prop::sample::select(&[0, 0, 0, 0, 1, 2, 3]),
        inputs in prop::array::uniform6(word()),
        program in prop::collection::vec(instruction(), 1..40),
        outputs in 1..=REGISTERS,
    ) {
        let mut run = Recorder::new(width, TARGETS[target]);
        let mut registers = run.inputs(inputs);
        program.iter().for_each(|instruction| perform(&mut run, &mut registers, instruction));
        run.check(&mut registers[..outputs]);
    }
}
