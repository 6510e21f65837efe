//! The parser's cursor and its recovery from errors. The grammar is in the modules below.

mod class;
mod declaration;
mod expression;
mod held;
mod literal;
mod modifier;
mod record;
mod statement;
mod token;
pub mod tree;
mod type_name;

use std::cell::OnceCell;

use juliet_diagnostic::{Diagnostic, Span};
pub use token::marks_a_secret;
use token::{Kind, Token, is_keyword};
use tree::{Checking, File, Name};

use crate::limits::{MAX_CHAIN, MAX_NESTING};
use crate::report::Report;

/// The error is reported; the caller skips to where parsing can go on.
struct Reported;

type Parsed<T> = Result<T, Reported>;

struct Parser<'s, 'r> {
    text: &'s str,
    /// The offset of the text among all the sources.
    start: u32,
    tokens: Vec<Token>,
    /// The extent of each bracket, once one is asked for.
    brackets: OnceCell<Vec<u32>>,
    position: usize,
    nesting: u32,
    chain: u32,
    /// The height of the tallest expression within the innermost `switch` expression, if one is open.
    tallest_in_switch: Option<u32>,
    /// The index of the class at hand.
    class: Option<usize>,
    /// eJava lets a class be named `record`, and then has no records.
    has_records: bool,
    /// Where the last syntax error was found: one fault gets one message.
    last_error: Option<usize>,
    past_limit: bool,
    file: File<'s>,
    report: &'r mut Report<'s>,
}

/// Parses as much as it can; gives nothing if the source is past a limit.
pub fn parse<'s>(text: &'s str, start: u32, checking: Checking, report: &mut Report<'s>) -> Option<File<'s>> {
    let mut parser = Parser {
        text,
        start,
        tokens: token::tokenise(text, start, checking, report),
        brackets: OnceCell::new(),
        position: 0,
        nesting: 0,
        chain: 0,
        tallest_in_switch: None,
        class: None,
        has_records: true,
        last_error: None,
        past_limit: false,
        file: File {
            checking,
            package: String::new(),
            imports: Vec::new(),
            classes: Vec::new(),
            annotations: Vec::new(),
            skipped: Default::default(),
        },
        report,
    };
    parser.has_records = !text.contains("record")
        || !(0..parser.tokens.len()).any(|at| parser.peek(at) == "class" && parser.peek(at + 1) == "record");
    parser.classes();
    (!parser.past_limit).then_some(parser.file)
}

impl<'s> Parser<'s, '_> {
    fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn peek(&self, ahead: usize) -> &'s str {
        self.text_of(self.token(ahead).span)
    }

    fn text_of(&self, span: Span) -> &'s str {
        self.text
            .get((span.start - self.start) as usize..(span.end - self.start) as usize)
            .unwrap_or_default()
    }

    fn span(&self) -> Span {
        self.token(0).span
    }

    fn previous(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    fn at(&self, text: &str) -> bool {
        self.peek(0) == text
    }

    fn at_end(&self) -> bool {
        self.token(0).kind == Kind::End
    }

    fn is_name(&self, ahead: usize) -> bool {
        self.token(ahead).kind == Kind::Word && !is_keyword(self.peek(ahead))
    }

    fn starts_line(&self) -> bool {
        self.text_of(Span { start: self.previous().end, end: self.span().start }).contains('\n')
    }

    fn advance(&mut self) -> Name<'s> {
        let taken = Name { text: self.peek(0), span: self.span() };
        self.position += usize::from(!self.at_end());
        taken
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            return Ok(());
        }
        let span = if self.starts_line() { self.previous() } else { self.span() };
        Err(self.missing(span, &format!("`{text}`")))
    }

    /// A `;` missing at the end of a line is reported and taken as read.
    fn semicolon(&mut self) -> Parsed<()> {
        if !self.at(";") && (self.starts_line() || self.at("}")) {
            let fault = Diagnostic::error("expected `;` after this").hint("end the statement with `;`");
            self.fail(self.previous(), fault);
            return Ok(());
        }
        self.expect(";")
    }

    fn name(&mut self) -> Parsed<Name<'s>> {
        if self.is_name(0) { Ok(self.advance()) } else { Err(self.missing(self.span(), "a name")) }
    }

    fn missing(&mut self, span: Span, wanted: &str) -> Reported {
        let found = if self.at_end() { "the end of the file".into() } else { format!("`{}`", self.peek(0)) };
        self.fail(span, Diagnostic::error(format!("expected {wanted}, found {found}")))
    }

    fn fail(&mut self, span: Span, fault: Diagnostic) -> Reported {
        if !self.past_limit && self.last_error.replace(self.position) != Some(self.position) {
            self.report.add(span, fault);
        }
        Reported
    }

    fn unsupported(&mut self, what: &str, instead: &str) -> Reported {
        self.report.unsupported(self.span(), what, instead);
        self.last_error = Some(self.position);
        Reported
    }

    fn stop_at_limit(&mut self, message: String) -> Reported {
        if !self.past_limit {
            self.report.error(self.span(), message, "split it up with variables or methods");
        }
        self.past_limit = true;
        self.position = self.tokens.len() - 1;
        Reported
    }

    fn chain_too_long(&mut self) -> Reported {
        self.stop_at_limit(format!("this chain of operators or `else if` is past the limit of {MAX_CHAIN}"))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.stop_at_limit(format!("this is nested past the limit of {MAX_NESTING} levels")));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// Recurses into what reads as a flat list: `else if`, `a = b = c`, `p ? a : q ? b : c`.
    fn chained<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.chain == MAX_CHAIN {
            return Err(self.chain_too_long());
        }
        self.chain += 1;
        let parsed = parse(self);
        self.chain -= 1;
        parsed
    }

    /// Items parted by commas, up to and with `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        if !self.at(close) {
            items.push(item(self)?);
            while self.eat(",") && !(close == "}" && self.at(close)) {
                items.push(item(self)?);
            }
        }
        self.expect(close)?;
        Ok(items)
    }

    /// Skips the rest of the statement or member that began at token `start`.
    fn recover(&mut self, start: usize) {
        let failed_at = std::mem::replace(&mut self.position, start);
        if self.past_limit {
            self.position = failed_at;
            return;
        }
        let (mut braces, mut in_for_header) = (0_usize, false);
        while !self.at_end() {
            let is_past_fault = self.position >= failed_at;
            if self.at("}") && braces == 0 && is_past_fault && self.position > start {
                break;
            }
            let Name { text, .. } = self.advance();
            self.file.skipped.insert(text);
            match text {
                "{" => (braces, in_for_header) = (braces + 1, false),
                "}" => braces = braces.saturating_sub(1),
                "for" => in_for_header = true,
                ")" if self.starts_line() => in_for_header = false,
                _ => {}
            }
            let is_end = (text == "}" && !matches!(self.peek(0), ";" | ")" | "," | "while"))
                || (text == ";" && !in_for_header);
            if is_end && is_past_fault && braces == 0 && !matches!(self.peek(0), "else" | "catch" | "finally")
            {
                break;
            }
        }
        if self.at_end() {
            self.last_error = Some(self.position);
        }
    }
}
