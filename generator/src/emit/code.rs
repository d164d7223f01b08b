//! Source text, put together an item at a time.

use crate::plan::is_keyword;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;
use std::borrow::Cow;

const INDENT: &str = "    ";
const WIDTH: usize = 100;

/// The text of a file. What may need wrapping is parsed by `syn` and printed by `prettyplease`.
#[derive(Default)]
pub(super) struct Code {
    text: String,
    in_block: bool,
}

impl Code {
    /// Starts with `prelude`, which holds the file's `use` lines.
    pub fn new(prelude: &str) -> Self {
        Self { text: format!("\n{prelude}\n"), in_block: false }
    }

    /// Adds items under the lines of `docs`.
    pub fn item(&mut self, docs: &str, tokens: TokenStream) {
        let file = syn::parse2(tokens).expect("the emitters write valid Rust");
        self.printed(docs, &prettyplease::unparse(&file));
    }

    /// Adds an item that is text already. For the many of one line, that is several times as fast.
    pub fn printed(&mut self, docs: &str, item: &str) {
        let indent = if self.in_block { INDENT } else { "" };
        if !self.text.ends_with("{\n") {
            self.text.push('\n');
        }
        for line in docs.lines() {
            self.text.extend([
                indent,
                if line.is_empty() { "///" } else { "/// " },
                &comment_line(line),
                "\n",
            ]);
        }
        for line in item.lines() {
            self.text.extend([indent, line, "\n"]);
        }
    }

    /// Adds `impl <header> { … }` around the items that `body` adds.
    pub fn implement(&mut self, header: TokenStream, body: impl FnOnce(&mut Self)) {
        self.item("", quote!(impl #header {}));
        self.block(body);
    }

    /// The same, with a header that is text already.
    pub fn implement_printed(&mut self, header: &str, body: impl FnOnce(&mut Self)) {
        self.printed("", &format!("{header} {{}}"));
        self.block(body);
    }

    fn block(&mut self, body: impl FnOnce(&mut Self)) {
        self.text.truncate(self.text.len() - "}\n".len());
        self.text.push('\n');
        self.in_block = true;
        body(self);
        self.in_block = false;
        self.text += "}\n";
    }

    /// Adds a table with each of `rows` on lines of its own, so that it diffs well.
    pub fn array(&mut self, docs: &str, declaration: &str, rows: impl Iterator<Item = String>) {
        self.text.extend(["\n/// ", docs, "\npub(crate) static ", declaration, " = &[\n"]);
        for row in rows {
            (row + ",").lines().for_each(|line| self.text.extend([INDENT, line, "\n"]));
        }
        self.text += "];\n";
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// `name` as an identifier, made raw or given an underscore if it is a keyword.
pub(super) fn word(name: &str) -> Cow<'_, str> {
    match name {
        "_" | "crate" | "self" | "Self" | "super" => format!("{name}_").into(),
        _ if is_keyword(name) => format!("r#{name}").into(),
        _ => name.into(),
    }
}

pub(super) fn ident(name: &str) -> Ident {
    let word = word(name);
    word.strip_prefix("r#").map_or_else(
        || Ident::new(&word, Span::call_site()),
        |it| Ident::new_raw(it, Span::call_site()),
    )
}

/// `head(a, b)tail` on one line if that fits `depth` blocks deep, and else with a line for each.
pub(super) fn parenthesized(depth: usize, head: &str, items: &[String], tail: &str) -> String {
    let line = format!("{head}({}){tail}", items.join(", "));
    if line.len() + depth * INDENT.len() <= WIDTH || items.is_empty() {
        return line;
    }
    format!(
        "{head}(\n{}){tail}",
        String::from_iter(items.iter().map(|it| format!("{INDENT}{it},\n")))
    )
}

/// `lines`, one block deeper.
pub(super) fn indented(lines: &str) -> String {
    String::from_iter(lines.lines().flat_map(|line| [INDENT, line, "\n"]))
}

/// A line of a comment, without the characters that Rust refuses there.
pub(super) fn comment_line(line: &str) -> Cow<'_, str> {
    let is_refused = |c| matches!(c, '\r' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if line.is_ascii() && !line.contains('\r') {
        line.into()
    } else {
        line.replace(is_refused, " ").into()
    }
}

/// An integer as a spec would write it: small ones in decimal, the others in hex.
pub(super) fn number(value: i128) -> String {
    if value < 10 { value.to_string() } else { format!("{value:#X}") }
}

pub(super) fn integer(value: i128) -> Literal {
    number(value).parse().expect("a literal")
}

/// `#[doc(alias)]`, so that a search for the C name finds the item called `name`.
pub(super) fn alias(c_name: &str, name: &str) -> Option<TokenStream> {
    (c_name != name).then(|| quote!(#[doc(alias = #c_name)]))
}

/// A `// SAFETY:` comment, in the form that `prettyplease` prints as one.
pub(super) fn safety(reason: &str) -> TokenStream {
    let comment = format!(" SAFETY: {reason}");
    quote!(#[comment = #comment])
}
