//! Splits source text into tokens.

use std::ops::Range;

use juliet_diagnostic::Span;
use logos::{FilterResult, Lexer, Logos};

use super::tree::Checking;
use crate::report::Report;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n\x0c\x1a]")]
pub enum Kind {
    /// A name, or a keyword.
    #[regex(r"[a-zA-Z_$]|[^\x00-\x7f]", word)]
    Word,
    #[regex(r"\.?[0-9]", number)]
    Number,
    #[token("'", |lexer| quoted(lexer, '\''))]
    Character,
    #[token("\"", |lexer| quoted(lexer, '"'))]
    #[token("\"\"\"", text_block)]
    Text,
    #[regex(r"[(){}\[\];,.@~?:]|([-+*/%&|^!=<>]|<<|>>|>>>)=?|\+\+|--|&&|\|\||->|::")]
    Symbol,
    /// Also stands for comments, which never reach the parser.
    #[token("//", line_comment)]
    #[token("/*", block_comment)]
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

fn take_while(lexer: &mut Lexer<Kind>, wanted: impl Fn(char) -> bool) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(|character| !wanted(character)).unwrap_or(rest.len()));
}

fn word(lexer: &mut Lexer<Kind>) -> bool {
    let in_word = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
    let starts_well = lexer.slice().starts_with(in_word);
    if starts_well {
        take_while(lexer, in_word);
    }
    starts_well
}

/// Takes fractions and suffixes too, so that the parser can name what it refuses.
fn number(lexer: &mut Lexer<Kind>) {
    take_while(lexer, |character| character.is_ascii_alphanumeric() || matches!(character, '_' | '.'));
}

fn quoted(lexer: &mut Lexer<Kind>, quote: char) -> bool {
    let mut escaped = false;
    for (at, character) in lexer.remainder().char_indices() {
        if character == '\n' || (character == quote && !escaped) {
            lexer.bump(at + usize::from(character == quote));
            return character == quote;
        }
        escaped = character == '\\' && !escaped;
    }
    lexer.bump(lexer.remainder().len());
    false
}

fn text_block(lexer: &mut Lexer<Kind>) -> bool {
    let (rest, mut escaped) = (lexer.remainder(), false);
    let end = rest.char_indices().find(|&(at, character)| {
        let closes = !escaped && rest[at..].starts_with("\"\"\"");
        escaped = character == '\\' && !escaped;
        closes
    });
    lexer.bump(end.map_or(0, |(at, _)| at + 3));
    end.is_some()
}

fn line_comment(lexer: &mut Lexer<Kind>) -> logos::Skip {
    take_while(lexer, |character| character != '\n');
    logos::Skip
}

fn block_comment(lexer: &mut Lexer<Kind>) -> FilterResult<(), ()> {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |at| at + 2));
    if end.is_some() { FilterResult::Skip } else { FilterResult::Error(()) }
}

/// Whether a parameter is marked as secret, which makes a file plain Java.
pub fn marks_a_secret(text: &str) -> bool {
    let mut before = [""; 3];
    let mut words = Kind::lexer(text).spanned().map(|(_, range)| text.get(range).unwrap_or_default());
    text.contains('@')
        && words.any(|word| {
            let is_annotation = matches!(before, [_, _, "@"] | ["@", "juliet", "."]);
            before = [before[1], before[2], word];
            is_annotation && matches!(word, "Secret" | "Kept")
        })
}

/// Java reads `\u` escapes before anything else, so one can end a comment and bare the code behind it.
fn escape_ending_comment(gap: &str) -> Option<usize> {
    let mut escapes = gap.match_indices("\\u").map(|(at, _)| at);
    escapes.find(|&at| {
        let (before, code) = (&gap[..at], gap[at + 1..].trim_start_matches('u').get(..4).unwrap_or_default());
        let ends_one = match code.to_ascii_lowercase().as_str() {
            "000a" | "000d" => before.rsplit('\n').next().is_some_and(|line| line.contains("//")),
            "002a" => gap[at + 1..].trim_start_matches('u')[4..].starts_with(['/', '\\']),
            "002f" => before.ends_with('*'),
            _ => false,
        };
        ends_one && (before.len() - before.trim_end_matches('\\').len()).is_multiple_of(2)
    })
}

/// The tokens of a file that starts at the offset `start`, closed by one `End`.
pub fn tokenise(text: &str, start: u32, checking: Checking, report: &mut Report) -> Vec<Token> {
    let place =
        |range: Range<usize>| Span { start: start + range.start as u32, end: start + range.end as u32 };
    let mut tokens = Vec::new();
    let (mut stray_end, mut gap_start) = (usize::MAX, 0);
    for (kind, range) in Kind::lexer(text).spanned() {
        let (span, gap) = (place(range.clone()), std::mem::replace(&mut gap_start, range.end)..range.start);
        if checking == Checking::WhereReached
            && let Some(at) = escape_ending_comment(&text[gap.clone()])
        {
            let escape = place(gap.start + at..gap.start + at + 2);
            report.unsupported(escape, "a `\\u` escape that ends a comment", "write the character itself");
        }
        // A stray character is left to the parser, as it may be in code that nothing reaches.
        let is_left =
            checking == Checking::WhereReached && !text[range.start..].starts_with(['/', '"', '\'']);
        if let Some(kind) = kind.ok().or(is_left.then_some(Kind::Symbol)) {
            tokens.push(Token { kind, span });
            continue;
        }
        match text[range.start..].chars().next().unwrap_or_default() {
            '/' => report.error(span, "this comment never ends", "close it with `*/`"),
            quote @ ('"' | '\'') => {
                report.error(
                    span,
                    "this quotation never ends",
                    format!("close it with `{quote}` on this line"),
                );
            }
            _ if range.start == stray_end => {}
            stray => {
                let hint = if stray.is_whitespace() { "write an ordinary space" } else { "remove it" };
                report.error(span, format!("stray character `{stray}` (U+{:04X})", stray as u32), hint);
            }
        }
        stray_end = range.end;
    }
    let end = tokens.last().map_or(start, |token| token.span.end);
    tokens.push(Token { kind: Kind::End, span: Span { start: end, end } });
    tokens
}

/// Whether Java reserves the word.
pub fn is_keyword(word: &str) -> bool {
    is_primitive(word)
        || is_modifier(word)
        || matches!(word, "assert" | "break" | "case" | "catch" | "class" | "const" | "continue" | "default")
        || matches!(word, "do" | "else" | "enum" | "extends" | "false" | "finally" | "for" | "goto" | "if")
        || matches!(word, "implements" | "import" | "instanceof" | "interface" | "new" | "null" | "package")
        || matches!(word, "return" | "super" | "switch" | "this" | "throw" | "throws" | "true" | "try")
        || word == "while"
}

pub fn is_primitive(word: &str) -> bool {
    matches!(word, "int" | "boolean" | "void" | "long" | "short" | "byte" | "char" | "float" | "double")
}

pub fn is_modifier(word: &str) -> bool {
    matches!(word, "public" | "protected" | "private" | "static" | "final" | "abstract")
        || matches!(word, "native" | "synchronized" | "transient" | "volatile" | "strictfp")
}
