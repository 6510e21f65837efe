//! The threads that `--threads` asks for.

use std::num::NonZero;

use juliet_diagnostic::Diagnostic;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::failure::Result;

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

pub fn count(asked: Option<u16>) -> usize {
    asked.map_or_else(cores, usize::from)
}

pub fn pool(asked: Option<u16>) -> Result<ThreadPool> {
    let threads = count(asked);
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    Ok(pool.map_err(|error| Diagnostic::error(format!("{threads} threads cannot be started: {error}")))?)
}
