//! The shapes that each rewrite looks for, at every width, against word arithmetic.

use crate::harness::*;
use juliet_circuit::Binary;
use juliet_params::Sign;
use proptest::collection::vec;
use proptest::prelude::*;

fn at_every_width(target: juliet_plan::Target, build: impl Fn(&mut Recorder) -> Vec<Known>) {
    for width in WIDTHS {
        let mut run = Recorder::new(width, target);
        let mut roots = build(&mut run);
        run.check(&mut roots);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    /// Few distinct values make ties, and one round is written another way or read from outside.
    #[test]
    fn running_extremes_keep_their_companions(
        values in vec(prop_oneof![0..3u64, word()], 2..80),
        shape in 0..8u8,
        odd_round in 0..100usize,
        oddity in 0..6u8,
    ) {
        at_every_width(CMUX, |run| {
            let (mut best, mut place) = (run.input(values[0]), run.constant(0));
            let mut roots = Vec::new();
            for (round, &value) in values.iter().enumerate().skip(1) {
                let shape = shape ^ if round == odd_round && oddity < 3 { 1 << oddity } else { 0 };
                let (entrant, index) = (run.input(value), run.constant(round as u64));
                let less = Binary::Less(if shape & 1 == 0 { Sign::Unsigned } else { Sign::Signed });
                let test = if shape & 2 == 0 { run.binary(less, best, entrant) } else { run.binary(less, entrant, best) };
                let mut pick = |old, new| if shape & 4 == 0 { run.select(test, new, old) } else { run.select(test, old, new) };
                (best, place) = (pick(best, entrant), pick(place, index));
                if round == odd_round && oddity >= 3 {
                    roots.push([test, best, place][usize::from(oddity) - 3]);
                }
            }
            roots.extend([best, place]);
            roots
        });
    }

    #[test]
    fn long_sums_of_scaled_words_and_products_fuse(
        terms in vec((word(), word(), word(), 0..4u8), 1..30),
        target in prop::sample::select(&[0, 0, 0, 1]),
    ) {
        at_every_width(TARGETS[target], |run| {
            let mut total = run.constant(terms[0].2);
            let mut previous = run.input(terms[0].1);
            for &(a, b, scale, kind) in &terms {
                let (a, b) = (run.input(a), run.input(b));
                let term = [b, a, previous].get(usize::from(kind)).map_or(a, |&other| run.binary(Binary::Mul, a, other));
                let term = run.with(Binary::Mul, term, scale);
                total = run.binary(if scale % 3 == 0 { Binary::Sub } else { Binary::Add }, total, term);
                previous = a;
            }
            vec![total]
        });
    }

    #[test]
    fn sums_restated_over_shared_words_hold(start in (word(), word()), steps in vec((word(), 0..3u8), 6..24)) {
        at_every_width(CMUX, |run| {
            let mut terms = run.inputs([start.0, start.1]);
            for &(number, kind) in &steps {
                let (a, b) = (terms[terms.len() - 2], terms[terms.len() - 1]);
                let b = run.with([Binary::Mul, Binary::Add, Binary::ShiftLeft][usize::from(kind)], b, number);
                terms.push(run.binary(if number % 2 == 0 { Binary::Add } else { Binary::Sub }, b, a));
            }
            terms
        });
    }

    #[test]
    fn conditional_counts_and_totals_fuse(values in vec(word(), 1..60), threshold in word(), low in word()) {
        at_every_width(CMUX, |run| {
            let threshold = run.input(threshold);
            let (mut count, mut total) = (run.constant(0), run.constant(0));
            for &value in &values {
                let value = run.input(value);
                let test = run.binary(Binary::Less(Sign::Signed), threshold, value);
                let (more, larger) = (run.with(Binary::Add, count, 1), run.binary(Binary::Sub, total, value));
                (count, total) = (run.select(test, more, count), run.select(test, total, larger));
            }
            vec![count, run.with(Binary::And, total, low)]
        });
    }

    #[test]
    fn comparing_all_pairs_holds(values in vec(prop_oneof![0..3u64, word()], 2..7)) {
        at_every_width(CMUX, |run| {
            let words = run.inputs(values.iter().copied());
            let pairs = words.iter().enumerate().flat_map(|(i, &a)| words[..i].iter().map(move |&b| (a, b)));
            let ops = [Binary::Equal, Binary::Less(Sign::Signed), Binary::Add];
            pairs.flat_map(|(a, b)| ops.map(|op| run.binary(op, a, b))).collect()
        });
    }

    #[test]
    fn memory_holds_in_and_out_of_range(cells in vec(word(), 0..20), accesses in vec((0..24u64, word(), 0..4u64), 1..5)) {
        for target in [CMUX, GATES] {
            at_every_width(target, |run| {
                let mut cells = run.inputs(cells.iter().copied());
                let mut reads = Vec::new();
                for &(index, value, guard) in &accesses {
                    let index = if guard == 3 { index | value << 5 } else { index };
                    let (index, value, guard) = (run.input(index), run.input(value), run.input(guard));
                    reads.push(run.lookup(index, &cells));
                    run.store(guard, index, value, &mut cells);
                }
                [cells, reads].concat()
            });
        }
    }
}
