//! Writes a returned value, or inputs, as JSON on one line.

use std::fmt::Write;

use crate::{Field, Form, Parameter, Role, Type, Value, number};

/// The value that a program has printed, unless the outputs are not one of this type. `void` is `null`.
///
/// An array, a text or a record is its capacity, its length or −1 for null, and then as many elements as its capacity.
/// An enum is its ordinal plus 1, or 0 for null.
pub fn returned(ty: Option<&Type>, mut outputs: &[i64]) -> Option<String> {
    let json = ty.map_or(Some("null".into()), |ty| take_returned(ty, &mut outputs))?;
    outputs.is_empty().then_some(json)
}

fn take_returned(ty: &Type, outputs: &mut &[i64]) -> Option<String> {
    let &first = outputs.split_off_first()?;
    match ty {
        Type::Enum { .. } if first == 0 => return Some("null".into()),
        Type::Enum { .. } => return scalar(ty, first.checked_sub(1)?),
        Type::Boolean | Type::Integer(_) => return scalar(ty, first),
        _ => {}
    }
    let (capacity, &length) = (first, outputs.split_off_first()?);
    let json = match ty {
        _ if length == -1 => "null".into(),
        _ if !(0..=capacity).contains(&length) => return None,
        Type::Array(element) => array((0..length).map(|_| take_returned(element, outputs)))?,
        Type::Record { fields, .. } if length == 1 => record(fields, |ty| take_returned(ty, outputs))?,
        Type::Text { .. } => text(outputs.split_off(..length as usize)?.iter().map(|&byte| byte as u8)),
        _ => return None,
    };
    skip_elements(ty, capacity.checked_sub(length.max(0))?, outputs)?;
    Some(json)
}

/// Passes over elements beyond a secret length. Only their capacities mean anything.
fn skip_elements(ty: &Type, count: i64, outputs: &mut &[i64]) -> Option<()> {
    let count = usize::try_from(count).ok()?;
    let mut skip = |ty: &Type| {
        let &capacity = outputs.split_off_first()?;
        if ty.bounds().is_some() {
            return Some(());
        }
        outputs.split_off_first()?;
        skip_elements(ty, capacity, outputs)
    };
    match ty {
        Type::Array(element) => (0..count).try_for_each(|_| skip(element)),
        Type::Record { fields, .. } if count == 1 => fields.iter().try_for_each(|field| skip(&field.ty)),
        Type::Record { .. } => (count == 0).then_some(()),
        _ => outputs.split_off(..count).map(drop),
    }
}

/// An object by parameter name. Public and kept values read back as the same.
pub fn object<'a>(values: impl Iterator<Item = (&'a Parameter, &'a Value)>) -> String {
    let entry = |(parameter, value): (&Parameter, &Value)| {
        let json =
            take_input(&parameter.ty, parameter.role, &mut value.shape().lengths(), &mut value.words());
        format!("{}:{}", string(&parameter.name), json.expect("a value suits its type"))
    };
    format!("{{{}}}", values.map(entry).collect::<Vec<_>>().join(","))
}

fn take_input(ty: &Type, role: Role, lengths: &mut &[u32], words: &mut &[u64]) -> Option<String> {
    match ty {
        Type::Array(element) => {
            array((0..*lengths.split_off_first()?).map(|_| take_input(element, role, lengths, words)))
        }
        Type::Record { fields, .. } => record(fields, |ty| take_input(ty, role, lengths, words)),
        Type::Text { bytes } => {
            let bytes: Vec<_> = words.split_off(..*bytes as usize)?.iter().map(|&byte| byte as u8).collect();
            match str::from_utf8(&bytes) {
                Ok(_) => Some(text(bytes.into_iter())),
                Err(_) => array(bytes.iter().map(|byte| Some(byte.cast_signed().to_string()))),
            }
        }
        Type::Integer(integer) if integer.form == Form::Hashed && role == Role::Public => {
            Some(format!(r#"{{"hash":{}}}"#, words.split_off_first()?.cast_signed()))
        }
        _ => scalar(ty, words.split_off_first()?.cast_signed()),
    }
}

fn scalar(ty: &Type, word: i64) -> Option<String> {
    match ty {
        Type::Integer(integer) => Some(number::written(word, integer.form.decimals())),
        Type::Enum { constants, .. } => constants.get(usize::try_from(word).ok()?).map(|name| string(name)),
        _ => matches!(word, 0 | 1).then(|| (word == 1).to_string()),
    }
}

fn array(elements: impl Iterator<Item = Option<String>>) -> Option<String> {
    Some(format!("[{}]", elements.collect::<Option<Vec<_>>>()?.join(",")))
}

fn record(fields: &[Field], mut take: impl FnMut(&Type) -> Option<String>) -> Option<String> {
    let entries = fields.iter().map(|field| Some(format!("{}:{}", string(&field.name), take(&field.ty)?)));
    Some(format!("{{{}}}", entries.collect::<Option<Vec<_>>>()?.join(",")))
}

fn text(bytes: impl Iterator<Item = u8>) -> String {
    string(String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).trim_end_matches('\0'))
}

/// JSON leaves some control characters as they are, and those could drive a terminal.
fn string(text: &str) -> String {
    let mut json = String::new();
    for letter in serde_json::Value::from(text).to_string().chars() {
        if letter.is_control() {
            write!(json, "\\u{:04x}", u32::from(letter)).expect("a string takes any text");
        } else {
            json.push(letter);
        }
    }
    json
}
