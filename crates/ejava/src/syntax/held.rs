//! Gets past code that may be any Java, keeping its faults until the checker knows whether they matter.

use super::tree::{Checking, Held, Mention};
use super::{Parsed, Parser};

impl<'s> Parser<'s, '_> {
    pub(super) fn is_lazy(&self) -> bool {
        self.file.checking == Checking::WhereReached
    }

    /// Parses a declaration. If that fails, its faults are reported whatever is reached.
    pub(super) fn held<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<(T, Held<'s>)> {
        if !self.is_lazy() {
            return Ok((parse(self)?, Held::default()));
        }
        let start = self.position;
        self.report.hold();
        let parsed = parse(self);
        let faults = self.report.take_held();
        if parsed.is_err() || self.past_limit {
            self.report.release(&faults[faults.len().saturating_sub(1)..]);
        }
        let end = std::mem::replace(&mut self.position, start);
        let names = (0..end - start).filter(|&ahead| self.is_name(ahead));
        let mention = |ahead| match self.peek(ahead + 1) {
            "(" => Mention::Call(self.peek(ahead)),
            _ => Mention::Other(self.peek(ahead)),
        };
        let mut mentions: Vec<_> = names.map(mention).collect();
        mentions.dedup();
        self.position = end;
        Ok((parsed?, Held { faults, mentions }))
    }

    /// Parses the next `length` tokens as code. Within `held`, it goes on after them even if that fails.
    pub(super) fn code<T>(
        &mut self,
        length: impl FnOnce(&Self) -> Option<usize>,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        let Some(length) = self.is_lazy().then(|| length(self)).flatten() else {
            return parse(self).map(Some);
        };
        let (end, skipped) = (self.position + length, std::mem::take(&mut self.file.skipped));
        let parsed = parse(self);
        if parsed.is_ok() && self.position != end {
            self.missing(self.span(), "`;`");
        }
        self.file.skipped = skipped;
        if !self.past_limit {
            (self.position, self.last_error) = (end, None);
        }
        Ok(parsed.ok())
    }

    /// For each opening bracket, how many tokens lie up to and with the one that closes it, or 0 if none does.
    fn match_brackets(&self) -> Vec<u32> {
        let (mut lengths, mut open) = (vec![0; self.tokens.len()], Vec::new());
        for (at, token) in self.tokens.iter().enumerate() {
            match self.text_of(token.span) {
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" => {
                    open.pop().into_iter().for_each(|start| lengths[start] = (at + 1 - start) as u32)
                }
                _ => {}
            }
        }
        lengths
    }

    fn bracketed_from(&self, ahead: usize) -> Option<usize> {
        let lengths = self.brackets.get_or_init(|| self.match_brackets());
        lengths.get(self.position + ahead).map(|&length| length as usize).filter(|&length| length > 0)
    }

    /// How many tokens lie up to and with the bracket that closes the next one.
    pub(super) fn bracketed_length(&self) -> Option<usize> {
        self.bracketed_from(0)
    }

    /// How many tokens lie before the next of `ends` that is in no brackets, within this statement.
    pub(super) fn length_before(&self, ends: &[&str]) -> Option<usize> {
        let mut ahead = 0;
        loop {
            ahead = match self.peek(ahead) {
                word if ends.contains(&word) => return Some(ahead),
                "(" | "[" | "{" => ahead + self.bracketed_from(ahead)?,
                ")" | "]" | "}" | ";" | "" => return None,
                "<" => self.type_arguments_end(ahead).unwrap_or(ahead + 1),
                _ => ahead + 1,
            }
        }
    }

    /// Skips to the next of `ends`.
    pub(super) fn skip_to(&mut self, ends: &[&str]) -> Parsed<()> {
        let length = self.length_before(ends);
        self.position += length.ok_or_else(|| self.missing(self.span(), &format!("`{}`", ends[0])))?;
        Ok(())
    }

    pub(super) fn skip_bracketed(&mut self) -> Parsed<()> {
        let length = self.bracketed_length();
        self.position += length.ok_or_else(|| self.missing(self.span(), "brackets that close"))?;
        Ok(())
    }
}
