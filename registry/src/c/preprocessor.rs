//! Directives: conditions, definitions and includes.

use super::{Arena, Definition, Error, Kind, Macros, Parser, Result, Scope, Span, Target, Token};
use crate::limits;
use std::{collections::BTreeSet, rc::Rc};

/// Finds the files that `#include` names.
pub trait Includes<'a> {
    /// The tokens of the file `name`, as named at `span`; `None` if nothing is to be read.
    fn open(&mut self, name: &str, span: Span) -> Result<Option<Rc<Vec<Token<'a>>>>>;
}

/// Passes over every `#include`.
impl<'a> Includes<'a> for () {
    fn open(&mut self, _: &str, _: Span) -> Result<Option<Rc<Vec<Token<'a>>>>> {
        Ok(None)
    }
}

pub struct Preprocessor<'a> {
    pub macros: Macros<'a>,
    target: Target,
    /// The `#include` lines that are being carried out, outermost first.
    including: Vec<Span>,
    /// The `#pragma once` lines that have been passed.
    passed_once: BTreeSet<Span>,
}

/// An `#if` whose `#endif` has not come yet.
struct Conditional {
    start: Span,
    is_active: bool,
    /// Whether no later branch can be taken.
    is_settled: bool,
    has_else: bool,
}

impl<'a> Preprocessor<'a> {
    pub fn new(target: Target, arena: &'a Arena) -> Self {
        let macros = Macros::new(arena);
        let mut new = Self { macros, target, including: Vec::new(), passed_once: BTreeSet::new() };
        for (name, value) in target.predefined() {
            new.define_object(name, vec![Token::new(Kind::Number, value, Span::default())]);
        }
        new
    }

    /// Defines a macro that is no part of the API, unless the name is taken.
    pub fn define_object(&mut self, name: &'a str, body: Vec<Token<'a>>) {
        let name = Token::new(Kind::Word, name, Span::default());
        self.macros.provide(Definition { name, params: None, body, is_declared: false });
    }

    /// Defines a macro that is no part of the API, from what would follow `#define`.
    pub fn predefine(&mut self, line: &[Token<'a>]) -> Result<()> {
        let definition =
            Definition::parse(line, line.first().map_or(Span::default(), |first| first.span))?;
        self.macros.define(Definition { is_declared: false, ..definition })
    }

    /// Carries out the directives of one file, and appends the rest of it, expanded, to `out`.
    pub fn run(
        &mut self,
        mut rest: &[Token<'a>],
        includes: &mut impl Includes<'a>,
        out: &mut Vec<Token<'a>>,
    ) -> Result<()> {
        let mut open: Vec<Conditional> = Vec::new();
        loop {
            let is_active = open.last().is_none_or(|innermost| innermost.is_active);
            let length = rest.iter().position(Token::starts_directive).unwrap_or(rest.len());
            let (text, directives) = rest.split_at(length);
            if is_active {
                self.macros.expand(text, out)?;
            }
            let Some((_, after_hash)) = directives.split_first() else { break };
            let length = after_hash.iter().take_while(|token| !token.starts_line).count();
            let line;
            (line, rest) = after_hash.split_at(length);
            let Some((keyword, operands)) = line.split_first() else { continue };
            if self.branch(keyword, operands, is_active, &mut open)? || !is_active {
                continue;
            }
            match (keyword.text, operands) {
                ("define", _) => self.macros.define(Definition::parse(operands, keyword.span)?)?,
                ("undef", _) => self.macros.undefine(name_in(keyword, operands)?),
                ("include", _) => self.include(keyword, operands, includes, out)?,
                ("error", _) => {
                    let message = format!("the input says: #error {}", spelled(operands));
                    return Err(Error::new(keyword.span, message));
                }
                ("pragma", [Token { text: "once", span, .. }]) => {
                    if !self.passed_once.insert(*span) {
                        return Ok(());
                    }
                }
                ("pragma", [Token { text: text @ ("pack" | "push_macro"), span, .. }, ..]) => {
                    return Err(Error::new(*span, format!("`#pragma {text}` is not supported")));
                }
                ("pragma" | "warning" | "line", _) => {}
                (other, _) => {
                    let known = ["define", "undef", "include", "if", "ifdef", "elif", "endif"];
                    let message = format!("`#{}` is not a directive", other.escape_debug());
                    return Err(Error::new(keyword.span, message).suggest(other, known));
                }
            }
        }
        match open.last() {
            Some(unclosed) => Err(Error::new(unclosed.start, "this `#if` is never closed")
                .help("add `#endif`, or get the whole file if it was cut short")),
            None => Ok(()),
        }
    }

    /// Carries out `keyword` if it is `#if` or one of its kin, and tells whether it was.
    fn branch(
        &mut self,
        keyword: &Token<'a>,
        operands: &[Token<'a>],
        is_active: bool,
        open: &mut Vec<Conditional>,
    ) -> Result<bool> {
        let stray = |what| Error::new(keyword.span, format!("this `#{}` {what}", keyword.text));
        match keyword.text {
            "if" | "ifdef" | "ifndef" => {
                let holds = is_active && self.test(keyword, operands)?;
                let (start, is_settled) = (keyword.span, holds || !is_active);
                open.push(Conditional { start, is_active: holds, is_settled, has_else: false });
            }
            "elif" | "elifdef" | "elifndef" | "else" => {
                let current = open.last_mut().ok_or_else(|| stray("has no `#if`"))?;
                if current.has_else {
                    return Err(stray("comes after `#else`"));
                }
                current.has_else = keyword.text == "else";
                current.is_active =
                    !current.is_settled && (current.has_else || self.test(keyword, operands)?);
                current.is_settled |= current.is_active;
            }
            "endif" => {
                open.pop().ok_or_else(|| stray("has no `#if`"))?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn test(&mut self, keyword: &Token<'a>, mut operands: &[Token<'a>]) -> Result<bool> {
        if keyword.text.ends_with("def") {
            return Ok(
                self.is_defined(name_in(keyword, operands)?) != keyword.text.ends_with("ndef")
            );
        }
        let mut line = Vec::new();
        while let Some(token) = operands.split_off_first() {
            if token.text != "defined" {
                line.push(*token);
                continue;
            }
            let name;
            (name, operands) = match operands {
                [Token { text: "(", .. }, _, Token { text: ")", .. }, rest @ ..] => {
                    (name_in(token, &operands[1..])?, rest)
                }
                _ => (name_in(token, operands)?, &operands[1..]),
            };
            let truth = if self.is_defined(name) { "1" } else { "0" };
            line.push(Token::new(Kind::Number, truth, token.span));
        }
        let mut expanded = Vec::new();
        self.macros.expand(&line, &mut expanded)?;
        let mut scope = Scope::new(self.target, &[]);
        Parser::new(&expanded, keyword.span, &mut scope).whole(Parser::directive_condition)
    }

    fn is_defined(&self, name: &str) -> bool {
        self.macros.get(name).is_some() || self.target.standard_limit(name).is_some()
    }

    fn include(
        &mut self,
        keyword: &Token<'a>,
        operands: &[Token<'a>],
        includes: &mut impl Includes<'a>,
        out: &mut Vec<Token<'a>>,
    ) -> Result<()> {
        let mut expanded = Vec::new();
        let mut line = operands;
        if operands.first().is_some_and(|first| first.kind == Kind::Word) {
            self.macros.expand(operands, &mut expanded)?;
            line = &expanded;
        }
        let text = spelled(line);
        let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        let (Some(name), Some(first), Some(last)) =
            (between('"', '"').or(between('<', '>')), operands.first(), operands.last())
        else {
            return Err(Error::new(keyword.span, "`#include` needs \"a file\" or <a file>"));
        };
        let span = Span { start: first.span.start, end: last.span.end };
        // A guard lets a file be entered again, but not reach the same `#include` again.
        if self.including.contains(&span) {
            return Err(Error::new(span, format!("`{name}` includes itself"))
                .help("give it an include guard"));
        }
        if self.including.len() >= limits::NESTING {
            return Err(Error::too_deep(span, "includes"));
        }
        if let Some(tokens) = includes.open(name, span)? {
            self.macros.spend(1 + tokens.iter().map(Token::weight).sum::<usize>(), span)?;
            self.including.push(span);
            self.run(&tokens, includes, out)?;
            self.including.pop();
        }
        Ok(())
    }
}

fn name_in<'a>(keyword: &Token, operands: &[Token<'a>]) -> Result<&'a str> {
    match operands.first() {
        Some(name) if name.kind == Kind::Word => Ok(name.text),
        _ => Err(Error::new(keyword.span, format!("`{}` needs a name", keyword.text))),
    }
}

/// The text of a line, cut at a length that suits a message or a path.
fn spelled(tokens: &[Token]) -> String {
    let pieces =
        tokens.iter().flat_map(|token| [if token.follows_space { " " } else { "" }, token.text]);
    pieces.flat_map(str::chars).skip_while(|&c| c == ' ').take(limits::NAME_BYTES).collect()
}
