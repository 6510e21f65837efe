//! Why a call gave no result.

use juliet_diagnostic::{Diagnostic, Hint, Setting};

use crate::protocol::{CallName, Code, Refusal};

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
    /// The call of this name has been made, or may have been, and its result has not come.
    Undelivered(CallName, Box<Self>),
    /// The call was cancelled, and has changed nothing.
    Cancelled,
}

impl Error {
    /// The service's reason, if it gave one.
    pub fn code(&self) -> Option<Code> {
        match self {
            Self::Refused(refusal) => Some(refusal.code),
            Self::Undelivered(_, cause) => cause.code(),
            _ => None,
        }
    }

    /// Names the call, unless this error shows that it has changed nothing, or tells itself that it has.
    pub(crate) fn after_sending(self, name: &CallName) -> Self {
        match self {
            Self::Unreachable(_) | Self::Refused(Refusal { code: Code::Internal | Code::NoToken, .. }) => {
                Self::Undelivered(name.clone(), self.into())
            }
            other => other,
        }
    }

    /// All that is wrong, with advice.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        vec![match self {
            Self::Local(error) => return error.diagnostics().iter().map(juliet::internal::in_full).collect(),
            Self::Unsuitable(diagnostic) | Self::Unreachable(diagnostic) => diagnostic.clone(),
            Self::Refused(Refusal { code, error }) => {
                Diagnostic { hint: advice(*code), ..Diagnostic::error(format!("the service says: {error}")) }
            }
            Self::Undelivered(name, cause) => {
                let advice = format!(
                    "the call may have been made: repeat it under the name {name}, and it counts only once"
                );
                cause.diagnostics().swap_remove(0).hint(Hint::about([Setting::CallName], advice))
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
