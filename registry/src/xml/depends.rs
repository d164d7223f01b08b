//! A `depends` attribute: names joined by `+` (and) and `,` (or), with parentheses.

use super::cursor::Text;
use crate::c::{self, Kind, Result, Token};
use crate::limits;

/// Any one of these lists, whole.
pub type Alternatives = Vec<Vec<String>>;

/// What it takes to meet all of `conditions`; nothing, if that is no version or extension.
pub fn parse<'a>(conditions: impl IntoIterator<Item = Text<'a>>) -> Result<Alternatives> {
    let mut all = vec![Vec::new()];
    for depends in conditions {
        let mut tokens = Vec::new();
        let mut rest = c::lex(depends.text, 0, &mut tokens).map_or(&[][..], |()| &tokens);
        all = alternatives(&mut rest, 0)
            .filter(|_| rest.is_empty())
            .and_then(|more| both(&all, &more))
            .ok_or_else(|| depends.is_not("a short list of names joined by `+` and `,`"))?;
    }
    Ok(if all.iter().any(Vec::is_empty) { Vec::new() } else { all })
}

fn both(left: &Alternatives, right: &Alternatives) -> Option<Alternatives> {
    let pairs = left.iter().flat_map(|a| right.iter().map(|b| [&a[..], b].concat()));
    let all = Vec::from_iter(pairs.take(limits::DEPENDENCIES + 1));
    let longest = all.iter().map(Vec::len).fold(all.len(), usize::max);
    (longest <= limits::DEPENDENCIES).then_some(all)
}

fn eat(rest: &mut &[Token], text: &str) -> bool {
    rest.first().is_some_and(|next| next.text == text) && rest.split_off_first().is_some()
}

fn alternatives(rest: &mut &[Token], depth: usize) -> Option<Alternatives> {
    let mut any = Vec::new();
    loop {
        let mut all = vec![Vec::new()];
        loop {
            all = both(&all, &factor(rest, depth)?)?;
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
    // `Struct::field` is something that a device may support, which no selection rules out.
    if eat(rest, ":") && eat(rest, ":") {
        return rest.split_off_first().map(|_| vec![Vec::new()]);
    }
    Some(vec![vec![name.text.into()]])
}
