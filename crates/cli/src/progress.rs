//! The progress bar, drawn on a terminal only.

use std::sync::Once;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use juliet::Warning;

use crate::terminal;

/// Fine enough that the estimate of the time left moves smoothly in a run of days.
const POSITIONS: u64 = 1 << 30;

/// Clears itself when dropped.
pub struct Bar {
    bar: ProgressBar,
    first_count: Once,
}

impl Bar {
    pub fn new(stage: &'static str) -> Self {
        let bar = if terminal::is_interactive() { ProgressBar::new_spinner() } else { ProgressBar::hidden() };
        let bar = bar.with_message(stage).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Self { bar, first_count: Once::new() }
    }

    pub fn stage(&self, stage: &'static str) {
        self.bar.set_message(stage);
    }

    pub fn warn(&self, warning: &Warning) {
        self.bar.suspend(|| terminal::show_warnings(std::slice::from_ref(warning)));
    }

    pub fn advance(&self, fraction: f64) {
        self.bar.set_position((fraction * POSITIONS as f64) as u64);
        self.first_count.call_once(|| {
            self.bar.set_length(POSITIONS);
            let template = "{wide_bar} {percent}%, {eta} left";
            self.bar.set_style(ProgressStyle::with_template(template).expect("the template is sound"));
            // Neither making keys nor work from before a checkpoint says how fast this run goes.
            self.bar.reset_eta();
        });
    }
}
