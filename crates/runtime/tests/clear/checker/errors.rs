//! The errors in one bit, and the chance that they flip it.

use juliet_params::noise::{CMUX_VARIANCE, PACK_DEVIATION, SWITCH_VARIANCE};
use std::cmp::Ordering;
use std::f64::consts::LN_2;

/// A Gaussian strays this many deviations with a chance under two to the power beside it.
const STRAY: (f64, f64) = (13.6, -137.0);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Family {
    pub number: u32,
    /// The top eigenvalue of a weight of 1, in quarters of [`CMUX_VARIANCE`].
    pub share: u16,
}

/// Bounds that hold for any data. Both lists are in order of their keys.
#[derive(Clone, Default)]
pub struct Errors {
    /// By source, which is known by its family's number above its own.
    amplitudes: Vec<(u64, f64)>,
    weights: Vec<(Family, f64)>,
    total_weight: f64,
    /// Of all that is from no CMUX, taken as wholly correlated.
    deviation: f64,
}

impl Errors {
    pub fn fresh(deviation: f32) -> Self {
        Self { deviation: deviation.into(), ..Self::default() }
    }

    pub fn packed(&self) -> Self {
        Self { deviation: self.deviation + f64::from(PACK_DEVIATION), ..self.clone() }
    }

    /// After the CMUX `source`, whose selector is of `family`.
    pub fn selected(a: &Self, b: &Self, source: u32, family: Family) -> Self {
        let mut amplitudes = merged(&a.amplitudes, &b.amplitudes, |_, a, b| a.max(b));
        let mut weights = merged(&a.weights, &b.weights, |_, a, b| a.max(b));
        add_one(&mut amplitudes, u64::from(family.number) << 32 | u64::from(source));
        add_one(&mut weights, family);
        let total_weight = a.total_weight.max(b.total_weight) + 1.0;
        Self { amplitudes, weights, total_weight, deviation: a.deviation.max(b.deviation) }
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut products = Vec::<(u32, f64)>::new();
        let amplitudes = merged(&self.amplitudes, &other.amplitudes, |source, a, b| {
            let family = (source >> 32) as u32;
            match products.last_mut() {
                Some((last, sum)) if *last == family => *sum += a * b,
                _ => products.push((family, a * b)),
            }
            a + b
        });
        let mut all_shared = 0.0;
        let weights = merged(&self.weights, &other.weights, |family, a, b| {
            let found = products.binary_search_by_key(&family.number, |&(number, _)| number);
            let shared = found.map_or(0.0, |at| products[at].1).min((a * b).sqrt());
            all_shared += shared;
            a + b + 2.0 * shared
        });
        let (a, b) = (self.total_weight, other.total_weight);
        let total_weight = a + b + 2.0 * all_shared.min((a * b).sqrt());
        Self { amplitudes, weights, total_weight, deviation: self.deviation + other.deviation }
    }

    /// A bound on the logarithm of the chance that a bootstrap or a decryption misreads the bit.
    ///
    /// Given the selectors, the error is Gaussian, with a variance that is a quadratic form in their errors. If that
    /// form has the eigenvalues `λ`, the error's moment generating function is `Π (1 - λt²)^(-1/2)`. Its logarithm is
    /// convex in each `λ`, so it is at its worst when all are as large as they can be.
    pub fn log2_failure(&self) -> f64 {
        self.chernoff(SWITCH_VARIANCE, (0.25 - STRAY.0 * self.deviation).max(0.0))
    }

    /// The same for a weighed digit. Its deviation is the tape's alone, which no selector and no switch depends on.
    pub fn log2_failure_of_digit(&self) -> f64 {
        self.chernoff(SWITCH_VARIANCE + self.deviation.powi(2), 0.25)
    }

    fn chernoff(&self, gaussian_variance: f64, margin: f64) -> f64 {
        let eigenvalue = |&(family, weight): &(Family, f64)| {
            weight.min(self.total_weight) * f64::from(family.share) / 4.0 * CMUX_VARIANCE
        };
        let top = self.weights.iter().map(eigenvalue).fold(f64::MIN_POSITIVE, f64::max);
        let trace = self.total_weight * CMUX_VARIANCE;
        let one_side = |t: f64| {
            -t * margin + gaussian_variance * t * t / 2.0 - trace / (2.0 * top) * (-top * t * t).ln_1p()
        };
        // Any t short of the pole gives a true bound, and the bound is convex in t.
        let (mut low, mut high) = (0.0, (margin / gaussian_variance).min(top.sqrt().recip()));
        for _ in 0..30 {
            let third = (high - low) / 3.0;
            if one_side(low + third) < one_side(high - third) { high -= third } else { low += third }
        }
        ((1.0 + one_side(low) / LN_2).exp2() + STRAY.1.exp2()).log2()
    }
}

fn add_one<K: Ord + Copy>(entries: &mut Vec<(K, f64)>, key: K) {
    match entries.binary_search_by_key(&key, |&(key, _)| key) {
        Ok(at) => entries[at].1 += 1.0,
        Err(at) => entries.insert(at, (key, 1.0)),
    }
}

/// The entries of two lists. `both` gives the value of a key that is in both.
fn merged<K: Ord + Copy>(
    mut a: &[(K, f64)],
    mut b: &[(K, f64)],
    mut both: impl FnMut(K, f64, f64) -> f64,
) -> Vec<(K, f64)> {
    let mut entries = Vec::with_capacity(a.len().max(b.len()) + 1);
    // Two arms mostly have the same history up to some point.
    let alike = a.iter().zip(b).take_while(|(a, b)| a.0 == b.0).count();
    entries.extend(a[..alike].iter().zip(b).map(|(a, b)| (a.0, both(a.0, a.1, b.1))));
    (a, b) = (&a[alike..], &b[alike..]);
    while let ([first, rest_of_a @ ..], [second, rest_of_b @ ..]) = (a, b) {
        let entry;
        (entry, a, b) = match first.0.cmp(&second.0) {
            Ordering::Less => (*first, rest_of_a, b),
            Ordering::Greater => (*second, a, rest_of_b),
            Ordering::Equal => ((first.0, both(first.0, first.1, second.1)), rest_of_a, rest_of_b),
        };
        entries.push(entry);
    }
    entries.extend_from_slice(a);
    entries.extend_from_slice(b);
    entries
}
