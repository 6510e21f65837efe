//! Presents what a run gave: its outputs, how it ended, and its statistics.

use juliet::{Error, Exception, Outcome, Output};
use serde::Serialize;
use serde_json::{Value, json};

use crate::failure::Result;
use crate::terminal;

/// Prints the outputs, those before a fault too. Once they are delivered, the inner result says how the program ended.
pub fn print(outcome: std::result::Result<Outcome, Error>) -> Result<Result> {
    match outcome {
        Ok(Outcome { outputs, cycles, value, exception, .. }) => {
            let ending = print_answer(&outputs, value, exception)?;
            say_if_halted(cycles);
            Ok(ending)
        }
        Err(error) => terminal::print_lines(error.outputs()).map(|()| Err(error.into())),
    }
}

/// A method's outputs only spell its value or its exception, which stand in their place.
pub fn print_answer(
    outputs: &[Output],
    value: Option<String>,
    exception: Option<Exception>,
) -> Result<Result> {
    match (exception, value) {
        (Some(exception), _) => Ok(Err(Error::from(exception).into())),
        (None, Some(value)) => terminal::print_lines([value]).map(Ok),
        (None, None) => terminal::print_lines(outputs).map(Ok),
    }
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
