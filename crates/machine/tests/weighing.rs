//! Weighted sums of the tape: across windows and checkpoints, into the result, and under encryption.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

use juliet_machine::internal::{ClearRun, Internal};
use juliet_machine::{CheckpointError, EncryptedResult, EngineKind, Error, Machine, Program};
use juliet_plan::Step;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::checker::Checker;
use crate::checkpoints::{from, into};
use crate::encrypted::KEYS;
use crate::harness::program;

/// Words of so many bits that look random.
fn words(count: u64, bits: u32) -> Vec<u64> {
    (1..=count).map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits)).collect()
}

/// `s0` gains each of `count` words, after `shape` has changed it in `t1`, times a weight from -125 to 125.
fn weighted(count: u64, shape: &str) -> String {
    format!(
        "mov t0, 0|next: eseek t1, t0|{shape}|add t3, t3, 97|mod t3, t3, 251|sub t2, t3, 125|emulw t1, t1, t2|\
         eaddw s0, s0, t1|add t0, t0, 1|blt t0, {count}, next"
    )
}

/// A run on clear bits, held to simulation and to the noise checker.
#[track_caller]
fn checked(program: &Program, window: u64, tape: &[u64]) -> ClearRun {
    let (machine, tapes) = (Machine::new(program).window_instructions(window), [("secret", tape)]);
    let run = machine.run_on_clear_bits(EngineKind::Cmux, &tapes).unwrap();
    assert_eq!(run.outputs, machine.simulate(&tapes).unwrap().outputs, "{program}");
    let mut checker = Checker::new(program.word_bits());
    assert_eq!(run.plans.iter().try_for_each(|plan| checker.check(plan)), Ok(()), "{program}");
    run
}

fn weighs(run: &ClearRun) -> bool {
    run.plans.iter().any(|plan| plan.steps().any(|step| matches!(step, Step::Digit(_))))
}

#[test]
fn a_sum_that_is_only_output_takes_no_step_wherever_windows_end() {
    let shapes = [
        "eand t1, t1, 127",
        "eshr t1, t1, 3|exor t1, t1, 5",
        "eshl t1, t1, 4|esra t1, t1, 4",
        "epopcnt t1, t1",
    ];
    for (bits, shape) in [8, 16, 32, 64].into_iter().flat_map(|bits| shapes.map(|shape| (bits, shape))) {
        let program = program(&format!(
            ".word {bits}|.int 64|{}|esubw s0, 77, s0|prints s0|ret s0",
            weighted(90, shape)
        ));
        for (window, tape) in
            [(1, words(90, bits)), (37, vec![u64::MAX >> (64 - bits); 90]), (u64::MAX, vec![0; 90])]
        {
            let run = checked(&program, window, &tape);
            // A negated bit of the tape is stored if a window ends on it, and is then no longer the tape's.
            if window == u64::MAX || !shape.contains("exor") {
                assert_eq!((run.stats.bootstraps, run.stats.cmuxes), (0, 0), "{bits} {shape} {window}");
                assert!(run.stats.work > 0.0 && run.stats.work < 1.0, "{:?}", run.stats);
            }
        }
    }
}

#[test]
fn a_column_too_tall_for_one_part_is_dealt_to_several() {
    let program = program(
        ".word 64|.int 32|next: eread t1|epopcnt t1, t1|esubw s0, s0, t1|add t0, t0, 1|blt t0, 9000, next|rets s0",
    );
    for word in [0, u64::MAX] {
        assert_eq!(checked(&program, u64::MAX, &[word; 9000]).stats.bootstraps, 0);
    }
}

#[test]
fn a_long_sum_that_is_used_further_takes_about_a_lift_for_each_digit() {
    let mean = program(
        ".word 32|next: eread t1|eand t1, t1, 255|eadd s0, s0, t1|add t0, t0, 1|blt t0, 1024, next|eshr s0, s0, 10|ret s0",
    );
    for (window, tape) in [(100, words(1024, 32)), (u64::MAX, vec![u32::MAX.into(); 1024])] {
        let run = checked(&mean, window, &tape);
        assert!(weighs(&run) && run.stats.bootstraps == 17 && run.stats.work < 18.0, "{:?}", run.stats);
    }
}

#[test]
fn a_sum_whose_bits_are_needed_is_not_weighed_again_in_later_windows() {
    let tests = "mov t0, 0|test: eslt t1, s0, t0|print t1|add t0, t0, 1|blt t0, 30, test|halt";
    let run = checked(
        &program(&format!(".word 16|{}|{tests}", weighted(300, "eand t1, t1, 63"))),
        3,
        &words(300, 16),
    );
    let weighing = run.plans.iter().filter(|plan| plan.steps().any(|step| matches!(step, Step::Weigh(_))));
    assert_eq!(weighing.count(), 1);
}

#[test]
fn a_long_sum_that_is_printed_many_times_is_computed_once() {
    let work = |prints: u64| {
        let report = format!("mov t0, 0|again: print s0|add t0, t0, 1|blt t0, {prints}, again|halt");
        let program = program(&format!(".word 16|{}|{report}", weighted(300, "eand t1, t1, 255")));
        checked(&program, u64::MAX, &words(300, 16)).stats.work
    };
    let [few, many] = [3, 2000].map(work);
    assert!(few < 2.0 && many < 60.0, "{few} {many}");
}

#[test]
fn a_layer_costs_no_more_for_centring_its_inputs() {
    let work = |offset: u64, window| {
        let layer = program(&format!(
            ".word 16|array v0, 100|fill: eread t1|eand t1, t1, 255|esubw t1, t1, {offset}|swx t1, v0, t0|add t0, t0, 1|\
             blt t0, 100, fill|neuron: econst s0, 0|{}|esra s0, s0, 2|prints s0|add t4, t4, 1|blt t4, 5, neuron|halt",
            weighted(100, "lwx t1, v0, t0")
        ));
        checked(&layer, window, &words(100, 16)).stats.work
    };
    for window in [450, u64::MAX] {
        let [plain, centred] = [0, 33].map(|offset| work(offset, window));
        assert!(centred < 1.1 * plain, "{window}: {plain} {centred}");
    }
}

#[test]
fn sums_past_the_bound_on_their_size_are_computed() {
    let totals = program(
        ".word 64|barrier|next: eread t1|emulw t1, t1, 0x5555555555555555|eaddw s0, s0, t1|print s0|add t0, t0, 1|blt t0, 130, next|halt",
    );
    assert!(checked(&totals, u64::MAX, &words(130, 64)).stats.bootstraps > 0);
}

fn statement((kind, [d, a, b], number): (u8, [u8; 3], u64), bits: u32) -> String {
    let (small, number) = (number % 7, number >> (64 - bits) >> (number % 64 % u64::from(bits)));
    match kind {
        0 => format!("eaddw s{d}, s{a}, s{b}"),
        1 => format!("esubw s{d}, s{a}, s{b}"),
        2 => format!("emulw s{d}, s{a}, {number}"),
        3 => format!("esubw s{d}, {number}, s{a}"),
        4 => format!("enot s{d}, s{a}"),
        5 => format!("eshl s{d}, s{a}, {small}"),
        6 => format!("eread s{d}|eand s{d}, s{d}, {number}"),
        7 => {
            format!("eread s{d}|erol s{d}, s{d}, {small}|eor s{d}, s{d}, {number}|esra s{d}, s{d}, {small}")
        }
        8 => format!("eand s{d}, s{a}, {number}"),
        9 => format!("eslt t1, s{a}, s{b}|emux t1, t1, s{a}, {number}|eaddw s{d}, s{d}, t1"),
        _ => format!("prints s{a}"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn random_arithmetic_on_a_long_sum_is_exact(
        statements in prop::collection::vec((0..11u8, [0..3u8, 0..3u8, 0..3u8], any::<u64>()), 1..12),
        bits in prop::sample::select(vec![8, 16, 16, 32, 64]),
        (count, mask) in (1..200u64, 1..=255u8),
        window in prop_oneof![1..400u64, Just(u64::MAX)],
    ) {
        let body: Vec<_> = statements.into_iter().map(|parts| statement(parts, bits)).collect();
        let sum = weighted(count, &format!("eand t1, t1, {mask}"));
        let text = format!(".word {bits}|.int 64|{sum}|eread s1|eread s2|{}|print s0|prints s1|ret s2", body.join("|"));
        checked(&program(&text), window, &words(200, bits));
    }
}

const FROZEN: &str = include_str!("../../../tests/frozen/3/weighed/program.jal");
const FROZEN_BODY: &[u8] = include_bytes!("../../../tests/frozen/3/weighed/clear.body");

#[test]
fn every_checkpoint_of_a_weighed_sum_resumes() {
    let (program, tape) = (program(FROZEN), words(600, 32));
    for window in [500, u64::MAX] {
        let (files, tapes) = (Mutex::default(), [("secret", &tape[..])]);
        let machine = Machine::new(&program).window_instructions(window);
        let whole = machine
            .checkpoints(into(&files).every(Duration::ZERO))
            .run_on_clear_bits(EngineKind::Cmux, &tapes)
            .unwrap();
        assert!(weighs(&whole) && files.lock().unwrap().len() > 10);
        for file in files.into_inner().unwrap() {
            let rest =
                Machine::new(&program).checkpoints(from(&file)).run_on_clear_bits(EngineKind::Cmux, &tapes);
            assert_eq!(rest.unwrap().outputs, whole.outputs);
        }
    }
}

#[test]
fn a_frozen_body_with_all_that_format_3_added_resumes_and_no_change_to_it_causes_a_panic() {
    let (program, tape) = (program(FROZEN), words(600, 32));
    let resume = |body: &[u8]| {
        Machine::new(&program)
            .checkpoints(from(body))
            .run_on_clear_bits(EngineKind::Cmux, &[("secret", &tape)])
    };
    let run = resume(FROZEN_BODY).unwrap();
    assert_eq!(run.outputs, Machine::new(&program).simulate(&[("secret", &tape)]).unwrap().outputs);
    let kind = |step: &Step| {
        [matches!(step, Step::Weigh(_)), matches!(step, Step::Add(_)), matches!(step, Step::Digit(_))]
    };
    assert_eq!(BTreeSet::from_iter(run.plans[0].steps().map(kind)).len(), 4);

    // The sums and the first weights follow the program's text, and the digits come last.
    let (start, end) = (96 + FROZEN.len(), FROZEN_BODY.len());
    let mut refused = 0;
    for (at, change) in
        (start..start + 200).chain(end - 200..end).flat_map(|at| [1, 0x40].map(|change| (at, change)))
    {
        let mut changed = FROZEN_BODY.to_vec();
        changed[at] ^= change;
        refused += usize::from(resume(&changed).is_err());
    }
    assert!(refused > 100, "{refused}");
}

#[test]
fn a_saved_stack_holds_the_bits_of_a_sum() {
    let (first, second) =
        (program("eread t0|eread t1|eadd t0, t0, t1|push t0|halt"), program("pop t0|ret t0"));
    let kept = Machine::new(&first)
        .keeping_stack()
        .run_on_clear_bits(EngineKind::Cmux, &[("secret", &[20, 22])])
        .unwrap();
    let run = Machine::new(&second).starting_with(Some(&kept.stack)).run_on_clear_bits(EngineKind::Cmux, &[]);
    assert_eq!(crate::harness::numbers(&run.unwrap().outputs), [42]);
}

#[test]
fn an_encrypted_sum_is_exact_and_its_result_is_small_at_every_word_size() {
    let (secret, key) = &KEYS[0];
    for bits in [8, 16, 32, 64] {
        let program = program(&format!(
            ".word {bits}|.int 64|{}|eaddw s0, s0, 99|rets s0",
            weighted(300, "enot t1, t1")
        ));
        let clear = [words(200, bits), vec![0; 100]].concat();
        let [first, second] = [&clear[..7], &clear[7..]].map(|words| secret.encrypt(words, bits).unwrap());
        let evaluation = Machine::new(&program).run(key, &[("first", &first), ("second", &second)]).unwrap();
        let mut file = Vec::new();
        evaluation.result.write(&mut file).unwrap();
        let outputs = secret.decrypt(&EncryptedResult::read(&file[..]).unwrap()).unwrap();
        assert_eq!(outputs, Machine::new(&program).simulate(&[("secret", &clear)]).unwrap().outputs);
        assert!(evaluation.stats.bootstraps == 0 && file.len() < 9000, "{bits}: {}", file.len());
    }
}

/// The narrow sum is one part. The wide one is several, whose carries would show more than their total does.
#[test]
fn a_contributed_sum_is_output_in_parts_only_if_they_show_nothing_more() {
    let ((secret, key), clear) = (&KEYS[0], words(300, 16));
    let [own, contributed] =
        [secret.encrypt(&clear, 16), secret.public_key().encrypt(&clear, 16)].map(Result::unwrap);
    for (shape, is_one_part) in [("eand t1, t1, 7", true), ("eand t1, t1, 63", false)] {
        let (program, files) =
            (program(&format!(".word 16|{}|rets s0", weighted(300, shape))), Mutex::default());
        let evaluation = Machine::new(&program).run(key, &[("tape", &contributed)]).unwrap();
        let expected = Machine::new(&program).simulate(&[("tape", &clear)]).unwrap().outputs;
        assert_eq!(secret.decrypt(&evaluation.result).unwrap(), expected);
        assert_eq!(evaluation.stats.bootstraps == 0, is_one_part);

        let checkpoints = into(&files).every(Duration::ZERO).private_identity(b"same");
        let saving = Machine::new(&program).checkpoints(checkpoints).run(key, &[("tape", &own)]);
        assert_eq!(saving.unwrap().stats.bootstraps, 0);
        let file = files.lock().unwrap().pop().unwrap();
        let resumed = Machine::new(&program).checkpoints(from(&file).private_identity(b"same"));
        match resumed.run(key, &[("tape", &contributed)]) {
            Ok(evaluation) => assert!(is_one_part && secret.decrypt(&evaluation.result).unwrap() == expected),
            Err(error) => assert!(
                !is_one_part && matches!(error, Error::Checkpoint(CheckpointError::OtherPrivateInput))
            ),
        }
    }
}
