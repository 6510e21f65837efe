//! Reads the values of number and character literals.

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
            self.unsupported("floating-point numbers", "use fixed point: write 1.25 as 125 hundredths");
            return ExprKind::Error;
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
            Some(code) => ExprKind::Integer(Literal { value: code.into(), form: LiteralForm::Decimal }),
            None => {
                let hint = "write one character, such as `'a'`, `'\\n'` or `'\\u00e9'`";
                self.report.error(self.span(), format!("`{written}` is not a character"), hint);
                ExprKind::Error
            }
        }
    }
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
