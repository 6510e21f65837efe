//! Bounds on a word that is read as a signed number.

use juliet_params::Sign;

/// The least and greatest signed numbers that a word may stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    /// The least.
    pub min: i64,
    /// The greatest.
    pub max: i64,
}

impl Bounds {
    /// Whether those numbers need a sign bit.
    pub fn sign(self) -> Sign {
        if self.min < 0 { Sign::Signed } else { Sign::Unsigned }
    }

    /// The fewest bits that hold them all, the sign included.
    pub fn bits(self) -> u32 {
        let magnitude = |number: i64| 64 - (number ^ number >> 63).leading_zeros();
        (magnitude(self.min).max(magnitude(self.max)) + u32::from(self.min < 0)).max(1)
    }

    /// The number in those low bits of `word`, in two's complement.
    pub fn read(self, word: u64) -> u64 {
        self.sign().read(word, self.bits()) as u64
    }
}
