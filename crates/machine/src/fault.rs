//! The ways in which a program can go wrong as it runs.

use std::fmt;

use juliet_diagnostic::{Diagnostic, Hint, Location, Setting};
use juliet_fhe::Output;

use crate::internal::Diagnose;
use crate::program::one_line;
use crate::size::Size;

/// A run-time error, with its line. `Display` gives `file:line: cause`.
#[derive(Clone, Debug)]
pub struct Fault {
    cause: Box<Cause>,
    location: Location,
    notes: Vec<(Location, &'static str)>,
    pub(crate) outputs: Vec<Output>,
}

impl Fault {
    pub(crate) fn new(cause: Box<Cause>, location: Location) -> Self {
        Self { cause, location, notes: Vec::new(), outputs: Vec::new() }
    }

    pub(crate) fn noting(mut self, location: Location, note: &'static str) -> Self {
        self.notes.push((location, note));
        self
    }

    pub(crate) fn because(self, cause: Cause) -> Self {
        Self { cause: Box::new(cause), ..self }
    }

    pub(crate) fn is_over_budget(&self) -> bool {
        matches!(*self.cause, Cause::OverBudget { .. })
    }

    /// What went wrong.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// The name of the program's text, or of the file that it was compiled from.
    pub fn file(&self) -> &str {
        self.location.file()
    }

    /// The line of that file, from 1.
    pub fn line(&self) -> u32 {
        self.location.line()
    }

    /// What a simulation had printed by then. Empty for any other run.
    pub fn outputs(&self) -> &[Output] {
        &self.outputs
    }
}

impl Diagnose for Fault {
    fn diagnostics(&self) -> Vec<Diagnostic> {
        let error = Diagnostic::error(self.cause.to_string()).at(self.location.clone());
        let error = self.notes.iter().fold(error, |error, (at, note)| error.note_at(at.clone(), *note));
        vec![Diagnostic { hint: self.cause.hint(), ..error }]
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&one_line(Some(&self.location), &self.cause))
    }
}

impl std::error::Error for Fault {}

/// One of the two tapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TapeRole {
    /// The plaintext input.
    Public,
    /// The encrypted input.
    Private,
}

impl fmt::Display for TapeRole {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Public => "public tape",
            Self::Private => "private tape",
        })
    }
}

/// Why a program stopped without finishing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// It ran more than [`Limits::steps`](crate::Limits::steps).
    #[error("the program reached the step limit of {0}")]
    StepLimit(u64),
    /// It needs more than [`Limits::memory_words`](crate::Limits::memory_words).
    #[error("the program needs more than the memory limit of {0} words")]
    MemoryLimit(u64),
    /// It nests calls or guards deeper than [`Limits::call_depth`](crate::Limits::call_depth).
    #[error("the program reached the call depth limit of {0}")]
    DepthLimit(u64),
    /// It has more outputs than [`Limits::outputs`](crate::Limits::outputs).
    #[error("the program reached the output limit of {0} values")]
    OutputLimit(u64),
    /// It takes more than [`Limits::work`](crate::Limits::work).
    #[error("the program takes {} {lifts} lifts of work, more than the work limit of {limit}", amount(*is_estimate))]
    #[non_exhaustive]
    WorkLimit {
        /// An estimate of all its work, or else the work up to here.
        lifts: u64,
        /// The limit.
        limit: u64,
        /// Whether `lifts` is an estimate.
        is_estimate: bool,
    },
    /// An instruction reaches so many words, or the program holds so many, that planning would take more than
    /// [`Machine::memory_bytes`](crate::Machine::memory_bytes) and more than 1 GiB.
    #[error("there are too many encrypted values here at once to plan in the memory budget")]
    TooLargeToPlan,
    /// Its ciphertexts do not fit [`Machine::memory_bytes`](crate::Machine::memory_bytes).
    #[error("the ciphertexts need {}, more than the memory budget of {}", Size(*needed_bytes), Size(*budget_bytes))]
    #[non_exhaustive]
    OverBudget {
        /// A budget in which the whole run was planned, and near the least such.
        needed_bytes: u64,
        /// What they may have.
        budget_bytes: u64,
    },
    /// It read or sought outside a tape.
    #[error("{}", past_the_end(*role, names, *index, *words))]
    #[non_exhaustive]
    EndOfTape {
        /// Which tape.
        role: TapeRole,
        /// The names of its parts, in order.
        names: Vec<String>,
        /// The word wanted, from 0.
        index: i128,
        /// The words that the tape has.
        words: u64,
    },
    /// A plaintext index lies outside its array.
    #[error("index {index} is out of range for an array of length {length}")]
    #[non_exhaustive]
    IndexOutOfRange {
        /// The index.
        index: i64,
        /// The length of the array.
        length: u64,
    },
    /// An array or allocation has a negative size.
    #[error("an array cannot have the negative size {0}")]
    NegativeSize(i64),
    /// An object or array is null.
    #[error("this reference is null")]
    Null,
    /// An address lies below 0.
    #[error("memory has no address {0}")]
    NegativeAddress(i64),
    /// A jump through a register goes outside the program.
    #[error("there is no instruction {0} to jump to")]
    BadTarget(u64),
    /// A plaintext divisor is zero.
    #[error("division by zero")]
    DivisionByZero,
    /// A plaintext operand of an encrypted instruction lies outside its range.
    #[error("the plaintext value {value} does not fit this encrypted operation, which takes {min} to {max}")]
    #[non_exhaustive]
    OperandOutOfRange {
        /// The operand.
        value: i128,
        /// The least that it may be.
        min: i128,
        /// The most that it may be.
        max: i128,
    },
    /// A plaintext value that is to be kept does not fit a word of the tape.
    #[error("the plaintext value {value} cannot be kept in a word of {bits} bits")]
    #[non_exhaustive]
    TooWideToKeep {
        /// The value.
        value: i128,
        /// The word size.
        bits: u32,
    },
    /// An instruction needs plaintext, and got an encrypted value.
    #[error("`{instruction}` needs a plaintext value here, but this one is encrypted")]
    #[non_exhaustive]
    NotPlaintext {
        /// Its mnemonic.
        instruction: &'static str,
    },
    /// The server could observe this instruction, and a guard is open.
    #[error("the server could observe this `{instruction}`, so it cannot run under an encrypted guard")]
    #[non_exhaustive]
    ObservableUnderGuard {
        /// Its mnemonic.
        instruction: &'static str,
    },
    /// `eelse` or `eend` has no `eif` of its own in this call.
    #[error("this has no `eif` of its own to match")]
    UnmatchedGuard,
    /// `return` has no `call` to go back to.
    #[error("this `return` has no call to go back to")]
    UnmatchedReturn,
    /// An instruction reaches below the bottom of the stack.
    #[error("the stack has too few words for this")]
    StackUnderflow,
    /// `reveal` ran outside a simulation.
    #[error("this would reveal a private value, which only a simulation can do")]
    Reveal,
    /// Under `.mixed`, something that the server can see depends on a secret.
    #[error("{} depends on {}, which the server must not see", what.subject(), secret(input.as_deref()))]
    #[non_exhaustive]
    ShowsSecret {
        /// What that is.
        what: Shown,
        /// The name of the input that the secret came from.
        input: Option<String>,
    },
    /// Under `.mixed`, paths part where they cannot meet again.
    #[error(
        "a branch on a secret needs a `join` that each path reaches, in its own call and with the same stack"
    )]
    UnmatchedPath,
    /// It ran past its last instruction.
    #[error("the program ended without an answer")]
    NoAnswer,
    /// It ran `trap`, with this message.
    #[error("{0}")]
    Trap(String),
}

/// What a server can see of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shown {
    /// The length of a new array.
    Length,
    /// A print.
    Print,
    /// How often a loop or recursion goes round.
    Rounds,
}

impl Shown {
    fn subject(self) -> &'static str {
        match self {
            Self::Length => "the length of this array",
            Self::Print => "this print",
            Self::Rounds => "this loop or recursion needs `@MaxRounds`: when it ends",
        }
    }

    fn hint(self) -> Hint {
        match self {
            Self::Length => {
                "make that input public, or allocate the greatest length that can occur and count how much is in use".into()
            }
            Self::Print => "return the value instead, and the key holder alone will see it".into(),
            Self::Rounds => Hint::about(
                [Setting::MaxRounds],
                "write `@MaxRounds(n)` on the method, test a public counter in a local variable too, or bound all such loops",
            ),
        }
    }
}

fn secret(input: Option<&str>) -> String {
    input.map_or("a secret".into(), |name| format!("the secret `{name}`"))
}

pub(crate) fn amount(is_estimate: bool) -> &'static str {
    if is_estimate { "about" } else { "at least" }
}

fn past_the_end(role: TapeRole, names: &[String], index: i128, words: u64) -> String {
    let values = if words == 1 { "value" } else { "values" };
    match (names.join(" + "), index) {
        _ if names.is_empty() && index >= 0 => format!("the program reads the {role}, but none was given"),
        (_, ..0) => format!("the {role} has no index {index}: its values count from 0"),
        (name, _) => {
            format!(
                "read past the end of the {role} {name}: it has {words} {values}, so none at index {index}"
            )
        }
    }
}

impl Cause {
    fn hint(&self) -> Option<Hint> {
        let about = |setting, text| Some(Hint::about([setting], text));
        Some(Hint::from(match self {
            Self::StepLimit(_) => {
                return about(Setting::StepLimit, "look for an endless loop, or raise the limit");
            }
            Self::MemoryLimit(_) => {
                let text = "reuse arrays and objects, as memory is never freed, or raise the limit";
                return about(Setting::MemoryLimit, text);
            }
            Self::DepthLimit(_) => {
                return about(Setting::DepthLimit, "look for endless recursion, or raise the limit");
            }
            Self::OutputLimit(_) => {
                return about(Setting::OutputLimit, "look for an endless loop, or raise the limit");
            }
            Self::WorkLimit { .. } => {
                return about(Setting::WorkLimit, "give it less to do, or raise the limit");
            }
            Self::TooLargeToPlan => {
                let text = "index smaller arrays and keep fewer values, or raise the budget past 1 GiB";
                return about(Setting::MemoryBudget, text);
            }
            Self::OverBudget { needed_bytes, .. } => {
                let text = format!(
                    "keep fewer encrypted values at once, or raise the budget to {}",
                    Size(*needed_bytes)
                );
                return Some(Hint::about([Setting::MemoryBudget], text));
            }
            Self::EndOfTape { role, names, .. } if names.is_empty() => {
                return Some(Hint::about([Setting::Tapes], format!("give the program its {role}")));
            }
            Self::Reveal => {
                let text = "keep the value in an EncInt, move it to the public tape, or only simulate";
                return about(Setting::Simulation, text);
            }
            Self::OperandOutOfRange { value: value @ ..0, min: 0, max } if -2 * value <= max + 1 => {
                "an `EncInt` is never negative. For a hash or other word whose top bit makes its `int` negative, \
                 write `EncInt.of(n)`; for a negative number, declare the other side `EncSigned`, in a word size \
                 that holds its values as signed"
            }
            Self::OperandOutOfRange { .. } => {
                "raise the word size, or keep the plaintext in range; beside an `EncInt`, write a hash of \
                 2^31 or more as `EncInt.of(n)`, in words of 32 bits"
            }
            Self::NotPlaintext { .. } => "use an encrypted instruction, and choose with `emux` or `eif`",
            Self::ObservableUnderGuard { .. } => "move it after `eend`; `esw` stores plaintext as encrypted",
            Self::ShowsSecret { what, .. } => return Some(what.hint()),
            Self::NoAnswer => "end it with `ret` or `halt`",
            _ => return None,
        }))
    }
}
