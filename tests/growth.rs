//! Work follows the size of a job, and a job that is too large is refused before it takes long or much memory.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use juliet_machine::internal::Internal;
use juliet_machine::{Cause, Cost, EngineKind, Error, Limits, WarningKind};

use crate::harness::Folder;
use crate::loaded::{Loaded, cost};

fn limited(loaded: &Loaded, lifts: u64) -> Result<Cost, Cause> {
    let mut limits = Limits::default();
    limits.work = Some(lifts);
    cost(&loaded.machine().limits(limits), EngineKind::Cmux).map_err(|error| match error {
        Error::Fault(fault) => fault.cause().clone(),
        other => panic!("{other}"),
    })
}

fn in_main(body: &str) -> String {
    format!("class P {{ public static void main(String[] args) {{ int n = PublicTape.read(); {body} }} }}")
}

#[test]
fn four_times_the_size_takes_about_four_times_the_work() {
    // A write's selections grow with the bits of its index.
    for (name, n, bits, most) in
        [("store", 600, 16, 5.5), ("lookup", 5_000, 32, 4.1), ("divisions", 12, 16, 4.3)]
    {
        let [small, large] = [n, 4 * n].map(|n| {
            let loaded = Loaded::growing(name, n, bits);
            loaded.holds_on_clear_bits(&loaded.machine()).work
        });
        assert!(small < large && large <= most * small, "{name}: {small} and {large}");
    }
}

#[test]
fn a_long_array_of_inputs_is_read_right_among_other_words() {
    let text = in_main(
        "EncInt[] a = new EncInt[n];
        for (int i = 0; i < n - 700; i++) a[i] = PrivateTape.read();
        a[3000] = a[1] + a[2]; a[n - 1] = a[5];
        for (int i = 0; i < 2; i++) System.out.println(a[PrivateTape.read()]);
        Processor.answer(0);",
    );
    let mut loaded = Loaded::of_text(&text, 64, 9_000, 8_302);
    for indexes in [[0, 3000], [8_299, 8_300], [8_999, 9_000], [4_097, 1 << 40]] {
        loaded.private[8_300..].copy_from_slice(&indexes);
        assert!(loaded.holds_on_clear_bits(&loaded.machine()).cmuxes < 2 * 11_000);
    }
}

#[test]
fn a_read_among_many_inputs_is_no_function_of_its_narrow_index() {
    let body = "EncInt[] a = new EncInt[n]; for (int i = 0; i < n; i++) a[i] = PrivateTape.read();
        Processor.answer(a[PrivateTape.read() & 16383] / 7);";
    let loaded = Loaded::of_text(&in_main(body), 32, 20_000, 20_001);
    loaded.holds_on_clear_bits(&loaded.machine());
}

#[test]
fn what_is_too_large_to_plan_is_refused_at_its_line() {
    let refused_at = |loaded: Loaded, engine| match cost(&loaded.machine(), engine) {
        Err(Error::Fault(fault)) if *fault.cause() == Cause::TooLargeToPlan => fault.line(),
        other => panic!("{other:?}"),
    };
    assert_eq!(refused_at(Loaded::growing("store", 70_000, 64), EngineKind::Cmux), 7);
    assert_eq!(refused_at(Loaded::growing("lookup", 70_000, 64), EngineKind::Gates), 7);
}

#[test]
fn a_limit_holds_the_exact_total() {
    let loaded = Loaded::growing("divisions", 30, 16);
    let work = limited(&loaded, u64::MAX).unwrap().work.ceil() as u64;
    assert!(limited(&loaded, work).is_ok());
    let cause = limited(&loaded, work - 1).unwrap_err();
    assert!(matches!(cause, Cause::WorkLimit { is_estimate: false, lifts, .. } if lifts == work), "{cause}");
}

#[test]
fn work_far_beyond_the_limit_is_refused_by_a_fair_estimate() {
    let each = limited(&Loaded::growing("divisions", 30, 16), u64::MAX).unwrap().work / 30.0;
    let cause = limited(&Loaded::growing("divisions", 100_000, 16), 1_000_000).unwrap_err();
    let Cause::WorkLimit { is_estimate: true, lifts, .. } = cause else { panic!("{cause}") };
    assert!((0.8..1.25).contains(&(lifts as f64 / (each * 1e5))), "{cause}, at {each} each");
}

#[test]
fn work_that_the_planner_saves_is_not_held_against_a_program() {
    let start = "EncInt x = PrivateTape.read(), y = PrivateTape.read(), z;";
    for body in [
        "for (int i = 0; i < n; i++) x += PrivateTape.read();",
        "for (int i = 0; i < n; i++) z = x / (y + i); x = z;",
        "for (int i = 0; i < 12; i++) x = x / y + i; for (int i = 0; i < n; i++) x ^= PrivateTape.read();",
    ] {
        let loaded = Loaded::of_text(&in_main(&format!("{start} {body} Processor.answer(x);")), 16, 3_000, 0);
        let work = limited(&loaded, u64::MAX).unwrap().work;
        assert!(limited(&loaded, work.ceil() as u64).is_ok(), "{body}");
    }
}

#[test]
fn with_no_limit_a_run_warns_in_time_to_be_cancelled() {
    let (loaded, stop, told) =
        (Loaded::growing("divisions", 100_000, 16), AtomicBool::new(false), Mutex::new(vec![]));
    let machine = loaded.machine().cancel_on(&stop).on_warning(|warning| {
        told.lock().unwrap().push(warning.kind());
        stop.store(true, Ordering::Relaxed);
    });
    let run = machine.run_on_clear_bits(EngineKind::Cmux, &[("private", &loaded.private)]);
    assert!(matches!(run, Err(Error::Cancelled)));
    assert_eq!(*told.lock().unwrap(), [WarningKind::LongRun]);
}

#[test]
fn the_usual_limit_binds_cost_and_only_a_given_one_binds_run() {
    let folder = Folder::with_keys();
    folder.copy("ejava/growth", "divisions.").write("n", "1000000").write("two", "2").write("xy", "100 7");
    let refusal =
        folder.juliet("cost divisions.ejava --public n --word-size 64").fails_with("(--max-work LIFTS)");
    assert!(
        refusal.stderr.contains("takes about 2") && refusal.stderr.contains("divisions.ejava:6"),
        "{refusal:?}"
    );

    let run = "run divisions.ejava --private xy --key secret.key --eval-key eval.key";
    folder.juliet(&format!("{run} --public two --max-work 10")).fails_with("more than the work limit of 10");

    let mut unbound = folder.command(&format!("{run} --public n")).spawn().unwrap();
    let mut warning = String::new();
    std::io::BufRead::read_line(&mut std::io::BufReader::new(unbound.stderr.as_mut().unwrap()), &mut warning)
        .unwrap();
    assert!(unbound.try_wait().unwrap().is_none());
    unbound.kill().and_then(|()| unbound.wait()).unwrap();
    assert!(warning.starts_with("warning: the run takes about"), "{warning}");
}

#[test]
fn sums_cost_the_same_for_each_row_however_many_windows_they_would_span() {
    let work =
        |name, n, bits| cost(&Loaded::growing(name, n, bits).machine(), EngineKind::Cmux).unwrap().work;
    let [small, large, larger] = [8, 16, 17].map(|n| work("matmul", n, 16));
    assert!(large <= 8.0 * small && larger <= 1.5 * large, "{small} {large} {larger}");
    assert!(work("layer", 128, 16) <= 16.0 * work("layer", 32, 16));
    // Up to 127 rows one table has all the digits, so a row's price settles only beyond that.
    assert!(work("histogram", 4_000, 32) <= 5.5 * work("histogram", 1_000, 32));
}

#[test]
fn a_group_by_costs_about_the_same_by_conditions_as_by_an_index() {
    let [indexed, conditional] = ["total[key] += pay;", "for (int g = 0; g < 8; g++) oblivious if (key == g) total[g] += pay;"]
        .map(|update| {
            let text = in_main(&format!(
                "EncInt[] total = new EncInt[8];
                for (int i = 0; i < n; i++) {{ EncInt key = PrivateTape.read(), pay = PrivateTape.read(); {update} }}
                for (EncInt each : total) System.out.println(each);
                Processor.answer(0);"
            ));
            let mut loaded = Loaded::of_text(&text, 16, 300, 600);
            loaded.private.iter_mut().step_by(2).for_each(|key| *key %= 9);
            let stats = loaded.holds_on_clear_bits(&loaded.machine());
            assert_eq!(stats.windows, 1);
            stats.work
        });
    assert!(conditional < 1.2 * indexed && indexed < 6.0 * 300.0, "{conditional} {indexed}");
}
