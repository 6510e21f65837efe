//! The one place that ties an engine's number to its code.

use juliet_params::EngineKind;

/// Evaluates `$body` with `$scheme` naming the `Scheme` of an engine.
macro_rules! with_scheme {
    ($engine:expr, $scheme:ident => $body:expr) => {
        match $engine {
            juliet_params::EngineKind::Cmux => {
                type $scheme = $crate::cmux::Cmux;
                $body
            }
            juliet_params::EngineKind::Gates => {
                type $scheme = $crate::gates::Gates;
                $body
            }
        }
    };
}
pub(crate) use with_scheme;

/// Every engine has had one parameter set so far; a change to one takes the next number.
pub(crate) const PARAMETER_SET: u16 = 1;

/// The engine's number in a file's header.
pub(crate) fn code(engine: EngineKind) -> u8 {
    match engine {
        EngineKind::Cmux => 1,
        EngineKind::Gates => 2,
    }
}

pub(crate) fn from_code(number: u8) -> Option<EngineKind> {
    [EngineKind::Cmux, EngineKind::Gates].into_iter().find(|&engine| code(engine) == number)
}
