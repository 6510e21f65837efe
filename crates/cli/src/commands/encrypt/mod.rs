//! `juliet encrypt`, of named inputs or of a tape.

mod named;
mod tape;

use crate::failure::Result;
use crate::flags::Encrypt;

pub fn encrypt(arguments: &Encrypt) -> Result {
    match (&arguments.interface, &arguments.tape) {
        (Some(interface), _) => named::encrypt(arguments, interface),
        (None, tape) => tape::encrypt(arguments, tape.as_ref().expect("the flags ask for one or the other")),
    }
}
