//! `#pragma pack`, in each of its spellings.

use super::{Arena, Error, Kind, Result, Span, Token, lex, lexer::token_at, literal};

/// Written after `struct` or `union` and before `}`, with the value that the pragma has there.
pub const PACK: &str = "__pragma_pack__";

#[derive(Default)]
pub struct Packing<'a> {
    current: Option<&'a str>,
    /// Each with the name that it was pushed under.
    pushed: Vec<(Option<&'a str>, Option<&'a str>)>,
}

impl<'a> Packing<'a> {
    /// Carries out a pragma, if it is `pack`.
    pub fn obey(&mut self, line: &[Token<'a>]) -> Result<()> {
        let [Token { text: "pack", span, .. }, rest @ ..] = line else { return Ok(()) };
        let malformed = || {
            Error::new(*span, "this `#pragma pack` is malformed")
                .help("it takes 1, 2, 4, 8 or 16, after `push,` or not; or `pop`; or nothing")
        };
        let [Token { text: "(", .. }, inner @ .., Token { text: ")", .. }] = rest else {
            return Err(malformed());
        };
        let mut words = inner.iter().filter(|token| token.text != ",").peekable();
        let action = words.next_if(|token| token.kind == Kind::Word).map(|token| token.text);
        let label = words.next_if(|token| token.kind == Kind::Word).map(|token| token.text);
        let value = words.next_if(|it| matches!(it.text, "0" | "1" | "2" | "4" | "8" | "16"));
        match action {
            _ if words.next().is_some() => return Err(malformed()),
            None => self.current = None,
            Some("push") => self.pushed.push((label, self.current)),
            Some("pop") => {
                let found = self.pushed.iter().rposition(|it| label.is_none() || it.0 == label);
                let index = found.ok_or_else(|| Error::new(*span, "this `pop` has no `push`"))?;
                self.current = self.pushed[index].1;
                self.pushed.truncate(index);
            }
            Some("show") => {}
            Some(_) => return Err(malformed()),
        }
        self.current = value.map(|token| token.text).or(self.current).filter(|it| *it != "0");
        Ok(())
    }

    /// Carries out an `#include`, if it is of a header that Windows has for this.
    pub fn obey_header(&mut self, name: &str, span: Span) -> Result<bool> {
        let pushed = ["1", "2", "4", "8"].into_iter().find(|it| name == format!("pshpack{it}.h"));
        let words: &[&str] = match (pushed, name) {
            (Some(value), _) => &["pack", "(", "push", value, ")"],
            (None, "poppack.h") => &["pack", "(", "pop", ")"],
            _ => return Ok(false),
        };
        let token = |&text: &&'a str| Token::new(token_at(text).0, text, span);
        self.obey(&Vec::from_iter(words.iter().map(token))).map(|()| true)
    }

    /// From `start` on, takes `_Pragma` and `__pragma` out of `tokens`, and marks packed records.
    pub fn apply(
        &mut self,
        tokens: &mut Vec<Token<'a>>,
        start: usize,
        arena: &'a Arena,
    ) -> Result<()> {
        let is_operator = |token: &Token| matches!(token.text, "_Pragma" | "__pragma");
        if self.current.is_none() && !tokens[start..].iter().any(is_operator) {
            return Ok(());
        }
        let mut rest = &tokens.split_off(start)[..];
        while let Some(token) = rest.split_off_first() {
            if !is_operator(token) {
                let mark = |value| {
                    [PACK, "(", value, ")"]
                        .map(|text| Token::new(token_at(text).0, text, token.span))
                };
                let mark = self.current.into_iter().flat_map(mark);
                match token.text {
                    "struct" | "union" => tokens.extend([*token].into_iter().chain(mark)),
                    "}" => tokens.extend(mark.chain([*token])),
                    _ => tokens.push(*token),
                }
                continue;
            }
            let mut level = 0;
            let close = rest.iter().position(|token| {
                level += i32::from(token.text == "(") - i32::from(token.text == ")");
                level <= 0
            });
            let inner = close.and_then(|close| rest.split_off(..=close)?.get(1..close));
            match inner.ok_or_else(|| Error::new(token.span, "this pragma needs parentheses"))? {
                [text @ Token { kind: Kind::String, .. }] => {
                    let mut line = Vec::new();
                    lex(arena.alloc_str(&literal::text(text)?), 0, &mut line)?;
                    line.iter_mut().for_each(|it| it.span = token.span);
                    self.obey(&line)?;
                }
                line => self.obey(line)?,
            }
        }
        Ok(())
    }
}
