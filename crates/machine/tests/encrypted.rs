//! Runs under real encryption, on both engines.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex};

use juliet_machine::internal::Internal;
use juliet_machine::{
    CheckpointError, Checkpoints, Error, EvaluationKey, FileError, Machine, Mismatch, Program, SecretKey,
    WarningKind,
};

use crate::checkpoints::{from, frozen, into};
use crate::harness::{ENGINES, numbers, program};
use crate::windows::{TANGLE, TANGLE_OUTPUTS, TANGLE_TAPE};

/// The key sets of the frozen checkpoints, in the order of [`ENGINES`].
pub static KEYS: LazyLock<[(SecretKey, EvaluationKey); 2]> = LazyLock::new(|| {
    ENGINES.map(|engine| {
        let secret = SecretKey::read(frozen(engine, "key").as_slice()).unwrap();
        let key = secret.evaluation_key();
        (secret, key)
    })
});

#[test]
fn a_run_on_the_hosts_pool_is_cancelled_and_resumed_on_another() {
    let program = program(TANGLE);
    let pool = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "host".into()).build().unwrap()
    };
    for (secret, key) in &*KEYS {
        let first = secret.encrypt(&TANGLE_TAPE[..1], 8).unwrap();
        let second = secret.public_key().encrypt(&TANGLE_TAPE[1..], 8).unwrap();
        let tapes = [("first", &first), ("second", &second)];
        let (files, cancel) = (Mutex::default(), AtomicBool::new(false));
        let machine =
            Machine::new(&program).window_instructions(12).checkpoints(into(&files)).cancel_on(&cancel);
        let machine = machine.on_progress(|progress| {
            assert_eq!(std::thread::current().name(), Some("host"));
            cancel.store(progress.fraction() > 0.5, Ordering::Relaxed);
        });
        assert!(matches!(pool(3).install(|| machine.run(key, &tapes)), Err(Error::Cancelled)));

        let file = files.lock().unwrap().pop().unwrap();
        let machine = Machine::new(&program).checkpoints(from(&file));
        let evaluation = pool(2).install(|| machine.run(key, &tapes)).unwrap();
        assert_eq!(numbers(&secret.decrypt(&evaluation.result).unwrap()), TANGLE_OUTPUTS);
        assert!(evaluation.stats.resumed && evaluation.stats.threads == 2);
    }
}

#[test]
fn a_real_run_does_the_bootstraps_that_cost_counts() {
    let program =
        program(".word 8|eread t0|eread t1|print t0|econst t2, 9|print t2|emins t0, t0, t1|rets t0");
    for (secret, key) in &*KEYS {
        let machine = Machine::new(&program);
        let evaluation = machine.run(key, &[("secret", &secret.encrypt(&[5, 250, 0], 8).unwrap())]).unwrap();
        assert_eq!(numbers(&secret.decrypt(&evaluation.result).unwrap()), [5, 9, -6]);
        let cost = machine.cost(key.engine(), evaluation.stats.threads).unwrap();
        assert_eq!((evaluation.stats.bootstraps, evaluation.warnings.len()), (cost.bootstraps, 1));
        assert_eq!((evaluation.stats.work, evaluation.stats.expansions), (cost.work, cost.expansions));
    }
}

/// Equal ciphertexts would have equal errors, and the failure bound rests on errors being independent.
#[test]
fn two_processes_never_repeat_each_others_salts() {
    let (program, (secret, key)) = (program(".word 8|eread t0|eread t1|eand t0, t0, t1|ret t0"), &KEYS[0]);
    let (tape, mut key_file) = (secret.encrypt(&[12, 10], 8).unwrap(), Vec::new());
    key.write(&mut key_file).unwrap();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let [first, second] = [(); 2].map(|()| {
        let (key, mut file) = (EvaluationKey::read(&key_file[..]).unwrap(), Vec::new());
        let result =
            one_thread.install(|| Machine::new(&program).run(&key, &[("in", &tape)])).unwrap().result;
        assert_eq!(numbers(&secret.decrypt(&result).unwrap()), [8]);
        result.write(&mut file).unwrap();
        file
    });
    let alike = first.iter().zip(&second).filter(|(first, second)| first == second).count();
    assert!(alike < first.len() / 10, "{alike} of {} bytes", first.len());
}

#[test]
fn tapes_under_the_public_key_get_one_warning() {
    let program = program(".word 8|eread t0|eread t0|eread t0|ret t0");
    for (secret, key) in &*KEYS {
        let (own, bid) = (secret.encrypt(&[1], 8).unwrap(), secret.public_key().encrypt(&[2], 8).unwrap());
        let warnings = |tapes: &[_]| Machine::new(&program).run(key, tapes).unwrap().warnings;
        assert!(warnings(&[("own", &own); 3]).is_empty());
        let [warning] = &warnings(&[("own", &own), ("ann", &bid), ("bob", &bid)])[..] else { panic!() };
        assert_eq!(warning.kind(), WarningKind::UnprovedInput);
        assert!(
            warning.to_string().starts_with("ann and one other tape were encrypted under the public key")
        );
    }
}

#[test]
fn tapes_and_checkpoints_of_another_key_or_width_are_refused() {
    let (program, [(secret, key), (stranger, _)]) = (program(TANGLE), &*KEYS);
    let run = |tape| Machine::new(&program).run(key, &[("bids", &tape)]).unwrap_err();
    let wide = run(secret.encrypt(&TANGLE_TAPE, 16).unwrap());
    assert!(matches!(wide, Error::Tape { mismatch: Mismatch::WordSize { .. }, .. }), "{wide}");
    assert!(run(stranger.encrypt(&TANGLE_TAPE, 8).unwrap()).to_string().starts_with("bids: wrong key"));

    let file = frozen(stranger.engine(), "checkpoint");
    let refusal = Machine::new(&program).checkpoints(from(&file)).run(key, &[]).unwrap_err();
    assert!(matches!(refusal, Error::Checkpoint(CheckpointError::File(FileError::Mismatch(_)))), "{refusal}");
}

const FROZEN: &str = ".word 8|.int 16|pread t1|eread t0|eand t0, t0, 3|prints t1|push t0|call add|ret t0|\
    add: eread t1|eand t1, t1, 1|eif t1|esw t0, 2(zero)|eadd t0, t0, t1|eend|lw t1, 2(zero)|print t1|\
    pop t1|eadd t0, t0, t1|return";

fn frozen_machine<'a>(program: &'a Program, checkpoints: Checkpoints<'a>) -> Machine<'a> {
    Machine::new(program).public_tape("table", &[0xfffe]).checkpoints(checkpoints.private_identity(b"7 5"))
}

/// Every later release must resume these files: never write them again.
#[test]
fn frozen_checkpoints_resume() {
    let program = program(FROZEN);
    for (secret, key) in &*KEYS {
        let (file, tape) = (frozen(key.engine(), "checkpoint"), secret.encrypt(&[7, 5], 8).unwrap());
        let evaluation = frozen_machine(&program, from(&file)).run(key, &[("secret", &tape)]).unwrap();
        assert_eq!(numbers(&secret.decrypt(&evaluation.result).unwrap()), [-2, 3, 7]);
    }
}
