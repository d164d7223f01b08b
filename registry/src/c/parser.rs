//! A position in preprocessed tokens. The grammar is in the modules beside this one.

use super::{Error, Kind, Result, Scope, Span, Token};
use crate::limits;

pub struct Parser<'p, 'a> {
    rest: &'p [Token<'a>],
    /// Where to report that the tokens ended too soon.
    end: Span,
    depth: usize,
    pub(super) scope: &'p mut Scope<'a>,
    /// The operands that the current expression has so far.
    pub(super) operands: usize,
    /// A `...` in the current declaration, for which the IR has no form.
    pub(super) ellipsis: Option<Span>,
}

impl<'p, 'a> Parser<'p, 'a> {
    /// `place` stands for the tokens in messages if there are none.
    pub fn new(tokens: &'p [Token<'a>], place: Span, scope: &'p mut Scope<'a>) -> Self {
        let end = tokens.last().map_or(place, |last| last.span);
        Self { rest: tokens, end, depth: 0, scope, operands: 0, ellipsis: None }
    }

    /// Runs `parse`, which must take all the tokens.
    pub fn whole<T>(mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let parsed = parse(&mut self)?;
        self.refuse_ellipsis()?;
        if self.rest.is_empty() { Ok(parsed) } else { Err(self.expected("nothing more")) }
    }

    pub(super) fn refuse_ellipsis(&mut self) -> Result<()> {
        match self.ellipsis.take() {
            Some(span) => Err(Error::mismatch(span, "variable arguments are not supported here")),
            None => Ok(()),
        }
    }

    pub(super) fn peek(&self, ahead: usize) -> Option<&'p Token<'a>> {
        self.rest.get(ahead)
    }

    /// The text of a coming token; empty at the end.
    pub(super) fn text(&self, ahead: usize) -> &'a str {
        self.peek(ahead).map_or("", |token| token.text)
    }

    pub(super) fn span(&self) -> Span {
        self.peek(0).map_or(self.end, |token| token.span)
    }

    pub(super) fn advance(&mut self) {
        self.rest = self.rest.get(1..).unwrap_or_default();
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.text(0) == text;
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn eat_kind(&mut self, kind: Kind) -> Option<&'p Token<'a>> {
        let token = self.peek(0).filter(|token| token.kind == kind)?;
        self.advance();
        Some(token)
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub(super) fn expected(&self, what: &str) -> Error {
        let message = match self.peek(0) {
            Some(token) if token.kind == Kind::String => format!("expected {what}, found a string"),
            Some(token) => format!("expected {what}, found `{}`", token.text.escape_debug()),
            None => format!("expected {what}, but the text ends"),
        };
        Error::mismatch(self.span(), message)
    }

    /// Runs `parse` one level deeper, which bounds the stack that any input can take.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return Err(Error::too_deep(self.span(), "declarations or expressions"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Skips from `open` to its `close`, if `open` comes next.
    pub(super) fn skip_group(&mut self, open: &str, close: &str) -> Result<bool> {
        let start = self.span();
        let mut level = usize::from(self.eat(open));
        let found = level > 0;
        while level > 0 {
            match self.text(0) {
                "" => return Err(Error::new(start, format!("this `{open}` is never closed"))),
                text if text == open => level += 1,
                text if text == close => level -= 1,
                _ => {}
            }
            self.advance();
        }
        Ok(found)
    }
}
