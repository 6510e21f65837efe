//! Times an engine's steps for cost reports.

use std::hint::black_box;
use std::time::Instant;

const SAMPLES: usize = 7;

/// The median time of `work` while every thread of the pool runs it, as they do in a real run.
pub fn median_seconds<T>(work: impl Fn() -> T + Sync) -> f64 {
    median(rayon::broadcast(|_| [(); SAMPLES].map(|()| seconds(&work))).concat())
}

/// The median time of `work` on each item in turn, on this thread alone. There must be one.
pub fn median_of_turns<I, T>(items: impl IntoIterator<Item = I>, mut work: impl FnMut(I) -> T) -> f64 {
    median(items.into_iter().map(|item| seconds(|| work(item))).collect())
}

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

fn median(mut seconds: Vec<f64>) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}
