//! Pausing, the memory budget and the time estimate.

use crate::harness::*;
use juliet_circuit::Binary;
use juliet_params::EngineKind;
use juliet_params::cmux::SELECTOR_BYTES;
use juliet_plan::{BitSource, Count, Operand, Plan, Planner, Step, Target};
use juliet_runtime::{
    ClearEngine, Control, Engine, EngineFailure, Literal, Outcome, SelectorSteps, Store, Timings,
    estimate_seconds, execute,
};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// The products of all pairs of `count` words, summed by row.
fn products(run: &mut Recorder, count: u64) -> Vec<Known> {
    let words = run.inputs((1..=count).map(|i| i * 7919));
    let row = |&a: &Known| {
        words.iter().fold(a, |total, &b| {
            let product = run.binary(Binary::Mul, a, b);
            run.binary(Binary::Add, total, product)
        })
    };
    words.iter().map(row).collect()
}

#[test]
fn a_run_paused_at_any_pace_gives_the_same_answers() {
    for (target, pace, reload) in [(CMUX, 1, false), (CMUX, 7, false), (CMUX, 150, true), (GATES, 11, true)] {
        let mut run = Recorder::new(8, target);
        let mut roots = products(&mut run, 3);
        let (jobs, bootstraps) = (AtomicU64::new(0), AtomicU64::new(0));
        let control = Control {
            memory_bytes: u64::MAX,
            on_bootstraps: &|count| _ = bootstraps.fetch_add(count, SeqCst),
            should_pause: &|| jobs.fetch_add(1, SeqCst) % pace == pace - 1,
        };
        let mut pauses = 0;
        let plan = run.check_with(&mut roots, |plan, tape, store| {
            let mut rest = plan.clone();
            while let Outcome::Paused(plan) = execute(&ClearEngine, &rest, tape, store, &control) {
                if reload {
                    let mut loaded = Store::new();
                    store.iter().for_each(|(id, &bit)| loaded.insert(id, bit));
                    *store = loaded;
                }
                let exists = |source| !matches!(source, BitSource::Stored(id) if store.get(id).is_none());
                plan.check(target.engine, exists).unwrap();
                (rest, pauses) = (plan, pauses + 1);
            }
        });
        assert!(pauses > 0);
        if !reload {
            assert_eq!(bootstraps.load(SeqCst), plan.bootstraps());
        }
    }
}

/// A clear bit that counts the memory that a real one would take.
struct Weighed(bool, u64);
static HELD: AtomicU64 = AtomicU64::new(0);
static MOST_HELD: AtomicU64 = AtomicU64::new(0);

impl Weighed {
    fn new(value: bool, bytes: u64) -> Self {
        MOST_HELD.fetch_max(HELD.fetch_add(bytes, SeqCst) + bytes, SeqCst);
        Self(value, bytes)
    }
}

impl Drop for Weighed {
    fn drop(&mut self) {
        HELD.fetch_sub(self.1, SeqCst);
    }
}

struct WeighingEngine;

impl Engine for WeighingEngine {
    type Bit = bool;
    type Selector = Weighed;
    const SAVED_BIT_BYTES: usize = 1;

    fn selector_steps(&self) -> Option<&dyn SelectorSteps<bool, Weighed>> {
        Some(self)
    }
    fn batch_size(&self) -> usize {
        8
    }
    fn constant(&self, value: bool) -> bool {
        value
    }
    fn not(&self, bit: &bool) -> bool {
        !bit
    }
    fn write_bit(&self, _: &bool, _: &mut Vec<u8>) {
        unreachable!()
    }
    fn read_bit(&self, _: &[u8]) -> bool {
        unreachable!()
    }
}

impl SelectorSteps<bool, Weighed> for WeighingEngine {
    fn write_selector(&self, _: &Weighed, _: &mut Vec<u8>) {
        unreachable!()
    }
    fn read_selector(&self, _: &[u8]) -> Weighed {
        unreachable!()
    }
    fn xor(&self, a: &bool, b: &bool) -> bool {
        a ^ b
    }
    fn lift(&self, batch: &[&bool]) -> Result<Vec<Weighed>, EngineFailure> {
        Ok(batch.iter().map(|&&bit| Weighed::new(bit, SELECTOR_BYTES)).collect())
    }
    fn unlift(&self, selector: &Weighed) -> bool {
        selector.0
    }
    fn cmux(&self, selector: &Weighed, a: &bool, b: &bool) -> bool {
        ClearEngine.cmux(&selector.0, a, b)
    }
    fn count(&self, count: &Count<Literal<'_, Weighed>>) -> Vec<bool> {
        ClearEngine.count(&count.map(|bit| Literal { selector: &bit.selector.0, negated: bit.negated }))
    }
}

#[test]
fn a_small_budget_is_kept_by_lifting_again() {
    let run_within = |memory_bytes| {
        let mut run = Recorder::new(16, Target { memory_bytes, ..CMUX });
        let mut roots = products(&mut run, 24);
        MOST_HELD.store(0, SeqCst);
        let plan = run.check_with(&mut roots, |plan, tape, store| {
            execute(&WeighingEngine, plan, tape, store, &Control { memory_bytes, ..FREELY });
        });
        (plan.bootstraps(), MOST_HELD.load(SeqCst))
    };
    let budget = 70 << 20;
    let (roomy, tight) = (run_within(1 << 30), run_within(budget));
    assert!(roomy.1 > budget && tight.1 <= budget && tight.0 > roomy.0, "{roomy:?} {tight:?}");
    assert_eq!(HELD.load(SeqCst), 0);
}

#[test]
fn work_that_cannot_fit_is_refused_with_its_line() {
    let mut run = Recorder::new(16, CMUX);
    run.graph.set_instruction(7);
    let roots: Vec<_> = products(&mut run, 4).iter().map(|root| root.0).collect();
    let refusal =
        Planner::new(Target { memory_bytes: 100_000, ..CMUX }).window(&run.graph, &roots).unwrap_err();
    assert!(refusal.instruction == 7 && refusal.needed_bytes > 100_000);
}

#[test]
fn malformed_plans_are_refused() {
    let bit = Operand::of(0);
    for step in [
        Step::Unlift(bit),
        Step::Cmux([bit; 3]),
        Step::Digit(bit, 0),
        Step::Lift(Operand::of(1)),
        Step::Load(BitSource::Stored(1)),
    ] {
        let mut plan = Plan::new(EngineKind::Cmux);
        plan.push(Step::Load(BitSource::Constant(true)), 1);
        assert!(
            plan.check(EngineKind::Cmux, |_| false).is_ok()
                && plan.check(EngineKind::Gates, |_| true).is_err()
        );
        plan.push(step, 1);
        assert!(plan.check(EngineKind::Cmux, |_| false).is_err());
    }
}

#[test]
fn the_estimate_shares_independent_bootstraps_among_threads() {
    let mut run = Recorder::new(16, CMUX);
    let (a, b) = (run.input(1), run.input(2));
    let mut sum = [run.binary(Binary::Add, a, b)];
    let plan = run.check(&mut sum);
    let timings =
        Timings { batch_size: 8, batch: 0.0, bootstrap: 1.0, cmux: 0.0, load: 0.0, pack: 0.0, light: 0.0 };
    assert_eq!([1, 2, 64].map(|threads| estimate_seconds(&plan, &timings, threads)), [15.0, 8.0, 1.0]);
}
