//! `juliet run --simulate`.

use juliet::{SimulationStats, internal};
use serde_json::json;

use crate::destination::Destination;
use crate::failure::{Failure, Result};
use crate::job::{Job, Secrecy};
use crate::{outputs, terminal};

pub fn run(job: &Job) -> Result {
    if job.secrecy == Secrecy::Encrypted {
        return Err(Failure::usage("this program is encrypted: simulate its source, with --hide-program"));
    }
    let stats_file = job.destination(&job.arguments.stats)?;
    let simulation = match job.program.simulate(&job.tapes.read_clear(&job.program)?) {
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
    terminal::print_lines(&simulation.outputs)?;
    outputs::say_if_halted(simulation.stats.cycles);
    Ok(())
}

/// Every run's statistics have the same first fields.
fn write_stats(file: Option<&Destination>, stats: &SimulationStats) -> Result {
    let common =
        json!({ "engine": "simulate", "threads": 1, "work": 0.0, "bootstraps": 0, "bootstrap_depth": 0 });
    file.map_or(Ok(()), |file| file.write_json(&outputs::joined(common, stats)))
}
