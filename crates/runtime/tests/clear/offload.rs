//! Engines whose batches run on a device, and may fail there.

use crate::harness::*;
use crate::probe::Probe;
use juliet_circuit::Binary;
use juliet_runtime::{Control, EngineFailure, Outcome, execute};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

fn products(run: &mut Recorder, pairs: u64) -> Vec<Known> {
    let words = run.inputs((1..=2 * pairs).map(|i| i * 7919));
    words.chunks(2).map(|pair| run.binary(Binary::Mul, pair[0], pair[1])).collect()
}

#[test]
fn a_failed_batch_stops_the_run_and_loses_no_other_work() {
    for (queues, memory_bytes) in [(0, u64::MAX), (1, u64::MAX), (3, u64::MAX), (3, 0)] {
        let mut run = Recorder::new(16, CMUX).lifting();
        let mut roots = products(&mut run, 12);
        let (batches, lifted, mut failures) = (AtomicUsize::new(0), AtomicU64::new(0), 0);
        let lost = EngineFailure("lost".to_owned());
        let before = |_| if batches.fetch_add(1, SeqCst) % 3 == 1 { Err(lost.clone()) } else { Ok(()) };
        let control = Control {
            memory_bytes,
            on_gain: &|gain| _ = lifted.fetch_add(gain.bootstraps, SeqCst),
            ..FREELY
        };
        let plan = run.check_with(&mut roots, |plan, tape, store| {
            let (device, mut rest) =
                (Probe { queues, batch_size: 100, before: &before, ..Probe::default() }, plan.clone());
            while let Outcome::Failed(failure, plan) = execute(&device, &rest, tape, store, &control) {
                assert_eq!(failure, lost);
                (rest, failures) = (plan, failures + 1);
            }
        });
        assert!(failures > 0);
        assert_eq!(lifted.load(SeqCst), plan.bootstraps());
    }
}

/// The first batch ends only once a second has started, which one thread can bring about only if it is free.
#[test]
fn one_thread_keeps_several_large_batches_in_flight() {
    let mut run = Recorder::new(16, CMUX).lifting();
    let mut roots = products(&mut run, 40);
    let (started, largest, deadline) =
        (AtomicUsize::new(0), AtomicUsize::new(0), Instant::now() + Duration::from_secs(60));
    let before = |size| {
        largest.fetch_max(size, SeqCst);
        started.fetch_add(1, SeqCst);
        while started.load(SeqCst) < 2 {
            assert!(Instant::now() < deadline, "no second batch started");
            std::thread::yield_now();
        }
        Ok(())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    run.check_with(&mut roots, |plan, tape, store| {
        pool.install(|| {
            let device = Probe { queues: 2, batch_size: 100, before: &before, ..Probe::default() };
            assert!(matches!(execute(&device, plan, tape, store, &FREELY), Outcome::Finished));
        });
    });
    assert!((50..=100).contains(&largest.load(SeqCst)), "{largest:?}");
}
