//! Counts: the choices that drive them, tall sums, links, and the functions that are read from their tables.

use crate::harness::*;
use juliet_circuit::{Binary, Unary};
use juliet_params::cmux::SELECTOR_BYTES;
use juliet_params::{Sign, Work};
use juliet_plan::Plan;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// Records sums of the kinds that queries and models have.
struct Sums {
    run: Recorder,
    random: TestRng,
    inputs: Vec<Known>,
}

impl Sums {
    fn new(width: u32, seed: u8) -> Self {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        Self { run: Recorder::new(width, CMUX), random, inputs: Vec::new() }
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.random.next_u64() % bound
    }

    /// An input of so many bits, which is often at an end of its range.
    fn field(&mut self, bits: u32) -> Known {
        let value = [0, u64::MAX, self.random.next_u64(), self.random.next_u64()][self.below(4) as usize];
        let input = self.run.input(value);
        self.run.with(Binary::And, input, juliet_params::mask(bits))
    }

    fn some_field(&mut self) -> Known {
        if self.inputs.is_empty() || self.below(3) > 0 {
            let bits = 1 + self.below(9) as u32;
            let field = self.field(bits);
            self.inputs.push(field);
            return field;
        }
        let index = self.below(self.inputs.len() as u64);
        self.inputs[index as usize]
    }

    /// Of either sign, and of up to `bits` bits.
    fn weight(&mut self, bits: u32) -> u64 {
        self.below(2 << bits).wrapping_sub(1 << bits)
    }

    fn condition(&mut self) -> Known {
        let (field, bound) = (self.some_field(), self.below(12));
        let op = [Binary::Less(Sign::Unsigned), Binary::Equal][self.below(2) as usize];
        self.run.with(op, field, bound)
    }

    fn addend(&mut self, depth: u32, bits: u32) -> Known {
        let (field, weight) = (self.some_field(), self.weight(bits));
        match self.below(if depth == 0 { 3 } else { 11 }) {
            0 | 1 => self.run.constant(weight),
            2 => self.run.with(Binary::Mul, field, weight),
            3 => {
                let other = self.addend(depth - 1, bits);
                self.run.binary(Binary::Sub, other, field)
            }
            4 => {
                let other = self.some_field();
                self.run.binary(Binary::Mul, field, other)
            }
            5 => {
                let mut entry = || self.addend(0, bits);
                let entries: Vec<_> = (0..2 + weight % 20).map(|_| entry()).collect();
                self.run.lookup(field, &entries)
            }
            6 => {
                let tree = self.addend(depth - 1, 1);
                self.run.with(Binary::Equal, tree, weight % 2)
            }
            7 => {
                let ones = self.run.unary(Unary::CountOnes, field);
                self.run.with(Binary::Add, ones, weight)
            }
            _ => {
                let (condition, arms) = (self.condition(), [(); 2].map(|()| self.addend(depth - 1, bits)));
                self.run.select(condition, arms[0], arms[1])
            }
        }
    }

    /// `total`, updated in one of the ways that a loop's body may be written.
    fn updated(&mut self, total: Known, depth: u32, bits: u32) -> Known {
        match self.below(if depth == 0 { 2 } else { 4 }) {
            op @ (0 | 1) => {
                let addend = self.addend(depth, bits);
                self.run.binary([Binary::Add, Binary::Sub][op as usize], total, addend)
            }
            form => {
                let (condition, yes) = (self.condition(), self.updated(total, depth - 1, bits));
                let no = if form == 2 { total } else { self.updated(total, depth - 1, bits) };
                self.run.select(condition, yes, no)
            }
        }
    }

    fn function_of(&mut self, sum: Known) -> Known {
        let (bound, zero) = (self.weight(6), self.run.constant(0));
        match self.below(6) {
            0 => sum,
            1 => self.run.with(Binary::Less(Sign::Signed), sum, bound),
            2 => self.run.with(Binary::Equal, sum, bound),
            3 => self.run.binary(Binary::Mul, sum, sum),
            4 => self.run.with(Binary::ShiftRight(Sign::Signed), sum, 5),
            _ => {
                let is_negative = self.run.binary(Binary::Less(Sign::Signed), sum, zero);
                self.run.select(is_negative, zero, sum)
            }
        }
    }

    fn total(&mut self, rows: u64, mut addend: impl FnMut(&mut Self) -> Known) -> Known {
        let zero = self.run.constant(0);
        (0..rows).fold(zero, |total, _| {
            let addend = addend(self);
            self.run.binary(Binary::Add, total, addend)
        })
    }

    fn guarded_field(&mut self, bits: u32) -> Known {
        let (flag, field, zero) = (self.field(1), self.field(bits), self.run.constant(0));
        self.run.select(flag, field, zero)
    }

    fn plan(mut self, mut roots: Vec<Known>) -> Plan {
        self.run.check(&mut roots)
    }
}

#[test]
fn random_sums_and_functions_of_them_hold() {
    for seed in 0..160 {
        let mut sums = Sums::new(WIDTHS[usize::from(seed % 4)], seed);
        let (rows, depth, bits) = (1 + sums.below(24), sums.below(4) as u32, sums.below(11) as u32);
        let mut totals = vec![sums.run.constant(0); 1 + sums.below(2) as usize];
        for _ in 0..rows {
            totals.iter_mut().for_each(|total| *total = sums.updated(*total, depth, bits));
        }
        let roots = totals.into_iter().map(|total| sums.function_of(total)).collect();
        sums.plan(roots);
    }
}

#[test]
fn tall_sums_hold_at_their_extremes() {
    for (seed, width, rows, value) in
        [(1, 32, 700, u64::MAX), (2, 16, 1500, u64::MAX), (3, 32, 400, 0x5a5a_a5a5)]
    {
        let mut sums = Sums::new(width, seed);
        let (zero, weight) = (sums.run.constant(0), [1, u64::MAX, 37][usize::from(seed - 1)]);
        let total = sums.total(rows, |sums| {
            let (flag, field) = (sums.run.input(1), sums.run.input(value));
            let (flag, field) =
                (sums.run.with(Binary::And, flag, 1), sums.run.with(Binary::Mul, field, weight));
            sums.run.select(flag, field, zero)
        });
        sums.plan(vec![total]);
    }
}

#[test]
fn a_count_that_outgrows_its_noise_goes_on_in_links_whatever_is_read_of_it() {
    for seed in 0..8 {
        let mut sums = Sums::new(16, seed);
        let total = sums.total(900, |sums| {
            let (field, wanted) = (sums.field(6), sums.below(2) * 63);
            sums.run.with(Binary::Equal, field, wanted)
        });
        let root = sums.function_of(total);
        let lifts = sums.plan(vec![root]).bootstraps();
        assert!((10..60).contains(&lifts), "{lifts}");
    }
}

#[test]
fn a_comparison_of_a_narrow_sum_is_read_from_its_table() {
    let mut sums = Sums::new(16, 0);
    let total = sums.total(40, |sums| sums.guarded_field(3));
    let is_less = sums.run.with(Binary::Less(Sign::Unsigned), total, 77);
    assert_eq!(sums.plan(vec![is_less]).bootstraps(), 0);
}

#[test]
fn decision_trees_drive_a_count_and_lift_only_its_carries() {
    fn tree(sums: &mut Sums, features: &[Known], depth: u32) -> Known {
        let (feature, number) = (features[sums.below(features.len() as u64) as usize], sums.weight(7));
        if depth == 0 {
            return sums.run.constant(number);
        }
        let test = sums.run.with(Binary::Less(Sign::Unsigned), feature, number & 255);
        let arms = [(); 2].map(|()| tree(sums, features, depth - 1));
        sums.run.select(test, arms[0], arms[1])
    }
    let mut sums = Sums::new(16, 0);
    let features: Vec<_> = (0..20).map(|_| sums.field(8)).collect();
    let total = sums.total(40, |sums| tree(sums, &features, 3));
    let plan = sums.plan(vec![total]);
    assert!(plan.bootstraps() <= 10 && plan.work() < Work::LIFT * 40, "{:?}", plan.work());
}

#[test]
fn updates_under_nested_guards_cost_what_their_tree_does() {
    fn descend(sums: &mut Sums, features: &[Known], path: Known, total: Known, depth: u32) -> Known {
        let (feature, number) = (features[sums.below(features.len() as u64) as usize], sums.weight(7));
        if depth == 0 {
            let updated = sums.run.with(Binary::Add, total, number | 1);
            return sums.run.select(path, updated, total);
        }
        let test = sums.run.with(Binary::Less(Sign::Unsigned), feature, number & 255);
        [test, sums.run.with(Binary::Xor, test, 1)].into_iter().fold(total, |total, condition| {
            let path = sums.run.binary(Binary::And, path, condition);
            descend(sums, features, path, total, depth - 1)
        })
    }
    let mut sums = Sums::new(16, 0);
    let features: Vec<_> = (0..20).map(|_| sums.field(8)).collect();
    let (always, zero) = (sums.run.constant(1), sums.run.constant(0));
    let total = (0..40).fold(zero, |total, _| descend(&mut sums, &features, always, total, 3));
    let plan = sums.plan(vec![total]);
    assert!(plan.work() < Work::LIFT * 50, "{:?}", plan.work());
}

#[test]
fn sums_over_the_same_rows_go_abreast() {
    let (mut sums, rows) = (Sums::new(16, 0), 400);
    let (mut totals, zero) = (vec![sums.run.constant(0); 4], sums.run.constant(0));
    for row in 0..rows {
        let (group, value) = (sums.run.input(row % 5), sums.field(12));
        for (number, total) in (0..).zip(&mut totals) {
            let is_member = sums.run.with(Binary::Equal, group, number);
            let addend = sums.run.select(is_member, value, zero);
            *total = sums.run.binary(Binary::Add, *total, addend);
        }
    }
    let long = sums.plan(totals);
    let expansions = long.steps().filter(|step| matches!(step, juliet_plan::Step::Expand { .. })).count();
    assert_eq!(expansions as u64, rows * 4);
    assert!(long.peak_bytes() < 100 * SELECTOR_BYTES, "{}", long.peak_bytes());
    assert!(long.bootstraps() < 2 * rows, "{}", long.bootstraps());
}

#[test]
fn a_count_may_index_a_long_array_of_inputs() {
    for rows in [12, 30, 60] {
        let mut sums = Sums::new(64, 0);
        let cells = sums.run.inputs((0..8192u64).map(|cell| cell.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 7));
        let total = sums.total(rows, |sums| sums.guarded_field(2));
        let centred = sums.run.with(Binary::Sub, total, rows);
        let index = sums.run.with(Binary::And, centred, 8191);
        let found = sums.run.lookup(index, &cells);
        let low = sums.run.with(Binary::And, found, 15);
        sums.plan(vec![low]);
    }
}

/// Each round's multiple is read by 16 arms, so following it into the rounds before would never end.
#[test]
fn a_tree_of_choices_ends_at_a_multiple_that_its_arms_share() {
    let mut sums = Sums::new(8, 0);
    let mut word = sums.field(8);
    for _ in 0..8 {
        let multiple = sums.run.with(Binary::Mul, word, 3);
        let mut arm = || {
            let (first, last) = (sums.field(2), sums.field(2));
            let difference = sums.run.binary(Binary::Sub, first, multiple);
            sums.run.binary(Binary::Add, difference, last)
        };
        let mut arms: Vec<_> = (0..16).map(|_| arm()).collect();
        while arms.len() > 1 {
            let (flag, yes, no) = (sums.field(1), arms.remove(0), arms.remove(0));
            arms.push(sums.run.select(flag, yes, no));
        }
        word = arms[0];
    }
    sums.plan(vec![word]);
}
