//! How far an encrypted run has come.

use juliet_params::Work;
use juliet_runtime::Gain;

/// How far an encrypted run has come. A resumed run counts only what was left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The bootstraps that are finished.
    pub done: u64,
    /// The bootstraps of the whole run. A long run may have none, so show [`fraction`](Self::fraction).
    pub total: u64,
    work_done: Work,
    work_total: Work,
}

impl Progress {
    /// The share of all work that is finished, by the cost model. It climbs from 0 to 1, and is 1 if there is no work.
    pub fn fraction(self) -> f64 {
        if self.work_total == Work::FREE {
            1.0
        } else {
            self.work_done.in_lifts() / self.work_total.in_lifts()
        }
    }
}

/// Keeps [`Progress`] true though steps are repeated, after a pause or on several ranks.
pub(crate) struct Meter {
    pub progress: Progress,
    /// What will have been done at the end of this window.
    window_end: Work,
    /// What has been done by the count of the plan that is running.
    reached: Work,
}

impl Meter {
    pub fn new(bootstraps: u64, work: Work) -> Self {
        let progress = Progress { done: 0, total: bootstraps, work_done: Work::FREE, work_total: work };
        Self { progress, window_end: Work::FREE, reached: Work::FREE }
    }

    pub fn begin_window(&mut self, work: Work) {
        self.reached = self.window_end;
        self.window_end += work;
    }

    /// Goes on with so much of the window left.
    pub fn resume(&mut self, left: Work) {
        let cmuxes = |work: Work| work.in_units_of(Work::CMUX);
        self.reached = Work::CMUX * cmuxes(self.window_end).saturating_sub(cmuxes(left));
    }

    pub fn add(&mut self, gain: Gain) {
        let progress = &mut self.progress;
        self.reached += gain.work;
        progress.work_done = progress.work_done.max(self.reached.min(self.window_end));
        progress.done += gain.bootstraps;
        progress.total = progress.total.max(progress.done);
    }
}
