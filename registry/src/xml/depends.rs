//! An extension's `depends`: names joined by `+` (and) and `,` (or), with parentheses.

use super::cursor::Text;
use crate::c::{self, Kind, Result, Token};
use crate::limits;

/// Any one of these lists, whole.
type Alternatives = Vec<Vec<String>>;

pub fn parse(depends: Text) -> Result<Alternatives> {
    let mut tokens = Vec::new();
    let mut rest = c::lex(depends.text, 0, &mut tokens).map_or(&[][..], |()| &tokens);
    alternatives(&mut rest, 0)
        .filter(|_| rest.is_empty())
        .ok_or_else(|| depends.is_not("a short list of names joined by `+` and `,`"))
}

fn eat(rest: &mut &[Token], text: &str) -> bool {
    rest.first().is_some_and(|next| next.text == text) && rest.split_off_first().is_some()
}

fn alternatives(rest: &mut &[Token], depth: usize) -> Option<Alternatives> {
    let mut any = Vec::new();
    loop {
        let mut all = vec![Vec::new()];
        loop {
            let factor = factor(rest, depth)?;
            let pairs =
                all.iter().flat_map(|a: &Vec<_>| factor.iter().map(|b| [&a[..], b].concat()));
            all = pairs.take(limits::DEPENDENCIES + 1).collect();
            if all.len() > limits::DEPENDENCIES
                || all.iter().any(|names| names.len() > limits::DEPENDENCIES)
            {
                return None;
            }
            if !eat(rest, "+") {
                break;
            }
        }
        any.append(&mut all);
        if any.len() > limits::DEPENDENCIES {
            return None;
        }
        if !eat(rest, ",") {
            return Some(any);
        }
    }
}

fn factor(rest: &mut &[Token], depth: usize) -> Option<Alternatives> {
    if depth < limits::NESTING && eat(rest, "(") {
        return alternatives(rest, depth + 1).filter(|_| eat(rest, ")"));
    }
    let name = rest.split_off_first().filter(|name| name.kind == Kind::Word)?;
    Some(vec![vec![name.text.into()]])
}
