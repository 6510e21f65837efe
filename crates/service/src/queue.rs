//! The calls that wait or run.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use juliet_remote::protocol::{CallName, Code, Refusal, Status};
use tokio::sync::watch;

use crate::account::{Account, Ending};
use crate::offer::Admitted;
use crate::{Result, locked};

pub struct Job {
    pub account: Arc<Account>,
    pub name: CallName,
    pub call: Admitted,
    pub cancel: AtomicBool,
    /// How it ends if that flag stops it.
    once_stopped: OnceLock<Ending>,
    standing: watch::Sender<Ending>,
}

impl Job {
    /// It wakes nobody, since a poll waits for the end.
    pub fn advance(&self, progress: f64) {
        self.standing.send_if_modified(|standing| {
            *standing = Ok(Status::Running { progress });
            false
        });
    }

    pub fn stopped(&self) -> Ending {
        self.once_stopped.wait().clone()
    }

    fn stop(&self, ending: Ending) {
        self.once_stopped.get_or_init(|| ending);
        self.cancel.store(true, Ordering::Relaxed);
    }

    fn is_running(&self) -> bool {
        !matches!(*self.standing.borrow(), Ok(Status::Queued))
    }

    fn is_of(&self, account: &Account) -> bool {
        std::ptr::eq(&*self.account, account)
    }
}

/// How a call stands, now and from now on.
pub struct Standing(watch::Receiver<Ending>);

impl Standing {
    pub fn now(&self) -> Ending {
        self.0.borrow().clone()
    }

    /// At its end, or after so long.
    pub async fn within(mut self, time: Duration) -> Ending {
        let has_ended = |standing: &Ending| !standing.as_ref().is_ok_and(|status| status.is_under_way());
        drop(tokio::time::timeout(time, self.0.wait_for(has_ended)).await);
        self.now()
    }
}

pub struct Queue {
    most: usize,
    line: Mutex<Line>,
    changed: Condvar,
}

#[derive(Default)]
struct Line {
    /// In the order of their arrival. One leaves only once its account remembers how it ended.
    jobs: Vec<Arc<Job>>,
    is_closed: bool,
}

impl Line {
    fn job(&self, account: &Account, name: &CallName) -> Option<&Arc<Job>> {
        self.jobs.iter().find(|job| job.is_of(account) && job.name == *name)
    }

    fn standing(&self, account: &Account, name: &CallName) -> Result<Option<Standing>> {
        Ok(match self.job(account, name) {
            Some(job) => Some(Standing(job.standing.subscribe())),
            None => account.ending(name)?.map(|ending| Standing(watch::channel(ending).1)),
        })
    }

    /// The job goes before anyone hears of its end, so that its account is free by then.
    fn end(&mut self, job: Arc<Job>, ending: Ending) {
        job.account.remember(job.name.clone(), ending.clone());
        self.jobs.retain(|other| !Arc::ptr_eq(other, &job));
        let standing = job.standing.clone();
        drop(job);
        standing.send_modify(|standing| *standing = ending);
    }
}

impl Queue {
    pub fn new(most: usize) -> Self {
        Self { most, line: Mutex::default(), changed: Condvar::new() }
    }

    pub fn find(&self, account: &Account, name: &CallName) -> Result<Option<Standing>> {
        locked(&self.line).standing(account, name)
    }

    /// The call of this name, unless a new one may be made: there has been none, or it changed nothing.
    pub fn check_room(&self, account: &Account, name: &CallName) -> Result<Option<Standing>> {
        self.earlier_or_room(&locked(&self.line), account, name)
    }

    pub fn submit(&self, account: Arc<Account>, name: CallName, call: Admitted) -> Result<Standing> {
        let mut line = locked(&self.line);
        if let Some(earlier) = self.earlier_or_room(&line, &account, &name)? {
            return Ok(earlier);
        }
        let (standing, watched) = watch::channel(Ok(Status::Queued));
        line.jobs.push(Arc::new(Job {
            account,
            name,
            call,
            cancel: false.into(),
            once_stopped: OnceLock::new(),
            standing,
        }));
        self.changed.notify_all();
        Ok(Standing(watched))
    }

    fn earlier_or_room(&self, line: &Line, account: &Account, name: &CallName) -> Result<Option<Standing>> {
        let counts = |earlier: &Standing| !matches!(earlier.now(), Ok(Status::Cancelled) | Err(_));
        let share = self.most.div_ceil(2);
        match line.standing(account, name)?.filter(counts) {
            Some(earlier) => Ok(Some(earlier)),
            None if line.is_closed => Err(stopping()),
            None if line.jobs.len() >= self.most => {
                Err(Code::Busy.because(format_args!("its queue is full: the limit is {}", self.most)))
            }
            None if line.jobs.iter().filter(|job| job.is_of(account)).count() >= share => {
                Err(Code::TooManyCalls
                    .because(format_args!("one caller's limit of calls under way is {share}")))
            }
            None => Ok(None),
        }
    }

    pub fn cancel(&self, account: &Account, name: &CallName) {
        let mut line = locked(&self.line);
        match line.job(account, name).cloned() {
            Some(job) if job.is_running() => job.stop(Ok(Status::Cancelled)),
            Some(job) => line.end(job, Ok(Status::Cancelled)),
            None => {}
        }
    }

    pub fn is_closed(&self) -> bool {
        locked(&self.line).is_closed
    }

    pub fn is_idle(&self, account: &Account) -> bool {
        !locked(&self.line).jobs.iter().any(|job| job.is_of(account))
    }

    /// Waits for a job to run, until the queue is closed. That of a caller with none running goes first, and only
    /// `may_overlap` lets a caller have two.
    pub fn take(&self, may_overlap: bool) -> Option<Arc<Job>> {
        let mut line = locked(&self.line);
        while !line.is_closed {
            let running: Vec<_> = line.jobs.iter().filter(|job| job.is_running()).collect();
            let mut waiting = line.jobs.iter().filter(|job| !job.is_running());
            let alone = waiting.clone().find(|job| !running.iter().any(|other| other.is_of(&job.account)));
            if let Some(job) = alone.or_else(|| waiting.next().filter(|_| may_overlap)) {
                job.advance(0.0);
                return Some(job.clone());
            }
            line = self.changed.wait(line).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    pub fn finish(&self, job: Arc<Job>, ending: Ending) {
        locked(&self.line).end(job, ending);
        self.changed.notify_all();
    }

    /// Takes no more calls, and drops those that wait. It stops those that still run after `grace`, and waits as
    /// long again for them.
    pub fn close(&self, grace: Duration) {
        let mut line = locked(&self.line);
        line.is_closed = true;
        for job in line.jobs.clone().into_iter().filter(|job| !job.is_running()) {
            line.end(job, Err(stopping()));
        }
        self.changed.notify_all();
        for _ in 0..2 {
            let waited = self.changed.wait_timeout_while(line, grace, |line| !line.jobs.is_empty());
            line = waited.unwrap_or_else(PoisonError::into_inner).0;
            line.jobs.iter().for_each(|job| job.stop(Err(stopping())));
        }
    }
}

fn stopping() -> Refusal {
    Code::Busy.because("it is stopping, and has not made the call")
}
