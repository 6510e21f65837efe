//! What an encrypted run would take, found with no key and no private values.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Instant;

use juliet_cluster::Projection;
use juliet_plan::EngineKind;
use juliet_runtime::Timings;

use crate::rehearsal::rehearse;
use crate::tapes::Layout;
use crate::windows::{Planning, survey};
use crate::{Cipher, Error, Machine, TapeRole, Warning};

/// What an encrypted run would take. The counts are exact for the same settings and threads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cost {
    /// The engine that it is for.
    pub engine: EngineKind,
    /// The threads that it is for.
    pub threads: usize,
    /// Every blind rotation.
    pub bootstraps: u64,
    /// The most bootstrapped steps that must run one after the other.
    pub bootstrap_depth: u64,
    /// The CMUXes outside bootstraps.
    pub cmuxes: u64,
    /// The steps taken, as [`Limits::steps`](crate::Limits::steps) counts them.
    pub steps: u64,
    /// The pieces that the work is planned and run in.
    pub windows: u64,
    /// The memory that the ciphertexts need. Threads use some more, within the budget, to work ahead.
    pub peak_bytes: u64,
    /// About the memory that the evaluation key takes beside them.
    pub key_bytes: u64,
    /// The time on cores like this machine's.
    pub expected_seconds: f64,
    /// The words that the private tape must have.
    pub private_words: u64,
    /// The lines that ask for bootstraps, costliest first.
    pub lines: Vec<LineCost>,
    /// What a run would warn of, as far as it is known without the private tape.
    pub warnings: Vec<Warning>,
    #[doc(hidden)]
    pub projection: Projection,
}

/// The bootstraps of one line of a program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LineCost {
    /// The name of the program's text, or of the file that it was compiled from.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// Its text, if that is at hand.
    pub text: Option<String>,
    /// The bootstraps that it asks for.
    pub bootstraps: u64,
}

/// All that the cost of a run depends on in one of its private tapes.
#[derive(Clone, Copy, Debug)]
pub struct TapeShape {
    words: u64,
    cipher: Option<Cipher>,
}

impl TapeShape {
    /// A tape of so many words.
    pub fn new(words: u64, cipher: Option<Cipher>) -> Self {
        Self { words, cipher }
    }

    /// A tape that is as long as the program needs.
    pub fn endless(cipher: Option<Cipher>) -> Self {
        Self::new(u64::MAX, cipher)
    }
}

impl Machine<'_> {
    /// Plans an encrypted run on `threads` threads without doing it, and times the engine for a moment.
    pub fn cost(&self, engine: EngineKind, threads: usize) -> Result<Cost, Error> {
        self.cost_on(engine, threads, &[("", TapeShape::endless(None))])
    }

    /// As [`cost`](Self::cost), with the work of taking a [`Cipher`] off these private tapes.
    pub fn cost_on(
        &self,
        engine: EngineKind,
        threads: usize,
        private: &[(&str, TapeShape)],
    ) -> Result<Cost, Error> {
        self.survey_cost(engine, threads, private, || Some(juliet_fhe::server::timings(engine)))
    }

    /// As [`cost`](Self::cost), but spares timing the engine, so the expected time leaves its work out.
    #[doc(hidden)]
    pub fn counts(&self, engine: EngineKind, threads: usize) -> Result<Cost, Error> {
        self.survey_cost(engine, threads, &[("", TapeShape::endless(None))], || None)
    }

    fn survey_cost(
        &self,
        engine: EngineKind,
        threads: usize,
        private: &[(&str, TapeShape)],
        timings: impl FnOnce() -> Option<Timings>,
    ) -> Result<Cost, Error> {
        let private = Layout::new(TapeRole::Private, private.iter().map(|&(name, tape)| (name, tape.words)))
            .under(private.iter().map(|(_, tape)| tape.cipher));
        let started = Instant::now();
        let rehearsal = rehearse(self.setting(&private)?)?;
        let rehearsal_seconds = started.elapsed().as_secs_f64();
        let (target, timings) = (self.target(engine, threads), timings());
        let start = self.start();
        let planning =
            Planning { setting: self.setting(&private)?, target, last_reads: &rehearsal.last_reads };
        let totals = survey(planning, &start, timings.as_ref())?.totals;
        // A run of several windows plans each twice: once to learn the total, and once to run it.
        let planning_seconds = totals.planning_seconds * if totals.windows > 1 { 2.0 } else { 1.0 };

        let mut by_line = BTreeMap::new();
        for (instruction, bootstraps) in totals.bootstraps_by_instruction {
            *by_line.entry(self.program.line_of(instruction as usize)).or_default() += bootstraps;
        }
        let describe = |(line, bootstraps)| {
            let (file, line, text) = self.program.describe(line);
            LineCost {
                file: file.to_owned(),
                line,
                text: text.map(|text| text.trim().to_owned()),
                bootstraps,
            }
        };
        let mut lines: Vec<_> = by_line.into_iter().map(describe).collect();
        lines.sort_by_key(|line| Reverse(line.bootstraps));
        Ok(Cost {
            engine,
            threads: target.threads,
            bootstraps: totals.bootstraps,
            bootstrap_depth: totals.bootstrap_depth,
            cmuxes: totals.cmuxes,
            steps: rehearsal.steps,
            windows: totals.windows,
            peak_bytes: totals.peak_bytes,
            key_bytes: juliet_fhe::server::key_bytes(engine),
            expected_seconds: rehearsal_seconds + planning_seconds + totals.expected_seconds,
            private_words: rehearsal.private_words,
            lines,
            warnings: rehearsal.public_warnings,
            projection: totals.projection,
        })
    }
}
