//! The program with its operator's inputs, and what it admits from a caller.

use std::sync::Arc;

use juliet::internal::{self, Given};
use juliet::{EncryptedInputs, EvaluationKey, Inputs, Interface, KeptState, Parameter, Program};
use juliet_diagnostic::Diagnostic;
use juliet_fhe::ownership;
use juliet_remote::protocol::{Code, Description, PRIVATE_PART, PUBLIC_PART, Refusal, VERSION};
use serde_json::value::RawValue;

use crate::{Limits, Result};

/// A program that is ready to serve.
pub struct Offer {
    pub(crate) program: Program,
    pub(crate) interface: Interface,
    pub(crate) description: Description,
    /// With one, only its owner may call.
    pub(crate) operators_key: Option<Arc<EvaluationKey>>,
    /// What that owner starts from.
    pub(crate) first_state: Option<KeptState>,
    fixed: Inputs,
}

impl Offer {
    /// `fixed` are the operator's inputs to the program's `interface`, with no secret in the clear. Any that are
    /// encrypted need their `key`.
    pub fn new(
        program: &Program,
        interface: &Interface,
        fixed: &Given,
        key: Option<EvaluationKey>,
        limits: &Limits,
    ) -> std::result::Result<Self, Diagnostic> {
        if let Some(key) = &key {
            if ownership::challenge(key, &Default::default()).is_none() {
                return Err(Diagnostic::error(
                    "the owner of a key for the gates engine cannot prove to be so",
                )
                .hint("use keys for the cmux engine"));
            }
            key.prepare();
        }
        let description = Description {
            juliet_service: VERSION,
            interface: RawValue::from_string(interface.to_string()).expect("an interface is JSON"),
            fixed: fixed.longest.iter().map(|(parameter, _)| parameter.name().into()).collect(),
            key: key.as_ref().map(|key| key.id().to_string()),
            max_body: limits.body,
            max_length: limits.length,
            max_work: limits.work,
        };
        Ok(Self {
            program: program.clone(),
            interface: interface.clone(),
            description,
            operators_key: key.map(Arc::new),
            first_state: fixed.state().cloned(),
            fixed: fixed.without_state(),
        })
    }

    pub(crate) fn keeps_state(&self) -> bool {
        self.interface.parameters().any(Parameter::is_kept)
    }

    /// All of a call's inputs but the kept ones, from the parts of its form.
    pub(crate) fn admit_call(&self, parts: &[(String, impl AsRef<[u8]>)]) -> Result<Inputs> {
        let add = |inputs: Inputs, (name, bytes): (&str, &[u8])| match name {
            PUBLIC_PART => Ok(inputs.object("the public inputs", bytes)),
            PRIVATE_PART => match EncryptedInputs::read(bytes) {
                Ok(encrypted) => Ok(inputs.encrypted("an encrypted input", encrypted)),
                Err(error) => Err(Code::Malformed.because(format_args!("an encrypted input: {error}"))),
            },
            _ => Err(Code::Malformed
                .because(format_args!("a call's parts are `{PUBLIC_PART}` and `{PRIVATE_PART}`"))),
        };
        let inputs =
            parts.iter().map(|(name, bytes)| (name.as_str(), bytes.as_ref())).try_fold(Inputs::new(), add)?;
        let given = internal::read_named(&self.interface, &inputs).map_err(|error| unsuitable(&error))?;
        if let Some(secret) = given.clear.iter().find(|given| given.is_secret()) {
            let cause = format_args!("`{}` is secret, so a service takes it only encrypted", secret.name());
            return Err(Code::Unsuitable.because(cause));
        }
        self.description
            .admit(&self.interface, &given)
            .map_err(|error| Code::Unsuitable.because(error.message))?;
        Ok(given.after(&self.fixed))
    }

    /// Checks the file of a first state.
    pub(crate) fn admit_state(&self, file: &[u8]) -> Result {
        let state = KeptState::read(file).map_err(|error| Code::Malformed.because(error))?;
        let given = internal::read_named(&self.interface, &Inputs::new().kept("the kept state", state));
        let admitted = self.description.admit_each(&given.map_err(|error| unsuitable(&error))?);
        admitted.map_err(|error| Code::Unsuitable.because(error.message))
    }
}

/// The causes alone. Source lines and advice on settings are the operator's.
pub(crate) fn unsuitable(error: &juliet::Error) -> Refusal {
    let causes: Vec<_> =
        error.diagnostics().iter().filter(|cause| cause.is_error()).map(|cause| cause.message()).collect();
    Code::Unsuitable.because(causes.join("; "))
}
