//! Does Juliet's work on other threads, so that Python's stay free and Ctrl-C is heard.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use juliet::{Diagnostic, internal};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::error::{self, Result};

const GLANCE: Duration = Duration::from_millis(50);
/// Work that has not stopped by then, such as a key's making, is left to end by itself.
const STOPPING: Duration = Duration::from_secs(2);
/// As much as the command's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// What the work and the interpreter share.
#[derive(Default)]
pub struct Shared {
    pub cancel: Arc<AtomicBool>,
    fraction: AtomicU64,
    warnings: Mutex<Vec<Diagnostic>>,
}

impl Shared {
    pub fn advance(&self, fraction: f64) {
        self.fraction.store(fraction.to_bits(), Ordering::Relaxed);
    }

    pub fn warn(&self, warning: impl Into<Diagnostic>) {
        self.warnings.lock().expect("nothing panics under this lock").push(warning.into());
    }

    fn raise_warnings(&self, py: Python) -> PyResult<()> {
        let warnings = std::mem::take(&mut *self.warnings.lock().expect("nothing panics under this lock"));
        warnings.iter().try_for_each(|warning| error::warn(py, internal::in_full(warning)))
    }
}

/// How work is done and watched.
#[derive(Default)]
pub struct Manner {
    /// Or 0 for every core.
    pub threads: usize,
    /// Is called with the fraction that is done.
    pub progress: Option<Py<PyAny>>,
}

/// An exception from a signal's handler, the callback or a warning cancels the work.
///
/// Each piece of work has a pool of its own, as the threads of a lasting one would be missing after a `fork`.
pub fn apart<T: Send + 'static>(
    py: Python,
    Manner { threads, progress }: Manner,
    work: impl FnOnce(&Shared) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    let pool =
        pool.map_err(|error| PyRuntimeError::new_err(format!("threads cannot be started: {error}")))?;
    let (shared, (sender, receiver)) = (Arc::new(Shared::default()), mpsc::channel());
    let theirs = shared.clone();
    thread::Builder::new().spawn(move || drop(sender.send(pool.install(|| work(&theirs)))))?;

    let receiver = Mutex::new(receiver);
    let wait = |time| py.detach(|| receiver.lock().expect("one thread waits").recv_timeout(time));
    loop {
        match wait(GLANCE) {
            Ok(ended) => return shared.raise_warnings(py).and_then(|()| Ok(ended?)),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("Juliet has panicked"));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let fraction = f64::from_bits(shared.fraction.load(Ordering::Relaxed));
        let tell = || progress.iter().try_for_each(|progress| progress.call1(py, (fraction,)).map(drop));
        if let Err(error) = py.check_signals().and_then(|()| shared.raise_warnings(py)).and_then(|()| tell())
        {
            shared.cancel.store(true, Ordering::Relaxed);
            drop(wait(STOPPING));
            return Err(error);
        }
    }
}

/// For work that has no progress to show.
pub fn quietly<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(&Shared) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    apart(py, Manner::default(), work)
}
