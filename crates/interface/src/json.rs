//! Reads inputs from JSON, led by their types. A number is taken from its text, so none passes through a float.

use std::fmt;

use juliet_diagnostic::{Diagnostic, Location};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::names::{self, listed, quoted};
use crate::value::Draft;
use crate::{Field, Form, Interface, Parameter, Role, Type};

/// serde_json's error, at its line if the text is a `file`.
pub fn diagnose(file: Option<&str>, subject: &str, error: &serde_json::Error) -> Diagnostic {
    let (message, place) =
        (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
    let cause = match message.strip_suffix(&place).unwrap_or(&message) {
        cause if error.is_data() => cause.to_owned(),
        cause => format!("this is not JSON: {cause}, at column {}", error.column()),
    };
    let diagnostic =
        Diagnostic::error(if subject.is_empty() { cause } else { format!("{subject}: {cause}") });
    match file {
        Some(file) => diagnostic.at(Location::new(file, error.line() as u32)),
        None => diagnostic,
    }
}

/// Adds one value, of a parameter with this `role`. Errors call it `name`.
pub fn value(
    file: Option<&str>,
    text: &str,
    (name, role, ty): (&str, Role, &Type),
    draft: &mut Draft,
) -> Result<(), Diagnostic> {
    let (mut json, mut path) = (serde_json::Deserializer::from_str(text), vec![Step::Name(name)]);
    let read = Expected { ty, role, draft, path: &mut path }.deserialize(&mut json);
    read.and_then(|()| json.end()).map_err(|error| diagnose(file, &spell(&path), &error))
}

/// The values of an object by parameter name, each after its parameter's place.
pub fn object(file: &str, text: &str, interface: &Interface) -> Result<Vec<(usize, Draft)>, Diagnostic> {
    let (mut json, mut path) = (serde_json::Deserializer::from_str(text), Vec::new());
    let read = json.deserialize_map(Call { interface, path: &mut path });
    read.and_then(|given| json.end().map(|()| given))
        .map_err(|error| diagnose(Some(file), &spell(&path), &error))
}

/// One step of the way to the value that is being read. An error leaves the way as it stood.
enum Step<'a> {
    Name(&'a str),
    Index(u32),
}

fn spell(path: &[Step]) -> String {
    let steps = path.iter().map(|step| match step {
        Step::Name(name) => format!(".{name}"),
        Step::Index(index) => format!("[{index}]"),
    });
    steps.collect::<String>().strip_prefix('.').map_or_else(String::new, |path| format!("`{path}`"))
}

struct Call<'a, 'b> {
    interface: &'a Interface,
    path: &'b mut Vec<Step<'a>>,
}

impl<'de> Visitor<'de> for Call<'_, '_> {
    type Value = Vec<(usize, Draft)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object by parameter name")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut given = Vec::new();
        while let Some(key) = map.next_key::<String>()? {
            let place = self.interface.place_of(&key).map_err(Error::custom)?;
            if given.iter().any(|&(other, _)| other == place) {
                return Err(Error::custom(format_args!("`{key}` is given twice")));
            }
            let (Parameter { name, role, ty }, mut draft) =
                (&self.interface.parameters[place], Draft::default());
            self.path.push(Step::Name(name));
            map.next_value_seed(Expected { ty, role: *role, draft: &mut draft, path: self.path })?;
            self.path.pop();
            given.push((place, draft));
        }
        Ok(given)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Hash<'a> {
    #[serde(borrow)]
    hash: &'a RawValue,
}

struct Expected<'a, 'b> {
    ty: &'a Type,
    role: Role,
    draft: &'b mut Draft,
    path: &'b mut Vec<Step<'a>>,
}

impl Expected<'_, '_> {
    fn scalar(self, raw: &str) -> Result<(), String> {
        let wanted = match (self.ty, raw.as_bytes()[0]) {
            (Type::Boolean, b't' | b'f') => return self.draft.push(self.ty, raw),
            (Type::Boolean, _) => "true or false",
            // A kept hash is printed as a number, and must be read back as it was.
            (Type::Integer(integer), b'-' | b'0'..=b'9')
                if integer.form != Form::Hashed || self.role == Role::Kept =>
            {
                return self.draft.push_word(integer.parse(raw, raw)?);
            }
            // Any other could be a numeric name that is yet to be hashed, so it must say what it is.
            (Type::Integer(integer), b'{') if integer.form == Form::Hashed => {
                let Hash { hash } = serde_json::from_str(raw)
                    .map_err(|_| format!("{} is not a text, or an object with its `hash`", quoted(raw)))?;
                return self.draft.push_word(integer.parse(hash.get(), hash.get())?);
            }
            // A kept text that is no longer UTF-8 is printed as its bytes.
            (&Type::Text { bytes }, b'[') if self.role == Role::Kept => {
                let all = serde_json::from_str::<Vec<i8>>(raw).ok().filter(|all| all.len() == bytes as usize);
                let all = all.ok_or_else(|| format!("{} is not a text, or {bytes} bytes", quoted(raw)))?;
                return all.into_iter().try_for_each(|byte| self.draft.push_word(byte.into()));
            }
            (ty, _) if ty.decimals().is_some() => "a number",
            (_, b'"') => {
                let text: String =
                    serde_json::from_str(raw).map_err(|_| format!("{} is not Unicode", quoted(raw)))?;
                return self.draft.push(self.ty, &text);
            }
            (Type::Enum { .. }, _) => "the name of a constant, in quotes",
            _ => "a text in quotes",
        };
        Err(format!("{} is not {wanted}", quoted(raw)))
    }
}

impl<'de> DeserializeSeed<'de> for Expected<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        match self.ty {
            Type::Array(element) => json.deserialize_seq(Array(Expected { ty: element, ..self })),
            Type::Record { fields, .. } => json.deserialize_map(Record(self, fields)),
            _ => self.scalar(<&RawValue>::deserialize(json)?.get()).map_err(Error::custom),
        }
    }
}

/// An array of what is expected.
struct Array<'a, 'b>(Expected<'a, 'b>);

impl<'de> Visitor<'de> for Array<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "an array of `{}`, in square brackets", self.0.ty)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        let Expected { ty, role, draft, path } = self.0;
        draft.make_room(1).map_err(Error::custom)?;
        let place = draft.lengths.len();
        draft.lengths.push(0);
        loop {
            path.push(Step::Index(draft.lengths[place]));
            let element = elements.next_element_seed(Expected { ty, role, draft, path })?;
            path.pop();
            if element.is_none() {
                return Ok(());
            }
            draft.lengths[place] += 1;
        }
    }
}

struct Record<'a, 'b>(Expected<'a, 'b>, &'a [Field]);

impl<'de> Visitor<'de> for Record<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "an object with the fields of `{}`", self.0.ty)
    }

    /// Keys come in any order, so each field is read apart and they are joined at the end.
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self(Expected { ty, role, draft, path }, fields) = self;
        let names = fields.iter().map(|field| field.name.as_str());
        let (mut parts, mut held): (Vec<Option<Draft>>, _) = (fields.iter().map(|_| None).collect(), 0);
        while let Some(key) = map.next_key::<String>()? {
            let Some(place) = names::find(names.clone(), &key) else {
                let (key, known) = (quoted(&key), listed(names));
                return Err(Error::custom(format_args!("`{ty}` has no field {key}; it has {known}")));
            };
            let field = &fields[place];
            if parts[place].is_some() {
                return Err(Error::custom(format_args!("the field `{}` is given twice", field.name)));
            }
            path.push(Step::Name(&field.name));
            let part = parts[place].insert(Draft::default());
            map.next_value_seed(Expected { ty: &field.ty, role, draft: part, path })?;
            held += part.lengths.len() + part.words.len();
            draft.make_room(held).map_err(Error::custom)?;
            path.pop();
        }
        parts.into_iter().zip(names).try_for_each(|(part, name)| {
            let part = part.ok_or_else(|| format!("the field `{name}` is missing"));
            part.and_then(|part| draft.append(part)).map_err(Error::custom)
        })
    }
}
