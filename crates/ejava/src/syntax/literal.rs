//! Reads the values of number, character and string literals.

use std::num::IntErrorKind;

use super::Parser;
use super::tree::{ExprKind, Literal, LiteralForm};

impl<'s> Parser<'s, '_> {
    pub(super) fn number(&mut self) -> ExprKind<'s> {
        let (written, span) = (self.peek(0), self.span());
        let text = written.replace('_', "").to_ascii_lowercase();
        let (text, is_long) = text.strip_suffix('l').map_or((&*text, false), |text| (text, true));
        let (digits, radix) = match text.as_bytes() {
            [b'0', b'x', ..] => (&text[2..], 16),
            [b'0', b'b', ..] => (&text[2..], 2),
            [b'0', _, ..] => (&text[1..], 8),
            _ => (text, 10),
        };
        if text.contains('.') || (radix != 16 && text.contains(['e', 'f', 'd'])) {
            return ExprKind::Float;
        }
        let form = match radix {
            10 if is_long => LiteralForm::Long,
            10 => LiteralForm::Decimal,
            _ if is_long => LiteralForm::LongBits,
            _ => LiteralForm::Bits,
        };
        match u64::from_str_radix(digits, radix) {
            Ok(value) => return ExprKind::Integer(Literal { value: value.into(), form }),
            Err(error) if *error.kind() == IntErrorKind::PosOverflow => {
                self.report.error(span, format!("`{written}` does not fit 64 bits"), "split it across words");
            }
            Err(_) => {
                let hint = match radix {
                    8 => "a leading 0 makes a number octal: remove it",
                    _ => "write a number as `42`, `0x2a` or `0b101010`",
                };
                self.report.error(span, format!("`{written}` is not a number"), hint);
            }
        }
        ExprKind::Error
    }

    pub(super) fn character(&mut self) -> ExprKind<'s> {
        let written = self.peek(0);
        match character_code(&written[1..written.len() - 1]) {
            Some(code) => ExprKind::Integer(Literal { value: code.into(), form: LiteralForm::Character }),
            None => {
                let hint = "write one character, such as `'a'`, `'\\n'` or `'\\u00e9'`";
                self.report.error(self.span(), format!("`{written}` is not a character"), hint);
                ExprKind::Error
            }
        }
    }

    pub(super) fn text(&mut self) -> ExprKind<'s> {
        let written = self.peek(0);
        let text = match written.strip_prefix("\"\"\"") {
            Some(block) => unescape(&unindent(&block[..block.len() - 3])),
            None => unescape(&written[1..written.len() - 1]),
        };
        text.map(ExprKind::Text).unwrap_or_else(|| {
            self.report.error(self.span(), "this text has an unknown escape", "write a backslash as `\\\\`");
            ExprKind::Error
        })
    }
}

/// The lines of a text block, less their common margin. That of the closing quotes counts too.
fn unindent(block: &str) -> String {
    let lines: Vec<_> = block.split('\n').skip(1).collect();
    let filled = lines.iter().filter(|line| !line.trim().is_empty()).chain(lines.last());
    let margin = filled.map(|line| line.len() - line.trim_start().len()).min().unwrap_or(0);
    lines.iter().map(|line| line.get(margin..).unwrap_or_default().trim_end()).collect::<Vec<_>>().join("\n")
}

fn unescape(mut text: &str) -> Option<String> {
    let mut units = Vec::new();
    while let Some(at) = text.find('\\') {
        units.extend(text[..at].encode_utf16());
        text = &text[at..];
        if let Some(rest) = text.strip_prefix("\\\n") {
            text = rest;
            continue;
        }
        let lengths = if text.starts_with("\\u") { 6..=6 } else { 2..=4 };
        let (length, code) =
            lengths.rev().find_map(|length| Some((length, character_code(text.get(..length)?)?)))?;
        units.push(code);
        text = &text[length..];
    }
    units.extend(text.encode_utf16());
    Some(String::from_utf16_lossy(&units))
}

fn character_code(text: &str) -> Option<u16> {
    let Some(escape) = text.strip_prefix('\\') else {
        return u16::try_from(text.parse::<char>().ok()?).ok();
    };
    match escape.as_bytes() {
        b"b" => Some(8),
        b"t" => Some(9),
        b"n" => Some(10),
        b"f" => Some(12),
        b"r" => Some(13),
        b"s" => Some(32),
        &[literal @ (b'"' | b'\'' | b'\\')] => Some(literal.into()),
        [b'u', first, _, _, _] if first.is_ascii_hexdigit() => u16::from_str_radix(&escape[1..], 16).ok(),
        [b'0'..=b'7', ..] => u8::from_str_radix(escape, 8).ok().map(u16::from),
        _ => None,
    }
}
