//! `juliet interface`.

use crate::destination::Destination;
use crate::failure::Result;
use crate::flags::ShowInterface;
use crate::source;

pub fn interface(ShowInterface { program, output, entry }: &ShowInterface) -> Result {
    let destination = Destination::check(output, &[program])?;
    let interface = source::interface(program, entry)?;
    destination.write(|file| writeln!(file, "{interface}"))
}
