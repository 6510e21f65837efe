//! An upper bound on the noise in each bit of the `cmux` engine. `docs/security.md` derives it.
//!
//! Nearly all noise comes from CMUXes. Each adds its input's digits times its *selector's* error, a product of two
//! random numbers, whose tail is far heavier than a Gaussian's. Errors through different selectors average that out;
//! errors through one do not. So one variance cannot say whether a bit is safe, and a [`Noise`] keeps two weights: that
//! of all CMUX errors in the bit, and that of the heaviest selector. [`safe_weight`] turns the pair into a verdict by
//! Chernoff's bound.
//!
//! The rules hold for any secret data:
//!
//! | Step | Its result's weights |
//! | --- | --- |
//! | CMUX | It passes on one arm's error, and we cannot know which: the greater of the two, plus 1 |
//! | Exclusive or | Both errors. Those through a shared selector may be one and the same, so there the weights `a` and `b` give `(√a + √b)²`; others give `a + b` |
//! | Count | 1 for each of its CMUXes |
//! | Lift | None: a bootstrap forgets its input's error |
//!
//! A weight for each selector would make every step as slow as the plan is long. A `Noise` keeps two summaries in its
//! place: weights by selector number modulo a prime, and the span of those numbers. Either can only show that two
//! bits share no selector, so the bound errs upward.

use juliet_circuit::CounterLimits;
use juliet_params::noise::{CMUX_VARIANCE, LOG2_FAILURE, SWITCH_VARIANCE};
use std::sync::LazyLock;

/// The largest counters whose digits are always safe.
pub(crate) const COUNTER_LIMITS: CounterLimits = CounterLimits { steps: 768, repeats: 32, bits: 768 };

/// The most that errors from outside CMUXes may amount to.
const MOST_DEVIATION: f32 = 1.0 / 4096.0;
/// A Gaussian strays this many deviations with probability under 2^-137.
const DEVIATIONS: f64 = 13.6;
/// What is left of the promise beside that.
const LOG2_TAIL: f64 = LOG2_FAILURE - 0.01;
/// Selectors are told apart modulo this prime. Those that collide count as one, which only overstates.
const BUCKETS: usize = 31;

/// For each weight of the heaviest selector, the greatest safe weight in all.
static SAFE_WEIGHT: LazyLock<Vec<u16>> = LazyLock::new(|| {
    (0..=u16::MAX)
        .map(safe_weight)
        .enumerate()
        .take_while(|&(heaviest, all)| usize::from(all) >= heaviest)
        .map(|(_, all)| all)
        .collect()
});

/// Numbers the lifts of a run, in the order of the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SelectorId(pub u64);

/// A bound on the error in one bit, whatever the secret data are.
///
/// A weight is a variance in units of [`CMUX_VARIANCE`]. Errors that came through one selector may be one
/// and the same, so a sum adds their amplitudes; errors of different selectors add as variances.
#[derive(Clone, Debug, PartialEq)]
pub struct Noise {
    /// The weight of all CMUX errors.
    total: u16,
    /// The most that any one selector weighs.
    heaviest: u16,
    /// The weight of the selectors in each bucket.
    by_selector: [u16; BUCKETS],
    /// No selector outside `oldest..=newest` has any weight.
    oldest: SelectorId,
    newest: SelectorId,
    /// Of the errors of encryption and bootstrapping, taken as wholly correlated.
    deviation: f32,
}

impl Noise {
    /// A bit that has been through no CMUX.
    pub const fn fresh(deviation: f32) -> Self {
        let (oldest, newest) = (SelectorId(u64::MAX), SelectorId(0));
        Self { total: 0, heaviest: 0, by_selector: [0; BUCKETS], oldest, newest, deviation }
    }

    /// A bit of which it is only known that it can be bootstrapped.
    pub(crate) const fn spent() -> Self {
        Self::fresh(f32::INFINITY)
    }

    /// The digits of a count, which has one CMUX for each of `selectors`.
    pub fn counted(mut selectors: Vec<SelectorId>) -> Self {
        selectors.sort_unstable();
        let mut noise = selectors.iter().fold(Self::fresh(0.0), |noise, &selector| noise.through(selector));
        noise.heaviest = selectors.chunk_by(PartialEq::eq).map(|run| run.len() as u16).max().unwrap_or(0);
        noise
    }

    /// The sum of two bits.
    pub fn xor(&self, other: &Self) -> Self {
        let mut sum = self.either(other);
        sum.deviation = self.deviation + other.deviation;
        if self.total == 0 || other.total == 0 {
            return sum;
        }
        let may_share = self.oldest <= other.newest && other.oldest <= self.newest;
        // The cross term of (√a + √b)².
        let overlap =
            |a: u16, b: u16| if may_share { 2.0 * (f32::from(a) * f32::from(b)).sqrt() } else { 0.0 };
        let joined = |a: u16, b: u16, overlap: f32| a.saturating_add(b).saturating_add(overlap.ceil() as u16);
        let mut overlaps = 0.0;
        for ((weight, &a), &b) in sum.by_selector.iter_mut().zip(&self.by_selector).zip(&other.by_selector) {
            *weight = joined(a, b, overlap(a, b));
            overlaps += overlap(a, b);
        }
        // The buckets' cross terms and that of the totals are both bounds, so the lesser holds.
        sum.total = joined(self.total, other.total, overlaps.min(overlap(self.total, other.total)));
        if may_share {
            let heaviest = joined(self.heaviest, other.heaviest, overlap(self.heaviest, other.heaviest));
            sum.heaviest = heaviest.min(sum.by_selector.into_iter().max().unwrap_or(0)).min(sum.total);
        }
        sum
    }

    /// The result of a CMUX, which keeps the error of the arm that it picks.
    pub fn cmux(selector: SelectorId, if_true: &Self, if_false: &Self) -> Self {
        if_true.either(if_false).through(selector)
    }

    /// Whether bootstrapping or decrypting this bit keeps the promise.
    pub fn is_safe(&self) -> bool {
        self.has_room_for(0)
    }

    /// Whether it would still be safe after `cmuxes` more on any selectors.
    pub(crate) fn has_room_for(&self, cmuxes: u16) -> bool {
        let most = SAFE_WEIGHT.get(usize::from(self.heaviest.saturating_add(cmuxes)));
        self.deviation <= MOST_DEVIATION
            && most.is_some_and(|&most| self.total.saturating_add(cmuxes) <= most)
    }

    /// Whether it would still be safe with `factor` times its weight.
    pub(crate) fn is_safe_times(&self, factor: u16) -> bool {
        let (total, heaviest) = (self.total.saturating_mul(factor), self.heaviest.saturating_mul(factor));
        Self { total, heaviest, deviation: self.deviation * f32::from(factor).sqrt(), ..self.clone() }
            .is_safe()
    }

    /// The bound on the variance of the error.
    pub fn variance(&self) -> f64 {
        ((f64::from(self.total) * CMUX_VARIANCE).sqrt() + f64::from(self.deviation)).powi(2)
    }

    /// A bound for a bit that is one or the other.
    fn either(&self, other: &Self) -> Self {
        Self {
            total: self.total.max(other.total),
            heaviest: self.heaviest.max(other.heaviest),
            by_selector: std::array::from_fn(|bucket| {
                self.by_selector[bucket].max(other.by_selector[bucket])
            }),
            oldest: self.oldest.min(other.oldest),
            newest: self.newest.max(other.newest),
            deviation: self.deviation.max(other.deviation),
        }
    }

    /// After one more CMUX on `selector`.
    fn through(mut self, selector: SelectorId) -> Self {
        let bucket = &mut self.by_selector[(selector.0 % BUCKETS as u64) as usize];
        // What this selector weighs so far, at most.
        let before =
            if (self.oldest..=self.newest).contains(&selector) { self.heaviest.min(*bucket) } else { 0 };
        *bucket = bucket.saturating_add(1);
        self.total = self.total.saturating_add(1);
        self.heaviest = self.heaviest.max(before.saturating_add(1));
        (self.oldest, self.newest) = (self.oldest.min(selector), self.newest.max(selector));
        self
    }
}

/// The greatest total weight that Chernoff's bound allows when no selector weighs more than `heaviest`.
///
/// At worst a selector's errors are one Gaussian times another, with the moment generating function
/// `(1 - variance · t²)^(-1/2)`. Its logarithm is convex in the variance, so a total weight is
/// most dangerous when it is dealt to as few selectors as it can be.
fn safe_weight(heaviest: u16) -> u16 {
    let heaviest = f64::from(heaviest.max(1));
    let margin = 0.25 - DEVIATIONS * f64::from(MOST_DEVIATION);
    let one_side = (LOG2_TAIL - 1.0) * std::f64::consts::LN_2;
    let allowed = |t: f64| {
        let per_selector = -0.5 * (1.0 - heaviest * CMUX_VARIANCE * t * t).ln();
        heaviest * (one_side + t * margin - SWITCH_VARIANCE * t * t / 2.0) / per_selector
    };
    // Any t gives a true bound; past the function's pole it gives NaN, which `max` skips.
    (40..90).map(|step| allowed(f64::from(step) * 10.0)).fold(0.0, f64::max) as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chain(selectors: impl Iterator<Item = u64>) -> Noise {
        selectors.fold(Noise::fresh(0.0), |noise, id| Noise::cmux(SelectorId(id), &noise, &Noise::fresh(0.0)))
    }

    fn longest_safe(selector: impl Fn(u64) -> u64) -> u64 {
        (1..).find(|&length| !chain((0..length).map(&selector)).is_safe()).unwrap() - 1
    }

    #[test]
    fn a_reused_selector_is_allowed_far_less_than_its_variance_suggests() {
        let (one, distinct) = (longest_safe(|_| 0), longest_safe(|index| index));
        assert!(one >= 64 && distinct > 20 * one, "{one} {distinct}");
        let gaussian = ((0.25f64 / 13.1).powi(2) - SWITCH_VARIANCE) / CMUX_VARIANCE;
        assert!((distinct as f64) < gaussian);
    }

    /// Integrates the tail over the selector's own error, with no use of Chernoff's bound.
    #[test]
    fn the_longest_chain_on_one_selector_keeps_the_promise() {
        let log2_failure = |length: u64| {
            let density = |x: f64| (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt();
            let given = |error: f64| {
                let z = 0.25 / (SWITCH_VARIANCE + length as f64 * CMUX_VARIANCE * error * error).sqrt();
                2.0 * density(error) * 2.0 * density(z) / z
            };
            (0..3000).map(|step| given(f64::from(step) / 100.0) / 100.0).sum::<f64>().log2()
        };
        let longest = longest_safe(|_| 0);
        assert!(log2_failure(longest) < LOG2_FAILURE);
        assert!(log2_failure(2 * longest) > LOG2_FAILURE);
    }

    #[test]
    fn shared_errors_add_as_amplitudes_and_others_as_variances() {
        let (a, b) = (chain(0..100), chain(100..200));
        assert_eq!((a.xor(&a).total, a.xor(&b).total), (400, 200));
    }

    #[test]
    fn the_largest_counter_is_safe() {
        let selectors =
            (0..COUNTER_LIMITS.steps).map(|step| SelectorId((step / COUNTER_LIMITS.repeats) as u64));
        assert!(Noise::counted(selectors.collect()).is_safe());
    }
}
