//! `#if` and its kin.

use super::preprocessor::{file_name, name_in};
use super::{
    Error, Includes, Kind, Parser, Preprocessor, Result, Scope, Span, Token, system::system_header,
};
use crate::ir::Condition;

/// An `#if` whose `#endif` has not come yet.
pub(super) struct Conditional {
    pub start: Span,
    pub is_active: bool,
    /// Whether no later branch can be taken.
    is_settled: bool,
    has_else: bool,
}

const QUESTIONS: &[&str] = &["__has_include", "__has_attribute", "__has_builtin"];

impl<'a> Preprocessor<'a> {
    /// Carries out `keyword` if it is `#if` or one of its kin, and tells whether it was.
    pub(super) fn branch(
        &mut self,
        keyword: &Token<'a>,
        operands: &[Token<'a>],
        is_active: bool,
        open: &mut Vec<Conditional>,
        includes: &impl Includes<'a>,
    ) -> Result<bool> {
        let stray = |what| Error::new(keyword.span, format!("this `#{}` {what}", keyword.text));
        match keyword.text {
            "if" | "ifdef" | "ifndef" => {
                let holds = is_active && self.test(keyword, operands, includes)?;
                let (start, is_settled) = (keyword.span, holds || !is_active);
                open.push(Conditional { start, is_active: holds, is_settled, has_else: false });
            }
            "elif" | "elifdef" | "elifndef" | "else" => {
                let current = open.last_mut().ok_or_else(|| stray("has no `#if`"))?;
                if current.has_else {
                    return Err(stray("comes after `#else`"));
                }
                current.has_else = keyword.text == "else";
                current.is_active = !current.is_settled
                    && (current.has_else || self.test(keyword, operands, includes)?);
                current.is_settled |= current.is_active;
            }
            "endif" => {
                open.pop().ok_or_else(|| stray("has no `#if`"))?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn test(
        &mut self,
        keyword: &Token<'a>,
        operands: &[Token<'a>],
        includes: &impl Includes<'a>,
    ) -> Result<bool> {
        if keyword.text.ends_with("def") {
            return Ok(
                self.is_defined(name_in(keyword, operands)?) != keyword.text.ends_with("ndef")
            );
        }
        // A macro may have these questions in its body too.
        let (line, mut expanded) = (self.answer(operands, includes)?, Vec::new());
        self.macros.expand(&line, &mut expanded)?;
        let line = self.answer(&expanded, includes)?;
        let mut scope = Scope::new(self.target, &[]);
        Parser::new(&line, keyword.span, &mut scope).whole(Parser::directive_condition)
    }

    /// Puts a number in place of each `defined`, `__has_include` and their kin.
    fn answer(
        &self,
        mut rest: &[Token<'a>],
        includes: &impl Includes<'a>,
    ) -> Result<Vec<Token<'a>>> {
        let mut line = Vec::new();
        while let Some(token) = rest.split_off_first() {
            let is_question =
                QUESTIONS.contains(&token.text) && self.macros.get(token.text).is_none();
            if token.text != "defined" && !is_question {
                line.push(*token);
                continue;
            }
            let operand;
            (operand, rest) = match (rest, rest.iter().position(|token| token.text == ")")) {
                ([Token { text: "(", .. }, ..], Some(close)) => {
                    (&rest[1..close], &rest[close + 1..])
                }
                _ => rest.split_at(rest.len().min(1)),
            };
            let holds = match token.text {
                "defined" => self.is_defined(name_in(token, operand)?),
                "__has_attribute" => super::attributes::is_known(name_in(token, operand)?),
                "__has_include" => file_name(operand).is_some_and(|name| {
                    let is_systems = system_header(&name.path, self.target).is_some();
                    let is_of_windows = name.path.to_lowercase().starts_with("win");
                    is_systems && (!is_of_windows || self.target.meets(Condition::WINDOWS))
                        || includes.has(&name, token.span)
                }),
                _ => false,
            };
            line.push(Token::new(Kind::Number, if holds { "1" } else { "0" }, token.span));
        }
        Ok(line)
    }

    fn is_defined(&self, name: &str) -> bool {
        self.macros.get(name).is_some()
            || self.target.standard_limit(name).is_some()
            || QUESTIONS.contains(&name)
    }
}
