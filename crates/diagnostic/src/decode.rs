//! Turns the bytes of a text file, as people save them, into text.

use std::fmt;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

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
    if matches!(bytes, [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..]) {
        return Err(DecodeError::after("", "this file is in UTF-32, which Juliet does not read"));
    }
    let (text, encoding, is_damaged) = unmarked_encoding(bytes).decode(bytes);
    if is_damaged {
        let cause = if encoding == UTF_8 {
            "this file is not UTF-8 or UTF-16 text"
        } else {
            "this file is damaged UTF-16 text"
        };
        return Err(DecodeError::after(
            text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default(),
            cause,
        ));
    }
    match text.find('\0') {
        Some(at) => Err(DecodeError::after(&text[..at], "this file is not text: it holds a zero byte")),
        None => Ok(normalise(text.into_owned())),
    }
}

/// What bytes with no mark are in. Programs and tapes are largely ASCII, which as UTF-16 has zero bytes that UTF-8
/// text never has.
fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    let (sample, _) = bytes[..bytes.len().min(4096)].as_chunks::<2>();
    let is_mostly_ascii = |unit: fn([u8; 2]) -> u16| {
        let count = |wanted: fn(u16) -> bool| sample.iter().filter(|&&pair| wanted(unit(pair))).count();
        let (ascii, swapped) = (count(|unit| matches!(unit, 1..0x80)), count(|unit| unit & 0xff == 0));
        ascii * 4 > sample.len() && ascii > swapped
    };
    if is_mostly_ascii(u16::from_le_bytes) {
        UTF_16LE
    } else if is_mostly_ascii(u16::from_be_bytes) {
        UTF_16BE
    } else {
        UTF_8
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
