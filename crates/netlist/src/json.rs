//! The parts of Yosys's JSON format that say what a design computes.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, Range};

use juliet_diagnostic::{Diagnostic, Source};
use serde::de::{self, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::Result;

pub(crate) fn parse(source: &Source) -> Result<Design<'_>> {
    serde_json::from_str(source.text()).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        Diagnostic::error(format!("this is not a netlist in Yosys's JSON format: {cause}"))
            .at(source.locate_line(error.line().max(1) as u32))
            .hint("Yosys's command `write_json` writes one")
    })
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `modules`")]
pub(crate) struct Design<'a> {
    #[serde(borrow)]
    pub modules: Named<'a, Module<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a module")]
pub(crate) struct Module<'a> {
    #[serde(default)]
    pub attributes: Attributes,
    #[serde(default, borrow)]
    pub ports: Named<'a, Wire>,
    #[serde(default, borrow)]
    pub cells: Named<'a, Cell<'a>>,
    #[serde(default, borrow)]
    pub netnames: Named<'a, Wire>,
}

#[derive(Deserialize)]
#[serde(expecting = "a cell")]
pub(crate) struct Cell<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Name<'a>,
    #[serde(default, borrow)]
    pub connections: Named<'a, Vec<Signal>>,
    #[serde(default)]
    pub attributes: CellAttributes,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "attributes")]
pub(crate) struct CellAttributes {
    pub src: Value,
}

/// A port or a named wire.
#[derive(Deserialize)]
#[serde(expecting = "a port or wire")]
pub(crate) struct Wire {
    pub direction: Option<Direction>,
    /// Least significant first.
    pub bits: Vec<Signal>,
    #[serde(default)]
    offset: i32,
    #[serde(default)]
    upto: u8,
    #[serde(default)]
    pub signed: u8,
    #[serde(default)]
    pub hide_name: u8,
    #[serde(default)]
    pub attributes: Attributes,
}

impl Wire {
    /// One of its bits, as Verilog would write it.
    pub fn bit_name(&self, name: &str, place: usize) -> String {
        let index = if self.upto == 0 { place } else { self.bits.len() - 1 - place };
        match self.bits.len() {
            1 => name.to_owned(),
            _ => format!("{name}[{}]", index as i64 + i64::from(self.offset)),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Direction {
    Input,
    Output,
    Inout,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "attributes")]
pub(crate) struct Attributes {
    pub top: Bits,
    pub blackbox: Bits,
    pub init: Bits,
    /// Its place in the Verilog.
    pub src: Value,
}

/// A constant: binary digits, or a number under `write_json -compat-int`.
#[derive(Default, Deserialize)]
pub(crate) struct Bits(Value);

impl Bits {
    pub fn is_set(&self, place: usize) -> bool {
        match &self.0 {
            Value::String(digits) => digits.bytes().nth_back(place) == Some(b'1'),
            number => number.as_i64().is_some_and(|number| number >> place.min(63) & 1 == 1),
        }
    }
}

/// What one bit of a port or pin is tied to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Signal {
    /// The number of a bit within its module.
    Wire(u64),
    Constant(bool),
    /// `x` or `z`.
    Undefined,
}

impl<'de> Deserialize<'de> for Signal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        struct Reader;
        impl Visitor<'_> for Reader {
            type Value = Signal;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(r#"the number of a bit, "0", "1", "x" or "z""#)
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> std::result::Result<Signal, E> {
                Ok(Signal::Wire(number))
            }

            fn visit_str<E: de::Error>(self, text: &str) -> std::result::Result<Signal, E> {
                match text {
                    "0" | "1" => Ok(Signal::Constant(text == "1")),
                    "x" | "z" => Ok(Signal::Undefined),
                    _ => Err(E::invalid_value(Unexpected::Str(text), &self)),
                }
            }
        }
        deserializer.deserialize_any(Reader)
    }
}

/// A string that knows where it stands in the file, unless it has escapes.
#[derive(Deserialize)]
pub(crate) struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl Name<'_> {
    pub fn span(&self, source: &Source) -> Option<Range<usize>> {
        let Cow::Borrowed(text) = self.0 else { return None };
        let start = text.as_ptr().addr() - source.text().as_ptr().addr();
        Some(start..start + text.len())
    }
}

impl Deref for Name<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self)
    }
}

/// The members of an object, in the file's order, which is the order of a module's ports.
pub(crate) struct Named<'a, T>(Vec<(Name<'a>, T)>);

impl<T> Default for Named<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'a, T> Deref for Named<'a, T> {
    type Target = [(Name<'a>, T)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Named<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        struct Reader<'a, T>(PhantomData<Named<'a, T>>);
        impl<'de: 'a, 'a, T: Deserialize<'de>> Visitor<'de> for Reader<'a, T> {
            type Value = Named<'a, T>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> std::result::Result<Self::Value, M::Error> {
                std::iter::from_fn(|| map.next_entry().transpose())
                    .collect::<std::result::Result<_, _>>()
                    .map(Named)
            }
        }
        deserializer.deserialize_map(Reader(PhantomData))
    }
}
