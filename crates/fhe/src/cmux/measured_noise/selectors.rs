//! The quadratic form behind the bound, read from the decrypted rows of selectors.
//!
//! Given a selector, a CMUX's variance is the squared length of its rows' errors, times the variance of a digit. The
//! form's trace is the mean of that length, and its top eigenvalue is that of the errors' covariance.

use juliet_kernel::Selector;
use juliet_params::cmux::{DEGREE, RANK, SELECTOR, SIBLINGS};
use juliet_params::noise::{BOOTSTRAPPED_DEVIATION, CMUX_VARIANCE, LIFT_SHARE, SIBLING_SHARE};
use rayon::prelude::*;

use super::{SEALERS, Trial, hold, hold_mean, moment, under_each_key, value};
use crate::scheme::Sealer;

const LEVEL_LEN: usize = (RANK + 1) * DEGREE;
/// The top eigenvalue is a mean of squares of one Gaussian, so this many under each key find it to 4%, and it is
/// a third under its bound.
const LIFTS: usize = 384;
const FAMILIES: usize = 32;

/// A selector's errors by level, scaled so that their squares sum to the variance of a CMUX.
fn errors(trial: &Trial, selector: &Selector, value: bool) -> Vec<f64> {
    let digit_deviation = f64::from(1 << SELECTOR.base_log) / 12f64.sqrt();
    let mut errors = Vec::new();
    for (level, weight) in SELECTOR.weights().enumerate() {
        for component in 0..=RANK {
            let mut row = selector.row(component, level).coefficients().to_vec();
            // Without the bit in that component, a row is an encryption of zero.
            row[component * DEGREE] -= f64::from(value) * weight as f64 / 2f64.powi(64);
            let phases = trial.secret.phases(&row);
            errors.extend(phases.iter().map(|&phase| phase as i64 as f64 / 2f64.powi(64) * digit_deviation));
        }
    }
    errors
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn mean<T>(samples: &[T], of: impl Fn(&T) -> f64) -> f64 {
    samples.iter().map(of).sum::<f64>() / samples.len() as f64
}

/// The top eigenvalue of the samples' second moments, by power iteration. Few samples overstate it.
fn top_eigenvalue(samples: &[Vec<f64>]) -> f64 {
    let (mut vector, mut eigenvalue) = (samples[0].clone(), 0.0);
    for _ in 0..24 {
        let length = dot(&vector, &vector).sqrt();
        let shadows: Vec<_> = samples.iter().map(|sample| dot(sample, &vector) / length).collect();
        eigenvalue = moment(&shadows, 2);
        vector.fill(0.0);
        for (sample, shadow) in samples.iter().zip(shadows) {
            vector.iter_mut().zip(sample).for_each(|(sum, error)| *sum += shadow * error);
        }
    }
    eigenvalue
}

fn quarters(count: u16) -> f64 {
    f64::from(count) * CMUX_VARIANCE / 4.0
}

/// The errors of a few CMUXes on a selector, over the deviation that its rows predict.
fn scaled_cmux_errors(trial: &Trial, selector: &Selector, value: bool, errors: &[f64]) -> [f64; 16] {
    let ([zero, one], deviation) = (trial.arms(), dot(errors, errors).sqrt());
    [(); 16].map(|()| trial.error(&trial.keys().cmux(selector, &one, &zero), value) / deviation)
}

/// Rounding the input adds a few percent, which the trace's bound leaves room for.
fn assert_standard_gaussian(what: &str, samples: &[f64]) {
    let (variance, kurtosis) = (moment(samples, 2), moment(samples, 4) / moment(samples, 2).powi(2));
    println!("{what}, over what the rows predict: variance {variance:.3}, kurtosis {kurtosis:.2}");
    assert!((0.9..1.25).contains(&variance) && (2.6..3.6).contains(&kurtosis));
}

#[test]
fn a_lifted_selector_is_within_its_trace_and_its_share() {
    let mut cmuxes = Vec::new();
    let figures = under_each_key(|trial| {
        let lifted = trial.lifted(LIFTS);
        let each = || lifted.par_iter().enumerate().map(|(index, selector)| (selector, value(index)));
        let samples: Vec<_> = each().map(|(selector, value)| errors(trial, selector, value)).collect();
        let scaled =
            |((selector, value), errors): (_, &Vec<_>)| scaled_cmux_errors(trial, selector, value, errors);
        cmuxes.par_extend(each().zip(&samples).flat_map_iter(scaled));
        let bits: Vec<_> = each().map(|(selector, value)| trial.error(selector.bit(), value)).collect();
        (mean(&samples, |errors| dot(errors, errors)), top_eigenvalue(&samples), bits)
    });
    hold_mean("lifted, trace", figures.each_ref().map(|figure| figure.0), CMUX_VARIANCE, 2.0);
    hold_mean("lifted, top eigenvalue", figures.each_ref().map(|figure| figure.1), quarters(LIFT_SHARE), 2.0);
    hold(
        "bootstrapped bit",
        &figures.map(|figure| figure.2),
        f64::from(BOOTSTRAPPED_DEVIATION).powi(2),
        10.0,
    );
    assert_standard_gaussian("lifted, CMUX", &cmuxes);
}

/// The errors of all siblings of a byte, one after another.
fn family_errors(trial: &Trial, family: &[Selector], byte: usize) -> Vec<f64> {
    let of_sibling = |(bit, sibling)| errors(trial, sibling, value(byte * SIBLINGS + bit));
    family.iter().enumerate().flat_map(of_sibling).collect()
}

/// The errors of one level of one sibling.
fn level_of(family: &[f64], bit: usize, level: usize) -> &[f64] {
    &family[(bit * SELECTOR.levels + level) * LEVEL_LEN..][..LEVEL_LEN]
}

#[test]
fn a_family_is_within_its_trace_and_its_share() {
    for sealer in SEALERS {
        let mut cmuxes = Vec::new();
        let figures = under_each_key(|trial| {
            let tape = trial.tape(sealer, 3 * FAMILIES);
            let sample = |byte: usize| {
                let family = trial.family(&tape, byte);
                let errors = family_errors(trial, &family, byte);
                let each = family.iter().zip(errors.chunks(SELECTOR.levels * LEVEL_LEN)).enumerate();
                let scaled = |(bit, (sibling, errors))| {
                    scaled_cmux_errors(trial, sibling, value(byte * SIBLINGS + bit), errors)
                };
                let cmuxes: Vec<_> = each.flat_map(scaled).collect();
                (errors, cmuxes)
            };
            let (samples, scaled): (Vec<_>, Vec<_>) =
                (0..3 * FAMILIES).into_par_iter().step_by(3).map(sample).unzip();
            cmuxes.extend(scaled.concat());
            let energy = |bit, level| {
                mean(&samples, |family| dot(level_of(family, bit, level), level_of(family, bit, level)))
            };
            let traces = (0..SIBLINGS).map(|bit| (0..SELECTOR.levels).map(|level| energy(bit, level)).sum());
            let siblings = samples.iter().flat_map(|family| family.chunks(SELECTOR.levels * LEVEL_LEN));
            let one = top_eigenvalue(&siblings.map(Vec::from).collect::<Vec<_>>());
            (traces.fold(0.0, f64::max), one, top_eigenvalue(&samples) / SIBLINGS as f64)
        });
        let (what, share) = (|what| format!("{sealer:?} tape, {what}"), quarters(SIBLING_SHARE));
        hold_mean(&what("trace of the worst sibling"), figures.map(|figure| figure.0), CMUX_VARIANCE, 3.0);
        hold_mean(&what("top eigenvalue of one sibling"), figures.map(|figure| figure.1), share, 10.0);
        hold_mean(&what("top eigenvalue of all, a use"), figures.map(|figure| figure.2), share, 30.0);
        assert_standard_gaussian(&format!("{sealer:?} tape, CMUX"), &cmuxes);
    }
}

/// Without salts two runs would have the very same errors.
#[test]
fn two_expansions_of_one_byte_are_uncorrelated_and_so_are_levels() {
    let correlations = under_each_key(|trial| {
        let tape = trial.tape(Sealer::Secret, 1);
        let run = |_| family_errors(trial, &trial.family(&tape, 0), 0);
        let runs: Vec<_> = (0..FAMILIES).into_par_iter().map(run).collect();
        let energy = mean(&runs, |run| dot(run, run));
        let between_runs = mean(&runs.windows(2).collect::<Vec<_>>(), |pair| dot(&pair[0], &pair[1]));
        let between_levels = |run: &Vec<f64>| {
            let pair = |bit, level| dot(level_of(run, bit, level), level_of(run, bit, (level + 1) % 3));
            (0..SIBLINGS).flat_map(|bit| (0..3).map(move |level| pair(bit, level))).sum()
        };
        [between_runs / energy, mean(&runs, between_levels) / energy]
    });
    println!("correlation between runs and between levels: {correlations:.3?}");
    assert!(correlations.as_flattened().iter().all(|correlation| correlation.abs() < 0.15));
}
