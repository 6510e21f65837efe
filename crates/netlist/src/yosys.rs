//! Runs a script of Yosys on Verilog, and turns what Yosys says into diagnostics.
//!
//! Yosys reads a file's name as a glob, and pastes it into the text that it parses. So it never sees the name: the
//! design goes in on standard input, and Yosys starts in the design's folder to find what that includes.

use std::fs;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use juliet_diagnostic::{Diagnostic, Source};

use crate::netlist::NAMES_SHOWN;
use crate::places::{self, STANDARD_INPUT};
use crate::{MAX_SOURCE_BYTES, Result};

/// Warnings of what is meant to happen, or of what is refused later in plainer words.
const EXPECTED_WARNINGS: &str =
    "outside initial block|Ignoring call to system task|Replacing memory|tri-state logic";

/// `synth` would keep one of the drivers, and leave no trace of the other.
const FATAL_WARNINGS: &str = "multiple conflicting drivers";

pub(crate) struct Yosys<'a> {
    source: &'a Source,
    folder: &'a Path,
    frontend: &'static str,
}

/// What a script left.
pub(crate) struct Outcome {
    /// The design, as JSON.
    pub netlist: Source,
    pub warnings: Vec<Diagnostic>,
    /// The files that Yosys opened.
    pub files: Vec<PathBuf>,
}

impl<'a> Yosys<'a> {
    /// For the text of the file at `path`.
    pub fn new(source: &'a Source, path: &'a Path) -> Self {
        let is_system_verilog = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("sv"));
        Self {
            source,
            folder: path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new(".")),
            frontend: if is_system_verilog { "verilog -sv" } else { "verilog" },
        }
    }

    pub fn run(&self, script: &str) -> Result<Outcome> {
        let (output, dependencies) =
            self.call(script).map_err(|error| self.fault(&format!("Yosys cannot be run on it: {error}")))?;
        let log = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() {
            let error = self.messages(&log, "ERROR: ", Diagnostic::error).next().unwrap_or_else(|| {
                let error = self.fault(&format!("Yosys stopped with {}", output.status));
                log.lines().next_back().into_iter().fold(error, Diagnostic::note)
            });
            return Err(error);
        }
        if output.stdout.len() > MAX_SOURCE_BYTES {
            return Err(self.fault(&format!("its netlist is over {} MiB", MAX_SOURCE_BYTES >> 20)));
        }
        let mut all = self.messages(&log, "Warning: ", Diagnostic::warning);
        let mut warnings: Vec<_> = all.by_ref().take(NAMES_SHOWN).collect();
        if let left @ 1.. = all.count() {
            warnings
                .push(Diagnostic::warning(format!("{}: Yosys has {left} more warnings", self.source.name())));
        }
        Ok(Outcome {
            netlist: Source::new(self.source.name(), String::from_utf8_lossy(&output.stdout)),
            warnings,
            files: prerequisites(&dependencies).map(|name| self.folder.join(name)).collect(),
        })
    }

    /// What Yosys printed, and the rule for Make in which it lists the files that it read.
    fn call(&self, script: &str) -> io::Result<(Output, String)> {
        let mut design = tempfile::tempfile()?;
        design.write_all(self.source.text().as_bytes())?;
        design.rewind()?;
        let rule = tempfile::NamedTempFile::new()?.into_temp_path();
        let output = Command::new("yosys")
            .args(["-q", "-w", EXPECTED_WARNINGS, "-e", FATAL_WARNINGS, "-f", self.frontend, "-E"])
            .arg(&rule)
            .args(["-p", script, "-p", "write_json", "-"])
            .current_dir(self.folder)
            .stdin(design)
            .output()
            .map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => io::Error::other("`yosys` is not on the path, so install it"),
                _ => error,
            })?;
        Ok((output, String::from_utf8_lossy(&fs::read(&rule)?).into_owned()))
    }

    /// Each line `[FILE:LINE: ]LABEL TEXT` of a log. The indented lines below one are its notes.
    fn messages(
        &self,
        log: &str,
        label: &str,
        diagnostic: fn(String) -> Diagnostic,
    ) -> impl Iterator<Item = Diagnostic> {
        let mut lines = log.lines().peekable();
        let named = |text: &str| text.trim().replace(STANDARD_INPUT, self.source.name());
        std::iter::from_fn(move || {
            let (place, text) = lines.find_map(|line| line.split_once(label))?;
            let message = match places::locate(self.source, self.folder, place.trim_end_matches([':', ' '])) {
                Some(location) => diagnostic(format!("Yosys: {}", named(text))).at(location),
                None => diagnostic(format!("{}: Yosys: {}", self.source.name(), named(text))),
            };
            let notes = std::iter::from_fn(|| lines.next_if(|line| line.starts_with(' ')));
            Some(notes.take(NAMES_SHOWN).map(named).fold(message, Diagnostic::note))
        })
    }

    fn fault(&self, cause: &str) -> Diagnostic {
        Diagnostic::error(format!("{}: {cause}", self.source.name()))
    }
}

/// The names after the colon, in which a space is escaped.
fn prerequisites(rule: &str) -> impl Iterator<Item = String> {
    let names = rule.split_once(':').map_or("", |(_, names)| names).trim_end_matches('\n');
    let names: Vec<_> = names.replace("\\ ", "\0").split(' ').map(|name| name.replace('\0', " ")).collect();
    names.into_iter().filter(|name| !name.is_empty())
}
