//! The table and the JSON of `juliet bench`.

use juliet_diagnostic::Diagnostic;
use serde_json::{Value, json};

use super::choose::joined;
use super::trial::{Measure, Trial, Verdict};
use crate::failure::{Failure, Result};

pub fn heading() -> String {
    columns(["benchmark", "bits", "seconds", "work", "bootstraps", "depth", "answer"].map(String::from))
}

pub fn row(trial: &Trial, measure: &Measure) -> String {
    let answer = match measure.verdict {
        Some(Verdict::Right) => "ok",
        Some(Verdict::Wrong(_)) => "WRONG",
        None => "-",
    };
    columns([
        trial.benchmark.name.into(),
        trial.word_bits.to_string(),
        measure.seconds.map_or("-".into(), |seconds| format!("{seconds:.3}")),
        format!("{:.1}", measure.work),
        measure.bootstraps.to_string(),
        measure.bootstrap_depth.to_string(),
        answer.into(),
    ])
}

fn columns([name, bits, seconds, work, bootstraps, depth, answer]: [String; 7]) -> String {
    format!("{name:16}  {bits:>4}  {seconds:>9}  {work:>9}  {bootstraps:>10}  {depth:>6}  {answer}")
}

pub fn row_json(trial: &Trial, measure: &Measure) -> Value {
    json!({
        "name": trial.benchmark.name,
        "word_size": trial.word_bits,
        "evaluate_seconds": measure.seconds,
        "work": measure.work,
        "bootstraps": measure.bootstraps,
        "bootstrap_depth": measure.bootstrap_depth,
        "cmuxes": measure.cmuxes,
        "correct": measure.verdict.as_ref().map(|verdict| matches!(verdict, Verdict::Right)),
    })
}

pub fn entry(Trial { benchmark, .. }: &Trial) -> String {
    format!("{:16}  {:>13}  {}", benchmark.name, joined(benchmark.word_sizes), benchmark.summary)
}

pub fn entry_json(Trial { benchmark, .. }: &Trial) -> Value {
    json!({ "name": benchmark.name, "word_sizes": benchmark.word_sizes, "summary": benchmark.summary })
}

/// Fails if any answer was wrong, and names each.
pub fn verdict(measured: &[(&Trial, Measure)]) -> Result {
    let fault = |(trial, measure): &(&Trial, Measure)| match &measure.verdict {
        Some(Verdict::Wrong(how)) => Some(Diagnostic::error(format!("{} is wrong: {how}", trial.title()))),
        _ => None,
    };
    let faults: Vec<_> = measured.iter().filter_map(fault).collect();
    if faults.is_empty() { Ok(()) } else { Err(Failure::Fault(faults)) }
}
