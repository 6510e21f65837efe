//! Many tests of one key against constants become tables, which agree with word arithmetic.

use crate::forms::{Listed, at_every_width, computed, having};
use crate::harness::*;
use juliet_circuit::Binary;
use juliet_params::{EngineKind, Sign, Work, mask};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

/// Enough tests of one byte to be worth a table.
const ROWS: usize = 60;

/// Keys, with repeats and neighbours among them, and a value for each.
fn rows() -> impl Strategy<Value = Vec<(u64, u64)>> {
    vec((word(), word()), ROWS..ROWS + 20)
}

/// Queries that are among the keys, beside one, and anywhere.
fn queries(rows: &[(u64, u64)], (row, stray): (Index, u64)) -> [u64; 3] {
    let key = row.get(rows).0;
    [key, key.wrapping_add(1), stray]
}

/// `key == row's ? value : …`, with later rows outermost.
fn chain(run: &mut Recorder, key: Known, rows: &[(u64, Known)], otherwise: Known) -> Known {
    rows.iter().fold(otherwise, |so_far, &(case, value)| {
        let matches = run.with(Binary::Equal, key, case);
        run.select(matches, value, so_far)
    })
}

fn public(run: &mut Recorder, rows: &[(u64, u64)]) -> Vec<(u64, Known)> {
    rows.iter().map(|&(case, value)| (case, run.constant(value))).collect()
}

/// One of several tests of `key`: points, bounds of either sign, ranges, and their negations.
fn test(run: &mut Recorder, key: Known, kind: u8, bound: u64) -> Known {
    let (sign, constant) = ([Sign::Unsigned, Sign::Signed][usize::from(kind % 2)], run.constant(bound));
    let flag = match kind / 4 % 5 {
        0 => run.binary(Binary::Equal, key, constant),
        1 => run.binary(Binary::Less(sign), key, constant),
        2 => run.binary(Binary::Less(sign), constant, key),
        way => {
            let above = run.binary(Binary::Less(sign), constant, key);
            let below = run.with(Binary::Less(sign), key, bound.wrapping_mul(3).wrapping_add(5));
            run.binary(if way == 3 { Binary::And } else { Binary::Or }, above, below)
        }
    };
    run.with(Binary::Xor, flag, (kind / 2 % 2).into())
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn a_chain_of_public_keys_is_a_table(rows in rows(), asked in (any::<Index>(), word()), rest in word()) {
        let chains = |run: &mut Recorder| {
            let (cases, starts) = (public(run, &rows), [run.constant(rest), run.input(rest)]);
            let keys = run.inputs(queries(&rows, asked));
            keys.into_iter().zip(starts.iter().cycle()).map(|(key, &start)| chain(run, key, &cases, start)).collect()
        };
        at_every_width(chains, having(["equal"], [0]));
    }

    #[test]
    fn secret_values_under_public_keys_are_told_apart(rows in rows(), asked in (any::<Index>(), word())) {
        let chains = |run: &mut Recorder| {
            let cases: Vec<_> = rows.iter().map(|&(case, value)| (case, run.input(value))).collect();
            let (keys, zero) = (run.inputs(queries(&rows, asked)), run.constant(0));
            keys.into_iter().map(|key| chain(run, key, &cases, zero)).collect()
        };
        at_every_width(chains, having(["equal"], [0]));
    }

    #[test]
    fn a_key_may_be_masked_or_computed(rows in rows(), asked in (any::<Index>(), word()), kept in any::<u64>()) {
        let rows: Vec<_> = rows.iter().map(|&(case, value)| (case & (kept | 0x80), value)).collect();
        let chains = |run: &mut Recorder| {
            let (cases, zero, [hit, near, _]) = (public(run, &rows), run.constant(0), queries(&rows, asked));
            [computed(run, hit), run.input(hit), run.input(near)].map(|word| {
                let key = run.with(Binary::And, word, kept | 0x80);
                chain(run, key, &cases, zero)
            }).to_vec()
        };
        at_every_width(chains, |_, _| {});
    }

    /// The third part is a bare flag, which two words of 64 bits leave no room for.
    #[test]
    fn a_key_may_be_several_words(rows in rows(), row in any::<Index>(), wrong in 0..6u64) {
        let chains = |run: &mut Recorder| {
            let (a, b) = *row.get(&rows);
            let parts = run.inputs([a ^ u64::from(wrong == 0), b ^ u64::from(wrong == 1), u64::from(wrong != 2)]);
            let flag = run.with(Binary::And, parts[2], 1);
            let mut results = [run.constant(0), run.constant(1)];
            for (place, &(a, b)) in (1..).zip(&rows) {
                let tests = [run.with(Binary::Equal, parts[0], a), run.with(Binary::Equal, parts[1], b)];
                let both = run.binary(Binary::And, tests[0], tests[1]);
                let all = if run.width < 64 { run.binary(Binary::And, flag, both) } else { both };
                let place = run.constant(place);
                results[0] = run.select(all, place, results[0]);
                let [x, y] = tests.map(|test| run.with(Binary::Xor, test, 1));
                let differs = run.binary(Binary::Or, x, y);
                results[1] = run.binary(Binary::And, results[1], differs);
            }
            results.to_vec()
        };
        at_every_width(chains, having(["equal"], [0]));
    }

    /// The queries are innermost, and each term is guarded before or after it is taken in.
    #[test]
    fn terms_that_test_one_key_are_joined(rows in rows(), asked in (any::<Index>(), word()), start in word(), secret in any::<bool>()) {
        let totals = |run: &mut Recorder| {
            let (keys, zero) = (run.inputs(queries(&rows, asked)), run.constant(0));
            [Binary::Add, Binary::Sub, Binary::Or, Binary::Xor].map(|op| {
                let mut total = run.input(start);
                // A sum takes more rows to pay.
                let repeats = if matches!(op, Binary::Add | Binary::Sub) { (80 / u64::from(run.width)).max(2) } else { 2 };
                for (&(case, value), shift) in rows.iter().flat_map(|row| (0..repeats).map(move |shift| (row, shift))) {
                    // All ones would end a disjunction.
                    let value = if secret && case % 8 == 0 { run.input(value) } else { run.constant(value & !64) };
                    for &key in &keys[..2] {
                        let matches = run.with(Binary::Equal, key, case.wrapping_add(37 * shift));
                        let (term, whole) = (run.select(matches, value, zero), run.binary(op, total, value));
                        total = match case % 3 {
                            0 => run.binary(op, total, term),
                            1 => run.binary(op, total, matches),
                            _ => run.select(matches, whole, total),
                        };
                    }
                }
                total
            }).to_vec()
        };
        at_every_width(totals, |listed, width| assert!(listed.count(["equal"])[0] < ROWS / 4, "at {width} bits in\n{}", listed.0));
    }

    #[test]
    fn any_intervals_may_be_mixed(rows in rows(), kinds in vec(any::<u8>(), ROWS), asked in (any::<Index>(), word()), narrow in any::<bool>()) {
        let mixed = |run: &mut Recorder| {
            let keys = run.inputs(queries(&rows, asked));
            keys.into_iter().flat_map(|key| {
                let key = if narrow { run.with(Binary::ShiftRight(Sign::Unsigned), key, 1) } else { key };
                let [mut last, mut secret, mut count, mut parity] = [run.constant(0); 4];
                for (&(bound, value), &kind) in rows.iter().zip(&kinds) {
                    let (flag, values) = (test(run, key, kind, bound), [run.constant(value), run.input(value)]);
                    last = if kind % 7 == 0 { run.select(flag, last, values[0]) } else { run.select(flag, values[0], last) };
                    secret = run.select(flag, values[1], secret);
                    (count, parity) = (run.binary(Binary::Add, count, flag), run.binary(Binary::Xor, flag, parity));
                }
                [last, secret, count, parity]
            }).collect()
        };
        at_every_width(mixed, |_, _| {});
    }

    /// Whether the search is open is told by a flag, kept in three ways, or by the result.
    #[test]
    fn a_search_for_the_first_match_is_turned_around(rows in rows(), asked in (any::<Index>(), word()), was_found in 0..4u64) {
        let searches = |run: &mut Recorder| {
            let (keys, [zero, one, none]) = (run.inputs(queries(&rows, asked)), [0, 1, u64::MAX].map(|value| run.constant(value)));
            let earlier = run.input(was_found);
            (0..5).flat_map(|way| {
                let (mut result, mut found) = (none, run.with(Binary::Equal, earlier, 3));
                for (place, &(case, _)) in (0..).zip(&rows) {
                    let (matches, place) = (run.with(Binary::Equal, keys[way % 2], case), run.constant(place));
                    let open = match way {
                        3 => run.binary(Binary::Equal, result, none),
                        4 => run.binary(Binary::Less(Sign::Signed), result, zero),
                        _ => run.binary(Binary::Equal, found, zero),
                    };
                    let is_first = if way == 0 { run.binary(Binary::And, open, matches) } else { run.select(open, matches, zero) };
                    result = run.select(is_first, place, result);
                    found = match way {
                        0 => run.select(is_first, one, found),
                        1 => run.binary(Binary::Or, found, is_first),
                        _ => run.binary(Binary::Or, found, matches),
                    };
                }
                [result, found]
            }).collect()
        };
        at_every_width(searches, |listed, width| assert!(listed.count(["equal"])[0] <= 12, "at {width} bits"));
    }

    /// A match may write the value that stands for none, or leave the flag as it was.
    #[test]
    fn a_search_that_a_match_may_leave_open_keeps_its_order(rounds in vec((0..3u64, 0..3u64, 0..5u8), 12..24)) {
        let searches = |run: &mut Recorder| {
            let [mut sentinel, mut result, mut found] = [run.constant(0); 3];
            for &(test, value, slip) in &rounds {
                let (test, value) = (run.input(test), run.constant(value));
                let matches = run.with(Binary::Equal, test, 1);
                let [first, flagged] = [sentinel, found].map(|word| {
                    let open = run.with(Binary::Equal, word, 0);
                    run.binary(Binary::And, open, matches)
                });
                (sentinel, result) = (run.select(first, value, sentinel), run.select(flagged, value, result));
                found = if slip == 0 { found } else { run.binary(Binary::Or, found, matches) };
            }
            vec![sentinel, result]
        };
        at_every_width(searches, |_, _| {});
    }

    #[test]
    fn brackets_are_one_table(mut rows in rows(), asked in (any::<Index>(), word())) {
        rows.sort_unstable();
        let brackets = |run: &mut Recorder| {
            let keys = run.inputs(queries(&rows, asked));
            keys.into_iter().map(|key| rows.iter().fold(run.constant(7), |so_far, &(bound, rate)| {
                let (below, rate) = (run.with(Binary::Less(Sign::Unsigned), key, bound | 1), run.constant(rate));
                run.select(below, so_far, rate)
            })).collect()
        };
        at_every_width(brackets, |listed, width| assert!(listed.count(["less"])[0] <= 3, "at {width} bits"));
    }
}

#[test]
fn a_thousand_keys_take_one_lift_and_a_few_cmuxes_each() {
    let mut run = Recorder::new(32, CMUX);
    let hash = |row: u64| {
        row.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23).wrapping_mul(row | 1) >> 16 & mask(32)
    };
    let (rows, one): (Vec<_>, _) =
        ((1..=1000).map(|row| (hash(row), hash(row + 1000) >> 10)).collect(), run.constant(1));
    let (key, zero, amounts) = (run.input(rows[617].0), run.constant(0), public(&mut run, &rows));
    let flags: Vec<_> = rows.iter().map(|&(case, _)| (case, one)).collect();
    let mut roots = [amounts, flags].map(|cases| chain(&mut run, key, &cases, zero));
    having(["table", "select"], [2, 1])(&Listed::of(&run, &roots, EngineKind::Cmux), 32);
    let plan = run.check(&mut roots);
    assert_eq!(plan.bootstraps(), 1);
    assert!(plan.work() < Work::CMUX * 7000, "{:?}", plan.work());
}

#[test]
fn a_few_tests_of_a_wide_key_stay() {
    let mut run = Recorder::new(32, CMUX);
    let (key, zero, cases) =
        (run.input(900), run.constant(0), public(&mut run, &[(100, 1), (900, 2), (70, 3), (5000, 4)]));
    let mut roots = [chain(&mut run, key, &cases, zero)];
    having(["table", "equal"], [0, 4])(&Listed::of(&run, &roots, EngineKind::Cmux), 32);
    assert_eq!(run.check(&mut roots).bootstraps(), 0);
}

/// The values rise or fall, and stand in either arm. One text has no match, and one has several.
#[test]
fn a_search_of_a_text_lifts_one_bit_for_many_positions() {
    for (pattern, step, is_negated) in [(3, 1, false), (99, 1, false), (5, u64::MAX, true)] {
        let mut run = Recorder::new(16, CMUX);
        let (text, pattern) =
            (run.inputs((0..104).map(|place| place % 37)), run.inputs(pattern..pattern + 4));
        let mut found = [run.constant(u64::MAX)];
        for (place, stretch) in (0u64..).zip(text.windows(4)) {
            let tests: Vec<_> =
                stretch.iter().zip(&pattern).map(|(&a, &b)| run.binary(Binary::Equal, a, b)).collect();
            let matches = tests[1..].iter().fold(tests[0], |all, &test| run.binary(Binary::And, all, test));
            let (differs, place) =
                (run.with(Binary::Xor, matches, 1), run.constant(place.wrapping_mul(step)));
            found[0] = if is_negated {
                run.select(differs, found[0], place)
            } else {
                run.select(matches, place, found[0])
            };
        }
        let lifts = run.check(&mut found).bootstraps();
        assert!(lifts <= 30, "{lifts}");
    }
}

#[test]
fn a_flag_that_is_toggled_in_a_long_loop_is_followed_only_so_far() {
    let mut run = Recorder::new(8, CMUX);
    let (a, b) = (run.input(3), run.input(5));
    let less = run.binary(Binary::Less(Sign::Unsigned), a, b);
    let flag = (0..100_001).fold(less, |flag, _| run.with(Binary::Xor, flag, 1));
    let mut roots = [run.select(flag, a, b)];
    assert_eq!(run.check(&mut roots).bootstraps(), 0);
}
