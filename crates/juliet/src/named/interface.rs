//! What a caller knows of a plain Java program.

use std::fmt;
use std::sync::Arc;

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

impl fmt::Display for Interface {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.to_indented_json())
    }
}
