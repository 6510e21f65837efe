//! Splits one line of JAL into tokens, and reads numbers and strings.

use std::ops::Range;

use juliet_diagnostic::Hint;

/// What is wrong with one line.
pub(crate) struct Mistake {
    pub span: Range<usize>,
    pub message: String,
    pub hint: Option<Hint>,
}

impl Mistake {
    pub fn hint(self, hint: impl Into<Hint>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

/// A word, a string with its quotes, or one of `, : ( )`.
#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    /// The offset in the whole source.
    pub start: usize,
}

/// Appends the tokens of `line`, which lies at `offset` in the source, up to its comment.
pub(crate) fn split<'a>(line: &'a str, offset: usize, tokens: &mut Vec<Token<'a>>) {
    let is_comment = |text: &str| text.starts_with(['#', ';']) || text.starts_with("//");
    let mut rest = line.trim_start();
    while !rest.is_empty() && !is_comment(rest) {
        let length = match rest.as_bytes()[0] {
            b',' | b':' | b'(' | b')' => 1,
            b'"' => string_length(rest),
            _ => rest
                .char_indices()
                .find(|&(at, c)| c.is_whitespace() || ",:()\"".contains(c) || is_comment(&rest[at..]))
                .map_or(rest.len(), |(at, _)| at),
        };
        tokens.push(Token { text: &rest[..length], start: offset + line.len() - rest.len() });
        rest = rest[length..].trim_start();
    }
}

fn string_length(text: &str) -> usize {
    let mut escaped = true;
    let closing = text.bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    closing.map_or(text.len(), |at| at + 1)
}

impl Token<'_> {
    pub fn mistake(self, message: impl Into<String>) -> Mistake {
        Mistake { span: self.start..self.start + self.text.len(), message: message.into(), hint: None }
    }

    pub fn expected(self, wanted: &str) -> Mistake {
        self.mistake(format!("expected {wanted}, found `{}`", self.text))
    }

    pub fn is_name(self) -> bool {
        let allowed = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '$');
        self.text.chars().all(allowed) && !self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    /// The low 64 bits of a number of any length.
    pub fn immediate(self) -> Option<i64> {
        let (digits, radix) = digits(self.text.strip_prefix(['-', '+']).unwrap_or(self.text))?;
        let magnitude = digits.chars().try_fold(0i64, |value, digit| {
            Some(value.wrapping_mul(radix.into()).wrapping_add(digit.to_digit(radix)?.into()))
        })?;
        Some(if self.text.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
    }

    /// A number that is taken exactly as written.
    pub fn count(self) -> Result<u32, Mistake> {
        digits(self.text)
            .and_then(|(digits, radix)| u32::from_str_radix(digits, radix).ok())
            .ok_or_else(|| self.expected(&format!("a number from 0 to {}", u32::MAX)))
    }

    /// The text of a string, whose escapes are `\\`, `\"`, `\n`, `\r`, `\t` and `\u{hex}`.
    pub fn string(self) -> Result<String, Mistake> {
        let inside = self.text.strip_prefix('"').ok_or_else(|| self.expected("text in double quotes"))?;
        let (mut characters, mut text) = (inside.chars(), String::new());
        loop {
            match characters.next() {
                None => return Err(self.mistake("this text has no closing quote")),
                Some('"') => return Ok(text),
                Some('\\') => text.push(escape(&mut characters).ok_or_else(|| {
                    self.mistake("this text holds an unknown escape").hint("write a backslash as `\\\\`")
                })?),
                Some(character) => text.push(character),
            }
        }
    }
}

fn digits(text: &str) -> Option<(&str, u32)> {
    let (digits, radix) = match text.get(..2) {
        Some("0x" | "0X") => (&text[2..], 16),
        Some("0b" | "0B") => (&text[2..], 2),
        _ => (text, 10),
    };
    (!digits.is_empty()).then_some((digits, radix))
}

fn escape(characters: &mut std::str::Chars) -> Option<char> {
    match characters.next()? {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        'u' => {
            let (code, rest) = characters.as_str().strip_prefix('{')?.split_once('}')?;
            *characters = rest.chars();
            char::from_u32(u32::from_str_radix(code, 16).ok()?)
        }
        other => matches!(other, '\\' | '"' | '\'').then_some(other),
    }
}
