//! What a template's text offers and uses. It relies on the layout that rustfmt gives.

use crate::Template;

fn words(text: &'static str) -> impl Iterator<Item = &'static str> {
    text.split(is_no_letter).filter(|word| !word.is_empty())
}

fn is_no_letter(c: char) -> bool {
    !c.is_ascii_alphanumeric() && c != '_'
}

/// The name that a line such as `pub const fn name(` declares.
fn declared(line: &'static str) -> Option<&'static str> {
    let mut words = words(line);
    words.find(|word| ["struct", "enum", "trait", "type", "fn"].contains(word))?;
    words.next()
}

impl Template {
    /// The types, traits and functions that it offers to generated code and to users.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.text.lines().filter(|line| line.starts_with("pub")).filter_map(declared)
    }

    /// The methods that it gives to types with no parameters, each after its type's name.
    pub fn methods(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        let mut owner = None;
        self.text.lines().filter_map(move |line| {
            if line.starts_with("impl") || line.starts_with('}') {
                owner = line.strip_prefix("impl ").and_then(|rest| rest.strip_suffix(" {"));
            }
            owner.zip(Some(line).filter(|line| line.starts_with("    pub")).and_then(declared))
        })
    }

    /// The names that it imports from its API's module.
    pub fn imports(&self) -> impl Iterator<Item = &'static str> + use<> {
        let lists =
            self.text.split("\nuse super::").skip(1).filter_map(|rest| rest.split(';').next());
        lists.filter(|list| !list.contains("::")).flat_map(words)
    }

    /// Each `left::right` in its code.
    pub fn paths(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        let code = self.text.lines().filter(|line| !line.trim_start().starts_with("//"));
        code.flat_map(|line| {
            line.match_indices("::").filter_map(move |(at, _)| {
                line[..at]
                    .rsplit(is_no_letter)
                    .next()
                    .zip(line[at + 2..].split(is_no_letter).next())
            })
        })
    }
}
