//! The types of eJava, and the widths that give them their ranges.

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
    Int,
    Boolean,
    Encrypted(Sign),
    Class(ClassId),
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
    pub const BOOLEAN: Self = Self::scalar(Base::Boolean);
    pub const ENC_INT: Self = Self::encrypted(Sign::Unsigned);
    pub const NULL: Self = Self::scalar(Base::Null);
    pub const VOID: Self = Self::scalar(Base::Void);
    pub const UNKNOWN: Self = Self::scalar(Base::Unknown);

    const fn scalar(base: Base) -> Self {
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

    pub fn element(self) -> Option<Self> {
        Some(Self { dimensions: self.dimensions.checked_sub(1)?, ..self })
    }

    pub fn is_encrypted(self) -> bool {
        self.sign().is_some()
    }

    /// Whether this is `int` or `boolean`.
    pub fn is_plain_scalar(self) -> bool {
        matches!(self, Self::INT | Self::BOOLEAN)
    }

    pub fn is_scalar(self) -> bool {
        self.is_plain_scalar() || self.is_encrypted()
    }

    pub fn is_reference(self) -> bool {
        self.dimensions > 0 || matches!(self.base, Base::Class(_) | Base::Null)
    }

    pub fn is_unknown(self) -> bool {
        self.base == Base::Unknown
    }
}

/// The bits in an encrypted word and in an `int`.
#[derive(Clone, Copy, Debug)]
pub struct Widths {
    pub word: u32,
    pub int: u32,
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
