//! Bootstrap counts, which are exact and so can be tested. No input here gives selectors, like a computed word.

use crate::harness::*;
use juliet_circuit::{Binary, Unary};
use juliet_params::Sign;
use juliet_plan::{Plan, Target};

fn plan(target: Target, build: impl FnOnce(&mut Recorder) -> Vec<Known>) -> Plan {
    let mut run = Recorder::new(16, target).lifting();
    let mut roots = build(&mut run);
    run.check(&mut roots)
}

fn of_operation(target: Target, op: Binary) -> (u64, u64) {
    let plan = plan(target, |run| {
        let (a, b) = (run.input(41234), run.input(377));
        vec![run.binary(op, a, b)]
    });
    (plan.bootstraps(), plan.bootstrap_depth())
}

#[test]
fn single_operations_take_the_lifts_that_the_docs_state() {
    assert_eq!(of_operation(CMUX, Binary::Xor), (0, 0));
    assert_eq!(of_operation(CMUX, Binary::Add), (15, 1));
    assert_eq!(of_operation(CMUX, Binary::Less(Sign::Unsigned)), (16, 1));
    assert_eq!(of_operation(CMUX, Binary::ShiftLeft), (5, 1));
    assert!(of_operation(CMUX, Binary::Mul).0 <= 34);
    assert!(of_operation(CMUX, Binary::Div(Sign::Unsigned)).0 <= 140);
}

#[test]
fn on_gates_ripple_takes_four_bootstraps_a_bit_and_kogge_stone_less_depth() {
    let (ripple, prefix) = (of_operation(GATES, Binary::Add), of_operation(TARGETS[3], Binary::Add));
    // The lowest bit has no carry in and the highest no carry out, which saves two bootstraps each.
    assert_eq!(ripple, (4 * 16 - 4, 16));
    assert!(prefix.0 > ripple.0 && prefix.1 <= 6, "{prefix:?}");
}

#[test]
fn a_read_takes_one_lift_for_each_index_bit_whatever_the_table() {
    for size in [5, 150, 2000] {
        let read = plan(CMUX, |run| {
            let (entries, index) = (run.inputs((0..size).map(|i| i * 7919)), run.input(4));
            vec![run.lookup(index, &entries)]
        });
        assert_eq!(read.bootstraps(), 16, "{size}");
    }
}

#[test]
fn writes_refresh_cells_only_as_noise_demands() {
    let bootstraps = |writes: u64| {
        let written = plan(CMUX, |run| {
            let (mut cells, always) = (run.inputs(0..8), run.constant(1));
            for write in 0..writes {
                let (index, value) = (run.input(write % 8), run.input(write));
                run.store(always, index, value, &mut cells);
            }
            cells
        });
        written.bootstraps()
    };
    assert_eq!(bootstraps(100), 100 * 16);
    let refreshes = bootstraps(1000) - 1000 * 16;
    assert!((1..=4 * 8 * 16).contains(&refreshes), "{refreshes}");
}

#[test]
fn a_running_maximum_becomes_a_tree() {
    let maximum = plan(CMUX, |run| {
        let entrants = run.inputs((0..32).map(|i| i * 4099));
        let larger = |best, entrant| {
            let less = run.binary(Binary::Less(Sign::Unsigned), best, entrant);
            run.select(less, entrant, best)
        };
        entrants.into_iter().reduce(larger).into_iter().collect()
    });
    assert_eq!((maximum.bootstraps(), maximum.bootstrap_depth()), (31 * 17, 10));
}

#[test]
fn comparing_all_pairs_lifts_each_word_once() {
    let pairs = plan(CMUX, |run| {
        let words = run.inputs(0..8);
        let pairs = words.iter().enumerate().flat_map(|(i, &a)| words[..i].iter().map(move |&b| (a, b)));
        pairs.map(|(a, b)| run.binary(Binary::Less(Sign::Unsigned), a, b)).collect()
    });
    assert!(pairs.bootstraps() <= 8 * 16);
}

#[test]
fn a_ring_of_conjunctions_lifts_every_other_bit() {
    let ring = plan(CMUX, |run| {
        let word = run.input(0x6565);
        let (a, b) = (run.with(Binary::RotateLeft, word, 1), run.with(Binary::RotateLeft, word, 8));
        vec![run.binary(Binary::And, a, b)]
    });
    assert_eq!(ring.bootstraps(), 8);
}

#[test]
fn narrow_words_cost_their_true_width() {
    let narrow = plan(CMUX, |run| {
        let words = run
            .inputs([1000, 2000])
            .into_iter()
            .map(|word| run.with(Binary::And, word, 15))
            .collect::<Vec<_>>();
        vec![run.binary(Binary::Add, words[0], words[1])]
    });
    assert_eq!(narrow.bootstraps(), 4);
}

#[test]
fn rounds_of_sums_rotations_and_exclusive_ors_need_few_refreshes() {
    let rounds = plan(CMUX, |run| {
        let (mut x, mut y) = (run.input(1), run.input(2));
        for round in 0..20 {
            let (turned, key) = (run.with(Binary::RotateRight, x, 5), run.input(round));
            let sum = run.binary(Binary::Add, turned, y);
            x = run.binary(Binary::Xor, sum, key);
            let turned = run.with(Binary::RotateLeft, y, 3);
            y = run.binary(Binary::Xor, turned, x);
        }
        vec![x, y]
    });
    assert!(rounds.bootstraps() <= 20 * 23, "{}", rounds.bootstraps());
}

#[test]
fn counts_of_set_bits_fuse_into_one_sum() {
    let total = plan(CMUX, |run| {
        let (zero, words) = (run.constant(0), run.inputs((0..8).map(|i| i * 7919)));
        let add = |total, word| {
            let ones = run.unary(Unary::CountOnes, word);
            run.binary(Binary::Add, total, ones)
        };
        vec![words.into_iter().fold(zero, add)]
    });
    assert!(total.bootstraps() <= 8 * 17, "{}", total.bootstraps());
}

#[test]
fn rounds_of_conjunctions_refresh_bits_before_their_noise_spreads() {
    let rounds = plan(CMUX, |run| {
        let (mut x, mut y) = (run.input(1), run.input(2));
        for _ in 0..30 {
            let [a, b, c] = [0, 5, 1].map(|turn| run.with(Binary::RotateLeft, x, turn));
            let (both, mixed) = (run.binary(Binary::And, a, b), run.binary(Binary::Xor, c, y));
            (x, y) = (run.binary(Binary::Xor, both, mixed), x);
        }
        vec![x, y]
    });
    assert!(rounds.bootstraps() <= 30 * 13, "{}", rounds.bootstraps());
}
