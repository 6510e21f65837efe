//! Windows, the memory budget, progress, and what the server can observe.

use std::sync::Mutex;
use std::time::Duration;

use juliet_machine::internal::Internal;
use juliet_machine::{Cause, Checkpoints, EngineKind, Machine};

use crate::harness::{ENGINES, expect_fault, numbers, program};

const SUM: &str = "pread t0|next: eread t1|eaddw s0, s0, t1|sub t0, t0, 1|cjmp t0, next|ret s0";

/// Uses a guard, an encrypted index, the stack, a call and both kinds of output, across any window's end.
pub const TANGLE: &str = ".word 8|array v0, 3|mov t3, 3|next: eread t0|push t0|eslt t1, t0, s0|eif t1|call mark|\
    eelse|emov s0, t0|eend|pop t0|eadd s1, s1, t0|prints s1|print t3|sub t3, t3, 1|cjmp t3, next|\
    lwx t0, v0, 1|print t0|ret s0|mark: eand t2, t0, 3|estore s0, v0, t2|return";
pub const TANGLE_TAPE: [u64; 3] = [120, 9, 131];
pub const TANGLE_OUTPUTS: [i128; 8] = [120, 3, -127, 2, 4, 1, 120, 131];

#[test]
fn different_private_tapes_give_the_same_plans() {
    let program = program(TANGLE);
    for (engine, window) in ENGINES.into_iter().flat_map(|engine| [(engine, 5), (engine, u64::MAX)]) {
        let machine = Machine::new(&program).window_instructions(window);
        let [one, other] = [TANGLE_TAPE, [0, 255, 2]]
            .map(|tape| machine.run_on_clear_bits(engine, &[("secret", &tape)]).unwrap());
        assert_eq!(numbers(&one.outputs), TANGLE_OUTPUTS);
        assert_ne!(one.outputs, other.outputs);
        assert!(one.stats.work > 0.0 && one.plans.len() as u64 == one.stats.windows);
        assert!(one.plans == other.plans);
    }
}

#[test]
fn a_streaming_sum_over_more_input_takes_no_more_memory() {
    let program = program(SUM);
    for engine in ENGINES {
        let [short, long] = [4_000, 16_000].map(|count| {
            let (public, tape) = ([count], (0..count).collect::<Vec<u64>>());
            let run = Machine::new(&program)
                .public_tape("n", &public)
                .run_on_clear_bits(engine, &[("s", &tape)])
                .unwrap();
            assert_eq!(numbers(&run.outputs), [(tape.iter().sum::<u64>() % 65536).into()]);
            run.stats
        });
        assert!(short.windows > 1 && long.windows > 3 * (short.windows - 1));
        assert!(long.peak_bytes <= short.peak_bytes * 21 / 20, "{short:?} {long:?}");
        assert!(long.work <= short.work * 4.2, "{short:?} {long:?}");
    }
}

#[test]
fn arrays_that_are_never_read_again_cost_neither_work_nor_memory() {
    let run = |scratch: &str| {
        let program = program(&format!(
            "next: eread t1|array v0, 2|eaddw t2, s0, t1|swx t2, v0, 0|{scratch}|mov t2, 0|lwx s0, v0, 0|\
             add t0, t0, 1|blt t0, 200, next|ret s0"
        ));
        let machine = Machine::new(&program).window_instructions(50);
        let run = machine.run_on_clear_bits(EngineKind::Cmux, &[("s", &[3; 200])]).unwrap();
        assert_eq!(numbers(&run.outputs), [600]);
        run.stats
    };
    let (free, costly) = (run("exor t2, t2, t1|swx t2, v0, 1"), run("emulw t2, t2, t1|swx t2, v0, 1"));
    assert!(costly.work < free.work * 2.0, "{costly:?} {free:?}");
    assert!(costly.peak_bytes < 200 * 16 * juliet_params::BIT_BYTES, "{costly:?}");
}

#[test]
fn a_small_budget_gets_smaller_windows_and_a_hopeless_one_is_refused() {
    let running = "next: eread t1|exor s0, s0, t1|print s0|add t0, t0, 1|blt t0, 300, next|halt";
    let (program, tape) = (program(running), [3; 300]);
    for engine in ENGINES {
        let run =
            |bytes| Machine::new(&program).memory_bytes(bytes).run_on_clear_bits(engine, &[("s", &tape)]);
        let (roomy, tight) = (run(1 << 30).unwrap(), run(10 << 20).unwrap());
        assert_eq!(tight.outputs, roomy.outputs);
        assert!(tight.stats.peak_bytes <= 10 << 20 && roomy.stats.peak_bytes > 10 << 20);
        let refusal = expect_fault(run(20_000));
        assert!(matches!(refusal.cause(), Cause::OverBudget { budget_bytes: 20_000, .. }), "{refusal}");
        assert!(refusal.line() <= 2, "{refusal}");
    }
}

#[test]
fn progress_climbs_to_a_total_that_is_known_at_the_start() {
    let (program, reports) = (program(TANGLE), Mutex::new(Vec::new()));
    let machine =
        Machine::new(&program).window_instructions(4).on_progress(|now| reports.lock().unwrap().push(now));
    let total =
        machine.run_on_clear_bits(EngineKind::Cmux, &[("secret", &TANGLE_TAPE)]).unwrap().stats.bootstraps;
    let reports = reports.lock().unwrap();
    assert!(reports.len() > 3 && reports.iter().all(|report| report.total == total));
    assert!(reports.is_sorted_by_key(|report| report.done));
    assert!(reports.is_sorted_by(|a, b| a.fraction() <= b.fraction()));
    let ends = [reports[0], reports[reports.len() - 1]].map(|report| (report.done, report.fraction()));
    assert_eq!(ends, [(0, 0.0), (total, 1.0)]);
}

/// Selectors from the tape are made again after each pause, which is no progress.
#[test]
fn progress_ends_no_sooner_for_many_pauses() {
    let (program, fractions) = (program(TANGLE), Mutex::new(Vec::new()));
    let machine = Machine::new(&program).checkpoints(Checkpoints::new(|_| Ok(())).every(Duration::ZERO));
    let machine = machine.on_progress(|now| fractions.lock().unwrap().push(now.fraction()));
    machine.run_on_clear_bits(EngineKind::Cmux, &[("secret", &TANGLE_TAPE)]).unwrap();
    let fractions = fractions.lock().unwrap();
    assert!(fractions.is_sorted() && fractions[fractions.len() / 4] < 0.9, "{fractions:?}");
    assert_eq!(fractions.last(), Some(&1.0));
}

#[test]
fn cost_needs_no_tape_and_counts_what_a_run_does() {
    let program =
        program("eread t0|eseek t1, 4|exor t2, t0, 5|emul t3, t2, t1|eslt t3, t3, t0|emul t9, t3, t1|ret t3");
    for engine in ENGINES {
        let machine = Machine::new(&program);
        let cost = machine.cost(engine, rayon::current_num_threads()).unwrap();
        let stats = machine.run_on_clear_bits(engine, &[("secret", &[1; 5])]).unwrap().stats;
        assert_eq!((cost.bootstraps, cost.bootstrap_depth), (stats.bootstraps, stats.bootstrap_depth));
        assert!(cost.work == stats.work && cost.work > cost.bootstraps as f64);
        assert_eq!((cost.peak_bytes, cost.private_words, cost.steps), (stats.peak_bytes, 5, 19));
        assert_eq!(cost.lines.iter().map(|line| line.bootstraps).sum::<u64>(), cost.bootstraps);
        assert!(
            cost.lines.iter().any(|line| (line.line, line.text.as_deref()) == (4, Some("emul t3, t2, t1")))
        );
        assert!(cost.lines.is_sorted_by(|a, b| a.work >= b.work));
        assert!(cost.expansions == stats.expansions && (cost.expansions > 0) == (engine == EngineKind::Cmux));
        assert!(cost.lines.iter().all(|line| line.line != 6), "the unused product costs nothing");
        assert!(cost.expected_seconds > 0.0 && cost.warnings.is_empty());
    }
}

#[test]
fn barriers_end_windows_and_a_program_that_has_one_gets_larger_ones() {
    let windows = |text: &str| {
        let (program, public, tape) = (program(text), [4_000], [3; 4_000]);
        let machine = Machine::new(&program).public_tape("n", &public);
        let run = machine.run_on_clear_bits(EngineKind::Cmux, &[("s", &tape)]).unwrap();
        assert_eq!(numbers(&run.outputs), [12_000]);
        run.stats.windows
    };
    assert!(windows(SUM) > 2);
    assert_eq!(windows(&format!("barrier|{SUM}")), 2);
    assert_eq!(windows(&SUM.replace("|sub", "|and t2, t0, 1023|cjmp t2, on|barrier|on: sub")), 4);
}

/// The plans of this many words outgrow what is kept between the survey and the run.
#[test]
fn windows_that_are_planned_again_go_on_from_those_that_were_kept() {
    let (program, public, tape) = (program(&SUM.replace("eaddw", "exor")), [60_001], [5; 60_001]);
    let machine = Machine::new(&program).public_tape("n", &public);
    let run = machine.run_on_clear_bits(EngineKind::Cmux, &[("s", &tape)]).unwrap();
    assert_eq!(numbers(&run.outputs), [5]);
    assert!(run.plans.iter().map(|plan| plan.steps().len()).sum::<usize>() > 1 << 20);
    let bootstraps: u64 = run.plans.iter().map(|plan| plan.bootstraps()).sum();
    assert_eq!((run.plans.len() as u64, run.stats.bootstraps), (run.stats.windows, bootstraps));
}
