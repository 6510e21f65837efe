//! `juliet run --simulate`.

use juliet::{Inputs, SimulationStats, internal};
use serde_json::json;

use crate::destination::Destination;
use crate::failure::{Failure, Result};
use crate::job::{Job, Secrecy};
use crate::{named, outputs, terminal};

pub fn run(job: &Job) -> Result {
    if job.secrecy == Secrecy::Encrypted {
        return Err(Failure::usage("this program is encrypted: simulate its source, with --hide-program"));
    }
    let stats_file = job.destination(&job.arguments.stats)?;
    let kept_file = job.kept_file()?;
    let simulation = match job.program.simulate(&read_inputs(job)?) {
        Ok(simulation) => simulation,
        Err(error) => {
            internal::simulated(&error).map_or(Ok(()), |stats| write_stats(stats_file.as_ref(), stats))?;
            // The fault matters more than a failure to print what came before it.
            terminal::print_lines(error.outputs()).ok();
            return Err(error.into());
        }
    };
    terminal::show_warnings(&simulation.warnings);
    write_stats(stats_file.as_ref(), &simulation.stats)?;
    if let Some((kept_file, state)) = kept_file.zip(simulation.kept) {
        kept_file.replace(|file| writeln!(file, "{state}"))?;
    }
    outputs::print_answer(&simulation.outputs, simulation.value, simulation.exception)??;
    outputs::say_if_halted(simulation.stats.cycles);
    Ok(())
}

/// Here the kept state is in the clear too, as `juliet decrypt` prints it.
fn read_inputs(job: &Job) -> Result<Inputs> {
    if job.program.interface().is_none() {
        return job.tapes.read_clear(&job.program);
    }
    if !job.tapes.private.is_empty() {
        return Err(Failure::usage("a simulation takes its inputs in the clear, from --inputs or --input"));
    }
    let (given, hint) =
        (&job.arguments.named, "with --simulate, --kept names a JSON object by parameter name");
    let with_state = |inputs, path| named::with_object(inputs, path).map_err(|failure| failure.hint(hint));
    given.kept.as_deref().into_iter().try_fold(named::clear(given)?, with_state)
}

/// Every run's statistics have the same first fields.
fn write_stats(file: Option<&Destination>, stats: &SimulationStats) -> Result {
    let common =
        json!({ "engine": "simulate", "threads": 1, "work": 0.0, "bootstraps": 0, "bootstrap_depth": 0 });
    file.map_or(Ok(()), |file| file.write_json(&outputs::joined(common, stats)))
}
