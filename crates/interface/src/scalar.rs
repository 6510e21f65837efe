//! Reads one number, truth value, constant or text.

use sha2::{Digest, Sha256};

use crate::names::{self, listed, quoted};
use crate::number::{self, Flaw};
use crate::value::Draft;
use crate::{Form, Integer, Primitive, Type};

const TRUTHS: [[&str; 3]; 2] = [["false", "no", "0"], ["true", "yes", "1"]];

impl Draft {
    /// Adds the scalar that `text` spells.
    pub fn push(&mut self, ty: &Type, text: &str) -> Result<(), String> {
        let trimmed = text.trim();
        let word = match ty {
            Type::Text { bytes } => return self.push_text(*bytes as usize, text),
            _ if trimmed.is_empty() => return Err("the value is missing".into()),
            Type::Boolean => {
                let spells = |words: &[&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(trimmed));
                TRUTHS
                    .iter()
                    .position(spells)
                    .ok_or_else(|| format!("{} is not true or false", quoted(trimmed)))?
                    as i64
            }
            Type::Enum { name, constants } => {
                let constants = constants.iter().map(String::as_str);
                let unknown =
                    || format!("{} is not one of `{name}`: {}", quoted(trimmed), listed(constants.clone()));
                names::find(constants.clone(), trimmed).ok_or_else(unknown)? as i64
            }
            Type::Integer(integer) if integer.form == Form::Hashed => {
                integer.admit(hash(trimmed, integer.primitive).into(), trimmed)?
            }
            Type::Integer(integer) => integer.parse(trimmed, trimmed)?,
            Type::Array(_) | Type::Record { .. } => return Err(format!("`{ty}` must be written as JSON")),
        };
        self.push_word(word)
    }

    pub fn push_word(&mut self, word: i64) -> Result<(), String> {
        self.make_room(1)?;
        self.words.push(word.cast_unsigned());
        Ok(())
    }

    fn push_text(&mut self, bytes: usize, text: &str) -> Result<(), String> {
        if text.len() > bytes {
            return Err(format!(
                "{} is too long: it has {} bytes, and {bytes} fit",
                quoted(text),
                text.len()
            ));
        }
        self.make_room(bytes)?;
        let padded = text.bytes().chain(std::iter::repeat(0)).take(bytes);
        self.words.extend(padded.map(|byte| i64::from(byte.cast_signed()).cast_unsigned()));
        Ok(())
    }
}

impl Integer {
    /// Reads `plain`, which has no decimal comma and no groups of digits. Errors quote it as `written`.
    pub(crate) fn parse(&self, plain: &str, written: &str) -> Result<i64, String> {
        match (number::scaled(plain, self.form.decimals()), self.form.decimals()) {
            (Ok(value), _) => self.admit(value, written),
            (Err(Flaw::NotANumber), _) => Err(format!("{} is not a number", quoted(written))),
            (Err(Flaw::TooManyDecimals), 0) => {
                Err(format!("{} has decimals, but this is a whole number", quoted(written)))
            }
            (Err(Flaw::TooManyDecimals), places) => {
                Err(format!("{} has too many decimals: at most {places} fit", quoted(written)))
            }
        }
    }

    fn admit(&self, value: i128, written: &str) -> Result<i64, String> {
        i64::try_from(value).ok().filter(|value| (self.min..=self.max).contains(value)).ok_or_else(|| {
            let [min, max] = [self.min, self.max].map(|bound| number::written(bound, self.form.decimals()));
            format!("{} is outside the range {min} to {max}", quoted(written))
        })
    }
}

/// The first bytes of the text's SHA-256, big-endian.
fn hash(text: &str, primitive: Primitive) -> i64 {
    let digest = Sha256::digest(text);
    let first = i64::from_be_bytes(std::array::from_fn(|index| digest[index]));
    if primitive == Primitive::Int { first >> 32 } else { first }
}
