//! The types of values, and the widths that give them their ranges.

use std::ops::RangeInclusive;

use cranelift_entity::entity_impl;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ClassId(u32);
entity_impl!(ClassId, "class");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Unsigned,
    Signed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Byte,
    Short,
    Char,
    Int,
    /// Only plain Java has it: in eJava `long` can only be a name for `int`.
    Long,
    /// A `String`, which can only end up in a message. A constant one is an index, and any other has no value.
    Text,
    Boolean,
    Encrypted(Sign),
    Class(ClassId),
    /// A constant of an enum, as its ordinal plus one.
    Enum(ClassId),
    Null,
    Void,
    /// The type of something that was reported already; it fits everywhere.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub base: Base,
    pub dimensions: u8,
}

impl Type {
    pub const INT: Self = Self::scalar(Base::Int);
    pub const BYTE: Self = Self::scalar(Base::Byte);
    pub const SHORT: Self = Self::scalar(Base::Short);
    pub const CHAR: Self = Self::scalar(Base::Char);
    pub const LONG: Self = Self::scalar(Base::Long);
    pub const TEXT: Self = Self::scalar(Base::Text);
    pub const BOOLEAN: Self = Self::scalar(Base::Boolean);
    pub const ENC_INT: Self = Self::encrypted(Sign::Unsigned);
    pub const NULL: Self = Self::scalar(Base::Null);
    pub const VOID: Self = Self::scalar(Base::Void);
    pub const UNKNOWN: Self = Self::scalar(Base::Unknown);

    pub const fn scalar(base: Base) -> Self {
        Self { base, dimensions: 0 }
    }

    pub const fn encrypted(sign: Sign) -> Self {
        Self::scalar(Base::Encrypted(sign))
    }

    pub const fn object(class: ClassId) -> Self {
        Self::scalar(Base::Class(class))
    }

    /// The sign of an encrypted number.
    pub fn sign(self) -> Option<Sign> {
        match self {
            Self { base: Base::Encrypted(sign), dimensions: 0 } => Some(sign),
            _ => None,
        }
    }

    pub fn class(self) -> Option<ClassId> {
        match self {
            Self { base: Base::Class(class), dimensions: 0 } => Some(class),
            _ => None,
        }
    }

    pub fn enumeration(self) -> Option<ClassId> {
        match self {
            Self { base: Base::Enum(class), dimensions: 0 } => Some(class),
            _ => None,
        }
    }

    /// Its class, interface or enum.
    pub fn declaration(self) -> Option<ClassId> {
        self.class().or(self.enumeration())
    }

    pub fn element(self) -> Option<Self> {
        Some(Self { dimensions: self.dimensions.checked_sub(1)?, ..self })
    }

    pub fn is_encrypted(self) -> bool {
        self.sign().is_some()
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::BYTE | Self::SHORT | Self::CHAR | Self::INT | Self::LONG)
    }

    /// The type that arithmetic takes it as.
    pub fn promoted(self) -> Self {
        if matches!(self, Self::BYTE | Self::SHORT | Self::CHAR) { Self::INT } else { self }
    }

    /// Whether both are integers, and the other holds every value of this one.
    pub fn widens_to(self, other: Self) -> bool {
        match other {
            Self::LONG => self.is_integer(),
            Self::INT => self.promoted() == Self::INT,
            Self::SHORT => matches!(self, Self::BYTE | Self::SHORT),
            _ => self == other && self.is_integer(),
        }
    }

    /// Whether this is an integer or `boolean`.
    pub fn is_plain_scalar(self) -> bool {
        self.is_integer() || self == Self::BOOLEAN
    }

    pub fn is_scalar(self) -> bool {
        self.is_plain_scalar() || self.is_encrypted()
    }

    pub fn is_reference(self) -> bool {
        self.dimensions > 0 || matches!(self.base, Base::Class(_) | Base::Enum(_) | Base::Null)
    }

    pub fn is_unknown(self) -> bool {
        self.base == Base::Unknown
    }
}

/// The bits in an encrypted word, in an `int` and in a plaintext register.
#[derive(Clone, Copy, Debug)]
pub struct Widths {
    pub word: u32,
    pub int: u32,
    pub register: u32,
}

impl Widths {
    pub const JAVA: Self = Self { word: 64, int: 32, register: 64 };

    /// The sign and the bits of an integer type.
    pub fn of(self, ty: Type) -> (Sign, u32) {
        match ty.base {
            Base::Byte => (Sign::Signed, 8),
            Base::Short => (Sign::Signed, 16),
            Base::Char => (Sign::Unsigned, 16),
            Base::Long => (Sign::Signed, 64),
            _ => (Sign::Signed, self.int),
        }
    }

    pub fn range(self, ty: Type) -> RangeInclusive<i128> {
        let (sign, bits) = self.of(ty);
        sign.range(bits)
    }
}

impl Sign {
    pub fn range(self, bits: u32) -> RangeInclusive<i128> {
        match self {
            Self::Unsigned => 0..=(1 << bits) - 1,
            Self::Signed => -(1 << (bits - 1))..=(1 << (bits - 1)) - 1,
        }
    }

    pub fn type_name(self) -> &'static str {
        self.pick("EncInt", "EncSigned")
    }

    pub fn pick<T>(self, unsigned: T, signed: T) -> T {
        match self {
            Self::Unsigned => unsigned,
            Self::Signed => signed,
        }
    }
}
