//! Tapes under Simon, on clear bits.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use juliet_machine::internal::{ClearRun, Internal, StandIn};
use juliet_machine::{Cipher, EngineKind, Error, Machine, TapeShape};

use crate::checkpoints::{from, into};
use crate::harness::{ENGINES, numbers, program};

const KEY: StandIn = StandIn::Enciphered(0x1b1a1918_13121110_0b0a0908_03020100);
const OTHER_KEY: StandIn = StandIn::Enciphered(0x9e3779b9_7f4a7c15_f39cc060_5cedc834);

fn words(count: u64, bits: u32) -> Vec<u64> {
    (1..=count).map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits)).collect()
}

fn echo(count: u64, bits: u32) -> String {
    format!(".word {bits}|.int 32|next: eread t0|print t0|add s0, s0, 1|blt s0, {count}, next|halt")
}

/// A run whose outputs are those of a simulation.
#[track_caller]
fn checked(machine: &Machine, engine: EngineKind, tapes: &[(&str, &[u64])], keys: &[StandIn]) -> ClearRun {
    let run = machine.run_on_stand_ins(engine, tapes, keys).unwrap();
    assert_eq!(run.outputs, machine.simulate(tapes).unwrap().outputs);
    run
}

#[test]
fn every_word_size_reads_back_within_the_budget_of_a_block() {
    for (bits, count, blocks) in [(8, 9, 2), (16, 4, 1), (32, 5, 3), (64, 18, 18)] {
        let (program, tape) = (program(&echo(count, bits)), words(count, bits));
        let run = checked(&Machine::new(&program), EngineKind::Cmux, &[("tape", &tape)], &[KEY]);
        assert!((600 * blocks..=1200 * blocks).contains(&run.stats.bootstraps), "{:?}", run.stats);
        // Blocks run side by side, so a window is no deeper than one of them.
        assert!(
            run.stats.bootstrap_depth < 100 * run.stats.windows && run.stats.windows <= 2,
            "{:?}",
            run.stats
        );
    }
}

#[test]
fn several_tapes_are_read_and_sought_as_one_and_cost_counts_them() {
    let program = program(
        "eseek t0, 13|print t0|eread t1|eread t2|eread t3|eadd t1, t1, t3|print t1|eread t1|print t1|\
         eseek t0, 5|print t0|eseek t0, 4|print t0|eseek t0, 12|emul t0, t0, t2|ret t0",
    );
    let tape = words(14, 16);
    let tapes = [("a", &tape[..3]), ("plain", &tape[3..5]), ("empty", &[][..]), ("b", &tape[5..])];
    let keys = [KEY, StandIn::Fresh, KEY, OTHER_KEY];
    let shape = |(&(name, words), key): (&(_, &[u64]), StandIn)| {
        (
            name,
            TapeShape::new(
                words.len() as u64,
                matches!(key, StandIn::Enciphered(_)).then_some(Cipher::Simon),
            ),
        )
    };
    let shapes: Vec<_> = tapes.iter().zip(keys).map(shape).collect();
    for engine in ENGINES {
        let machine = Machine::new(&program);
        let stats = checked(&machine, engine, &tapes, &keys).stats;
        assert_eq!(machine.cost_on(engine, stats.threads, &shapes).unwrap().bootstraps, stats.bootstraps);
    }
}

#[test]
fn a_block_is_decrypted_once_however_its_reads_are_spread_and_only_if_it_is_used() {
    let tape = words(12, 16);
    let bootstraps = |text: &str, window| {
        let program = program(text);
        let machine = Machine::new(&program).window_instructions(window);
        checked(&machine, EngineKind::Cmux, &[("tape", &tape)], &[KEY]).stats.bootstraps
    };
    let one_block = bootstraps(&echo(4, 16), u64::MAX);
    assert_eq!(bootstraps(&echo(4, 16).replace("halt", "eseek t0, 1|ret t0"), 1), one_block);
    assert!(bootstraps("eread t0|eseek t0, 9|ret t0", u64::MAX) <= one_block);
}

#[test]
fn a_small_memory_budget_is_kept() {
    let (program, tape) = (program(&echo(6, 32)), words(6, 32));
    let machine = Machine::new(&program).memory_bytes(16 << 20);
    assert!(checked(&machine, EngineKind::Cmux, &[("tape", &tape)], &[KEY]).stats.peak_bytes <= 16 << 20);
}

#[test]
fn a_run_resumes_inside_a_block() {
    let (program, tape) = (program(&echo(6, 16)), words(6, 16));
    let tapes = [("tape", &tape[..])];
    for engine in ENGINES {
        let (files, cancel) = (Mutex::default(), AtomicBool::new(false));
        let machine =
            Machine::new(&program).window_instructions(3).checkpoints(into(&files)).cancel_on(&cancel);
        let machine = machine.on_progress(|progress| cancel.store(progress.done >= 300, Ordering::Relaxed));
        assert!(matches!(machine.run_on_stand_ins(engine, &tapes, &[KEY]), Err(Error::Cancelled)));

        let file = files.lock().unwrap().pop().unwrap();
        let machine = Machine::new(&program).checkpoints(from(&file));
        let run = machine.run_on_stand_ins(engine, &tapes, &[KEY]).unwrap();
        assert_eq!(numbers(&run.outputs), tape.iter().map(|&word| word.into()).collect::<Vec<i128>>());
        // The saved plan loads bits of a key, which a tape with no cipher lacks.
        assert!(matches!(machine.run_on_clear_bits(engine, &tapes), Err(Error::Checkpoint(_))));
    }
}
