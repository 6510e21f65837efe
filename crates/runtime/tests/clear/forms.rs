//! The forms that `cmux` chooses for words: each is taken where it pays, and agrees with word arithmetic.

use crate::harness::*;
use juliet_circuit::text::Listing;
use juliet_circuit::{Binary, Expandable};
use juliet_params::{Costs, EngineKind, Sign, Work};
use proptest::collection::vec;
use proptest::prelude::*;

const LESS: Binary = Binary::Less(Sign::Unsigned);

/// The words after the rewrites, as text.
pub struct Listed(pub String);

impl Listed {
    pub fn of(run: &Recorder, roots: &[Known], engine: EngineKind) -> Self {
        let (mut listing, roots) = (Listing::new(&|_| String::new()), roots.iter().map(|root| root.0));
        run.graph.list(&roots.collect::<Vec<_>>(), &Costs::of(engine), &Expandable::default(), &mut listing);
        Self(listing.finish())
    }

    /// How many words each of these operations makes.
    pub fn count<const N: usize>(&self, names: [&str; N]) -> [usize; N] {
        names.map(|name| self.0.matches(&format!("= {name} ")).count())
    }
}

/// Checks the answers at every width, and hands each listing to `expect`.
pub fn at_every_width(build: impl Fn(&mut Recorder) -> Vec<Known>, expect: impl Fn(&Listed, u32)) {
    for width in WIDTHS {
        let mut run = Recorder::new(width, CMUX);
        let mut roots = build(&mut run);
        expect(&Listed::of(&run, &roots, EngineKind::Cmux), width);
        run.check(&mut roots);
    }
}

pub fn having<const N: usize>(names: [&str; N], counts: [usize; N]) -> impl Fn(&Listed, u32) {
    move |listed, width| assert_eq!(listed.count(names), counts, "{names:?} at {width} bits in\n{}", listed.0)
}

/// A word whose bits select only by lifts.
pub fn computed(run: &mut Recorder, value: u64) -> Known {
    let parts = run.inputs([value ^ 7, 1, 1, 1, 1, 1, 1, 1]);
    let seven = parts[2..].iter().fold(parts[1], |sum, &part| run.binary(Binary::Add, sum, part));
    run.binary(Binary::Xor, parts[0], seven)
}

proptest! {
    #![proptest_config(seeded(12))]

    /// The field is the top of a word, so it has copies of the sign above it.
    #[test]
    fn a_polynomial_of_a_field_is_one_table(value in word(), factors in vec(word(), 3..6)) {
        let polynomial = |run: &mut Recorder| {
            let word = computed(run, value);
            let x = run.with(Binary::ShiftRight(Sign::Signed), word, u64::from(run.width) - 7);
            let horner = |so_far, &factor: &u64| {
                let sum = run.with(Binary::Add, so_far, factor | 1);
                run.binary(Binary::Mul, sum, x)
            };
            vec![factors.iter().fold(x, horner)]
        };
        at_every_width(polynomial, having(["table", "mul"], [1, 0]));
    }

    #[test]
    fn a_loop_with_two_results_is_two_tables(value in word()) {
        let square_root = |run: &mut Recorder| {
            let word = computed(run, value);
            let (mut rest, mut root) = (run.with(Binary::And, word, 0x3ff), run.constant(0));
            for place in [256, 64, 16, 4, 1] {
                let (trial, half) = (run.with(Binary::Add, root, place), run.with(Binary::ShiftRight(Sign::Unsigned), root, 1));
                let (too_large, less) = (run.binary(LESS, rest, trial), run.binary(Binary::Sub, rest, trial));
                let more = run.with(Binary::Add, half, place);
                (rest, root) = (run.select(too_large, rest, less), run.select(too_large, half, more));
            }
            vec![root, rest]
        };
        at_every_width(square_root, having(["table", "less"], [2, 0]));
    }

    #[test]
    fn narrow_words_share_an_index_and_equal_cones_keep_their_own(values in vec((word(), word()), 3)) {
        let quotients = |run: &mut Recorder| {
            let quotient = |&(a, b): &(u64, u64)| {
                let (a, b) = (computed(run, a), computed(run, b));
                let (a, b) = (run.with(Binary::And, a, 0x7e), run.with(Binary::And, b, 15));
                run.binary(Binary::Div(Sign::Unsigned), a, b)
            };
            values.iter().map(quotient).collect()
        };
        at_every_width(quotients, having(["table", "div"], [3, 0]));
    }

    #[test]
    fn only_the_needed_bits_of_a_wide_word_are_an_index(value in word()) {
        let low_byte = |run: &mut Recorder| {
            let x = computed(run, value);
            let fifth_power = (1..5).fold(x, |power, _| run.binary(Binary::Mul, power, x));
            vec![run.with(Binary::And, fifth_power, 0xff)]
        };
        at_every_width(low_byte, having(["table of 256", "mul"], [1, 0]));
    }

    /// Each difference is known to be small, and yet only the low bits of what it is taken from are needed.
    #[test]
    fn bits_that_a_range_clears_stay_clear(values in [word(), word()]) {
        let both = |run: &mut Recorder| {
            let small = values.map(|value| {
                let x = computed(run, value);
                let x = run.with(Binary::And, x, 0x3f);
                let square = run.binary(Binary::Mul, x, x);
                let rest = run.with(Binary::Rem(Sign::Unsigned), square, 13);
                let square = run.binary(Binary::Mul, rest, rest);
                let rest = run.with(Binary::Rem(Sign::Unsigned), square, 11);
                let raised = run.with(Binary::Add, rest, 32);
                let (other, high) = (run.input(value), run.with(Binary::Or, x, !0x3f));
                let chosen = run.with(Binary::And, other, 1);
                let raised = run.binary(Binary::Add, raised, chosen);
                let flipped = run.unary(UNARIES[0], high);
                let cube = (1..3).fold(flipped, |power, _| run.binary(Binary::Mul, power, flipped));
                [run.with(Binary::Sub, raised, 32), run.with(Binary::Rem(Sign::Unsigned), cube, 7)]
            });
            vec![run.binary(Binary::And, small[0][0], small[1][0]), small[0][1]]
        };
        at_every_width(both, having(["rem"], [0]));
    }

    #[test]
    fn a_lookup_among_constants_is_a_table(entries in vec(word(), 20..250), index in word()) {
        let lookups = |run: &mut Recorder| {
            let entries: Vec<_> = entries.iter().map(|&entry| run.constant(entry)).collect();
            run.inputs([index, index % 256]).into_iter().map(|index| run.lookup(index, &entries)).collect()
        };
        at_every_width(lookups, having(["table", "lookup"], [2, 0]));
    }

    #[test]
    fn an_affine_table_takes_no_selector(basis in vec(word(), 7), index in word()) {
        for width in WIDTHS {
            let mut run = Recorder::new(width, CMUX);
            let entry = |at: usize| (0..6).filter(|place| at >> place & 1 == 1).fold(basis[6], |sum, place| sum ^ basis[place]);
            let entries: Vec<_> = (0..64).map(|at| run.constant(entry(at))).collect();
            let index = run.input(index);
            let index = run.with(Binary::And, index, 63);
            let mut found = [run.lookup(index, &entries)];
            having(["table", "lookup"], [0, 0])(&Listed::of(&run, &found, EngineKind::Cmux), width);
            prop_assert_eq!(run.check(&mut found).work(), Work::FREE);
        }
    }

    /// Cases come in any order and more than once, and one may be zero.
    #[test]
    fn a_chain_of_tests_on_one_word_is_a_lookup(cases in vec((0..12u64, word()), 0..12), key in 0..14u64, last in word()) {
        let switch = |run: &mut Recorder| {
            let (key, always) = (run.input(key), [(1, 5), (4, 6), (9, 7), (11, 8)]);
            let starts = [run.input(last), run.constant(0)];
            let mut case = |otherwise, &(case, value): &(u64, u64)| {
                let (matches, value) = (run.with(Binary::Equal, key, case), run.input(value));
                run.select(matches, value, otherwise)
            };
            starts.map(|start| cases.iter().chain(&always).fold(start, &mut case)).to_vec()
        };
        at_every_width(switch, having(["lookup", "equal"], [2, 0]));
    }

    #[test]
    fn a_sum_that_may_stop_early_is_one_sum(start in word(), steps in vec((word(), 0..6u64, any::<bool>()), 6..12)) {
        let total = |run: &mut Recorder| {
            let mut sums = vec![run.input(start)];
            for &(step, _, is_added) in &steps {
                let (step, last) = (run.input(step), sums[sums.len() - 1]);
                sums.push(run.binary(if is_added { Binary::Add } else { Binary::Sub }, last, step));
            }
            let mut chosen = sums.pop().unwrap();
            for (&(_, stop, is_added), exit) in steps.iter().zip(sums).rev() {
                let condition = run.input(if is_added { stop } else { u64::from(stop == 0) });
                chosen = if is_added { run.select(condition, chosen, exit) } else { run.select(condition, exit, chosen) };
            }
            vec![chosen]
        };
        at_every_width(total, having(["and"], [steps.len() - 2]));
    }

    #[test]
    fn a_cell_at_a_running_index_is_selected(values in vec(word(), 4..9)) {
        let greatest = |run: &mut Recorder| {
            let (cells, mut best) = (Vec::from_iter(values.iter().map(|&value| run.input(value))), run.constant(0));
            for (place, &cell) in (0..).zip(&cells).skip(1) {
                let (so_far, place) = (run.lookup(best, &cells), run.constant(place));
                let is_greater = run.binary(Binary::Less(Sign::Unsigned), so_far, cell);
                best = run.select(is_greater, place, best);
            }
            let others = Vec::from_iter(cells.iter().rev().copied());
            vec![best, run.lookup(best, &cells), run.lookup(best, &others)]
        };
        at_every_width(greatest, having(["lookup"], [1]));
    }

    /// The sums run past the bound, in a chain or a lookup, from two words that are themselves sums.
    #[test]
    fn a_choice_among_linear_forms_is_a_sum_of_products(
        start in vec(word(), 5),
        steps in vec((word(), 0..3usize), 24..40),
        n in 0..44u64,
        by_lookup in any::<bool>(),
    ) {
        let chosen = |run: &mut Recorder| {
            let (words, n) = (run.inputs(start.iter().copied()), run.input(n));
            let sum = run.binary(Binary::Add, words[0], words[1]);
            let mut terms = vec![run.binary(Binary::Add, sum, words[2]), run.binary(Binary::Sub, words[3], words[4])];
            for &(number, kind) in &steps {
                let (a, b) = (terms[terms.len() - 2], terms[terms.len() - 1]);
                let b = run.with([Binary::Mul, Binary::Add, Binary::ShiftLeft][kind], b, number % 4 + 3);
                terms.push(run.binary(if number % 2 == 0 { Binary::Add } else { Binary::Sub }, a, b));
            }
            if by_lookup {
                return vec![run.lookup(n, &terms)];
            }
            let choose = |so_far, (place, &term)| {
                let wanted = run.with(Binary::Equal, n, place);
                run.select(wanted, term, so_far)
            };
            vec![(0..).zip(&terms).fold(terms[0], choose)]
        };
        // Bytes have no carries to save.
        let few_sums = |listed: &Listed, width| assert!(width == 8 || listed.count(["add", "sub"]).iter().sum::<usize>() <= 5, "{}", listed.0);
        at_every_width(chosen, few_sums);
    }

    #[test]
    fn updates_at_a_secret_index_are_made_in_place(
        start in vec(word(), 2..5),
        updates in vec((0..6u64, word(), 0..4u64), 12..20),
    ) {
        let totals = |run: &mut Recorder| {
            let mut cells = run.inputs(start.iter().copied());
            for &(index, step, guard) in &updates {
                let op = if step % 3 == 0 { Binary::Sub } else { Binary::Add };
                let (index, step, guard) = (run.input(index), run.input(step), run.input(guard));
                let cell = run.lookup(index, &cells);
                let sum = run.binary(op, cell, step);
                run.store(guard, index, sum, &mut cells);
            }
            cells
        };
        at_every_width(totals, having(["lookup"], [0]));
    }

    #[test]
    fn an_update_of_another_cell_or_a_lone_one_is_left(index in 0..5u64, other in 0..5u64, step in word()) {
        let moved = |run: &mut Recorder| {
            let mut once = [0, 1, 2, 3].map(|cell| computed(run, step ^ cell)).to_vec();
            let mut cells = run.inputs([step, 1, 2, 3]);
            let (index, other, always) = (run.input(index), run.input(other), run.constant(1));
            let mut update = |from, cells: &mut [Known]| {
                let cell = run.lookup(from, cells);
                let sum = run.with(Binary::Add, cell, step | 1);
                run.store(always, index, sum, cells);
            };
            (0..12).for_each(|_| update(other, &mut cells));
            update(index, &mut once);
            [cells, once].concat()
        };
        at_every_width(moved, having(["lookup"], [13]));
    }

    #[test]
    fn arithmetic_on_flags_selects(values in vec(word(), 4)) {
        let blends = |run: &mut Recorder| {
            let (words, one) = (run.inputs(values.iter().copied()), run.constant(1));
            let (flag, x, y) = (run.binary(LESS, words[0], words[1]), words[2], words[3]);
            let (other, difference) = (run.binary(Binary::Sub, one, flag), run.binary(Binary::Sub, x, y));
            let [a, b, c, d] = [(flag, x), (y, other), (flag, difference), (other, difference)].map(|(a, b)| run.binary(Binary::Mul, a, b));
            let zero = run.constant(0);
            let mut roots = [(b, a), (y, c), (d, y)].map(|(a, b)| run.binary(Binary::Add, a, b)).to_vec();
            roots.push(run.binary(Binary::Sub, zero, flag));
            roots
        };
        at_every_width(blends, having(["mul", "add", "sub"], [0, 0, 0]));
    }

    #[test]
    fn a_negated_difference_is_the_other_difference(values in [word(), word()]) {
        let negated = |run: &mut Recorder| {
            let ([x, y], zero) = (values.map(|value| run.input(value)), run.constant(0));
            let difference = run.binary(Binary::Sub, x, y);
            vec![run.binary(Binary::Sub, zero, difference)]
        };
        at_every_width(negated, having(["sub"], [1]));
    }

    /// The shared operand stands on either side, which only a sum may ignore.
    #[test]
    fn an_operation_of_both_arms_is_done_once(values in [word(), word(), word()], flag in 0..2u64) {
        let branches = |run: &mut Recorder| {
            let ([a, x, b], flag) = (values.map(|value| computed(run, value)), run.input(flag));
            let mut either = |op, [a, b]: [(Known, Known); 2]| {
                let [a, b] = [a, b].map(|(left, right)| run.binary(op, left, right));
                run.select(flag, a, b)
            };
            let signed = Binary::Less(Sign::Signed);
            let shared = [(Binary::AddOverflows(Sign::Signed), [(a, x), (x, b)]), (Binary::Sub, [(x, a), (x, b)]), (LESS, [(a, x), (b, x)])];
            shared.into_iter().chain([(signed, [(a, x), (x, b)])]).map(|(op, arms)| either(op, arms)).collect()
        };
        // Two bytes are tabulated instead.
        let once = having(["add_overflows_signed", "sub", "less", "less_signed"], [1, 1, 1, 2]);
        at_every_width(branches, |listed, width| if width > 8 { once(listed, width) });
    }

    #[test]
    fn a_clamped_word_is_narrow(value in word(), low in 0..20u64, high in 64..128u64) {
        let clamped = |run: &mut Recorder| {
            let (x, low, high) = (run.input(value), run.constant(low), run.constant(high));
            let below = run.binary(Binary::Less(Sign::Signed), x, low);
            let raised = run.select(below, low, x);
            let above = run.binary(Binary::Less(Sign::Signed), high, raised);
            vec![run.select(above, high, raised)]
        };
        // A byte is tabulated instead.
        at_every_width(clamped, |listed, width| assert!(width == 8 || listed.0.contains(":7 = select"), "{}", listed.0));
    }
}

#[test]
fn a_whole_word_is_an_index_on_cmux_alone() {
    let mut run = Recorder::new(16, CMUX);
    let x = computed(&mut run, 51234);
    let mut roots = [Binary::Div, Binary::Rem].map(|op| run.with(op(Sign::Signed), x, 77));
    having(["table of 65536"], [2])(&Listed::of(&run, &roots, EngineKind::Cmux), 16);
    having(["table"], [0])(&Listed::of(&run, &roots, EngineKind::Gates), 16);
    run.check(&mut roots);
}

#[test]
fn what_is_cheap_as_it_is_stays() {
    let mut run = Recorder::new(16, CMUX);
    let (x, y, zero) = (run.input(51234), run.input(77), run.constant(0));
    let squares = [x, y].map(|word| run.binary(Binary::Mul, word, word));
    let total = run.binary(Binary::Add, squares[0], squares[1]);
    let negative = run.binary(Binary::Less(Sign::Signed), total, zero);
    let rectified = run.select(negative, zero, total);
    let checksum = (0..16).fold(x, |so_far, _| {
        let (top, shifted) = (run.with(Binary::And, so_far, 0x8000), run.with(Binary::ShiftLeft, so_far, 1));
        let reduced = run.with(Binary::Xor, shifted, 0x1021);
        run.select(top, reduced, shifted)
    });
    let [sum, difference] = [Binary::Add, Binary::Sub].map(|op| run.binary(op, rectified, checksum));
    let either = run.select(negative, sum, difference);
    having(["table", "mul"], [0, 2])(&Listed::of(&run, &[either, checksum], EngineKind::Cmux), 16);
}

#[test]
fn a_long_chain_of_shared_words_is_priced_without_overflow() {
    let mut run = Recorder::new(16, CMUX);
    let (step, mut state) = (run.input(77), run.constant(0));
    for _ in 0..100 {
        let odd = run.with(Binary::And, state, 1);
        let (more, less) = (run.binary(Binary::Add, state, step), run.binary(Binary::Sub, state, step));
        state = run.select(odd, more, less);
        state = run.with(Binary::ShiftRight(Sign::Unsigned), state, 1);
    }
    run.check(&mut [state]);
}
