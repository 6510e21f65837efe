//! Random programs: simulation and the planned graph agree, in windows of any size, and the plans are quiet enough.

use juliet_machine::internal::{Internal, StandIn};
use juliet_machine::{EngineKind, Machine};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::alu::operations;
use crate::checker::Checker;
use crate::harness::{ENGINES, program};

fn statement((kind, choice, [d, a, b], number): (u8, usize, [u8; 3], u8)) -> String {
    match kind {
        0 => format!("emux s{d}, s{a}, s{b}, {number}"),
        1 => format!("eand t0, s{a}, 7|estore s{b}, v0, t0"),
        2 => format!("eand t0, s{a}, 7|elookup s{d}, v0, t0"),
        3 => format!("eslt t0, s{a}, s{b}|eif t0|emov s{d}, s{a}|eelse|eswx s{b}, v0, {d}|eend"),
        4 => format!("prints s{a}"),
        _ => {
            let (mnemonic, operands) = operations().cycle().nth(choice).unwrap();
            let second = if kind == 5 { number.max(1).to_string() } else { format!("s{b}") };
            format!("mov t0, s{a}|mov t1, {second}|e{mnemonic} {operands}|mov s{d}, t0")
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn simulation_and_clear_bits_agree(
        statements in prop::collection::vec((0..10u8, 0..1000usize, [0..4u8, 0..4u8, 0..4u8], any::<u8>()), 1..25),
        bits in prop::sample::select(vec![8, 8, 16, 16, 32, 64]),
        tape in any::<[u64; 4]>(),
        window in prop_oneof![1..20u64, Just(u64::MAX)],
    ) {
        let body: Vec<_> = statements.into_iter().map(statement).collect();
        let program = program(&format!(
            ".word {bits}|array v0, 5|eread s0|eread s1|eread s2|eread s3|{}|\
             print s0|print s1|print s2|lwx t0, v0, 1|print t0|ret s3",
            body.join("|")
        ));
        let tape = tape.map(|word| word >> (64 - bits));
        let machine = Machine::new(&program).window_instructions(window);
        let expected = machine.simulate(&[("secret", &tape)]).unwrap().outputs;
        for engine in ENGINES {
            let run = machine.run_on_clear_bits(engine, &[("secret", &tape)]).unwrap();
            prop_assert_eq!(&run.outputs, &expected, "{:?}\n{}", engine, program);
            let mut checker = Checker::new(bits);
            prop_assert_eq!(run.plans.iter().try_for_each(|plan| checker.check(plan)), Ok(()), "{}", program);
        }

        let (machine, (old, new)) = (machine.keep_outputs(), tape.split_at(1 + tape[0] as usize % 4));
        let (tapes, mut checker) = ([("kept", old), ("secret", new)], Checker::new(bits));
        let run = machine.run_on_stand_ins(EngineKind::Cmux, &tapes, &[StandIn::Kept, StandIn::Fresh]).unwrap();
        prop_assert_eq!((&run.outputs, &run.kept), (&expected, &machine.simulate(&tapes).unwrap().kept), "{}", program);
        checker.inherited_words = old.len() as u64;
        prop_assert_eq!(run.plans.iter().try_for_each(|plan| checker.check(plan)), Ok(()), "{}", program);
    }
}
