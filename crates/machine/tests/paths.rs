//! Checkpoints of a run under `.mixed`, whose paths are parked.

use std::sync::Mutex;
use std::time::Duration;

use juliet_machine::internal::Internal;
use juliet_machine::{EngineKind, Limits, Machine};

use crate::checkpoints::{from, into};
use crate::harness::{ENGINES, numbers, program};

const PROGRAM: &str = include_str!("../../../tests/frozen/3/paths/program.jal");
/// Saved inside `add`, on the first of [`CASES`]. Every later release must resume it.
const FROZEN_BODY: &[u8] = include_bytes!("../../../tests/frozen/3/paths/clear.body");

/// A tape, its outputs and what it keeps. Each path is the real one in some case, and two cases throw.
const CASES: [([u64; 2], [i128; 2], [u64; 2]); 5] = [
    ([7, 2], [0, 84], [2, 84]),
    ([7, 3], [0, 0], [3, 33]),
    ([9, 4], [0, 70], [4, 25]),
    ([2, 1], [9, 70], [1, 2]),
    ([6, 0], [5, 70], [0, 0]),
];

#[test]
fn every_checkpoint_resumes_on_the_right_path() {
    let program = program(PROGRAM);
    for (engine, (tape, outputs, kept)) in ENGINES.into_iter().cycle().zip(CASES) {
        let (files, tapes) = (Mutex::default(), [("secret", &tape[..])]);
        let machine = Machine::new(&program).window_instructions(1);
        machine.checkpoints(into(&files).every(Duration::ZERO)).run_on_clear_bits(engine, &tapes).unwrap();
        let files = files.into_inner().unwrap();
        assert!(files.len() > 20);
        for file in files.iter().step_by(files.len() / 20) {
            let run =
                Machine::new(&program).checkpoints(from(file)).run_on_clear_bits(engine, &tapes).unwrap();
            assert_eq!((numbers(&run.outputs), run.kept), (outputs.into(), kept.into()));
        }
    }
}

#[test]
fn a_frozen_body_resumes_and_no_change_to_it_causes_a_panic() {
    let (program, (tape, outputs, kept), mut limits) = (program(PROGRAM), CASES[0], Limits::default());
    (limits.steps, limits.memory_words) = (1000, 1000);
    let resume = |file: &[u8]| {
        let machine = Machine::new(&program).limits(limits).checkpoints(from(file));
        machine.run_on_clear_bits(EngineKind::Cmux, &[("secret", &tape)])
    };
    let run = resume(FROZEN_BODY).unwrap();
    assert_eq!((numbers(&run.outputs), run.kept), (outputs.into(), kept.into()));
    for at in PROGRAM.len()..FROZEN_BODY.len() {
        assert!(resume(&FROZEN_BODY[..at]).is_err());
        let mut changed = FROZEN_BODY.to_vec();
        changed[at] ^= [1, 2, 0x40, 0xff][at % 4];
        resume(&changed).ok();
    }
}
