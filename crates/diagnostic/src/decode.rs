//! Turns the bytes of a text file, as people save them, into text.

use std::fmt;

use crate::{Diagnostic, Location};

/// Why bytes are not text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeError {
    line: u32,
    cause: &'static str,
}

impl DecodeError {
    fn after(decoded: &str, cause: &'static str) -> Self {
        let breaks = normalise(decoded.to_owned()).matches('\n').count();
        Self { line: u32::try_from(breaks + 1).unwrap_or(u32::MAX), cause }
    }

    /// The line, counted from 1, where the text stops making sense.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The error to show for a file of this name.
    pub fn in_file(&self, name: &str) -> Diagnostic {
        Diagnostic::error(self.cause).at(Location::new(name, self.line)).hint("save it as UTF-8 text")
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.cause)
    }
}

impl std::error::Error for DecodeError {}

/// Decodes UTF-8, or UTF-16 in either byte order, with or without a byte-order mark.
/// Lines of the result end in `\n`, whether they ended in LF, CRLF or CR.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err(DecodeError::after("", "this file is in UTF-32, which Juliet does not read"));
        }
        [0xff, 0xfe, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ if mostly_ascii(bytes, u16::from_le_bytes) => utf16(bytes, u16::from_le_bytes)?,
        _ if mostly_ascii(bytes, u16::from_be_bytes) => utf16(bytes, u16::from_be_bytes)?,
        _ => utf8(bytes)?,
    };
    match text.find('\0') {
        Some(at) => Err(DecodeError::after(&text[..at], "this file is not text: it holds a zero byte")),
        None => Ok(normalise(text)),
    }
}

/// Programs and tapes are largely ASCII, which as UTF-16 has zero bytes that UTF-8 text never has.
fn mostly_ascii(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> bool {
    let (sample, _) = bytes[..bytes.len().min(4096)].as_chunks::<2>();
    let count = |wanted: fn(u16) -> bool| sample.iter().filter(|&&pair| wanted(unit(pair))).count();
    let (ascii, swapped) = (count(|unit| matches!(unit, 1..0x80)), count(|unit| unit & 0xff == 0));
    ascii * 4 > sample.len() && ascii > swapped
}

fn utf8(bytes: &[u8]) -> Result<String, DecodeError> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        let decoded = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
        DecodeError::after(&decoded, "this file is not UTF-8 or UTF-16 text")
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, DecodeError> {
    let (pairs, rest) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().map(|&pair| unit(pair))) {
        let character =
            character.map_err(|_| DecodeError::after(&text, "this file is damaged UTF-16 text"))?;
        text.push(character);
    }
    match rest {
        [] => Ok(text),
        _ => Err(DecodeError::after(&text, "this UTF-16 file ends in the middle of a character")),
    }
}

pub(crate) fn normalise(mut text: String) -> String {
    let marks = text.len() - text.trim_start_matches('\u{feff}').len();
    text.drain(..marks);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        for clean in ["5", "// größe 日本\n1 2\n3\n"] {
            for ending in ["\n", "\r\n", "\r"] {
                for mark in ["", "\u{feff}"] {
                    let text = format!("{mark}{}", clean.replace('\n', ending));
                    let wide = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
                    for bytes in [text.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
                        assert_eq!(decode(&bytes).as_deref(), Ok(clean), "{bytes:?}");
                    }
                }
            }
        }
    }

    #[test]
    fn other_bytes_are_refused_with_their_line() {
        let line = |bytes: &[u8]| decode(bytes).unwrap_err().line();
        assert_eq!(line(b"1\r2\r\ncaf\xe9\n"), 3);
        assert_eq!(line(b"123456789\n2\0"), 2);
        assert_eq!(line(b"\xff\xfe1\0\n\x002"), 2);
        assert_eq!(line(b"\xff\xfe\0\xd81\0"), 1);
        assert_eq!(line(b"\xff\xfe\0\x001\0\0\0"), 1);
    }
}
