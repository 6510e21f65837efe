//! The signals that ask a run, a call or a service to stop in good order.

use std::ffi::c_int;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use juliet_diagnostic::Diagnostic;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::failure::Result;

/// What a run with a checkpoint does on Ctrl-C.
pub const SAVING: &str = "Saving; Ctrl-C again stops at once, and the last save stands";

/// From now on Ctrl-C, SIGTERM and a hang-up set the flag rather than end the process. The first Ctrl-C shows
/// the `notice`, and a second ends it.
pub fn catch(notice: &'static str) -> Result<Arc<AtomicBool>> {
    let flag = Arc::default();
    let catch = || {
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
            signal_hook::flag::register(signal, Arc::clone(&flag))?;
        }
        end_on_second_interrupt(notice)
    };
    catch().map_err(|error| Diagnostic::error(format!("signals cannot be caught: {error}")))?;
    Ok(flag)
}

/// Under `nohup` it is ignored, and must stay so.
#[cfg(unix)]
#[allow(unsafe_code)]
fn hang_up() -> Option<c_int> {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only writes the present one there.
    let handler = unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut present);
        present.sa_sigaction
    };
    (handler != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(unix)]
fn end_on_second_interrupt(notice: &'static str) -> io::Result<()> {
    /// `timeout` sends each signal twice at once, to the process and to its group.
    const ECHO: std::time::Duration = std::time::Duration::from_millis(10);

    let mut interrupts = signal_hook::iterator::Signals::new([SIGINT])?;
    let watch = move || {
        interrupts.forever().next();
        std::thread::sleep(ECHO);
        interrupts.pending().for_each(drop);
        crate::terminal::status(notice);
        interrupts.forever().next();
        signal_hook::low_level::emulate_default_handler(SIGINT)
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

#[cfg(not(unix))]
fn hang_up() -> Option<c_int> {
    None
}

#[cfg(not(unix))]
fn end_on_second_interrupt(_: &str) -> io::Result<()> {
    Ok(())
}
