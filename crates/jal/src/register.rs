//! The names of the registers.

use std::fmt;

const SPECIAL: [&str; 6] = ["zero", "hp", "sp", "fp", "ra", "res"];
const BANKS: [char; 5] = ['t', 's', 'v', 'a', 'r'];
const BANK_SIZE: usize = 64;

/// A register. All but [`Register::ZERO`] behave alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register(u16);

impl Register {
    /// Reads as 0; what is written to it is lost.
    pub const ZERO: Self = Self(0);
    /// How many registers there are.
    pub const COUNT: usize = SPECIAL.len() + BANKS.len() * BANK_SIZE;

    /// The numbered registers, from `t0` to `r63`.
    pub fn numbered() -> impl ExactSizeIterator<Item = Self> {
        (SPECIAL.len() as u16..Self::COUNT as u16).map(Self)
    }

    /// Register `number` of [`Self::numbered`], of which the first 64 are `t0` to `t63`.
    pub const fn nth(number: usize) -> Self {
        assert!(SPECIAL.len() + number < Self::COUNT);
        Self((SPECIAL.len() + number) as u16)
    }

    /// The register with this name, which may start with `$`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix('$').unwrap_or(name);
        if let Some(index) = SPECIAL.iter().position(|&special| special == name) {
            return Some(Self(index as u16));
        }
        let bank = BANKS.iter().position(|&bank| name.starts_with(bank))?;
        let number = match name.as_bytes()[1..] {
            [units @ b'0'..=b'9'] => usize::from(units - b'0'),
            [tens @ b'1'..=b'9', units @ b'0'..=b'9'] => usize::from((tens - b'0') * 10 + units - b'0'),
            _ => return None,
        };
        (number < BANK_SIZE).then_some(Self((SPECIAL.len() + bank * BANK_SIZE + number) as u16))
    }

    /// A number below [`Register::COUNT`]. Checkpoints rely on it: new registers go at the end.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl fmt::Display for Register {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.index().checked_sub(SPECIAL.len()) {
            None => formatter.write_str(SPECIAL[self.index()]),
            Some(index) => write!(formatter, "{}{}", BANKS[index / BANK_SIZE], index % BANK_SIZE),
        }
    }
}
