//! Why a call gave no result.

use juliet_diagnostic::{Diagnostic, Hint, Setting};

use crate::protocol::{Code, Refusal};

pub type Result<T = ()> = std::result::Result<T, Error>;

/// Why a call gave no result.
#[derive(Debug)]
pub enum Error {
    /// The inputs or keys are at fault.
    Local(juliet::Error),
    /// They do not suit this service, and were not sent.
    Unsuitable(Diagnostic),
    /// The service said no.
    Refused(Refusal),
    /// It cannot be reached, or does not speak the protocol.
    Unreachable(Diagnostic),
    /// The call was cancelled, and has changed nothing.
    Cancelled,
}

impl Error {
    /// The service's reason, if it gave one.
    pub fn code(&self) -> Option<Code> {
        if let Self::Refused(refusal) = self { Some(refusal.code) } else { None }
    }

    /// All that is wrong, with advice.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        vec![match self {
            Self::Local(error) => return error.diagnostics().iter().map(juliet::internal::in_full).collect(),
            Self::Unsuitable(diagnostic) | Self::Unreachable(diagnostic) => diagnostic.clone(),
            Self::Refused(Refusal { code, error }) => {
                Diagnostic { hint: advice(*code), ..Diagnostic::error(format!("the service says: {error}")) }
            }
            Self::Cancelled => Diagnostic::error("the call was cancelled, and has changed nothing"),
        }]
    }
}

fn advice(code: Code) -> Option<Hint> {
    let other_name = "if you have called this service by another host name, give that one";
    Some(match code {
        Code::NoToken => Hint::about([Setting::Token], "give the token that its operator has set"),
        Code::NoState => Hint::about(
            [Setting::Realm],
            format!("give the @Kept parameters their first values; {other_name}"),
        ),
        Code::OtherRealm => Hint::about([Setting::Realm], other_name),
        Code::HasState => Hint::about(
            [Setting::DroppingState],
            "leave the @Kept parameters out, or drop the state to start afresh",
        ),
        _ => return None,
    })
}

impl From<juliet::Error> for Error {
    fn from(error: juliet::Error) -> Self {
        Self::Local(error)
    }
}
