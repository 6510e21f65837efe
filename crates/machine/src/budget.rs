//! Finds the memory budget to advise, where the one given refuses a run or doubles its work.
//!
//! What a run needs depends on where its windows end, and that on the budget. So no size is named until the whole
//! run has been planned in it.

use juliet_params::Work;

use crate::size::{Size, round_up};
use crate::survey::{Purpose, Surveyor, Totals};
use crate::{Cause, Error, Fault, Warning, WarningKind};

/// Any run that can be planned at all fits in this.
const AMPLE_BYTES: u64 = 1 << 50;
/// A size that works is narrowed down until it is this near to one that does not,
const NEAR_ENOUGH: f64 = 1.15;
/// or until plans of about this many steps have been made for it.
const MOST_STEPS: u64 = 1 << 21;
/// The budget that is advised leaves at most this many times the least work.
const TOLERATED: f64 = 1.25;

/// The same refusal, with a size that works. If none does, the error that stands in the way of all.
pub(crate) fn advise(surveyor: Surveyor, fault: Fault, needed_bytes: u64) -> Error {
    let budget_bytes = surveyor.planning.target.memory_bytes;
    let search = || {
        // Often the place that failed is the one that needs the most.
        let first = round_up(needed_bytes.max(budget_bytes + 1));
        let (short, suits) = match trial(surveyor, first)? {
            Some(totals) => (budget_bytes, (first, totals)),
            None => (first, above(first, roomy(surveyor)?.peak_bytes, |size| trial(surveyor, size))?),
        };
        narrowed(short, suits, |size| trial(surveyor, size))
    };
    match search() {
        Ok((needed_bytes, _)) => fault.because(Cause::OverBudget { needed_bytes, budget_bytes }).into(),
        Err(error) => error,
    }
}

/// A warning, if the run that has these `totals` takes at least twice the work that more memory would leave.
pub(crate) fn warning(surveyor: Surveyor, totals: &Totals) -> Result<Option<Warning>, Error> {
    if !totals.was_squeezed || totals.work == Work::FREE {
        return Ok(None);
    }
    let (budget, work) = (surveyor.planning.target.memory_bytes, totals.work.in_lifts());
    let search = || {
        let roomy = roomy(surveyor)?;
        if totals.work < roomy.work * 2 {
            return Ok(None);
        }
        let is_cheap = |totals: &Totals| totals.work.in_lifts() <= TOLERATED * roomy.work.in_lifts();
        let cheap = |size| Ok(trial(surveyor, size)?.filter(is_cheap));
        narrowed(budget, above(budget, roomy.peak_bytes, cheap)?, cheap).map(Some)
    };
    let (size, eased) = match search() {
        Ok(Some((size, eased))) => (Size(size), eased.work.in_lifts()),
        Ok(None) | Err(Error::Fault(_)) => return Ok(None),
        Err(error) => return Err(error),
    };
    Ok(Some(Warning {
        kind: WarningKind::TightMemory,
        message: format!(
            "the memory budget of {} makes the work {:.1} times as much: {work:.1} lifts, where {size} would take {eased:.1}",
            Size(budget),
            work / eased
        ),
        hint: Some("raise the budget"),
        location: None,
    }))
}

fn roomy(surveyor: Surveyor) -> Result<Totals, Error> {
    Ok(surveyor.within(AMPLE_BYTES).plan(Purpose::Trial)?.totals)
}

/// The totals in a budget of `size`, unless the run is refused in it.
fn trial(surveyor: Surveyor, size: u64) -> Result<Option<Totals>, Error> {
    match surveyor.within(size).plan(Purpose::Trial) {
        Ok(survey) => Ok(Some(survey.totals)),
        Err(Error::Fault(_)) if size < AMPLE_BYTES => Ok(None),
        Err(error) => Err(error),
    }
}

/// A round size above `short` that suits, by an exponential search from `guess`. It ends since ample memory suits.
fn above(
    short: u64,
    guess: u64,
    trial: impl Fn(u64) -> Result<Option<Totals>, Error>,
) -> Result<(u64, Totals), Error> {
    let mut size = round_up(guess.max(short + 1));
    loop {
        if let Some(totals) = trial(size)? {
            return Ok((size, totals));
        }
        size = size.saturating_mul(2).min(AMPLE_BYTES);
    }
}

/// A size that suits and is nearer to `short`, which does not, by bisection of the logarithm.
fn narrowed(
    mut short: u64,
    (mut size, mut totals): (u64, Totals),
    trial: impl Fn(u64) -> Result<Option<Totals>, Error>,
) -> Result<(u64, Totals), Error> {
    for _ in 0..MOST_STEPS / totals.steps.max(1) {
        let middle = round_up((short as f64 * size as f64).sqrt() as u64 + 1);
        if middle >= size || size as f64 <= NEAR_ENOUGH * short as f64 {
            break;
        }
        match trial(middle)? {
            Some(suited) => (size, totals) = (middle, suited),
            None => short = middle,
        }
    }
    Ok((size, totals))
}
