//! Words that one run keeps and the next reads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use juliet_fhe::narrow;
use juliet_machine::internal::{Internal, StandIn};
use juliet_machine::{
    Cause, CheckpointError, EncryptedTape, EngineKind, Error, FileInfo, Machine, SecretKey, TapeShape,
};

use crate::checker::Checker;
use crate::checkpoints::{from, frozen, into};
use crate::encrypted::KEYS;
use crate::harness::{ENGINES, expect_fault, numbers, program};
use crate::windows::{TANGLE, TANGLE_OUTPUTS, TANGLE_TAPE};

/// It keeps a running total, a word as it is, a negation, a plaintext and a shift, and prints what it was given.
const ROUND: &str = ".word 8|.int 8|.mixed|eread s0|eread s1|eread s2|eread s3|eread s4|eread t0|print s0|print s1|print s3|\
    eadd s0, s0, t0|keep s0|keep s1|enot s2, s2|keep s2|keep -3|esra s4, s4, 1|keep s4|halt";

fn file(tape: &EncryptedTape) -> Vec<u8> {
    let mut file = Vec::new();
    tape.write(&mut file).unwrap();
    file
}

fn words(secret: &SecretKey, tape: &EncryptedTape) -> Vec<u64> {
    narrow::open(secret, tape).unwrap().to_vec()
}

#[test]
fn state_passes_from_run_to_run_at_the_cost_reported() {
    let program = program(ROUND);
    for ((secret, key), rounds) in KEYS.iter().zip([6, 2]) {
        let (machine, mut clear) = (Machine::new(&program), vec![200, 0x5a, 0x0f, 1, 0x80]);
        let mut state = secret.encrypt(&clear, 8).unwrap();
        for amount in (37..).take(rounds) {
            let input = secret.encrypt(&[amount], 8).unwrap();
            let evaluation = machine.run(key, &[("state", &state), ("input", &input)]).unwrap();
            let simulation = machine.simulate(&[("state", &clear), ("input", &[amount])]).unwrap();
            assert_eq!(secret.decrypt(&evaluation.result).unwrap(), simulation.outputs);

            let shape = TapeShape::of_file(&FileInfo::read(&file(&state)[..]).unwrap()).unwrap();
            let shapes = [("state", shape), ("input", TapeShape::of(&input))];
            if amount == 38 {
                let cost = machine.cost_on(key.engine(), evaluation.stats.threads, &shapes).unwrap();
                assert_eq!(
                    (cost.work, cost.bootstraps),
                    (evaluation.stats.work, evaluation.stats.bootstraps)
                );
            }
            (state, clear) =
                (EncryptedTape::read(&file(&evaluation.kept.unwrap())[..]).unwrap(), simulation.kept);
            assert_eq!(words(secret, &state), clear);
        }
    }
}

#[test]
fn a_kept_bit_takes_one_lift_if_it_is_computed_with_and_else_none() {
    let (program, mut checker) = (program(ROUND), Checker::new(8));
    let tapes = [("state", &[200, 0x5a, 0x0f, 1, 0x80][..]), ("input", &[77])];
    let run =
        Machine::new(&program).run_on_stand_ins(EngineKind::Cmux, &tapes, &[StandIn::Kept, StandIn::Fresh]);
    let run = run.unwrap();
    assert_eq!((run.kept, run.stats.bootstraps), (vec![21, 0x5a, 0xf0, 253, 0xc0], 16));
    checker.inherited_words = 5;
    assert_eq!(run.plans.iter().try_for_each(|plan| checker.check(plan)), Ok(()));
}

/// So its errors are the same too, however many runs it passes through.
#[test]
fn a_state_that_is_passed_on_is_the_very_same_file() {
    let program = program(".word 8|.int 8|.mixed|eread t0|keep t0|eread t0|keep t0|halt");
    for (secret, key) in &*KEYS {
        let pass =
            |tape: &EncryptedTape| Machine::new(&program).run(key, &[("state", tape)]).unwrap().kept.unwrap();
        let once = pass(&secret.public_key().encrypt(&[3, 200], 8).unwrap());
        assert!(once.is_kept() && file(&pass(&pass(&once))) == file(&once));
    }
}

#[test]
fn a_value_that_is_no_longer_kept_leaves_the_file() {
    let (secret, key) = &KEYS[0];
    let kept = |text, tape: &EncryptedTape| {
        Machine::new(&program(text)).run(key, &[("in", tape)]).unwrap().kept.unwrap()
    };
    let both = kept(
        ".word 8|.int 8|.mixed|eread t0|keep t0|eread t0|keep t0|halt",
        &secret.encrypt(&[3, 200], 8).unwrap(),
    );
    let first = file(&kept(".word 8|.int 8|.mixed|eread t0|keep t0|halt", &both));
    let bodies = &first[first.len() - 32 - 4 * 1024..first.len() - 32];
    assert_eq!(bodies.chunks(4).filter(|body| body != &[0; 4]).count(), 8);
}

#[test]
fn outputs_are_kept_as_words_and_a_weighed_sum_as_its_bits() {
    let sum = program(
        ".int 32|next: eread t1|emulw t1, t1, 3|eaddw s0, s0, t1|add t0, t0, 1|blt t0, 300, next|prints -2|print 7|ret s0",
    );
    let tape = Vec::from_iter(0..300);
    let run = |machine: Machine| machine.run_on_clear_bits(EngineKind::Cmux, &[("secret", &tape)]).unwrap();
    let (shown, kept) = (run(Machine::new(&sum)), run(Machine::new(&sum).keep_outputs()));
    assert_eq!((shown.stats.bootstraps, shown.kept, &shown.outputs), (0, vec![], &kept.outputs));
    assert_eq!(kept.kept, [0xfffe, 7, 3 * 299 * 150 % 65536]);

    for text in [".word 8|.int 32|print 256|halt", ".word 8|.int 32|prints -129|halt"] {
        let fault = expect_fault(Machine::new(&program(text)).keep_outputs().check(&[]));
        assert!(matches!(fault.cause(), Cause::TooWideToKeep { bits: 8, .. }), "{fault}");
    }
}

#[test]
fn every_checkpoint_resumes_to_the_same_kept_words() {
    let (program, tapes) = (program(TANGLE), [("secret", &TANGLE_TAPE[..])]);
    let expected = TANGLE_OUTPUTS.map(|output| output as u64 & 0xff);
    for engine in ENGINES {
        let files = Mutex::default();
        let run = |machine: Machine| {
            machine.window_instructions(7).run_on_stand_ins(engine, &tapes, &[StandIn::Kept])
        };
        run(Machine::new(&program).keep_outputs().checkpoints(into(&files).every(Duration::ZERO))).unwrap();
        for file in files.into_inner().unwrap() {
            assert_eq!(
                run(Machine::new(&program).keep_outputs().checkpoints(from(&file))).unwrap().kept,
                expected
            );
            let refusal = run(Machine::new(&program).checkpoints(from(&file)));
            assert!(matches!(refusal, Err(Error::Checkpoint(CheckpointError::OtherProgram))));
        }
    }
}

#[test]
fn a_real_run_resumes_with_what_it_has_kept_and_only_on_its_own_state() {
    let (program, (secret, key)) = (program(TANGLE), &KEYS[0]);
    let (fresh, files, cancel) =
        (secret.encrypt(&TANGLE_TAPE, 8).unwrap(), Mutex::default(), AtomicBool::new(false));
    let machine =
        |checkpoints| Machine::new(&program).keep_outputs().window_instructions(12).checkpoints(checkpoints);
    let first = machine(into(&files).private_identity(b"same")).cancel_on(&cancel);
    let first = first.on_progress(|progress| cancel.store(progress.fraction() > 0.7, Ordering::Relaxed));
    assert!(matches!(first.run(key, &[("secret", &fresh)]), Err(Error::Cancelled)));
    let file = files.lock().unwrap().pop().unwrap();
    let resume = |tape| {
        let checkpoints = from(&file).private_identity(b"same");
        Machine::new(&program).keep_outputs().checkpoints(checkpoints).run(key, &[("secret", tape)])
    };
    let kept = resume(&fresh).unwrap().kept.unwrap();
    assert_eq!(words(secret, &kept), TANGLE_OUTPUTS.map(|output| output as u64 & 0xff));
    assert!(matches!(resume(&kept), Err(Error::Checkpoint(CheckpointError::OtherPrivateInput))));
}

/// Every later release must read these files: never write them again.
#[test]
fn frozen_kept_tapes_are_read() {
    let program = program(".word 8|eread t0|eread t1|prints t0|print t1|eadd t0, t0, t1|ret t0");
    for (secret, key) in &*KEYS {
        let state = EncryptedTape::read(&frozen(key.engine(), "kept")[..]).unwrap();
        assert_eq!(words(secret, &state), [0xfe, 9]);
        let evaluation = Machine::new(&program).run(key, &[("state", &state)]).unwrap();
        assert_eq!(numbers(&secret.decrypt(&evaluation.result).unwrap()), [-2, 9, 7]);
    }
}
