//! The JSON that `--stats` writes.

use juliet_machine::{Cost, Simulation, Stats};
use serde_json::{Value, json};

use crate::cluster;
use crate::destination::Destination;
use crate::failure::Result;

pub fn of_run(stats: &Stats) -> Value {
    let mut json = json!({
        "engine": stats.engine.to_string(),
        "threads": stats.threads,
        "bootstraps": stats.bootstraps,
        "bootstrap_depth": stats.bootstrap_depth,
        "evaluate_seconds": stats.evaluate_seconds,
        "planning_seconds": stats.planning_seconds,
        "cmuxes": stats.cmuxes,
        "steps": stats.steps,
        "peak_bytes": stats.peak_bytes,
        "resumed": stats.resumed,
    });
    if let Some(ranks) = stats.cluster {
        cluster::add_traffic(&mut json, ranks, stats.bootstraps);
    }
    json
}

pub fn of_cost(cost: &Cost) -> Value {
    let lines = cost
        .lines
        .iter()
        .map(|line| json!({ "file": line.file, "line": line.line, "bootstraps": line.bootstraps }));
    json!({
        "engine": cost.engine.to_string(),
        "threads": cost.threads,
        "bootstraps": cost.bootstraps,
        "bootstrap_depth": cost.bootstrap_depth,
        "evaluate_seconds": cost.expected_seconds,
        "cmuxes": cost.cmuxes,
        "steps": cost.steps,
        "peak_bytes": cost.peak_bytes,
        "key_bytes": cost.key_bytes,
        "private_words": cost.private_words,
        "lines": lines.collect::<Value>(),
    })
}

pub fn of_simulation(simulation: &Simulation, seconds: f64) -> Value {
    json!({
        "engine": "simulate",
        "threads": 1,
        "bootstraps": 0,
        "bootstrap_depth": 0,
        "evaluate_seconds": seconds,
        "steps": simulation.steps,
    })
}

pub fn write(destination: Option<&Destination>, stats: &Value) -> Result {
    destination.map_or(Ok(()), |destination| destination.write(|file| writeln!(file, "{stats:#}")))
}
