//! One rank's part in one plan: its threads run its share while the calling thread trades values.
//!
//! A rank asks for a value when its scheduler has set memory aside for it, and the lender keeps the value until
//! then, so no rank is flooded. The leader ends the exchange, when all have finished or to pause. Each rank then
//! tells every other that it has stopped, and leaves on hearing from all, so no value is lost in flight.

use crate::mailbox::{Done, Mailbox, Note, Progress};
use crate::placement::Placement;
use juliet_plan::Plan;
use juliet_runtime::{Control, Engine, Leftovers, Port, Share, Store, Tape, Value};
use rayon::ThreadPool;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

pub(crate) struct Exchange<'a, E: Engine> {
    pub engine: &'a E,
    pub plan: &'a Plan,
    pub placement: &'a Placement,
    pub tape: &'a dyn Tape<E>,
    pub store: &'a Store<E>,
    pub memory_bytes: u64,
    /// Only the leader has one.
    pub control: Option<&'a Control<'a>>,
}

/// What this rank's threads have done.
#[derive(Default)]
struct Tally {
    unreported: Mutex<Done>,
    has_gained: AtomicBool,
}

impl Tally {
    fn unreported(&self) -> MutexGuard<'_, Done> {
        self.unreported.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<E: Engine> Exchange<'_, E> {
    /// Also gives the work that the leader has not been told of.
    pub fn work(&self, pool: &ThreadPool, mailbox: &mut Mailbox) -> (Leftovers<E>, Done) {
        let tally = Tally::default();
        let control = Control {
            memory_bytes: self.memory_bytes,
            on_gain: &|gain| tally.unreported().add(gain),
            should_pause: &|| {
                tally.has_gained.store(true, Relaxed);
                false
            },
        };
        let roles = &self.placement.roles(mailbox.rank());
        let Self { plan, tape, store, .. } = *self;
        let share = Share { engine: self.engine, plan, roles, tape, store, control: &control };
        let leftovers = share.execute(pool, |port| {
            let trader = Trader {
                exchange: self,
                port,
                mailbox,
                tally: &tally,
                borrowers: BTreeMap::new(),
                reported_at: None,
                is_finished: false,
                finished_ranks: 0,
                stopped_ranks: 0,
                any_has_gained: false,
            };
            trader.trade();
        });
        (leftovers, *tally.unreported())
    }
}

struct Trader<'a, 'plan, E: Engine> {
    exchange: &'a Exchange<'a, E>,
    port: &'a Port<'a, 'plan, E>,
    mailbox: &'a mut Mailbox,
    tally: &'a Tally,
    /// The ranks that wait for each step.
    borrowers: BTreeMap<usize, Vec<usize>>,
    reported_at: Option<Instant>,
    is_finished: bool,
    finished_ranks: usize,
    stopped_ranks: usize,
    any_has_gained: bool,
}

impl<E: Engine> Trader<'_, '_, E> {
    fn trade(mut self) {
        loop {
            let asked_for = self.read_mail();
            if self.stopped_ranks > 0 {
                break;
            }
            asked_for.into_iter().chain(self.port.newly_lendable()).for_each(|step| self.lend(step));
            self.ask();
            self.report();
            // A pause before any gain could go on for ever.
            let pauses = |control: &Control| self.any_has_gained && (control.should_pause)();
            if self.finished_ranks == self.mailbox.ranks() || self.exchange.control.is_some_and(pauses) {
                break;
            }
            self.mailbox.nap();
        }
        self.port.pause();
        self.mailbox.tell_all(&Note::Stopped, &[]);
        while self.stopped_ranks + 1 < self.mailbox.ranks() {
            self.mailbox.nap();
            self.read_mail();
        }
    }

    /// Gives the steps that others have asked for.
    fn read_mail(&mut self) -> Vec<usize> {
        let is_due =
            |note: &Note| matches!(note, Note::Want(_) | Note::Value(_) | Note::Progress(_) | Note::Stopped);
        let mut asked_for = Vec::new();
        while let Some(letter) = self.mailbox.take(is_due) {
            match &letter.note {
                Note::Want(steps) => {
                    steps.iter().for_each(|&step| self.borrowers.entry(step).or_default().push(letter.from));
                    asked_for.extend(steps);
                }
                &Note::Value(step) => {
                    self.port.deliver(
                        step,
                        Value::read(
                            self.exchange.engine,
                            self.exchange.plan.step(step).yields(),
                            letter.body(),
                        ),
                    );
                }
                &Note::Progress(progress) => self.record(progress),
                _ => self.stopped_ranks += 1,
            }
        }
        asked_for
    }

    fn lend(&mut self, step: usize) {
        let Some(borrowers) = self.borrowers.get(&step) else { return };
        let Some(value) = self.port.lend(step, borrowers.len()) else { return };
        for rank in self.borrowers.remove(&step).unwrap_or_default() {
            self.mailbox.sent.selectors += u64::from(matches!(value, Value::Selector(_)));
            self.mailbox.send(rank, &Note::Value(step), |body| value.write(self.exchange.engine, body));
        }
    }

    fn ask(&mut self) {
        let mut by_lender: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for step in self.port.newly_wanted() {
            by_lender.entry(self.exchange.placement.lender(step)).or_default().push(step);
        }
        by_lender.into_iter().for_each(|(lender, steps)| self.mailbox.tell(lender, &Note::Want(steps)));
    }

    fn report(&mut self) {
        let (is_finished, has_gained) = (self.port.is_finished(), self.tally.has_gained.load(Relaxed));
        let has_news = match self.reported_at {
            None => has_gained,
            Some(at) => at.elapsed() >= PROGRESS_INTERVAL && *self.tally.unreported() != Done::default(),
        };
        if self.is_finished || !(is_finished || has_news) {
            return;
        }
        (self.is_finished, self.reported_at) = (is_finished, Some(Instant::now()));
        let progress =
            Progress { done: std::mem::take(&mut self.tally.unreported()), has_gained, is_finished };
        match self.exchange.control {
            Some(_) => self.record(progress),
            None => self.mailbox.tell(0, &Note::Progress(progress)),
        }
    }

    fn record(&mut self, progress: Progress) {
        self.finished_ranks += usize::from(progress.is_finished);
        self.any_has_gained |= progress.has_gained;
        self.exchange.control.inspect(|control| (control.on_gain)(progress.done.gain()));
    }
}
