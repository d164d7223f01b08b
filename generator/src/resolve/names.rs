//! Rust's names, made from C's by rule.

use foldhash::HashMap;
use heck::{ToSnakeCase, ToUpperCamelCase};
use khronogen_registry::overrides::{ApiFacts, Identifier, Table};
use khronogen_registry::{Diagnostic, Result, Spec};

pub(crate) struct Namer<'a> {
    pub api: &'a ApiFacts,
    pub chosen: &'a Table<Identifier>,
}

impl Namer<'_> {
    /// The name that the overrides give.
    pub fn chosen(&self, c_name: &str) -> Option<String> {
        self.chosen.get(c_name).map(|name| name.to_string())
    }

    pub fn without_prefix<'n>(&self, c_name: &'n str) -> &'n str {
        let rest = self.api.prefixes.iter().find_map(|prefix| c_name.strip_prefix(prefix.as_str()));
        rest.filter(|rest| !rest.is_empty()).unwrap_or(c_name)
    }

    /// `clEnqueueNDRangeKernel` gives `enqueue_nd_range_kernel`.
    pub fn snake(&self, c_name: &str) -> String {
        let name = self.without_prefix(c_name);
        let mut spaced = String::with_capacity(name.len() + 8);
        let mut rest = name;
        while let Some(next) = rest.chars().next() {
            let word = self
                .api
                .words
                .iter()
                .filter(|word| rest.starts_with(word.as_str()))
                .max_by_key(|word| word.len());
            match word.filter(|word| !word.is_empty()) {
                Some(word) => {
                    spaced.extend(["_", &word.to_lowercase(), "_"]);
                    rest = &rest[word.len()..];
                }
                None => {
                    spaced.push(next);
                    rest = &rest[next.len_utf8()..];
                }
            }
        }
        let snake = spaced.to_snake_case();
        if starts_a_name(&snake) { snake } else { format!("n{snake}") }
    }

    /// `cl_mem_flags` gives `MemFlags`.
    pub fn type_name(&self, c_name: &str) -> String {
        self.chosen(c_name).unwrap_or_else(|| self.snake(c_name).to_upper_camel_case())
    }

    /// The names for a member of a group, best first. `CL_MEM_READ_ONLY` in `mem_flags` gives
    /// `READ_ONLY`, then `MEM_READ_ONLY`, then the whole.
    pub fn member_names(&self, c_name: &str, group: &str, prefix: Option<&str>) -> [String; 3] {
        let (long, chosen) = (self.without_prefix(c_name), self.chosen.get(c_name));
        let short = prefix
            .and_then(|prefix| c_name.strip_prefix(prefix))
            .filter(|rest| starts_a_name(rest));
        let short = chosen
            .map(|name| &**name)
            .or(short)
            .unwrap_or_else(|| without_leading_words(long, group));
        [short, long, c_name]
            .map(|name| if starts_a_name(name) { name } else { c_name }.to_uppercase())
    }

    /// The first word of a name, if it is one of the API's topics.
    pub fn topic(&self, c_name: &str) -> &str {
        let name = self.without_prefix(c_name).as_bytes();
        let begins = |topic: &&Identifier| {
            name.get(..topic.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(topic.as_bytes()))
        };
        self.api.topics.iter().find(begins).map_or("other", |topic| topic)
    }
}

/// Takes off the words at the start of `name` that repeat those of `context`, in order.
pub(crate) fn without_leading_words<'n>(name: &'n str, context: &str) -> &'n str {
    let mut context = context.split('_');
    let mut rest = name;
    while let Some((word, after)) = rest.split_once('_') {
        let is_a_tag = !after.contains('_')
            && ["KHR", "EXT", "ARB", "ARM", "IMG", "INTEL", "QCOM", "NV", "BIT"].contains(&after);
        if is_a_tag || !starts_a_name(after) || !context.any(|other| is_same_word(word, other)) {
            break;
        }
        rest = after;
    }
    rest
}

/// Whether two words are one, or one is short for the other, as `func` is for `function`.
fn is_same_word(a: &str, b: &str) -> bool {
    let shared = a.len().min(b.len());
    (a.len() == b.len() || shared >= 4)
        && a.as_bytes()[..shared].eq_ignore_ascii_case(&b.as_bytes()[..shared])
}

fn starts_a_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
}

pub(crate) fn is_keyword(name: &str) -> bool {
    #[rustfmt::skip]
    return matches!(name,
        "_" | "abstract" | "as" | "async" | "await" | "become" | "box" | "break" | "const"
        | "continue" | "crate" | "do" | "dyn" | "else" | "enum" | "extern" | "false" | "final"
        | "fn" | "for" | "gen" | "if" | "impl" | "in" | "let" | "loop" | "macro" | "match" | "mod"
        | "move" | "mut" | "override" | "priv" | "pub" | "ref" | "return" | "self" | "Self"
        | "static" | "struct" | "super" | "trait" | "true" | "try" | "type" | "typeof" | "unsafe"
        | "unsized" | "use" | "virtual" | "where" | "while" | "yield");
}

/// One Rust namespace, which knows who has each of its names.
#[derive(Default)]
pub(crate) struct Scope<'a>(HashMap<String, &'a str>);

impl<'a> Scope<'a> {
    /// A scope in which the generated code has `names` for itself.
    pub fn reserving<'n>(names: impl IntoIterator<Item = &'n str>) -> Self {
        Self(names.into_iter().map(|name| (name.to_owned(), "")).collect())
    }

    pub fn reserve(&mut self, name: &str) {
        self.0.insert(name.to_owned(), "");
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Gives `c_name` the first of `candidates` that is free.
    pub fn claim(
        &mut self,
        c_name: &'a str,
        candidates: impl IntoIterator<Item = String>,
        spec: &Spec,
    ) -> Result<String> {
        let mut last = String::new();
        for name in candidates {
            if !is_keyword(&name) && *self.0.entry(name.clone()).or_insert(c_name) == c_name {
                return Ok(name);
            }
            last = name;
        }
        let message = match self.0.get(&last) {
            Some(other) if !other.is_empty() => {
                format!("`{other}` and `{c_name}` both become `{last}` in Rust")
            }
            _ => format!("`{c_name}` becomes `{last}` in Rust, which is taken"),
        };
        let help = format!("give it another name in an overrides file: `[names] {c_name} = \"…\"`");
        Err(Diagnostic::error(message).at(spec.place_of(c_name)).help(help))
    }
}
