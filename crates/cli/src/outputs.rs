//! Presents what a run gave: its outputs, how it ended, and its statistics.

use juliet::{Error, Outcome};
use serde::Serialize;
use serde_json::{Value, json};

use crate::failure::Result;
use crate::terminal;

/// Prints the outputs, those before a fault too. Once they are delivered, the inner result says how the program ended.
pub fn print(outcome: std::result::Result<Outcome, Error>) -> Result<Result> {
    terminal::print_lines(outcome.as_ref().map_or_else(Error::outputs, |outcome| &outcome.outputs))?;
    Ok(outcome.map(|outcome| say_if_halted(outcome.cycles)).map_err(Into::into))
}

/// For a hidden program, which has `cycles`.
pub fn say_if_halted(cycles: Option<u64>) {
    if let Some(cycles) = cycles {
        terminal::status(&format!(
            "The program halted after {cycles} cycle{}",
            if cycles == 1 { "" } else { "s" }
        ));
    }
}

/// One JSON object with the fields of both, or of the first if the second is null.
pub fn joined(first: impl Serialize, second: impl Serialize) -> Value {
    let fields = [json!(first), json!(second)].into_iter().filter_map(|object| object.as_object().cloned());
    Value::Object(fields.flatten().collect())
}
