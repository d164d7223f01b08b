//! Macros and their expansion.

use super::lexer::token_at;
use super::{Arena, Error, Kind, Result, Span, Token};
use crate::{Map, limits};
use std::rc::Rc;

const VARIABLE_ARGUMENTS: &str = "__VA_ARGS__";

#[derive(Debug)]
pub struct Definition<'a> {
    pub name: Token<'a>,
    /// `None` for an object-like macro.
    pub params: Option<Vec<&'a str>>,
    pub body: Vec<Token<'a>>,
    /// Whether the input has a `#define` for it, so that it is part of the API.
    pub is_declared: bool,
}

impl<'a> Definition<'a> {
    /// Reads what follows the `#define` at `directive`.
    pub fn parse(line: &[Token<'a>], directive: Span) -> Result<Self> {
        let Some((&name, mut body)) =
            line.split_first().filter(|(name, _)| name.kind == Kind::Word)
        else {
            return Err(Error::new(directive, "`#define` needs a name"));
        };
        let (mut params, mut name_of_rest) = (None, None);
        if let [open @ Token { text: "(", follows_space: false, .. }, rest @ ..] = body {
            let malformed = || Error::new(open.span, "this list of parameters is malformed");
            let close = rest.iter().position(|token| token.text == ")").ok_or_else(malformed)?;
            let names = rest[..close].split(|token| token.text == ",").filter(|_| close > 0);
            let names = names.map(|param| match param {
                [Token { text: "...", .. }] => Some(VARIABLE_ARGUMENTS),
                [Token { kind: Kind::Word, text, .. }, Token { text: "...", .. }] => {
                    name_of_rest = Some(*text);
                    Some(VARIABLE_ARGUMENTS)
                }
                [Token { kind: Kind::Word, text, .. }] => Some(*text),
                _ => None,
            });
            let names = names.collect::<Option<Vec<_>>>();
            params = names.filter(|names| names.len() <= limits::PARAMETERS);
            params.as_ref().ok_or_else(malformed)?;
            body = &rest[close + 1..];
        }
        if let [paste @ Token { text: "##", .. }, ..] | [.., paste @ Token { text: "##", .. }] =
            body
        {
            return Err(Error::new(paste.span, "`##` needs a token on each side"));
        }
        let mut body = body.to_vec();
        body.iter_mut()
            .filter(|it| Some(it.text) == name_of_rest)
            .for_each(|it| it.text = VARIABLE_ARGUMENTS);
        Ok(Self { name, params, body, is_declared: true })
    }

    fn means_the_same(&self, other: &Self) -> bool {
        let texts = |body: &'_ [Token<'a>]| body.iter().map(|token| token.text).collect::<Vec<_>>();
        self.params == other.params && texts(&self.body) == texts(&other.body)
    }

    fn position_of(&self, token: &Token) -> Option<usize> {
        self.params.as_ref()?.iter().position(|&param| param == token.text)
    }
}

/// Where the tokens of a macro's body are said to stand once it is expanded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    AtUse,
    AtDefinition,
}

pub struct Macros<'a> {
    arena: &'a Arena,
    definitions: Map<&'a str, Rc<Definition<'a>>>,
    /// What `#pragma push_macro` has saved under each name.
    saved: Map<&'a str, Vec<Option<Rc<Definition<'a>>>>>,
    /// The macros whose expansions are being read, outermost first.
    active: Vec<&'a str>,
    /// How many calls' arguments are being expanded.
    depth: usize,
    produced: usize,
}

/// Tokens to read: first what expansions have left, last first, then the text itself.
struct Input<'t, 'a> {
    /// `None` marks the end of an active macro's expansion.
    pending: Vec<Option<Token<'a>>>,
    text: &'t [Token<'a>],
}

impl<'a> Macros<'a> {
    pub(super) fn new(arena: &'a Arena) -> Self {
        Self {
            arena,
            definitions: Map::default(),
            saved: Map::default(),
            active: Vec::new(),
            depth: 0,
            produced: 0,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Definition<'a>> {
        self.definitions.get(name).map(Rc::as_ref)
    }

    /// The macros that the input has defined, in its order.
    pub(super) fn declared(&self) -> Vec<Rc<Definition<'a>>> {
        let mut declared: Vec<_> =
            self.definitions.values().filter(|found| found.is_declared).cloned().collect();
        declared.sort_by_key(|definition| definition.name.span);
        declared
    }

    pub fn define(&mut self, definition: Definition<'a>) -> Result<()> {
        let name = definition.name;
        match self.get(name.text) {
            Some(known) if known.is_declared && !known.means_the_same(&definition) => {
                Err(Error::defined_twice(name.span, name.text))
            }
            _ => {
                self.definitions.insert(name.text, Rc::new(definition));
                Ok(())
            }
        }
    }

    pub(super) fn provide(&mut self, definition: Definition<'a>) {
        self.definitions.entry(definition.name.text).or_insert_with(|| Rc::new(definition));
    }

    pub(super) fn undefine(&mut self, name: &str) {
        self.definitions.remove(name);
    }

    pub(super) fn push(&mut self, name: &'a str) {
        self.saved.entry(name).or_default().push(self.definitions.get(name).cloned());
    }

    pub(super) fn pop(&mut self, name: &'a str) {
        match self.saved.get_mut(name).and_then(Vec::pop) {
            Some(Some(definition)) => drop(self.definitions.insert(name, definition)),
            Some(None) => self.undefine(name),
            None => {}
        }
    }

    /// Counts work against the limit, so that no input multiplies itself without bound.
    pub(super) fn spend(&mut self, tokens: usize, span: Span) -> Result<()> {
        self.produced += tokens;
        if self.produced > limits::TOKENS {
            return Err(Error::too_many_tokens(span));
        }
        Ok(())
    }

    /// Appends `text` to `out`, with its macros expanded.
    pub fn expand(&mut self, text: &[Token<'a>], out: &mut Vec<Token<'a>>) -> Result<()> {
        self.expand_placed(text, Placement::AtUse, out)
    }

    pub(super) fn expand_placed(
        &mut self,
        text: &[Token<'a>],
        placement: Placement,
        out: &mut Vec<Token<'a>>,
    ) -> Result<()> {
        let mut input = Input { pending: Vec::new(), text };
        loop {
            // Most of a header is no macro, and is copied in runs.
            if input.pending.is_empty() {
                let is_plain =
                    |it: &&Token| it.kind != Kind::Word || !self.definitions.contains_key(it.text);
                let (run, rest) =
                    input.text.split_at(input.text.iter().take_while(is_plain).count());
                out.extend_from_slice(run);
                input.text = rest;
            }
            let Some(token) = self.next(&mut input) else { break };
            let is_candidate = token.kind == Kind::Word && !token.is_recursive;
            let found = is_candidate.then(|| self.definitions.get(token.text)).flatten();
            let Some(definition) = found.cloned() else {
                out.push(token);
                continue;
            };
            let arguments = match &definition.params {
                None => Vec::new(),
                Some(params) if input.opens_call() => self.arguments(&token, params, &mut input)?,
                Some(_) => {
                    out.push(token);
                    continue;
                }
            };
            if self.active.len() + self.depth >= limits::NESTING {
                return Err(Error::too_deep(token.span, "macros"));
            }
            let replacement = self.substitute(&definition, &arguments, token.span, placement)?;
            self.active.push(token.text);
            input.pending.push(None);
            input.pending.extend(replacement.into_iter().rev().map(Some));
        }
        Ok(())
    }

    fn next(&mut self, input: &mut Input<'_, 'a>) -> Option<Token<'a>> {
        while let Some(entry) = input.pending.pop() {
            match entry {
                Some(token) => {
                    let is_recursive = token.is_recursive || self.active.contains(&token.text);
                    return Some(Token { is_recursive, ..token });
                }
                None => drop(self.active.pop()),
            }
        }
        input.text.split_off_first().copied()
    }

    fn arguments(
        &mut self,
        name: &Token,
        params: &[&str],
        input: &mut Input<'_, 'a>,
    ) -> Result<Vec<Vec<Token<'a>>>> {
        let takes_rest = params.last() == Some(&VARIABLE_ARGUMENTS);
        let (mut arguments, mut current, mut level) = (Vec::new(), Vec::new(), 0usize);
        self.next(input);
        loop {
            let unclosed = || format!("this call of `{}` is never closed", name.text);
            let token = self.next(input).ok_or_else(|| Error::mismatch(name.span, unclosed()))?;
            self.spend(1, name.span)?;
            match token.text {
                ")" if level == 0 => break,
                "," if level == 0 && !(takes_rest && arguments.len() + 1 == params.len()) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => level += 1,
                ")" => level -= 1,
                _ => {}
            }
            current.push(token);
        }
        if !(params.is_empty() && arguments.is_empty() && current.is_empty()) {
            arguments.push(current);
        }
        if takes_rest && arguments.len() + 1 == params.len() {
            arguments.push(Vec::new());
        }
        if arguments.len() != params.len() {
            let (wanted, given) = (params.len(), arguments.len());
            let message = format!("`{}` takes {wanted} arguments, not {given}", name.text);
            return Err(Error::new(name.span, message));
        }
        Ok(arguments)
    }

    /// The body of `definition` with its arguments put in, and `#` and `##` carried out.
    fn substitute(
        &mut self,
        definition: &Definition<'a>,
        arguments: &[Vec<Token<'a>>],
        call: Span,
        placement: Placement,
    ) -> Result<Vec<Token<'a>>> {
        let argument = |token: &Token| definition.position_of(token).map(|index| &arguments[index]);
        let mut out = Vec::new();
        let mut body = definition.body.iter().peekable();
        // Where the left side of a `##` starts in `out`. That side may have no tokens.
        let mut left_start = None;
        self.spend(1, call)?;
        while let Some(token) = body.next() {
            let span = if placement == Placement::AtUse { call } else { token.span };
            let start = out.len();
            let quoted = body.next_if(|next| token.text == "#" && argument(next).is_some());
            let pastes_next = body.next_if(|next| next.text == "##").is_some();
            match (quoted.and_then(argument), argument(token)) {
                (Some(tokens), _) => out.push(self.quote(tokens, span)?),
                (_, Some(tokens)) if pastes_next || left_start.is_some() => out.extend(tokens),
                (_, Some(tokens)) => {
                    self.depth += 1;
                    self.spend(tokens.len(), call)?;
                    self.expand_placed(tokens, placement, &mut out)?;
                    self.depth -= 1;
                }
                _ => out.push(Token { span, ..*token }),
            }
            self.spend(1 + out[start..].iter().map(Token::weight).sum::<usize>(), call)?;
            if left_start.is_some_and(|left| left < start) && start < out.len() {
                let right = out.remove(start);
                out[start - 1] = self.paste(&out[start - 1], &right, span)?;
                self.spend(out[start - 1].weight(), call)?;
            }
            left_start = pastes_next.then(|| left_start.unwrap_or(start));
        }
        Ok(out)
    }

    fn paste(&self, left: &Token, right: &Token, span: Span) -> Result<Token<'a>> {
        let text = &*self.arena.alloc_str(&[left.text, right.text].concat());
        match token_at(text) {
            (kind, length) if length == text.len() && length <= limits::NAME_BYTES => {
                Ok(Token { follows_space: left.follows_space, ..Token::new(kind, text, span) })
            }
            _ => Err(Error::new(span, "`##` does not make one token here")),
        }
    }

    fn quote(&mut self, tokens: &[Token], span: Span) -> Result<Token<'a>> {
        let mut text = String::from('"');
        for (index, token) in tokens.iter().enumerate() {
            self.spend(token.text.len(), span)?;
            if index > 0 && token.follows_space {
                text.push(' ');
            }
            text += &token.text.replace('\\', r"\\").replace('"', r#"\""#);
        }
        text.push('"');
        Ok(Token::new(Kind::String, self.arena.alloc_str(&text), span))
    }

    /// Forgets an expansion that an error cut short.
    pub(super) fn recover(&mut self) {
        self.active.clear();
        self.depth = 0;
    }
}

impl Input<'_, '_> {
    fn opens_call(&self) -> bool {
        let next = self.pending.iter().rev().flatten().next().or(self.text.first());
        next.is_some_and(|token| token.text == "(")
    }
}
