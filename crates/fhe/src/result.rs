//! The outputs of a run, encrypted and in the clear.

use std::fmt;
use std::io::{self, Read, Write};

use juliet_params::cmux::SUM_BITS;
use juliet_params::{Sign, mask};
use zeroize::Zeroizing;

use crate::engines::with_scheme;
use crate::header::Header;
use crate::identity::Owner;
use crate::scheme::Scheme;
use crate::{FileError, FileKind, KeyId, container};

/// The most bits in one block of ciphertext.
pub const BLOCK_BITS: usize = juliet_params::cmux::DEGREE;

/// One print or answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    /// From `print` or `ret`.
    Unsigned(u64),
    /// From `prints` or `rets`.
    Signed(i64),
}

impl fmt::Display for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsigned(value) => value.fmt(formatter),
            Self::Signed(value) => value.fmt(formatter),
        }
    }
}

/// An output as the server holds it.
#[derive(Clone)]
pub(crate) enum Entry {
    Plain(Output),
    /// The next word of the blocks of bits.
    Bits(Sign),
    /// The total of the next parts of the blocks of parts, each shifted left by so much.
    Parts(Sign, Vec<u8>),
}

/// The digits that a result keeps of a part.
pub(crate) fn part_digits(shift: u8, word_bits: u32) -> u32 {
    SUM_BITS.min(word_bits - u32::from(shift))
}

#[derive(Clone)]
pub(crate) struct Block {
    /// How many bits or parts it has.
    pub count: usize,
    pub packed: Vec<u8>,
}

/// The outputs of a run, as the server returns them. Those that the program computed in plaintext
/// stand in it in the clear.
#[derive(Clone)]
pub struct EncryptedResult {
    pub(crate) owner: Owner,
    pub(crate) word_bits: u32,
    pub(crate) entries: Vec<Entry>,
    pub(crate) blocks: Vec<Block>,
    pub(crate) part_blocks: Vec<Block>,
}

impl EncryptedResult {
    /// Reads what [`write`](Self::write) wrote.
    pub fn read(reader: impl Read) -> Result<Self, FileError> {
        let (header, body) = container::read(reader, FileKind::EncryptedResult)?;
        Self::parse(&header, &body).ok_or(FileError::damaged("its outputs do not add up to its length"))
    }

    fn parse(header: &Header, mut body: &[u8]) -> Option<Self> {
        let word_bits = header.word_bits as usize;
        let mut entries = Vec::new();
        for _ in 0..header.words {
            entries.push(match take(&mut body)? {
                [0] => Entry::Plain(Output::Unsigned(u64::from_le_bytes(take(&mut body)?))),
                [1] => Entry::Plain(Output::Signed(i64::from_le_bytes(take(&mut body)?))),
                [2] => Entry::Bits(Sign::Unsigned),
                [3] => Entry::Bits(Sign::Signed),
                [4] => Entry::Parts(Sign::Unsigned, take_shifts(&mut body, word_bits)?),
                [5] => Entry::Parts(Sign::Signed, take_shifts(&mut body, word_bits)?),
                _ => return None,
            });
        }
        let mut missing = entries.iter().filter(|entry| matches!(entry, Entry::Bits(_))).count();
        let mut blocks = Vec::new();
        while missing > 0 {
            let words = usize::from(u16::from_le_bytes(take(&mut body)?));
            let bits = Some(words * word_bits).filter(|bits| (1..=BLOCK_BITS).contains(bits))?;
            missing = missing.checked_sub(words)?;
            let length = with_scheme!(header.owner.engine, S => S::packed_bytes(bits));
            blocks.push(Block { count: bits, packed: body.split_off(..length)?.to_vec() });
        }
        let parts = |entry: &Entry| if let Entry::Parts(_, shifts) = entry { shifts.len() } else { 0 };
        let (mut missing, mut part_blocks) = (entries.iter().map(parts).sum::<usize>(), Vec::new());
        while missing > 0 {
            let count = usize::from(u16::from_le_bytes(take(&mut body)?));
            missing = missing.checked_sub(count).filter(|_| (1..=BLOCK_BITS).contains(&count))?;
            let length = with_scheme!(header.owner.engine, S => S::packed_parts_bytes(count))?;
            part_blocks.push(Block { count, packed: body.split_off(..length)?.to_vec() });
        }
        let result = Self { owner: header.owner, word_bits: header.word_bits, entries, blocks, part_blocks };
        (body.is_empty() && result.version() == header.version).then_some(result)
    }

    /// The oldest format that can hold it.
    fn version(&self) -> u16 {
        if self.part_blocks.is_empty() { 1 } else { 2 }
    }

    /// Writes the result as a file.
    pub fn write(&self, writer: impl Write) -> io::Result<()> {
        let mut body = Vec::new();
        for entry in &self.entries {
            let (tag, fields) = match entry {
                Entry::Plain(Output::Unsigned(value)) => (0, value.to_le_bytes().to_vec()),
                Entry::Plain(Output::Signed(value)) => (1, value.to_le_bytes().to_vec()),
                Entry::Bits(sign) => (2 + u8::from(*sign == Sign::Signed), Vec::new()),
                Entry::Parts(sign, shifts) => (
                    4 + u8::from(*sign == Sign::Signed),
                    [&(shifts.len() as u16).to_le_bytes(), &shifts[..]].concat(),
                ),
            };
            body.push(tag);
            body.extend(fields);
        }
        let of_bits = self.blocks.iter().map(|block| (block.count / self.word_bits as usize, block));
        for (count, block) in of_bits.chain(self.part_blocks.iter().map(|block| (block.count, block))) {
            body.extend((count as u16).to_le_bytes());
            body.extend_from_slice(&block.packed);
        }
        let plain = Header::new(FileKind::EncryptedResult, self.owner, &body);
        container::write(
            writer,
            &Header { version: self.version(), word_bits: self.word_bits, words: self.len() as u64, ..plain },
            &body,
        )
    }

    pub(crate) fn open(
        &self,
        decrypt: impl Fn(&[u8], usize) -> Zeroizing<Vec<bool>>,
        part_phases: impl Fn(&[u8]) -> Zeroizing<Vec<u64>>,
    ) -> Vec<Output> {
        let blocks = self.blocks.iter().map(|block| (decrypt(&block.packed, block.count), block.count));
        let mut bits = blocks.flat_map(|(bits, count)| (0..count).map(move |index| bits[index]));
        let mut word =
            || (0..self.word_bits).zip(&mut bits).map(|(at, bit)| u64::from(bit) << at).sum::<u64>();
        let blocks = self.part_blocks.iter().map(|block| (part_phases(&block.packed), block.count));
        let mut phases = blocks.flat_map(|(phases, count)| (0..count).map(move |index| phases[index]));
        let part = |(&shift, phase): (&u8, u64)| {
            let below = u64::BITS - part_digits(shift, self.word_bits);
            phase.wrapping_add(1 << (below - 1)) >> below << shift
        };
        let shown = |sign: Sign, word: u64| match sign {
            Sign::Unsigned => Output::Unsigned(word & mask(self.word_bits)),
            Sign::Signed => Output::Signed(sign.read(word, self.word_bits) as i64),
        };
        let output = |entry: &Entry| match *entry {
            Entry::Plain(output) => output,
            Entry::Bits(sign) => shown(sign, word()),
            Entry::Parts(sign, ref shifts) => {
                shown(sign, shifts.iter().zip(&mut phases).map(part).fold(0, u64::wrapping_add))
            }
        };
        self.entries.iter().map(output).collect()
    }

    /// The number of outputs.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it has no outputs.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Bits in an encrypted word.
    pub fn word_bits(&self) -> u32 {
        self.word_bits
    }

    /// The key set that can decrypt it.
    pub fn key_id(&self) -> KeyId {
        self.owner.id
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

/// A count, then so many shifts within a word.
fn take_shifts(bytes: &mut &[u8], word_bits: usize) -> Option<Vec<u8>> {
    let count = u16::from_le_bytes(take(bytes)?);
    let shifts = bytes.split_off(..count.into())?;
    (count > 0 && shifts.iter().all(|&shift| usize::from(shift) < word_bits)).then(|| shifts.to_vec())
}

impl fmt::Debug for EncryptedResult {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("EncryptedResult");
        fields.field("key_id", &self.key_id()).field("word_bits", &self.word_bits);
        fields.field("len", &self.len()).finish_non_exhaustive()
    }
}
