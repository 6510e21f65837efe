//! Pausing and resuming at every point, on clear bits.

use std::collections::BTreeSet;
use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use juliet_machine::internal::{Internal, StandIn};
use juliet_machine::{Cause, CheckpointError, Checkpoints, EngineKind, Error, Machine, Program};
use juliet_plan::{PackedSource, Step};

use crate::harness::{ENGINES, expect_fault, numbers, program};
use crate::windows::{TANGLE, TANGLE_OUTPUTS, TANGLE_TAPE};

const TAPES: [(&str, &[u64]); 1] = [("secret", &TANGLE_TAPE)];

pub fn into(files: &Mutex<Vec<Vec<u8>>>) -> Checkpoints<'_> {
    Checkpoints::new(|file| {
        files.lock().unwrap().push(file.to_vec());
        Ok(())
    })
}

pub fn from(file: &[u8]) -> Checkpoints<'_> {
    Checkpoints::new(|_| Ok(())).resume_from(file)
}

/// The checkpoint of a run that is cancelled once so much of its work is done.
fn saved_at(share: f64, program: &Program, tapes: &[(&str, &[u64])]) -> Vec<u8> {
    let (files, cancel) = (Mutex::default(), AtomicBool::new(false));
    let machine = Machine::new(program).checkpoints(into(&files)).cancel_on(&cancel);
    let machine =
        machine.on_progress(|progress| cancel.store(progress.fraction() >= share, Ordering::Relaxed));
    assert!(matches!(machine.run_on_clear_bits(EngineKind::Cmux, tapes), Err(Error::Cancelled)));
    files.lock().unwrap().pop().unwrap()
}

fn every_checkpoint(engine: EngineKind, window: u64) -> Vec<Vec<u8>> {
    let (program, files) = (program(TANGLE), Mutex::default());
    let machine =
        Machine::new(&program).window_instructions(window).checkpoints(into(&files).every(Duration::ZERO));
    assert_eq!(numbers(&machine.run_on_clear_bits(engine, &TAPES).unwrap().outputs), TANGLE_OUTPUTS);
    drop(machine);
    files.into_inner().unwrap()
}

#[test]
fn every_checkpoint_resumes_to_the_same_outputs() {
    let program = program(TANGLE);
    for (engine, window) in
        ENGINES.into_iter().flat_map(|engine| [1, 7, u64::MAX].map(|window| (engine, window)))
    {
        let files = every_checkpoint(engine, window);
        assert!(files.len() > 30);
        let mut work = Vec::new();
        for file in &files {
            let run =
                Machine::new(&program).checkpoints(from(file)).run_on_clear_bits(engine, &TAPES).unwrap();
            assert_eq!(numbers(&run.outputs), TANGLE_OUTPUTS);
            assert!(run.stats.resumed);
            work.push(run.stats.work);
        }
        assert!(work[work.len() - 1] < work[0] / 4.0, "{work:?}");
    }
}

#[test]
fn a_run_that_is_cancelled_again_and_again_still_ends() {
    let program = program(TANGLE);
    for engine in ENGINES {
        let (files, mut attempts) = (Mutex::new(Vec::<Vec<u8>>::new()), 0);
        let outputs = loop {
            let (cancel, last) = (AtomicBool::new(false), files.lock().unwrap().pop());
            let reports = AtomicU64::new(0);
            let checkpoints = last.as_ref().map_or(into(&files), |file| into(&files).resume_from(file));
            let machine =
                Machine::new(&program).window_instructions(6).checkpoints(checkpoints).cancel_on(&cancel);
            let machine = machine.on_progress(|_| {
                cancel.store(reports.fetch_add(1, Ordering::Relaxed) >= 8, Ordering::Relaxed)
            });
            attempts += 1;
            match machine.run_on_clear_bits(engine, &TAPES) {
                Ok(run) => break run.outputs,
                Err(Error::Cancelled) => assert!(files.lock().unwrap().len() == 1 && attempts < 100),
                Err(error) => panic!("{error}"),
            }
        };
        assert!(attempts > 1);
        assert_eq!(numbers(&outputs), TANGLE_OUTPUTS);
    }
}

#[test]
fn a_run_with_no_bootstrap_shows_its_progress_and_stops_half_way() {
    let program =
        program("next: eread t1|eread t2|eslt t1, t1, t2|print t1|add t0, t0, 1|blt t0, 200, next|halt");
    let tape: Vec<u64> = (0..400).map(|word| word * 7919 % 65536).collect();
    let tapes = [("secret", &tape[..])];
    let whole = Machine::new(&program).run_on_clear_bits(EngineKind::Cmux, &tapes).unwrap();
    assert_eq!(whole.stats.bootstraps, 0);

    let file = saved_at(0.5, &program, &tapes);
    let rest =
        Machine::new(&program).checkpoints(from(&file)).run_on_clear_bits(EngineKind::Cmux, &tapes).unwrap();
    assert_eq!(rest.outputs, whole.outputs);
    assert!((0.3..0.7).contains(&(rest.stats.work / whole.stats.work)), "{:?}", rest.stats);
}

#[test]
fn saved_expansions_are_refused_for_a_tape_that_cannot_be_expanded() {
    let (program, files) = (program(TANGLE), Mutex::default());
    let machine =
        Machine::new(&program).checkpoints(into(&files).every(Duration::ZERO).private_identity(b"same"));
    assert!(machine.run_on_clear_bits(EngineKind::Cmux, &TAPES).unwrap().stats.expansions > 0);
    let file = files.lock().unwrap().swap_remove(0);
    let machine = Machine::new(&program).checkpoints(from(&file).private_identity(b"same"));
    assert!(machine.run_on_stand_ins(EngineKind::Cmux, &TAPES, &[StandIn::Fresh]).is_ok());
    let refusal = machine.run_on_stand_ins(EngineKind::Cmux, &TAPES, &[StandIn::Enciphered(7)]);
    assert!(matches!(refusal, Err(Error::Checkpoint(CheckpointError::OtherPrivateInput))), "{refusal:?}");
}

#[test]
fn a_finished_run_that_was_saved_resumes_with_no_work_left() {
    let (program, files) = (program(TANGLE), Mutex::default());
    let run = |checkpoints| {
        let machine = Machine::new(&program).window_instructions(7).checkpoints(checkpoints);
        machine.run_on_clear_bits(EngineKind::Cmux, &TAPES).unwrap()
    };
    run(into(&files).and_when_finished());
    let [file] = &files.lock().unwrap().clone()[..] else { panic!("it saves once") };
    let resumed = Machine::new(&program).checkpoints(from(file)).run_on_clear_bits(EngineKind::Cmux, &TAPES);
    let resumed = resumed.unwrap();
    assert_eq!((numbers(&resumed.outputs), resumed.stats.work), (TANGLE_OUTPUTS.into(), 0.0));
}

/// Each word is a factor of two products that lie far apart, so hundreds of selectors are held between them.
#[test]
fn a_resumed_run_keeps_to_a_smaller_budget_or_is_refused() {
    let program = program(
        "next: eseek t1, t0|eaddw s0, s0, t1|add t3, t0, 19|mod t3, t3, 40|eseek t2, t3|emulw t2, t1, t2|\
         exor s1, s1, t2|add t0, t0, 1|blt t0, 40, next|print s0|ret s1",
    );
    let tape: Vec<u64> = (1..=40).map(|word| word * 1601).collect();
    let tapes = [("secret", &tape[..])];
    let roomy = Machine::new(&program).run_on_clear_bits(EngineKind::Cmux, &tapes).unwrap();
    assert!(roomy.stats.peak_bytes > 48 << 20, "{:?}", roomy.stats);
    for share in [0.0, 0.1, 0.3, 0.5, 0.7] {
        let file = &saved_at(share, &program, &tapes);
        let resume = |bytes| {
            let machine = Machine::new(&program).checkpoints(from(file)).memory_bytes(bytes);
            machine.run_on_clear_bits(EngineKind::Cmux, &tapes)
        };
        for bytes in [40 << 20, 24 << 20] {
            let tight = resume(bytes).unwrap();
            assert!(tight.outputs == roomy.outputs && tight.stats.peak_bytes <= bytes, "{:?}", tight.stats);
        }
        assert!(matches!(expect_fault(resume(100_000)).cause(), Cause::OverBudget { .. }));
    }
}

#[test]
fn another_program_or_input_is_refused() {
    let file = every_checkpoint(EngineKind::Cmux, 7).swap_remove(20);
    let refusal = |text: &str, public: &[u64], private: &[u64]| {
        let program = program(text);
        let machine = Machine::new(&program).public_tape("table", public).checkpoints(from(&file));
        match machine.run_on_clear_bits(EngineKind::Cmux, &[("secret", private)]) {
            Err(Error::Checkpoint(refusal)) => refusal,
            other => panic!("{other:?}"),
        }
    };
    assert!(matches!(
        refusal(&TANGLE.replace("eadd", "esub"), &[], &TANGLE_TAPE),
        CheckpointError::OtherProgram
    ));
    assert!(matches!(refusal(TANGLE, &[0], &TANGLE_TAPE), CheckpointError::OtherPublicInput));
    assert!(matches!(refusal(TANGLE, &[], &[120, 9, 130]), CheckpointError::OtherPrivateInput));
}

#[test]
fn the_saved_program_runs_on_though_the_source_now_compiles_differently() {
    let (before, after, files) = (program(TANGLE), program(".word 8|halt"), Mutex::default());
    let checkpoints = into(&files).every(Duration::ZERO).program_identity(b"source");
    let machine = Machine::new(&before).window_instructions(3).checkpoints(checkpoints);
    machine.run_on_clear_bits(EngineKind::Cmux, &TAPES).unwrap();
    let file = files.lock().unwrap().swap_remove(9);
    let machine = Machine::new(&after).checkpoints(from(&file).program_identity(b"source"));
    assert_eq!(
        numbers(&machine.run_on_clear_bits(EngineKind::Cmux, &TAPES).unwrap().outputs),
        TANGLE_OUTPUTS
    );
}

/// On clear bits there is no checksum, so this reaches the checks that lie behind it.
#[test]
fn no_change_to_a_body_causes_a_panic() {
    let mut limits = juliet_machine::Limits::default();
    (limits.steps, limits.memory_words) = (1000, 1000);
    let half_way = |engine| {
        let mut files = every_checkpoint(engine, 7);
        (engine, TANGLE, files.swap_remove(files.len() / 2), 1)
    };
    let frozen = [(FORMAT_1, frozen(EngineKind::Cmux, "body")), (FORMAT_2, BODY_2.to_vec())];
    let frozen = frozen.map(|(text, body)| (EngineKind::Cmux, text, body, 11));
    for (engine, text, file, stride) in ENGINES.map(half_way).into_iter().chain(frozen) {
        let program = program(text);
        let resumes = |file: &[u8]| {
            let machine = Machine::new(&program).limits(limits).checkpoints(from(file));
            machine.run_on_clear_bits(engine, &TAPES).is_ok()
        };
        assert!(resumes(&file));
        for at in (0..file.len()).step_by(stride) {
            assert!(!resumes(&file[..at]));
            for change in [1, 2, 0x40, 0xff] {
                let mut changed = file.clone();
                changed[at] ^= change;
                assert!(!resumes(&changed) || at >= 96, "the identity is checked");
            }
        }
    }
}

#[test]
fn a_failed_save_ends_the_run() {
    let program = program(TANGLE);
    let checkpoints = Checkpoints::new(|_| Err(io::ErrorKind::StorageFull.into())).every(Duration::ZERO);
    let outcome = Machine::new(&program).checkpoints(checkpoints).run_on_clear_bits(EngineKind::Cmux, &TAPES);
    assert!(matches!(outcome, Err(Error::Save(error)) if error.kind() == io::ErrorKind::StorageFull));
}

pub fn frozen(engine: EngineKind, extension: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/frozen/{engine}.{extension}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

const FORMAT_1: &str = ".word 8|eread t0|eread t1|eread t2|emul s0, t0, t1|emul s1, s0, t2|ediv s2, s1, t1|prints s1|print 7|\
     econst s3, 5|eand s4, t1, 3|push s2|sw s0, 3(zero)|call f|lw t0, 3(zero)|print t0|print s4|pop t0|ret t0|\
     f: eif t2|eelse|sw s3, 3(zero)|eend|return";
const FORMAT_2: &str = include_str!("../../../tests/frozen/2/packed/program.jal");
const BODY_2: &[u8] = include_bytes!("../../../tests/frozen/2/packed/clear.body");

/// These bodies hold every field and every kind of step of format 1. Every later release must resume them.
#[test]
fn frozen_bodies_resume() {
    let program = program(FORMAT_1);
    for engine in ENGINES {
        let body = frozen(engine, "body");
        let run = Machine::new(&program).checkpoints(from(&body)).run_on_clear_bits(engine, &TAPES).unwrap();
        assert_eq!(numbers(&run.outputs), [-88, 7, 56, 1, 18]);
    }
}

#[test]
fn a_frozen_body_with_every_step_that_format_2_added_resumes() {
    let (program, body) = (program(FORMAT_2), BODY_2.to_vec());
    let machine = Machine::new(&program).checkpoints(from(&body));
    let run = machine.run_on_clear_bits(EngineKind::Cmux, &TAPES).unwrap();
    assert_eq!(run.outputs, machine.simulate(&TAPES).unwrap().outputs);
    let kind = |step: &Step| match step {
        Step::Expand { .. } => Some(0),
        Step::Sibling(..) => Some(1),
        Step::LoadPacked(PackedSource::Page(_)) => Some(2),
        Step::LoadPacked(PackedSource::Tape(_)) => Some(3),
        Step::LoadPacked(PackedSource::Stored(_)) => Some(4),
        Step::Pack(_) => Some(5),
        Step::PackedCmux(..) => Some(6),
        Step::Extract(_) => Some(7),
        _ => None,
    };
    assert_eq!(BTreeSet::from_iter(run.plans[0].steps().filter_map(kind)), BTreeSet::from_iter(0..8));
}
