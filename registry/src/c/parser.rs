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
    /// How many lists of parameters are open.
    pub(super) prototypes: usize,
    /// The first thing in the current declaration for which the IR has no form.
    pub(super) obstacle: Option<Error>,
}

impl<'p, 'a> Parser<'p, 'a> {
    /// `place` stands for the tokens in messages if there are none.
    pub fn new(tokens: &'p [Token<'a>], place: Span, scope: &'p mut Scope<'a>) -> Self {
        let end = tokens.last().map_or(place, |last| last.span);
        Self { rest: tokens, end, depth: 0, scope, operands: 0, prototypes: 0, obstacle: None }
    }

    /// Runs `parse`, which must take all the tokens.
    pub fn whole<T>(mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let parsed = parse(&mut self)?;
        self.refuse_obstacle()?;
        if self.rest.is_empty() { Ok(parsed) } else { Err(self.expected("nothing more")) }
    }

    pub(super) fn refuse_obstacle(&mut self) -> Result<()> {
        self.obstacle.take().map_or(Ok(()), Err)
    }

    /// `what` is a noun, as in "it has …".
    pub(super) fn note_obstacle(&mut self, span: Span, what: &str) {
        self.obstacle.get_or_insert_with(|| Error::mismatch(span, format!("it has {what}")));
    }

    /// Why the item that has just been read is to be left out. Only a header gets over that.
    pub(super) fn take_obstacle(&mut self) -> Result<Option<String>> {
        if !self.scope.is_header {
            self.refuse_obstacle()?;
        }
        Ok(self.obstacle.take().map(|error| error.message().into()))
    }

    /// Runs `parse`, and goes back to where it began if it fails.
    pub(super) fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let rest = self.rest;
        parse(self).inspect_err(|_| self.rest = rest)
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
        if self.text(0) != open {
            return Ok(false);
        }
        let start = self.span();
        self.advance();
        self.skip_rest_of_group(open, close, start).map(|()| true)
    }

    /// Skips past the `close` of an `open` that stood at `start`.
    pub(super) fn skip_rest_of_group(
        &mut self,
        open: &str,
        close: &str,
        start: Span,
    ) -> Result<()> {
        let mut level = 1;
        while level > 0 {
            match self.text(0) {
                "" => return Err(Error::new(start, format!("this `{open}` is never closed"))),
                text if text == open => level += 1,
                text if text == close => level -= 1,
                _ => {}
            }
            self.advance();
        }
        Ok(())
    }
}
