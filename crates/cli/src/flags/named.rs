//! The flags that choose a plain Java method, and give its inputs.

use std::path::{Path, PathBuf};

use clap::Args;
use juliet::Compiler;

#[derive(Args)]
#[command(next_help_heading = "Plain Java")]
pub struct Entry {
    /// The static method to run [default: the only public one with a @Secret parameter]
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// Its parameters to take as @Secret, parted by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub secret: Vec<String>,
    /// Bound on each loop or recursion that a secret ends, where its method has no @MaxRounds
    #[arg(long, value_name = "N")]
    pub max_rounds: Option<u32>,
}

impl Entry {
    pub fn apply(&self, compiler: Compiler) -> Compiler {
        compiler.entry(self.entry.as_deref()).secret(&self.secret).max_rounds(self.max_rounds)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Named inputs, for plain Java")]
pub struct Named {
    /// A JSON object by parameter name
    #[arg(long = "inputs", value_name = "FILE")]
    pub objects: Vec<PathBuf>,
    /// One parameter, as JSON or bare text; NAME=@FILE reads JSON, or CSV for an array
    #[arg(long = "input", value_name = "NAME=VALUE", value_parser = assignment)]
    pub values: Vec<(String, Assigned)>,
    /// The @Kept parameters: `encrypt` makes this file, and each run replaces it
    #[arg(long, value_name = "FILE")]
    pub kept: Option<PathBuf>,
}

#[derive(Clone)]
pub enum Assigned {
    Text(String),
    File(PathBuf),
}

impl Named {
    pub fn are_given(&self) -> bool {
        !self.objects.is_empty() || !self.values.is_empty() || self.kept.is_some()
    }

    /// The files of values in the clear.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let assigned = self.values.iter().filter_map(|(_, value)| match value {
            Assigned::File(path) => Some(path),
            Assigned::Text(_) => None,
        });
        self.objects.iter().chain(assigned).map(PathBuf::as_path)
    }
}

fn assignment(text: &str) -> Result<(String, Assigned), &'static str> {
    let (name, value) =
        text.split_once('=').ok_or("write NAME=VALUE or NAME=@FILE; --inputs takes a whole object")?;
    let file = value.strip_prefix('@').map(|path| Assigned::File(path.into()));
    Ok((name.into(), file.unwrap_or_else(|| Assigned::Text(value.into()))))
}

pub fn lengths(text: &str) -> Result<(String, Vec<u64>), &'static str> {
    let parse = |(name, lengths): (&str, &str)| {
        Some((
            name.into(),
            lengths.split(['x', ',']).map(|length| length.parse().ok()).collect::<Option<_>>()?,
        ))
    };
    text.split_once('=').and_then(parse).ok_or("write NAME=1000, or NAME=20x30 for an array of arrays")
}
