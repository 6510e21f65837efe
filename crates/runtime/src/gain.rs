//! Counts finished work, and reports it in pieces that are worth a call.

use juliet_params::Work;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Work that has been finished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gain {
    /// The blind rotations that were made.
    pub bootstraps: u64,
    /// What the finished steps cost by the model.
    pub work: Work,
}

/// Light steps are reported once they come to this much, which takes about a millisecond.
const REPORTED_TOGETHER: Work = Work::EXPANSION;

pub(crate) struct Reporter<'a> {
    on_gain: &'a (dyn Fn(Gain) + Sync),
    unreported_cmuxes: AtomicU64,
}

impl<'a> Reporter<'a> {
    pub fn new(on_gain: &'a (dyn Fn(Gain) + Sync)) -> Self {
        Self { on_gain, unreported_cmuxes: AtomicU64::new(0) }
    }

    pub fn add(&self, Gain { bootstraps, work }: Gain) {
        let before = Work::CMUX * self.unreported_cmuxes.fetch_add(work.in_units_of(Work::CMUX), Relaxed);
        if bootstraps > 0 || before + work >= REPORTED_TOGETHER {
            self.flush(bootstraps);
        }
    }

    /// Reports what is left, once no thread is at work.
    pub fn finish(self) {
        self.flush(0);
    }

    fn flush(&self, bootstraps: u64) {
        let gain = Gain { bootstraps, work: Work::CMUX * self.unreported_cmuxes.swap(0, Relaxed) };
        if gain != Gain::default() {
            (self.on_gain)(gain);
        }
    }
}
