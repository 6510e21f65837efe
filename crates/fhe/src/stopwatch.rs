//! Times an engine's steps for cost reports.

use std::hint::black_box;
use std::time::Instant;

const SAMPLES: usize = 7;

/// The median time of `work` while every thread of the pool runs it, as they do in a real run.
pub fn median_seconds<T>(work: impl Fn() -> T + Sync) -> f64 {
    let sample = |()| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    };
    let mut seconds = rayon::broadcast(|_| [(); SAMPLES].map(sample)).concat();
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}
