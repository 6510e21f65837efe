//! Splits source text into tokens.

use juliet_diagnostic::Span;
use logos::{FilterResult, Lexer, Logos};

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

fn line_comment(lexer: &mut Lexer<Kind>) -> logos::Skip {
    take_while(lexer, |character| character != '\n');
    logos::Skip
}

fn block_comment(lexer: &mut Lexer<Kind>) -> FilterResult<(), ()> {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |at| at + 2));
    if end.is_some() { FilterResult::Skip } else { FilterResult::Error(()) }
}

/// The tokens of the source, closed by one `End`.
pub fn tokenise(report: &mut Report) -> Vec<Token> {
    let text = report.source.text();
    let mut tokens = Vec::new();
    let mut stray_end = usize::MAX;
    for (kind, range) in Kind::lexer(text).spanned() {
        let span = Span::from(range.clone());
        if let Ok(kind) = kind {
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
    let end = tokens.last().map_or(0, |token| token.span.end);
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
