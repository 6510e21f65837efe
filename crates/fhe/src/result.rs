//! The outputs of a run, encrypted and in the clear.

use std::fmt;
use std::io::{self, Read, Write};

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

/// An output as the server holds it; an encrypted one is the next word of the blocks.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    Plain(Output),
    Unsigned,
    Signed,
}

#[derive(Clone)]
pub(crate) struct Block {
    pub bits: usize,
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
                [2] => Entry::Unsigned,
                [3] => Entry::Signed,
                _ => return None,
            });
        }
        let mut missing = entries.iter().filter(|entry| !matches!(entry, Entry::Plain(_))).count();
        let mut blocks = Vec::new();
        while missing > 0 {
            let words = usize::from(u16::from_le_bytes(take(&mut body)?));
            let bits = Some(words * word_bits).filter(|bits| (1..=BLOCK_BITS).contains(bits))?;
            missing = missing.checked_sub(words)?;
            let length = with_scheme!(header.owner.engine, S => S::packed_bytes(bits));
            blocks.push(Block { bits, packed: body.split_off(..length)?.to_vec() });
        }
        body.is_empty().then_some(Self { owner: header.owner, word_bits: header.word_bits, entries, blocks })
    }

    /// Writes the result as a file.
    pub fn write(&self, writer: impl Write) -> io::Result<()> {
        let mut body = Vec::new();
        for entry in &self.entries {
            let (tag, value) = match *entry {
                Entry::Plain(Output::Unsigned(value)) => (0, Some(value.to_le_bytes())),
                Entry::Plain(Output::Signed(value)) => (1, Some(value.to_le_bytes())),
                Entry::Unsigned => (2, None),
                Entry::Signed => (3, None),
            };
            body.push(tag);
            body.extend(value.into_iter().flatten());
        }
        for block in &self.blocks {
            body.extend(((block.bits / self.word_bits as usize) as u16).to_le_bytes());
            body.extend_from_slice(&block.packed);
        }
        let plain = Header::new(FileKind::EncryptedResult, self.owner, &body);
        container::write(
            writer,
            &Header { word_bits: self.word_bits, words: self.len() as u64, ..plain },
            &body,
        )
    }

    pub(crate) fn open(&self, decrypt: impl Fn(&[u8], usize) -> Zeroizing<Vec<bool>>) -> Vec<Output> {
        let blocks = self.blocks.iter().map(|block| (decrypt(&block.packed, block.bits), block.bits));
        let mut bits = blocks.flat_map(|(bits, count)| (0..count).map(move |index| bits[index]));
        let mut word =
            || (0..self.word_bits).zip(&mut bits).map(|(at, bit)| u64::from(bit) << at).sum::<u64>();
        let unused = u64::BITS - self.word_bits;
        let output = |entry: &Entry| match *entry {
            Entry::Plain(output) => output,
            Entry::Unsigned => Output::Unsigned(word()),
            Entry::Signed => Output::Signed((word() << unused).cast_signed() >> unused),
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

impl fmt::Debug for EncryptedResult {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("EncryptedResult");
        fields.field("key_id", &self.key_id()).field("word_bits", &self.word_bits);
        fields.field("len", &self.len()).finish_non_exhaustive()
    }
}
