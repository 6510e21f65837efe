//! Programs under `.mixed` as a person might write them, and as nobody should.

use juliet_machine::internal::Internal;
use juliet_machine::{EngineKind, Limits, Machine};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::harness::{expect_fault, fault, outputs, program};

const START: &str = r#".mixed|.signed|input t0, -8, 7, "a"|input t1, 0, 3, "b""#;

#[test]
fn both_ways_of_a_branch_run_and_only_the_real_one_counts() {
    let text = format!(
        "{START}|array t2, 1|mov t3, 5|blts t0, t1, less|add t3, t0, 100|swx t1, t2, 0|less: join 0, 0|\
         lwx t4, t2, 0|prints t4|rets t3"
    );
    assert_eq!(outputs(&text, &[0xfffd, 2]), [0, 5]);
    assert_eq!(outputs(&text, &[4, 2]), [2, 104]);
}

#[test]
fn a_store_through_a_pick_reaches_the_real_object() {
    let text = format!(
        "{START}|array t2, 1|array t3, 4|emux t4, t1, t2, t3|len t5, t4|prints t5|swx t0, t4, 0|\
         lwx t5, t2, 0|prints t5|lwx t5, t3, 0|rets t5"
    );
    assert_eq!(outputs(&text, &[6, 1]), [1, 6, 0]);
    assert_eq!(outputs(&text, &[6, 0]), [4, 0, 6]);
}

#[test]
fn the_first_exception_under_a_secret_is_the_one_reported() {
    let text = format!("{START}|array t2, 3|lwx t3, t2, t0|divs t3, 9, t1|exception t3|rets t3");
    for (tape, number) in [([1, 1], 0), ([3, 1], 3), ([0xffff, 0], 3), ([2, 0], 4)] {
        assert_eq!(outputs(&text, &tape), [number], "{tape:?}");
    }
}

#[test]
fn an_exception_that_ranges_rule_out_costs_nothing() {
    let program = program(&format!(
        "{START}|array t2, 4|lwx t3, t2, t1|add t1, t1, 1|divs t3, t0, t1|exception t3|rets t3"
    ));
    let run = Machine::new(&program).run_on_clear_bits(EngineKind::Cmux, &[("secret", &[0, 0])]).unwrap();
    assert_eq!(run.stats.work, 0.0);
}

#[test]
fn each_misuse_names_its_line_and_cause() {
    let cases = [
        ("beq t0, 0, on|on: halt", "5: a branch on a secret needs a `join`"),
        ("beq t0, 0, on|push 1|on: join 0, 0|halt", "7: a branch on a secret needs a `join`"),
        ("add t2, t1, 1|array t2, t2", "`b`"),
        ("beq t0, 0, on|show 1|on: join 0, 0|halt", "`a`"),
    ];
    for (text, expected) in cases {
        let found = fault(&format!("{START}|{text}"), &[1, 2]).to_string();
        assert!(found.contains(expected), "{text}: {found}");
    }
}

#[test]
fn simulation_refuses_an_input_outside_its_bounds() {
    let program = program(r#".mixed|input t0, 1, 5, "a"|ret t0"#);
    let found = expect_fault(Machine::new(&program).simulate(&[("secret", &[6])])).to_string();
    assert!(found.contains("p.jal:2") && found.contains('6'), "{found}");
}

fn statement((kind, [d, a, b], place): (u8, [u8; 3], usize), lines: usize) -> String {
    let label = place % (lines + 1);
    match kind {
        0..3 => format!("blts t{a}, t{b}, l{label}"),
        3 => format!("jmp l{label}"),
        4 => format!("call l{label}"),
        5 => "return".into(),
        6 => format!("array t{d}, {a}"),
        7 => format!("lwx t{d}, t{a}, t{b}"),
        8 => format!("swx t{d}, t{a}, t{b}"),
        9 => format!("lw t{d}, {b}(t{a})"),
        10 => format!("sw t{d}, {b}(t{a})"),
        11 => format!("emux t{d}, t1, t{a}, t{b}"),
        12 => format!("add t{d}, t{a}, t{b}"),
        13 => format!("divs t{d}, t{a}, t{b}"),
        14 => format!("seq t{d}, t{a}, t{b}"),
        15 => format!("push t{a}"),
        16 => format!("pop t{d}"),
        17 => format!("catch t{d}"),
        18 => r#"throw "Oops""#.into(),
        19 => format!("narrow t{d}, t{a}, 0, {b}"),
        20 => format!("capacity t{d}, t{a}"),
        _ => format!("prints t{a}"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_jumble_gives_the_same_answer_or_the_same_fault_in_every_run(
        statements in prop::collection::vec((0..22u8, [0..5u8, 0..5u8, 0..5u8], 0..99usize), 1..12),
        tape in [0..8u64, 0..4u64],
        window in prop_oneof![1..5u64, Just(u64::MAX)],
    ) {
        let lines = statements.len();
        let line = |(at, parts)| format!("l{at}: join 0, 0|{}", statement(parts, lines));
        let body: Vec<_> = statements.into_iter().enumerate().map(line).collect();
        let program = program(&format!(
            "{START}|array t2, 2|array t3, 3|{}|l{lines}: join 0, 0|exception t5|prints t5|rets t4",
            body.join("|")
        ));
        let mut limits = Limits::default();
        limits.steps = 2000;
        let (machine, tapes) = (Machine::new(&program).limits(limits).window_instructions(window), [("secret", &tape[..])]);
        let simulated = machine.simulate(&tapes).map(|run| run.outputs).map_err(|error| error.to_string());
        let planned = machine.run_on_clear_bits(EngineKind::Cmux, &tapes).map(|run| run.outputs);
        prop_assert_eq!(planned.map_err(|error| error.to_string()), simulated, "{}", program);
    }
}
