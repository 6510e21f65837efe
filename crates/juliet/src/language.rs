//! The languages that a program may be in.

use std::path::Path;

use crate::{Error, ErrorKind};

/// What a program is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Java with encrypted integers.
    EJava,
    /// The assembly.
    Jal,
    /// Yosys's JSON.
    Netlist,
    /// Verilog or SystemVerilog, which Yosys turns into a netlist.
    Verilog,
}

impl Language {
    /// By the extension of a program's name.
    pub fn of(name: &Path) -> Result<Self, Error> {
        match name.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("ejava" | "java") => Ok(Self::EJava),
            Some("jal" | "asm") => Ok(Self::Jal),
            Some("json") => Ok(Self::Netlist),
            Some("v" | "sv") => Ok(Self::Verilog),
            _ => Err(Error::saying(
                ErrorKind::Usage,
                format_args!(
                    "the name `{}` does not say which language it is: eJava ends in .ejava or .java, JAL in \
                     .jal or .asm, Verilog in .v or .sv, and a netlist in .json",
                    name.display()
                ),
            )),
        }
    }

    /// The longest text that it takes.
    pub fn max_source_bytes(self) -> usize {
        match self {
            Self::EJava => juliet_ejava::MAX_SOURCE_BYTES,
            Self::Jal => juliet_jal::MAX_SOURCE_BYTES,
            Self::Netlist | Self::Verilog => juliet_netlist::MAX_SOURCE_BYTES,
        }
    }
}
