//! The ways to give an input: in an object, as a text, or in a file of its own.

use juliet_diagnostic::{Diagnostic, decode};

use crate::limits::MAX_INPUT_BYTES;
use crate::names::{listed, quoted};
use crate::value::Draft;
use crate::{Interface, Parameter, Type, Value, json, table};

impl Interface {
    /// The place of a parameter in the signature.
    pub fn place_of(&self, name: &str) -> Result<usize, String> {
        let names = self.parameters.iter().map(|parameter| parameter.name.as_str());
        let unknown =
            || format!("`{}` has no parameter {}; it has {}", self.name, quoted(name), listed(names.clone()));
        names.clone().position(|known| known == name).ok_or_else(unknown)
    }

    /// The values of a JSON object by parameter name, each after its parameter's place.
    pub fn read_object(&self, file: &str, bytes: &[u8]) -> Result<Vec<(usize, Value)>, Diagnostic> {
        let drafts = json::object(file, &text_of(file, bytes)?, self)?.into_iter();
        drafts.map(|(place, draft)| Ok((place, self.parameters[place].finish(draft)?))).collect()
    }
}

impl Parameter {
    /// From JSON, which errors place in `file` if there is one.
    pub fn read_json(&self, file: Option<&str>, text: &str) -> Result<Value, Diagnostic> {
        let mut draft = Draft::default();
        json::value(file, text, (&self.name, self.role, &self.ty), &mut draft)?;
        self.finish(draft)
    }

    /// From JSON, or for a scalar from bare text.
    pub fn read_text(&self, text: &str) -> Result<Value, Diagnostic> {
        if !self.ty.is_scalar() {
            return self.read_json(None, text).map_err(|error| match self.ty {
                Type::Array(_) if !text.trim_start().starts_with('[') => {
                    error.hint("write it as [1, 2, 3], or put `@` before the name of a file")
                }
                _ => error,
            });
        }
        if serde_json::from_str::<String>(text).is_ok() {
            return self.read_json(None, text);
        }
        let mut draft = Draft::default();
        draft.push(&self.ty, text).map_err(|cause| self.refusal(&cause))?;
        self.finish(draft)
    }

    /// From a file of JSON, or for an array of CSV. Its extension tells which, or else its first character.
    pub fn read_file(&self, file: &str, bytes: &[u8]) -> Result<Value, Diagnostic> {
        let text = text_of(file, bytes)?;
        let extension = file.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
        let is_table = match extension.as_deref() {
            Some("csv" | "tsv") => true,
            Some("json") => false,
            _ => matches!(self.ty, Type::Array(_)) && !text.trim_start().starts_with(['[', '{']),
        };
        if is_table {
            self.finish(table::read(file, &text, self)?)
        } else {
            self.read_json(Some(file), &text)
        }
    }

    fn finish(&self, draft: Draft) -> Result<Value, Diagnostic> {
        draft.finish(&self.ty).map_err(|cause| self.refusal(&cause))
    }

    /// An error about its value.
    pub fn refusal(&self, cause: &str) -> Diagnostic {
        Diagnostic::error(format!("`{}`: {cause}", self.name))
    }
}

fn text_of(file: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
    if bytes.len() > MAX_INPUT_BYTES {
        return Err(Diagnostic::error(format!("{file}: inputs may be at most {MAX_INPUT_BYTES} bytes long")));
    }
    if bytes.starts_with(b"PK\x03\x04") {
        let error = Diagnostic::error(format!("{file}: this is a workbook or a ZIP archive, and not text"));
        return Err(error.hint("save the sheet as CSV in UTF-8"));
    }
    decode(bytes).map_err(|error| error.in_file(file))
}
