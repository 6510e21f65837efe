//! What a caller must know of a program: names and types, and none of the code.

use std::fmt;

/// The signature of an entry method.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interface {
    /// `Class.method`
    pub name: String,
    /// In the order of their declaration.
    pub parameters: Vec<Parameter>,
    /// None for `void`.
    pub returns: Option<Type>,
}

/// One parameter of the entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name in the source.
    pub name: String,
    /// Who sees it.
    pub role: Role,
    /// Its type.
    pub ty: Type,
}

/// Who sees a parameter, and where it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The server sees it.
    Public,
    /// The server sees only its lengths.
    Secret,
    /// It is secret, and stays on the server for the next call.
    Kept,
}

/// A type that can pass in or out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// `boolean`
    Boolean,
    /// `byte`, `short`, `char`, `int` or `long`.
    Integer(Integer),
    /// An enum.
    Enum {
        /// Its simple name.
        name: String,
        /// In the order of their ordinals.
        constants: Vec<String>,
    },
    /// A `byte[]` that is text in files.
    Text {
        /// The length that an input is padded to.
        bytes: u32,
    },
    /// An array of these.
    Array(Box<Type>),
    /// A record, or a class taken as its instance fields.
    Record {
        /// Its name, which no other record of the interface has.
        name: String,
        /// In the order of their declaration, inherited ones first.
        fields: Vec<Field>,
    },
}

/// A component of a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name in the source.
    pub name: String,
    /// Its type.
    pub ty: Type,
}

/// An integer type with its annotations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    /// The Java type.
    pub primitive: Primitive,
    /// The least value: that of `@Range`, or else of the type.
    pub min: i64,
    /// The greatest.
    pub max: i64,
    /// How files write it.
    pub form: Form,
}

/// Java's integer types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    /// 8 bits, signed.
    Byte,
    /// 16 bits, signed.
    Short,
    /// 16 bits, unsigned.
    Char,
    /// 32 bits, signed.
    Int,
    /// 64 bits, signed.
    Long,
}

/// How files write an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As it is.
    Whole,
    /// With so many decimal places.
    Decimals(u32),
    /// As a text, of which it is the hash.
    Hashed,
}

impl Primitive {
    pub(crate) const ALL: [Self; 5] = [Self::Byte, Self::Short, Self::Char, Self::Int, Self::Long];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Byte => "byte",
            Self::Short => "short",
            Self::Char => "char",
            Self::Int => "int",
            Self::Long => "long",
        }
    }

    /// Its least and greatest values.
    pub fn bounds(self) -> (i64, i64) {
        match self {
            Self::Byte => (i8::MIN.into(), i8::MAX.into()),
            Self::Short => (i16::MIN.into(), i16::MAX.into()),
            Self::Char => (0, u16::MAX.into()),
            Self::Int => (i32::MIN.into(), i32::MAX.into()),
            Self::Long => (i64::MIN, i64::MAX),
        }
    }
}

impl Form {
    pub(crate) fn decimals(self) -> u32 {
        if let Self::Decimals(places) = self { places } else { 0 }
    }
}

/// As Java names it, with no annotation.
impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean => formatter.write_str("boolean"),
            Self::Integer(integer) => formatter.write_str(integer.primitive.name()),
            Self::Enum { name, .. } | Self::Record { name, .. } => formatter.write_str(name),
            Self::Text { .. } => formatter.write_str("byte[]"),
            Self::Array(element) => write!(formatter, "{element}[]"),
        }
    }
}

impl Type {
    /// An element of a text.
    pub const BYTE: Self = Self::Integer(Integer {
        primitive: Primitive::Byte,
        min: i8::MIN as i64,
        max: i8::MAX as i64,
        form: Form::Whole,
    });

    /// Whether files write it as one number, word or text.
    pub(crate) fn is_scalar(&self) -> bool {
        !matches!(self, Self::Array(_) | Self::Record { .. })
    }

    /// Whether any text may stand for it.
    pub(crate) fn is_text(&self) -> bool {
        matches!(self, Self::Text { .. } | Self::Integer(Integer { form: Form::Hashed, .. }))
    }

    /// The places after its decimal point, if files write it as a number.
    pub(crate) fn decimals(&self) -> Option<u32> {
        match self {
            Self::Integer(integer) if !self.is_text() => Some(integer.form.decimals()),
            _ => None,
        }
    }

    /// The least and greatest word that stands for an input of this type on a tape, if it is one word.
    pub fn bounds(&self) -> Option<(i64, i64)> {
        match self {
            Self::Boolean => Some((0, 1)),
            Self::Integer(integer) => Some((integer.min, integer.max)),
            Self::Enum { constants, .. } => Some((0, constants.len().max(1) as i64 - 1)),
            Self::Text { .. } | Self::Array(_) | Self::Record { .. } => None,
        }
    }
}

impl Interface {
    /// The parameters in the order that the tapes hold them, each after its place in the signature: the kept ones first.
    pub fn in_tape_order(&self) -> impl Iterator<Item = (usize, &Parameter)> {
        let those = |is_kept| {
            self.parameters
                .iter()
                .enumerate()
                .filter(move |(_, parameter)| (parameter.role == Role::Kept) == is_kept)
        };
        those(true).chain(those(false))
    }
}
