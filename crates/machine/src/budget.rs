//! Finds the memory budget to advise, where the one given refuses a run or doubles its work.
//!
//! What a run needs depends on where its windows end, and that on the budget. So no size is named until the whole
//! run has been planned in it.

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

/// What planning in some budget came to.
enum Trial {
    Suits(Totals),
    /// It needs at least so many bytes, if that is known.
    Short(u64),
}

/// The same refusal, with a size that works. If none does, the error that stands in the way of all.
pub(crate) fn advise(surveyor: Surveyor, fault: Fault, needed_bytes: u64) -> Error {
    let budget_bytes = surveyor.planning.target.memory_bytes;
    match least_size(budget_bytes, needed_bytes, |size| trial(surveyor, size)) {
        Ok((needed_bytes, _)) => fault.because(Cause::OverBudget { needed_bytes, budget_bytes }).into(),
        Err(error) => error,
    }
}

/// A warning, if the run that has these `totals` takes at least twice the work that more memory would leave.
pub(crate) fn warning(surveyor: Surveyor, totals: &Totals) -> Result<Option<Warning>, Error> {
    if !totals.was_squeezed {
        return Ok(None);
    }
    let (budget, work) = (surveyor.planning.target.memory_bytes, totals.work.in_lifts());
    let search = || {
        let roomy = surveyor.within(AMPLE_BYTES).plan(Purpose::Trial)?.totals;
        if work < 2.0 * roomy.work.in_lifts() || totals.work == roomy.work {
            return Ok(None);
        }
        let is_dear = |totals: &Totals| totals.work.in_lifts() > TOLERATED * roomy.work.in_lifts();
        let cheap = |size| match trial(surveyor, size)? {
            Trial::Suits(totals) if is_dear(&totals) => Ok(Trial::Short(0)),
            other => Ok(other),
        };
        least_size(budget, roomy.peak_bytes, cheap).map(Some)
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

fn trial(surveyor: Surveyor, size: u64) -> Result<Trial, Error> {
    match surveyor.within(size).plan(Purpose::Trial) {
        Ok(survey) => Ok(Trial::Suits(survey.totals)),
        Err(Error::Fault(fault)) if size < AMPLE_BYTES => match *fault.cause() {
            Cause::OverBudget { needed_bytes, .. } => Ok(Trial::Short(needed_bytes)),
            // The squeeze may be what makes it so much work.
            Cause::WorkLimit { .. } => {
                surveyor.within(AMPLE_BYTES).plan(Purpose::Trial).map(|_| Trial::Short(0))
            }
            _ => Err(fault.into()),
        },
        Err(error) => Err(error),
    }
}

/// A round size above `short` that suits: an exponential search from `guess`, then bisection of the logarithm.
fn least_size(
    mut short: u64,
    guess: u64,
    trial: impl Fn(u64) -> Result<Trial, Error>,
) -> Result<(u64, Totals), Error> {
    let (mut size, mut stride) = (round_up(guess.max(short + 1)), 1.5_f64);
    let mut totals = loop {
        match trial(size)? {
            Trial::Suits(totals) => break totals,
            Trial::Short(needed) => {
                let next = needed.max((size as f64 * stride) as u64).min(AMPLE_BYTES);
                (short, size, stride) = (size, round_up(next), stride * 1.5);
            }
        }
    };
    for _ in 0..MOST_STEPS / totals.steps.max(1) {
        let middle = round_up((short as f64 * size as f64).sqrt() as u64 + 1);
        if middle >= size || size as f64 <= NEAR_ENOUGH * short as f64 {
            break;
        }
        match trial(middle)? {
            Trial::Suits(suited) => (size, totals) = (middle, suited),
            Trial::Short(_) => short = middle,
        }
    }
    Ok((size, totals))
}
