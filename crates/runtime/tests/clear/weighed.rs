//! The digits of weighted sums of the tape, at the ends of their ranges and in little memory.

use crate::harness::{CMUX, Known, Recorder, WIDTHS, seeded, word};
use juliet_circuit::Binary;
use juliet_params::mask;
use juliet_plan::{Expandable, Plan, Step, Target};
use proptest::prelude::*;

/// `constant + Σ weight · (input & kept)`, where each input has its weight beside it.
fn weighted(run: &mut Recorder, constant: u64, kept: u64, terms: impl Iterator<Item = (u64, u64)>) -> Known {
    let constant = run.constant(constant);
    terms.fold(constant, |total, (input, weight)| {
        let input = run.input(input);
        let masked = run.with(Binary::And, input, kept);
        let term = run.with(Binary::Mul, masked, weight);
        run.binary(Binary::Add, total, term)
    })
}

fn digits(plan: &Plan) -> usize {
    plan.steps().filter(|step| matches!(step, Step::Digit(_))).count()
}

proptest! {
    #![proptest_config(seeded(40))]

    /// Every bit with a positive weight is set and every other clear, or the reverse, or they are mixed.
    #[test]
    fn no_part_wraps_at_either_end_of_its_range(
        width in prop::sample::select(&WIDTHS[..]),
        (constant, kept) in (word(), 1..256u64),
        terms in prop::collection::vec((word(), word()), 120..200),
        end in 0..3u64,
    ) {
        let mut run = Recorder::new(width, CMUX);
        let input = |input, weight: u64| if end == 2 { input } else { (weight >> (width - 1) & 1 ^ end).wrapping_neg() };
        let terms = terms.into_iter().map(|(mixed, weight)| (input(mixed, weight), weight));
        let sum = weighted(&mut run, constant, kept, terms);
        run.check(&mut [sum]);
    }
}

#[test]
fn only_a_long_sum_of_expandable_words_is_weighed() {
    let digits_of = |count: u64, tape: Expandable| {
        let mut run = Recorder::new(16, CMUX).reading(tape);
        let sum = weighted(&mut run, 5, 15, (0..count).map(|index| (index * 7, 1 + index % 13)));
        digits(&run.check(&mut [sum]))
    };
    assert_eq!(digits_of(400, Expandable::default()), 16);
    assert_eq!(digits_of(400, Expandable::all_but(std::iter::once(100..103))), 16);
    assert_eq!((digits_of(4, Expandable::default()), digits_of(60, Expandable::none())), (0, 0));
}

#[test]
fn digits_that_would_not_fit_are_lifted_again() {
    let lifts_within = |memory_bytes| {
        let mut run = Recorder::new(16, Target { memory_bytes, ..CMUX });
        let terms = |row: u64| (0..250).map(move |index| (mask(16) - index, 1 + (index + row) % 13));
        let sums: Vec<_> = (0..4).map(|row| weighted(&mut run, row, 31, terms(row))).collect();
        let mut products: Vec<_> =
            (0..4).map(|row| run.binary(Binary::Mul, sums[row], sums[(row + 1) % 4])).collect();
        let plan = run.check(&mut products);
        assert!(digits(&plan) >= 64 && plan.peak_bytes() <= memory_bytes);
        plan.bootstraps()
    };
    assert!(lifts_within(10 << 20) > lifts_within(1 << 30));
}
