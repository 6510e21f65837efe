//! What a caller knows of a plain Java program.

use std::fmt;
use std::sync::Arc;

use juliet_diagnostic::{Diagnostic, Hint, Setting};
use juliet_interface::Role;

use crate::{Error, ErrorKind};

/// The names and types of an entry method, and none of its code. It is all that a client needs in order to encrypt.
///
/// `Display` gives it as JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interface(pub(crate) Arc<juliet_interface::Interface>);

/// One parameter of an [`Interface`].
#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a>(&'a juliet_interface::Parameter);

impl Interface {
    /// Reads what `Display` wrote. Errors call the text `name`.
    pub fn parse(name: &str, json: impl AsRef<[u8]>) -> Result<Self, Error> {
        let parsed = juliet_interface::Interface::from_json(name, json.as_ref());
        Ok(Self(Arc::new(parsed.map_err(|error| Error::new(ErrorKind::Input, [error]))?)))
    }

    /// The method, as `Class.method`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// In the order of their declaration.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'_>> {
        self.0.parameters.iter().map(Parameter)
    }
}

impl<'a> Parameter<'a> {
    /// Its name in the source.
    pub fn name(self) -> &'a str {
        &self.0.name
    }

    /// Whether the server gets it only encrypted.
    pub fn is_secret(self) -> bool {
        self.0.role != Role::Public
    }

    /// Whether it stays on the server for the next call. It is then secret too.
    pub fn is_kept(self) -> bool {
        self.0.role == Role::Kept
    }
}

/// Refuses an entry or secrets that a program does not have. JAL and an interface's file are past changing, so a
/// parameter that the user takes for secret might not be.
pub fn check_entry(
    interface: Option<&Interface>,
    entry: Option<&str>,
    secret: &[String],
) -> Result<(), Error> {
    let refuse = |cause: String, settings: &[Setting], advice| {
        Err(Error::new(ErrorKind::Usage, [Diagnostic::error(cause).hint(Hint::about(settings, advice))]))
    };
    let Some(interface) = interface else {
        if entry.is_none() && secret.is_empty() {
            return Ok(());
        }
        let cause = "an entry and secret parameters are for plain Java, and this program reads tapes";
        return refuse(cause.into(), &[Setting::Entry, Setting::SecretParameters], "leave them unset");
    };
    let (method, advice) = (interface.name(), "that can be chosen only in Java source");
    let last_name =
        |name: &'_ str| name.split('(').next().and_then(|name| name.rsplit('.').next()).map(str::to_owned);
    if let Some(entry) = entry.filter(|&entry| last_name(entry) != last_name(method)) {
        return refuse(format!("this file is for `{method}`, and not `{entry}`"), &[Setting::Entry], advice);
    }
    let is_secret =
        |name: &str| interface.parameters().any(|known| known.name() == name && known.is_secret());
    secret.iter().find(|name| !is_secret(name)).map_or(Ok(()), |name| {
        refuse(
            format!("`{name}` is not a secret parameter of `{method}`"),
            &[Setting::SecretParameters],
            advice,
        )
    })
}

impl fmt::Display for Interface {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.to_indented_json())
    }
}
