//! Splits C text into preprocessing tokens.

use super::{Error, Result, Span};
use crate::limits;
use memchr::{memchr, memchr_iter};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    String,
    Character,
    /// An operator, or any character that starts no other token.
    Punctuation,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub span: Span,
    pub kind: Kind,
    pub starts_line: bool,
    pub follows_space: bool,
    /// A macro's name inside its own expansion, which C never expands again.
    pub is_recursive: bool,
}

impl<'a> Token<'a> {
    pub fn new(kind: Kind, text: &'a str, span: Span) -> Self {
        Self { text, span, kind, starts_line: false, follows_space: false, is_recursive: false }
    }

    /// How much it counts against the limit on tokens: long ones count as several.
    pub fn weight(&self) -> usize {
        1 + self.text.len() / 32
    }

    pub fn starts_directive(&self) -> bool {
        self.starts_line && self.text == "#"
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether `text` is a C identifier within the limit on length.
pub fn is_identifier(text: &str) -> bool {
    text.len() <= limits::NAME_BYTES
        && text.bytes().next().is_some_and(|first| !first.is_ascii_digit())
        && text.bytes().all(is_word_byte)
}

/// Appends the tokens of `text`, whose first byte has the offset `base`.
pub fn lex<'a>(text: &'a str, base: usize, tokens: &mut Vec<Token<'a>>) -> Result<()> {
    let bytes = text.as_bytes();
    let span = |start: usize, length: usize| Span::new(base + start..base + start + length);
    let (mut at, mut starts_line, mut follows_space) = (0, true, false);
    while at < bytes.len() {
        let rest = &bytes[at..];
        let blank = match rest {
            [b'\n', ..] => {
                starts_line = true;
                1
            }
            [b' ' | b'\t' | b'\r' | 0x0b | 0x0c, ..] => 1,
            [b'/', b'/', ..] => line_comment_length(rest),
            [b'/', b'*', ..] => block_comment_length(rest)
                .ok_or_else(|| Error::new(span(at, 2), "this comment is never closed"))?,
            [b'\\', ..] => {
                let length = splice_length(rest);
                let joins = |index: usize| bytes.get(index).is_some_and(|&b| is_word_byte(b));
                if length > 0 && at > 0 && joins(at - 1) && joins(at + length) {
                    return Err(Error::new(span(at, 1), "a line is continued inside a word"));
                }
                length
            }
            _ => 0,
        };
        if blank > 0 {
            at += blank;
            follows_space = true;
            continue;
        }
        let (kind, length) = token_at(&text[at..]);
        let limit = if kind == Kind::Number { limits::NUMBER_BYTES } else { limits::NAME_BYTES };
        if length > limit && kind != Kind::String {
            let message = format!("this is longer than {limit} characters");
            return Err(Error::new(span(at, 1), message));
        }
        if tokens.len() >= limits::TOKENS {
            return Err(Error::too_many_tokens(span(at, length)));
        }
        let token = Token::new(kind, &text[at..at + length], span(at, length));
        tokens.push(Token { starts_line, follows_space, ..token });
        (at, starts_line, follows_space) = (at + length, false, false);
    }
    Ok(())
}

/// The length of a backslash with the line end after it, or 0 if more follows on the line.
fn splice_length(rest: &[u8]) -> usize {
    let end = 1 + rest[1..].iter().take_while(|b| matches!(b, b' ' | b'\t' | b'\r')).count();
    if rest.get(end) == Some(&b'\n') { end + 1 } else { 0 }
}

fn line_comment_length(rest: &[u8]) -> usize {
    memchr_iter(b'\n', rest)
        .find(|&end| !matches!(rest[..end], [.., b'\\'] | [.., b'\\', b'\r']))
        .unwrap_or(rest.len())
}

fn block_comment_length(rest: &[u8]) -> Option<usize> {
    let mut at = 3;
    loop {
        at += memchr(b'/', rest.get(at..)?)? + 1;
        if rest[at - 2] == b'*' {
            return Some(at);
        }
    }
}

/// The kind and length of the token that `text`, which is not empty, starts with.
pub(super) fn token_at(text: &str) -> (Kind, usize) {
    let bytes = text.as_bytes();
    match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let continues = |pair: &&[u8]| match **pair {
                [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] | [_, b'.'] => true,
                _ => is_word_byte(pair[1]),
            };
            (Kind::Number, 1 + bytes.windows(2).take_while(continues).count())
        }
        [first, ..] if is_word_byte(*first) => {
            (Kind::Word, bytes.iter().take_while(|&&byte| is_word_byte(byte)).count())
        }
        [b'"', ..] => (Kind::String, quoted_length(bytes)),
        [b'\'', ..] => match quoted_length(&bytes[..bytes.len().min(20)]) {
            length if length > 1 && bytes[length - 1] == b'\'' => (Kind::Character, length),
            // An apostrophe in prose, as after `#error`.
            _ => (Kind::Punctuation, 1),
        },
        [b'.', b'.', b'.', ..] => (Kind::Punctuation, 3),
        [a @ (b'<' | b'>' | b'&' | b'|' | b'#' | b'+' | b'-'), b, ..] if a == b => {
            (Kind::Punctuation, 2)
        }
        [b'<' | b'>' | b'=' | b'!', b'=', ..] => (Kind::Punctuation, 2),
        _ => (Kind::Punctuation, text.chars().next().map_or(0, char::len_utf8)),
    }
}

/// Up to the closing quote, or without one to the end of the line.
fn quoted_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while at < bytes.len() && bytes[at] != b'\n' {
        if bytes[at] == bytes[0] {
            return at + 1;
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    at.min(bytes.len())
}
