//! What the planner makes of selectors from the tape: decision diagrams, packed words and counts that they drive.

use crate::harness::*;
use juliet_circuit::{Binary, Expandable, Unary};
use juliet_params::Sign;
use juliet_plan::{Plan, Step, Target};
use proptest::prelude::*;

const LESS: Binary = Binary::Less(Sign::Unsigned);

fn plan(width: u32, build: impl FnOnce(&mut Recorder) -> Vec<Known>) -> Plan {
    let mut run = Recorder::new(width, CMUX);
    let mut roots = build(&mut run);
    run.check(&mut roots)
}

fn steps(plan: &Plan, is_counted: fn(&Step) -> bool) -> u64 {
    plan.steps().filter(|step| is_counted(step)).count() as u64
}

fn sort(run: &mut Recorder, mut words: Vec<Known>) -> Vec<Known> {
    for pass in 0..words.len() {
        for first in (pass % 2..words.len() - 1).step_by(2) {
            let (a, b) = (words[first], words[first + 1]);
            let swaps = run.binary(LESS, b, a);
            (words[first], words[first + 1]) = (run.select(swaps, b, a), run.select(swaps, a, b));
        }
    }
    words
}

/// The value beside the last key that equals `query`.
fn search(run: &mut Recorder, query: u64, rows: impl Iterator<Item = (u64, u64)>) -> Known {
    let (query, mut found) = (run.input(query), run.constant(0));
    for (key, value) in rows {
        let (key, value) = (run.input(key), run.input(value));
        let matches = run.binary(Binary::Equal, key, query);
        found = run.select(matches, value, found);
    }
    found
}

/// How many of the pairs are in order.
fn count_ordered(run: &mut Recorder, pairs: impl Iterator<Item = (u64, u64)>) -> Known {
    let mut total = run.constant(0);
    for (a, b) in pairs {
        let (a, b) = (run.input(a), run.input(b));
        let is_less = run.binary(LESS, a, b);
        total = run.binary(Binary::Add, total, is_less);
    }
    total
}

fn scattered(count: u64) -> impl Iterator<Item = (u64, u64)> {
    (0..count).map(|index| (index * 7919 % 211, index * 104_729 % 199))
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn sums_and_comparisons_of_a_few_inputs_take_no_lift(values in prop::array::uniform3(word())) {
        for width in WIDTHS {
            let plan = plan(width, |run| {
                let [a, b, c] = values.map(|value| run.input(value));
                let (sum, difference) = (run.binary(Binary::Add, a, b), run.binary(Binary::Sub, a, c));
                vec![sum, difference, run.binary(LESS, a, b), run.binary(Binary::Equal, sum, c), run.binary(Binary::ShiftLeft, a, b)]
            });
            // At 64 bits a diagram of three words would be too tall.
            prop_assert!(plan.bootstraps() == 0 || width == 64, "{} at {}", plan.bootstraps(), width);
            prop_assert!(plan.cmuxes() < 40 * u64::from(width) || width == 64, "{} at {}", plan.cmuxes(), width);
        }
    }

    #[test]
    fn a_sort_lifts_only_its_flags(values in prop::array::uniform5(word())) {
        for width in WIDTHS {
            let plan = plan(width, |run| {
                let words = run.inputs(values);
                sort(run, words)
            });
            prop_assert!(plan.bootstraps() <= 10, "{} at {}", plan.bootstraps(), width);
        }
    }

    #[test]
    fn a_search_selects_whole_words(query in word(), rows in prop::collection::vec((word(), word()), 6), hit in 0..8usize) {
        for width in WIDTHS {
            let query = rows.get(hit).map_or(query, |row| row.0);
            let plan = plan(width, |run| vec![search(run, query, rows.iter().copied())]);
            prop_assert!(steps(&plan, |step| matches!(step, Step::PackedCmux(..))) >= 6);
            prop_assert!(plan.cmuxes() <= 6 * (3 * u64::from(width) + 1) && (plan.bootstraps() == 0 || width >= 32));
        }
    }

    #[test]
    fn reads_of_computed_cells_pack_them_once(values in prop::collection::vec(word(), 17), indexes in prop::array::uniform6(0..16u64)) {
        for width in WIDTHS {
            let plan = plan(width, |run| {
                let words = run.inputs(values.clone());
                let cells: Vec<_> = words.windows(2).map(|pair| run.binary(Binary::Xor, pair[0], pair[1])).collect();
                let read = |index| {
                    let index = run.input(index);
                    let index = run.with(Binary::And, index, 15);
                    run.lookup(index, &cells)
                };
                indexes.map(read).into()
            });
            prop_assert_eq!((steps(&plan, |step| matches!(step, Step::Pack(_))), plan.cmuxes()), (16, 6 * 15));
        }
    }

    #[test]
    fn diagrams_drive_the_terms_and_guards_of_counts(values in prop::collection::vec((word(), word()), 12)) {
        for width in WIDTHS {
            let plan = plan(width, |run| {
                let (mut distance, mut filtered) = (run.constant(0), run.constant(0));
                for &(a, b) in &values {
                    let (a, b, zero) = (run.input(a), run.input(b), run.constant(0));
                    let (differences, low_a, low_b) = (run.binary(Binary::Xor, a, b), run.with(Binary::And, a, 255), run.with(Binary::And, b, 7));
                    let (ones, is_five) = (run.unary(Unary::CountOnes, differences), run.with(Binary::Equal, low_b, 5));
                    let term = run.select(is_five, low_a, zero);
                    (distance, filtered) = (run.binary(Binary::Add, distance, ones), run.binary(Binary::Add, filtered, term));
                }
                vec![distance, run.with(Binary::And, filtered, 1023)]
            });
            prop_assert!(plan.bootstraps() == 0 || width == 64, "{} at {}", plan.bootstraps(), width);
        }
    }

    #[test]
    fn a_tape_may_be_expandable_in_part(values in prop::array::uniform5(word()), first in 0..5u64, length in 1..4u64) {
        for width in WIDTHS {
            let mut run = Recorder::new(width, CMUX).reading(Expandable::all_but(std::iter::once(first..first + length)));
            let words = run.inputs(values);
            let mut roots = vec![run.binary(Binary::Mul, words[0], words[4])];
            roots.extend(sort(&mut run, words));
            run.check(&mut roots);
        }
    }
}

#[test]
fn a_byte_that_an_arm_has_been_through_often_is_expanded_again() {
    let rows = 50;
    let plan = plan(16, |run| vec![search(run, 7919 * 20 % 211, scattered(rows))]);
    let expansions = steps(&plan, |step| matches!(step, Step::Expand { .. }));
    assert_eq!(plan.bootstraps(), 0);
    assert!((2 * rows + 3..2 * rows + 16).contains(&expansions), "{expansions}");
}

#[test]
fn a_packed_word_that_grows_noisy_is_refreshed_bit_by_bit() {
    let plan = plan(16, |run| vec![search(run, 7919 * 20 % 211, scattered(200))]);
    assert!(plan.bootstraps() % 16 == 0 && (16..=64).contains(&plan.bootstraps()), "{}", plan.bootstraps());
}

#[test]
fn a_count_that_grows_noisy_is_split_into_a_chain() {
    for (width, pairs) in [(8, 250), (16, 200), (64, 60)] {
        let plan = plan(width, |run| vec![count_ordered(run, scattered(pairs))]);
        assert!((1..=pairs).contains(&plan.bootstraps()), "{} at {width}", plan.bootstraps());
        assert!(width == 64 || plan.bootstrap_depth() > 0 && plan.bootstraps() < pairs / 4);
    }
}

#[test]
fn a_small_budget_is_kept_by_expanding_again() {
    let expansions = |memory_bytes| {
        let mut run = Recorder::new(16, Target { memory_bytes, ..CMUX });
        let words = run.inputs((0..8).map(|index| index * 30_011));
        let mut sorted = sort(&mut run, words);
        let plan = run.check(&mut sorted);
        assert!(plan.peak_bytes() <= memory_bytes);
        steps(&plan, |step| matches!(step, Step::Expand { .. }))
    };
    assert_eq!(expansions(1 << 30), 16);
    assert!(expansions(18 << 20) > 16);
}

#[test]
fn words_that_are_chosen_again_and_again_are_lifted_together() {
    let (mut run, rows) = (Recorder::new(32, CMUX), 32);
    let mut top = [run.constant(0); 5];
    for (value, _) in scattered(rows) {
        let mut word = run.input(value << 20);
        for held in &mut top {
            let is_greater = run.binary(Binary::Less(Sign::Unsigned), *held, word);
            (*held, word) = (run.select(is_greater, word, *held), run.select(is_greater, *held, word));
        }
    }
    let lifts = run.check(&mut top).bootstraps();
    assert!(lifts < 40 * rows, "{lifts}");
}

#[test]
fn a_choice_whose_top_bit_is_an_exclusive_or_still_has_its_selector() {
    for flag in [0, 1] {
        let mut run = Recorder::new(8, CMUX).lifting();
        let [flag, a, b] = [flag, 0x5a, 0x33].map(|value| run.input(value));
        let (flag, low_b, top_a) =
            (run.with(Binary::And, flag, 1), run.with(Binary::And, b, 0x7f), run.with(Binary::And, a, 0x80));
        let top_b = run.with(Binary::Xor, top_a, 0x80);
        let b = run.binary(Binary::Or, low_b, top_b);
        let chosen = run.select(flag, a, b);
        assert_eq!(run.check(&mut [chosen]).bootstraps(), 1);
    }
}

#[test]
fn a_long_chain_of_verdicts_is_seldom_lifted() {
    let plan = plan(16, |run| {
        let mut verdict = run.constant(1);
        for (a, b) in scattered(600) {
            let (a, b) = (run.input(a), run.input(b));
            let a = run.with(Binary::And, a, 0xfffe);
            let a = run.binary(Binary::Or, a, verdict);
            verdict = run.binary(LESS, a, b);
        }
        vec![verdict]
    });
    assert!(plan.bootstraps() < 30, "{}", plan.bootstraps());
}

/// `s ? !(y ^ s) : y ^ s` is `y`, so neither arm of the lowest bit is ever made.
#[test]
fn a_bit_that_folds_past_its_arms_outlives_a_second_packed_choice() {
    plan(16, |run| {
        let [first_key, second_key, y, p, q, z] = [5, 3, 1, 100, 200, 9].map(|value| run.input(value));
        let [s, t] = [(first_key, 5), (second_key, 3)].map(|(key, case)| {
            let key = run.with(Binary::And, key, 7);
            run.with(Binary::Equal, key, case)
        });
        let y = run.with(Binary::And, y, 1);
        let low = run.binary(Binary::Xor, y, s);
        let [a, b] = [(p, run.with(Binary::Xor, low, 1)), (q, low)].map(|(word, low)| {
            let high = run.with(Binary::And, word, 0xfffe);
            run.binary(Binary::Or, high, low)
        });
        let first = run.select(s, a, b);
        vec![run.select(t, first, z)]
    });
}
