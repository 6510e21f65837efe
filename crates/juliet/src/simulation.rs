//! Runs a program in the clear.

use std::time::Instant;

use juliet_diagnostic::{Hint, Setting};
use juliet_machine::{Output, Warning};
use serde::Serialize;

use crate::{Error, Exception, Inputs, Outcome, Program, hidden};

/// What a run in the clear gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulation {
    /// Each print in order, then the answer.
    pub outputs: Vec<Output>,
    /// Likely mistakes, such as a sum that wrapped, in the order met.
    pub warnings: Vec<Warning>,
    /// What it took.
    pub stats: SimulationStats,
    /// What a plain Java method has returned, as JSON, unless it threw.
    pub value: Option<String>,
    /// What it has thrown.
    pub exception: Option<Exception>,
    /// Its `@Kept` parameters after the call, if it has any, as a JSON [object](Inputs::object) for the next.
    pub kept: Option<String>,
}

impl Simulation {
    fn new(outcome: Outcome, warnings: Vec<Warning>, stats: SimulationStats, kept: Option<String>) -> Self {
        let Outcome { outputs, value, exception, .. } = outcome;
        Self { outputs, warnings, stats, value, exception, kept }
    }
}

/// What a simulation took. It serialises with the names of the command's statistics.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SimulationStats {
    /// The time.
    pub evaluate_seconds: f64,
    /// The steps, as [`Limits::steps`](crate::Limits::steps) counts them, or a hidden program's cycles.
    pub steps: u64,
    /// The cycles that a hidden program needs on these inputs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles: Option<u64>,
    /// The bytes of ROM that a hidden program fills.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code_bytes: Option<u64>,
}

impl Program {
    /// Gives the outputs that an encrypted run would decrypt to, at once and with no key.
    pub fn simulate(&self, inputs: &Inputs) -> Result<Simulation, Error> {
        let (tapes, started) = (self.whole_tapes(inputs)?, Instant::now());
        let stats = |steps| SimulationStats {
            evaluate_seconds: started.elapsed().as_secs_f64(),
            steps,
            cycles: None,
            code_bytes: None,
        };
        let Some(hidden) = self.hidden() else {
            let run = self.machine(&tapes)?.simulate_tapes(&tapes.clear()?)?;
            let (outcome, kept) = match self.method() {
                Some(method) => (method.outcome(run.outputs)?, method.kept(&tapes.kept, &run.kept)?),
                None => (Outcome::printed(run.outputs, None), None),
            };
            return Ok(Simulation::new(outcome, run.warnings, stats(run.steps), kept));
        };
        let image = hidden.image(&tapes)?;
        let report = image.simulate(hidden.most_cycles());
        let stats = SimulationStats {
            cycles: Some(report.cycles),
            code_bytes: Some(image.code_bytes()),
            ..stats(report.cycles)
        };
        let hint = Hint::about([Setting::Cycles], "look for an endless loop, or give it more cycles");
        match hidden::outcome(report, Some(&image), |error| error.hint(hint)) {
            Ok(outcome) => Ok(Simulation::new(outcome, Vec::new(), stats, None)),
            Err(error) => Err(error.having_simulated(stats)),
        }
    }
}
