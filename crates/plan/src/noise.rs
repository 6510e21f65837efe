//! An upper bound on the noise in each bit of the `cmux` engine. `docs/security.md` derives it.
//!
//! Nearly all noise comes from CMUXes. Each adds its input's digits times its *selector's* error, a product of two
//! random numbers, whose tail is far heavier than a Gaussian's. Errors through independent selectors average that out.
//! Errors through one [`Family`] do not. So one variance cannot say whether a bit is safe, and a [`Noise`] keeps two
//! weights: that of all CMUX errors in the bit, and the most that can hang on one Gaussian of any family.
//! [`safe_weight`] turns the pair into a verdict by Chernoff's bound.
//!
//! The rules hold for any secret data, and for a packed ciphertext they bound every coefficient:
//!
//! | Step | Its result's weights |
//! | --- | --- |
//! | CMUX | It passes on one arm's error, and we cannot know which: the greater of the two, plus 1 |
//! | Exclusive or | Both errors. Those through a shared family may be one and the same, so there the weights `a` and `b` give `(√a + √b)²`; others give `a + b` |
//! | Pack, extract | The greatest of its operands' |
//! | Lift | None: a bootstrap forgets its input's error |
//!
//! A weight for each family would make every step as slow as the plan is long. A `Noise` keeps two summaries in its
//! place: weights by family number modulo a prime, and the span of those numbers. Either can only show that two
//! bits share no family, so the bound errs upward.

use juliet_params::noise::{
    CMUX_VARIANCE, LIFT_SHARE, LOG2_FAILURE, PACK_DEVIATION, SIBLING_SHARE, SWITCH_VARIANCE,
};
use std::sync::LazyLock;

/// The most that errors from outside CMUXes may amount to.
const MOST_DEVIATION: f32 = 1.0 / 4096.0;
/// A Gaussian strays this many deviations with probability under 2^-137.
const DEVIATIONS: f64 = 13.6;
/// What is left of the promise beside that.
const LOG2_TAIL: f64 = LOG2_FAILURE - 0.01;
/// Shares are in quarters of a weight.
const WHOLE_SHARE: u16 = 4;
const GREATEST_SHARE: u16 = if LIFT_SHARE > SIBLING_SHARE { LIFT_SHARE } else { SIBLING_SHARE };
/// Families are told apart modulo this prime. Those that collide count as one, which only overstates.
const BUCKETS: usize = 31;

/// For each weight that hangs on one Gaussian, the greatest safe weight in all.
static SAFE_WEIGHT: LazyLock<Vec<u16>> = LazyLock::new(|| {
    (0..=u16::MAX)
        .map(safe_weight)
        .enumerate()
        .take_while(|&(heaviest, all)| usize::from(all) >= heaviest)
        .map(|(_, all)| all)
        .collect()
});

/// Selectors whose errors may be correlated: the one that a lift makes, or the siblings of one expansion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Family {
    /// Families are numbered through a run, in the order of its plans.
    number: u64,
    /// How much of a CMUX's weight can hang on one Gaussian of the family's errors.
    share: u16,
}

impl Family {
    /// That of a lift.
    pub fn lifted(number: u64) -> Self {
        Self { number, share: LIFT_SHARE }
    }

    /// That of an expansion.
    pub fn expanded(number: u64) -> Self {
        Self { number, share: SIBLING_SHARE }
    }

    fn bucket(self) -> usize {
        (self.number % BUCKETS as u64) as usize
    }
}

/// A bound on the error in one bit, whatever the secret data are.
///
/// A weight is a variance in units of [`CMUX_VARIANCE`].
#[derive(Clone, Debug, PartialEq)]
pub struct Noise {
    /// The weight of all CMUX errors.
    total: u16,
    /// The most that any one family weighs, times its share.
    heaviest: u16,
    /// The weight of the families in each bucket.
    by_family: [u16; BUCKETS],
    /// No family outside `oldest..=newest` has any weight.
    oldest: u64,
    newest: u64,
    /// Of the errors of encryption, bootstrapping and packing, taken as wholly correlated.
    deviation: f32,
}

impl Noise {
    /// A bit that has been through no CMUX.
    pub const fn fresh(deviation: f32) -> Self {
        Self { total: 0, heaviest: 0, by_family: [0; BUCKETS], oldest: u64::MAX, newest: 0, deviation }
    }

    /// A bit of which it is only known that it can be bootstrapped.
    pub(crate) const fn spent() -> Self {
        Self::fresh(f32::INFINITY)
    }

    /// Some bits, once they are packed.
    pub fn packed<'a>(bits: impl IntoIterator<Item = &'a Self>) -> Self {
        let noisiest = bits.into_iter().fold(Self::fresh(0.0), |noisiest, bit| noisiest.either(bit));
        Self { deviation: noisiest.deviation + PACK_DEVIATION, ..noisiest }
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
        for ((weight, &a), &b) in sum.by_family.iter_mut().zip(&self.by_family).zip(&other.by_family) {
            *weight = joined(a, b, overlap(a, b));
            overlaps += overlap(a, b);
        }
        // The buckets' cross terms and that of the totals are both bounds, so the lesser holds.
        sum.total = joined(self.total, other.total, overlaps.min(overlap(self.total, other.total)));
        if may_share {
            let heaviest = joined(self.heaviest, other.heaviest, overlap(self.heaviest, other.heaviest));
            let fullest = sum.by_family.into_iter().max().unwrap_or(0).min(sum.total);
            sum.heaviest = heaviest.min(fullest.saturating_mul(GREATEST_SHARE));
        }
        sum
    }

    /// The result of a CMUX, which keeps the error of the arm that it picks.
    pub fn cmux(selector: Family, if_true: &Self, if_false: &Self) -> Self {
        if_true.either(if_false).through(selector)
    }

    /// Whether bootstrapping or decrypting this bit keeps the promise, even once it is packed on a kept tape.
    pub fn is_safe(&self) -> bool {
        self.has_room_for(0, 0)
    }

    /// Whether it would still be safe after `cmuxes` more, of which at most `repeats` are on one selector.
    pub(crate) fn has_room_for(&self, cmuxes: u16, repeats: u16) -> bool {
        let heaviest = self.heaviest.saturating_add(repeats.saturating_mul(GREATEST_SHARE));
        let most = SAFE_WEIGHT.get(usize::from(heaviest.div_ceil(WHOLE_SHARE)));
        self.deviation + PACK_DEVIATION <= MOST_DEVIATION
            && most.is_some_and(|&most| self.total.saturating_add(cmuxes) <= most)
    }

    /// The most that `family` weighs, times its share.
    pub(crate) fn share_of(&self, family: Family) -> u16 {
        let in_bucket = self.by_family[family.bucket()].saturating_mul(family.share);
        if (self.oldest..=self.newest).contains(&family.number) { self.heaviest.min(in_bucket) } else { 0 }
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
            by_family: std::array::from_fn(|bucket| self.by_family[bucket].max(other.by_family[bucket])),
            oldest: self.oldest.min(other.oldest),
            newest: self.newest.max(other.newest),
            deviation: self.deviation.max(other.deviation),
        }
    }

    /// After one more CMUX on a selector of `family`.
    fn through(mut self, family: Family) -> Self {
        self.heaviest = self.heaviest.max(self.share_of(family).saturating_add(family.share));
        self.by_family[family.bucket()] = self.by_family[family.bucket()].saturating_add(1);
        self.total = self.total.saturating_add(1);
        (self.oldest, self.newest) = (self.oldest.min(family.number), self.newest.max(family.number));
        self
    }
}

/// The greatest total weight that Chernoff's bound allows when no more than `heaviest` hangs on one Gaussian.
///
/// What hangs on one is that Gaussian times another, with the moment generating function
/// `(1 - variance · t²)^(-1/2)`. Its logarithm is convex in the variance, so a total weight is
/// most dangerous when it is dealt to as few Gaussians as it can be.
fn safe_weight(heaviest: u16) -> u16 {
    let heaviest = f64::from(heaviest.max(1));
    let margin = 0.25 - DEVIATIONS * f64::from(MOST_DEVIATION);
    let one_side = (LOG2_TAIL - 1.0) * std::f64::consts::LN_2;
    let allowed = |t: f64| {
        let per_gaussian = -0.5 * (1.0 - heaviest * CMUX_VARIANCE * t * t).ln();
        heaviest * (one_side + t * margin - SWITCH_VARIANCE * t * t / 2.0) / per_gaussian
    };
    // Any t gives a true bound; past the function's pole it gives NaN, which `max` skips.
    (40..90).map(|step| allowed(f64::from(step) * 10.0)).fold(0.0, f64::max) as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chain(selectors: impl Iterator<Item = u64>) -> Noise {
        selectors
            .fold(Noise::fresh(0.0), |noise, id| Noise::cmux(Family::lifted(id), &noise, &Noise::fresh(0.0)))
    }

    fn longest_safe(selector: impl Fn(u64) -> u64) -> u64 {
        (1..).find(|&length| !chain((0..length).map(&selector)).is_safe()).unwrap() - 1
    }

    #[test]
    fn a_reused_selector_is_allowed_far_less_than_its_variance_suggests() {
        let (one, distinct) = (longest_safe(|_| 0), longest_safe(|index| index));
        assert!(one >= 180 && distinct > 10 * one, "{one} {distinct}");
        let gaussian = ((0.25f64 / 13.1).powi(2) - SWITCH_VARIANCE) / CMUX_VARIANCE;
        assert!((distinct as f64) < gaussian);
    }

    /// Integrates the tail over the selector's own error, with no use of Chernoff's bound.
    #[test]
    fn the_longest_chain_on_one_selector_keeps_the_promise() {
        let log2_failure = |length: u64| {
            let density = |x: f64| (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt();
            let given = |error: f64| {
                // Half of the weight hangs on each of two Gaussians, so their length has Rayleigh's density.
                let variance = length as f64 * CMUX_VARIANCE * error * error / 2.0;
                let z = 0.25 / (SWITCH_VARIANCE + variance).sqrt();
                error * (-error * error / 2.0).exp() * 2.0 * density(z) / z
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
    fn siblings_weigh_as_one_selector() {
        let length = |family: fn(u64) -> Family| {
            let step = |noise: &Noise| Some(Noise::cmux(family(0), noise, noise)).filter(Noise::is_safe);
            std::iter::successors(Some(Noise::fresh(0.0)), step).count()
        };
        let (lifted, expanded) = (length(Family::lifted), length(Family::expanded));
        assert!(lifted < expanded && expanded <= 2 * lifted, "{lifted} {expanded}");
    }
}
