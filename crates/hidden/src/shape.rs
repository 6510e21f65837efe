//! The sizes of a processor, which are all that the server learns of a program.

use std::ops::RangeInclusive;

use juliet_diagnostic::Diagnostic;
use juliet_params::WordSize;

const INSTRUCTION_BYTES: u64 = 4;
/// An operand field has 8 bits.
const MAX_CELLS: u64 = 256;
/// The words of tape before the ROM: an encrypted 1, and the address above the stacks.
const PREAMBLE_WORDS: u64 = 2;
/// An instruction travels as one word for each field.
pub(crate) const FIELDS: u64 = 4;
/// The program counter, two stack pointers, the lowest address that they have reached, and the heap's end.
pub(crate) const POINTERS: u64 = 5;

/// The word size and the sizes of ROM and RAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub(crate) word_size: WordSize,
    pub(crate) rom_bytes: u64,
    pub(crate) ram_bytes: u64,
}

impl Shape {
    /// A size that is left out is 512 bytes, or as much as a word can address.
    pub fn new(
        word_size: WordSize,
        rom_bytes: Option<u64>,
        ram_bytes: Option<u64>,
    ) -> Result<Self, Diagnostic> {
        let word_bits = word_size.bits();
        let (rom, ram) = if word_bits == 8 { (1024, 256) } else { (4096, 16384) };
        let vet = |name: &str, bytes: Option<u64>, allowed: RangeInclusive<u64>| {
            let bytes = bytes.unwrap_or(512.min(*allowed.end()));
            if bytes.is_power_of_two() && allowed.contains(&bytes) {
                return Ok(bytes);
            }
            let (least, most) = allowed.into_inner();
            Err(Diagnostic::error(format!(
                "the {name} cannot have {bytes} bytes: with {word_bits}-bit words its size is a power of two \
                 from {least} to {most}"
            )))
        };
        Ok(Self {
            word_size,
            rom_bytes: vet("ROM", rom_bytes, 32..=rom)?,
            ram_bytes: vet("RAM", ram_bytes, word_bits.into()..=ram)?,
        })
    }

    /// K, the bits in every value.
    pub fn word_bits(self) -> u32 {
        self.word_size.bits()
    }

    /// The size of the ROM.
    pub fn rom_bytes(self) -> u64 {
        self.rom_bytes
    }

    /// The size of the RAM.
    pub fn ram_bytes(self) -> u64 {
        self.ram_bytes
    }

    pub(crate) fn bytes_of_code(instructions: usize) -> u64 {
        instructions as u64 * INSTRUCTION_BYTES
    }

    pub(crate) fn word_bytes(self) -> u64 {
        u64::from(self.word_bits() / 8)
    }

    pub(crate) fn instructions(self) -> u64 {
        self.rom_bytes / INSTRUCTION_BYTES
    }

    pub(crate) fn ram_words(self) -> u64 {
        self.ram_bytes / self.word_bytes()
    }

    /// The words at the top of RAM that an instruction can name.
    pub(crate) fn cells(self) -> u64 {
        MAX_CELLS.min(self.ram_words()).min(self.instructions())
    }

    /// The words that change from cycle to cycle.
    pub fn state_words(self) -> u64 {
        POINTERS + self.ram_words()
    }

    /// The words of an image.
    pub(crate) fn tape_words(self) -> u64 {
        PREAMBLE_WORDS + FIELDS * self.instructions() + self.state_words()
    }
}
