//! Directives, and the way through a file and its includes.

use super::{Arena, Definition, Error, Kind, Macros, Result, Span, Target, Token};
use super::{conditional::Conditional, lex, pragma::Packing, predefined, system::system_header};
use crate::limits;
use std::{collections::BTreeSet, rc::Rc};

/// Finds the files that `#include` names.
pub trait Includes<'a> {
    /// The tokens of the file `name`, as named at `span`; `None` if nothing is to be read.
    fn open(&mut self, name: &Name, span: Span) -> Result<Option<Rc<Vec<Token<'a>>>>>;

    fn has(&self, name: &Name, span: Span) -> bool;
}

/// What an `#include` asks for.
pub struct Name {
    pub path: String,
    /// Whether it stands between `<` and `>`.
    pub is_angled: bool,
}

/// Passes over every `#include`.
impl<'a> Includes<'a> for () {
    fn open(&mut self, _: &Name, _: Span) -> Result<Option<Rc<Vec<Token<'a>>>>> {
        Ok(None)
    }

    fn has(&self, _: &Name, _: Span) -> bool {
        false
    }
}

const CHANGE_THE_ABI: &[&str] = &["ms_struct", "redefine_extname", "scalar_storage_order"];

pub struct Preprocessor<'a> {
    pub macros: Macros<'a>,
    pub(super) target: Target,
    /// The `#include` lines that are being carried out, outermost first.
    including: Vec<Span>,
    /// The `#pragma once` lines that have been passed.
    passed_once: BTreeSet<Span>,
    packing: Packing<'a>,
    arena: &'a Arena,
    /// Whether `<GL/gl.h>` has been included.
    pub has_gl: bool,
    /// Whether a header of the system has been, not all of whose types are built in.
    pub has_unknown_types: bool,
}

impl<'a> Preprocessor<'a> {
    pub fn new(target: Target, arena: &'a Arena) -> Self {
        let mut new = Self {
            macros: Macros::new(arena),
            target,
            including: Vec::new(),
            passed_once: BTreeSet::new(),
            packing: Packing::default(),
            arena,
            has_gl: false,
            has_unknown_types: false,
        };
        predefined::macros(target).for_each(|lines| new.provide(lines));
        new
    }

    /// Defines macros that are no part of the API, one on each line, unless their names are taken.
    pub fn provide(&mut self, lines: &'static str) {
        let mut tokens = Vec::new();
        lex(lines, 0, &mut tokens).expect("the built-in macros are C");
        tokens.iter_mut().for_each(|token| token.span = Span::default());
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            let definition = Definition::parse(line, Span::default()).expect("they have names");
            self.macros.provide(Definition { is_declared: false, ..definition });
        }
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
                let start = out.len();
                self.macros.expand(text, out)?;
                self.packing.apply(out, start, self.arena)?;
            }
            let Some((_, after_hash)) = directives.split_first() else { break };
            let length = after_hash.iter().take_while(|token| !token.starts_line).count();
            let line;
            (line, rest) = after_hash.split_at(length);
            let Some((keyword, operands)) = line.split_first() else { continue };
            if self.branch(keyword, operands, is_active, &mut open, includes)? || !is_active {
                continue;
            }
            match (keyword.text, operands) {
                ("define", _) => self.macros.define(Definition::parse(operands, keyword.span)?)?,
                ("undef", _) => self.macros.undefine(name_in(keyword, operands)?),
                ("include", _) => self.include(keyword, operands, includes, out)?,
                ("error", _) => {
                    let message = format!("the input says: #error {}", spelled(operands));
                    return Err(Error::refusal(keyword.span, message));
                }
                ("pragma", [Token { text: "once", span, .. }]) => {
                    if !self.passed_once.insert(*span) {
                        return Ok(());
                    }
                }
                ("pragma", [Token { text: "pack", .. }, ..]) => {
                    let mut line = Vec::new();
                    self.macros.expand(operands, &mut line)?;
                    self.packing.obey(&line)?;
                }
                ("pragma", [Token { text: "push_macro", .. }, _, name, _]) => {
                    self.macros.push(name.text.trim_matches('"'));
                }
                ("pragma", [Token { text: "pop_macro", .. }, _, name, _]) => {
                    self.macros.pop(name.text.trim_matches('"'));
                }
                ("pragma", [Token { text, span, .. }, ..]) if CHANGE_THE_ABI.contains(text) => {
                    return Err(Error::new(*span, format!("`#pragma {text}` is not supported")));
                }
                ("pragma" | "warning" | "line" | "ident", _) => {}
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
        let (Some(name), Some(first), Some(last)) =
            (file_name(line), operands.first(), operands.last())
        else {
            return Err(Error::new(keyword.span, "`#include` needs \"a file\" or <a file>"));
        };
        let span = Span { start: first.span.start, end: last.span.end };
        if let Some(header) = system_header(&name.path, self.target) {
            self.has_gl |= name.path == "GL/gl.h";
            let offset_bits = self.macros.get("_FILE_OFFSET_BITS").and_then(|it| it.body.first());
            if self.target == Target::Linux32 && offset_bits.is_some_and(|it| it.text == "64") {
                self.provide("off_t int64_t");
            }
            self.has_unknown_types |= header.is_open_ended;
            header.macros.into_iter().for_each(|lines| self.provide(lines));
            return Ok(());
        }
        if self.packing.obey_header(&name.path, span)? {
            return Ok(());
        }
        // A guard lets a file be entered again, but not reach the same `#include` again.
        if self.including.contains(&span) {
            return Err(Error::new(span, format!("`{}` includes itself", name.path))
                .help("give it an include guard"));
        }
        if self.including.len() >= limits::NESTING {
            return Err(Error::too_deep(span, "includes"));
        }
        if let Some(tokens) = includes.open(&name, span)? {
            self.macros.spend(1 + tokens.iter().map(Token::weight).sum::<usize>(), span)?;
            self.including.push(span);
            self.run(&tokens, includes, out)?;
            self.including.pop();
        }
        Ok(())
    }
}

pub(super) fn file_name(tokens: &[Token]) -> Option<Name> {
    let text = spelled(tokens);
    let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
    let path = between('"', '"').or(between('<', '>'))?.to_owned();
    Some(Name { path, is_angled: text.starts_with('<') })
}

pub(super) fn name_in<'a>(keyword: &Token, operands: &[Token<'a>]) -> Result<&'a str> {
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
