//! Pausing, the memory budget and the time estimate.

use crate::harness::*;
use crate::probe::Probe;
use juliet_circuit::Binary;
use juliet_params::EngineKind;
use juliet_params::cmux::{SELECTOR_BYTES, lane};
use juliet_plan::{BitSource, Operand, PackedSource, Page, Plan, Planner, Step, TapeBit, Target, Turned};
use juliet_runtime::{
    ClearEngine, ClearInput, Control, Outcome, Store, Tape, Timings, estimate_seconds, execute,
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

/// Pauses after every `pace` jobs, and returns the bootstraps made. A reload keeps what a checkpoint would.
fn run_in_slices(
    plan: &Plan,
    tape: &dyn Tape<ClearEngine>,
    store: &mut Store<ClearEngine>,
    pace: u64,
    reload: bool,
) -> u64 {
    let (jobs, bootstraps) = (AtomicU64::new(0), AtomicU64::new(0));
    let control = Control {
        memory_bytes: u64::MAX,
        on_gain: &|gain| _ = bootstraps.fetch_add(gain.bootstraps, SeqCst),
        should_pause: &|| jobs.fetch_add(1, SeqCst) % pace == pace - 1,
    };
    let (mut rest, mut pauses) = (plan.clone(), 0);
    while let Outcome::Paused(paused) = execute(&ClearEngine, &rest, tape, store, &control) {
        if reload {
            let mut loaded = Store::new();
            store.iter().for_each(|(id, &bit)| loaded.insert(id, bit));
            store.iter_packed().for_each(|(id, &packed)| loaded.insert_packed(id, packed));
            *store = loaded;
        }
        let exists = |step: &Step| match *step {
            Step::Load(BitSource::Stored(id)) => store.get(id).is_some(),
            Step::LoadPacked(PackedSource::Stored(id)) => store.get_packed(id).is_some(),
            _ => true,
        };
        paused.check(plan.engine(), exists).unwrap();
        (rest, pauses) = (paused, pauses + 1);
        assert!(pauses <= plan.steps().len(), "a pause lost all progress");
    }
    assert!(pauses > 0);
    bootstraps.into_inner()
}

#[test]
fn a_run_paused_at_any_pace_gives_the_same_answers() {
    for (target, pace, reload) in [(CMUX, 1, false), (CMUX, 7, false), (CMUX, 150, true), (GATES, 11, true)] {
        for mut run in [Recorder::new(8, target), Recorder::new(8, target).lifting()] {
            let (mut roots, mut bootstraps) = (products(&mut run, 3), 0);
            let plan = run.check_with(&mut roots, |plan, tape, store| {
                bootstraps = run_in_slices(plan, tape, store, pace, reload);
            });
            assert!(reload || bootstraps == plan.bootstraps());
        }
    }
}

/// Word 0 chooses among word 1, its negation packed again, and the second byte of a page.
#[test]
fn packed_words_outlive_a_pause_after_every_job() {
    let mut plan = Plan::new(EngineKind::Cmux);
    let mut push = |step| plan.push(step, 0);
    let choice = push(Step::Expand { word: 0, byte: 0 });
    let word = Turned::of(push(Step::LoadPacked(PackedSource::Tape(1))));
    let negated = (0..8).map(|bit| !push(Step::Extract(word.further(lane(bit))))).collect();
    let negated = Turned::of(push(Step::Pack(negated)));
    let page = Page::from_fn(|place| [lane(8), lane(15)].contains(&place));
    let page = Turned::of(push(Step::LoadPacked(PackedSource::Page(page.into()))));
    let [first, second] = [0, 1].map(|bit| push(Step::Sibling(choice, bit)));
    let either = Turned::of(push(Step::PackedCmux(first, [negated, word])));
    let chosen = Turned::of(push(Step::PackedCmux(!second, [either, page.further(1)])));
    for bit in 0..8 {
        let extracted = push(Step::Extract(chosen.further(lane(bit))));
        push(Step::Keep(bit as u64, extracted));
    }

    for (choice, expected) in [(0, 0x35), (1, 0xca), (2, 0x81)] {
        let read =
            |bit| matches!(bit, TapeBit::Word { word, bit } if [choice, 0x35][word as usize] >> bit & 1 == 1);
        let mut store = Store::new();
        run_in_slices(&plan, &ClearInput { word_bits: 8, read }, &mut store, 1, true);
        assert_eq!((0..8).map(|bit| u64::from(*store.get(bit).unwrap()) << bit).sum::<u64>(), expected);
    }
}

#[test]
fn a_small_budget_is_kept_by_lifting_again() {
    let run_within = |memory_bytes| {
        let mut run = Recorder::new(16, Target { memory_bytes, ..CMUX }).lifting();
        let mut roots = products(&mut run, 24);
        let engine = Probe::default();
        let plan = run.check_with(&mut roots, |plan, tape, store| {
            execute(&engine, plan, tape, store, &Control { memory_bytes, ..FREELY });
        });
        assert_eq!(engine.held.load(SeqCst), 0);
        (plan.bootstraps(), engine.most_held.into_inner() * SELECTOR_BYTES)
    };
    let budget = 70 << 20;
    let (roomy, tight) = (run_within(1 << 30), run_within(budget));
    assert!(roomy.1 > budget && tight.1 <= budget && tight.0 > roomy.0, "{roomy:?} {tight:?}");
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
        Step::Sibling(bit, 0),
        Step::Extract(Turned::of(bit)),
        Step::Pack([].into()),
        Step::Expand { word: 0, byte: 0 },
        Step::Lift(Operand::of(1)),
        Step::Load(BitSource::Stored(1)),
    ] {
        let mut plan = Plan::new(EngineKind::Cmux);
        plan.push(Step::Load(BitSource::Constant(true)), 1);
        let is_constant = |step: &Step| matches!(step, Step::Load(BitSource::Constant(_)));
        assert!(
            plan.check(EngineKind::Cmux, is_constant).is_ok()
                && plan.check(EngineKind::Gates, |_| true).is_err()
        );
        plan.push(step, 1);
        assert!(plan.check(EngineKind::Cmux, is_constant).is_err());
    }
}

#[test]
fn the_estimate_shares_independent_steps_among_threads() {
    let mut plan = Plan::new(EngineKind::Cmux);
    for word in 0..15 {
        let bit = plan.push(Step::Load(BitSource::Tape(TapeBit::Word { word, bit: 0 })), 0);
        let (lifted, byte) = (plan.push(Step::Lift(bit), 0), plan.push(Step::Expand { word, byte: 0 }, 0));
        let sibling = plan.push(Step::Sibling(byte, 1), 0);
        let fresh = plan.push(Step::Unlift(lifted), 0);
        let chosen = plan.push(Step::Cmux([sibling, bit, fresh]), 0);
        plan.push(Step::Keep(word, chosen), 0);
    }
    let free = Timings { batch_size: 8, ..Timings::default() };
    for timings in
        [Timings { bootstrap: 1.0, ..free }, Timings { expand: 0.5, sibling: 0.25, cmux: 0.25, ..free }]
    {
        let [one, two, many] = [1, 2, 64].map(|threads| estimate_seconds(&plan, &timings, threads));
        assert!(one == 15.0 && (7.5..=8.0).contains(&two) && many == 1.0, "{one} {two} {many}");
    }
}

/// So many selectors are made, and then each selects again in the same order.
#[test]
fn the_estimate_charges_for_memory_only_where_many_selectors_are_held() {
    let seconds = |selectors: u64, timings: Timings| {
        let mut plan = Plan::new(EngineKind::Cmux);
        let (mut bit, mut held) = (plan.push(Step::Load(BitSource::Constant(true)), 0), Vec::new());
        for _ in 0..selectors {
            held.push(plan.push(Step::Lift(bit), 0));
            bit = plan.push(Step::Cmux([held[held.len() - 1], bit, !bit]), 0);
        }
        held.into_iter().for_each(|selector| bit = plan.push(Step::Cmux([selector, bit, !bit]), 0));
        plan.push(Step::Keep(0, bit), 0);
        estimate_seconds(&plan, &Timings { batch_size: 8, ..timings }, 1)
    };
    let misses = Timings { cache_miss: 1.0, ..Timings::default() };
    assert_eq!([seconds(20, misses), seconds(400, misses)], [0.0, 400.0]);
    let faults =
        Timings { fresh_byte: 1.0 / juliet_params::cmux::SELECTOR_BYTES as f64, ..Timings::default() };
    assert!(seconds(20, faults) == 0.0 && (340.0..400.0).contains(&seconds(400, faults)));
}

/// Each of 200 siblings selects once, at the end of a chain of lifts.
#[test]
fn selectors_are_not_made_while_a_bootstrap_that_they_wait_for_could_run() {
    let mut plan = Plan::new(EngineKind::Cmux);
    let mut push = |step| plan.push(step, 0);
    let mut bit = push(Step::Load(BitSource::Constant(true)));
    for _ in 0..3 {
        let selector = push(Step::Lift(bit));
        bit = push(Step::Unlift(selector));
    }
    for word in 0..200 {
        let byte = push(Step::Expand { word, byte: 0 });
        let selector = push(Step::Sibling(byte, 0));
        bit = push(Step::Cmux([selector, bit, !bit]));
    }
    push(Step::Keep(0, bit));

    let (engine, tape) = (Probe::default(), ClearInput { word_bits: 8, read: |_| true });
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(|| execute(&engine, &plan, &tape, &mut Store::new(), &FREELY));
    assert_eq!(engine.most_held.into_inner(), 1);
}
