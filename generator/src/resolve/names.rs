//! Rust's names, made from C's by rule.

use crate::plan::is_keyword;
use foldhash::HashMap;
use heck::{ToSnakeCase, ToUpperCamelCase};
use khronogen_registry::overrides::{ApiFacts, Identifier, Table};
use khronogen_registry::{Diagnostic, ir::Param};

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

    /// The names for an enum that no overrides describe, best first. `prefix` is the header's.
    pub fn guessed_type_names(
        &self,
        c_name: &str,
        prefix: &str,
    ) -> impl Iterator<Item = String> + use<> {
        let whole = c_name.strip_suffix("_t").unwrap_or(c_name);
        let (first, rest) = whole.split_at(prefix.len().min(whole.len()));
        let is_a_word =
            rest.starts_with(|c: char| !c.is_ascii_lowercase()) || first == prefix.to_uppercase();
        let short = if first.eq_ignore_ascii_case(prefix)
            && is_a_word
            && starts_a_name(rest.trim_start_matches('_'))
        {
            rest
        } else {
            whole
        };
        let long = self.snake(whole).to_upper_camel_case();
        let numbered = (1..).map(move |n| if n == 1 { long.clone() } else { format!("{long}{n}") });
        [self.chosen(c_name).unwrap_or_else(|| self.snake(short).to_upper_camel_case())]
            .into_iter()
            .chain(numbered)
    }

    /// The same for a member of one: `cudaMemcpyHostToHost` gives `HOST_TO_HOST` first.
    pub fn guessed_member_names(
        &self,
        c_name: &str,
        group: &str,
    ) -> impl Iterator<Item = String> + use<> {
        let has_case = c_name.contains(|c: char| c.is_ascii_lowercase()) || !starts_a_name(c_name);
        let whole = if has_case { self.snake(c_name).to_uppercase() } else { c_name.to_owned() };
        let short =
            self.chosen(c_name).unwrap_or_else(|| without_leading_words(&whole, group).to_owned());
        [short]
            .into_iter()
            .chain(std::iter::successors(Some(whole), |name| Some(format!("{name}_"))))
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

/// Whether the generated code has its own use for `name` in `sys`.
pub(crate) fn is_taken_in_sys(name: &str) -> bool {
    let is_numbered = |stem| name.strip_prefix(stem).is_some_and(|it| it.parse::<u32>().is_ok());
    #[rustfmt::skip]
    return is_keyword(name) || is_numbered("Align") || is_numbered("call") || matches!(name,
        "Unaligned" | "bit_fields" | "traced_calls" |
        "Command" | "Commands" | "Copy" | "Clone" | "Default" | "Option" | "None" | "Some" | "Ok"
        | "Err" | "COUNT" | "NAMES" | "PROVIDED_BY" | "SYMBOLS" | "TITLE" | "LIBRARIES" | "INSTALL" | "FOLDERS" 
        | "COMPANIONS" | "EXTRA_LIBRARIES" | "std" | "str"
        | "bool" | "i8" | "i16" | "i32" | "i64" | "isize" | "u8" | "u16" | "u32" | "u64" | "usize"
        | "f32" | "f64" | "c_char" | "c_schar" | "c_uchar" | "c_short" | "c_ushort" | "c_int"
        | "c_uint" | "c_long" | "c_ulong" | "c_longlong" | "c_ulonglong" | "c_void" | "types"
        | "constants" | "commands" | "macros" | "names" | "table" | "open" | "extensions"
        | "address" | "command" | "all" | "empty" | "fill" | "fill_all" | "function" | "has"
        | "load_with" | "name" | "open_path" | "symbol" | "symbols" | "at" | "set_address" | "system_library");
}

/// The names that generated code uses in the typed layer, beside those of the API's templates.
pub(crate) const TAKEN_IN_TYPED: &str = "A CallError Clone Command Copy Debug Default Drop Element \
    Eq Err ErrorKind F Flags Fn FnOnce Group Hash Indexed Keys LoadError ManuallyDrop None Ok Option \
    PROVIDERS ParseError PartialEq Properties R Result Sealed Send Some String Sync T TextField Value Vec";

/// The methods that generated types have, by themselves or through the standard traits.
pub(crate) const TAKEN_METHODS: &str = "new from_raw as_raw into_raw lent clone clone_from drop \
    get set with with_list flaw position span into eq ne fmt hash to_owned to_string default";

/// `p_queue_priorities` gives `queue_priorities`.
pub(crate) fn without_p(name: &str) -> String {
    let bare = name.strip_prefix("p_").or(name.strip_prefix("pp_"));
    bare.filter(|it| it.starts_with(char::is_alphabetic) && !is_keyword(it))
        .unwrap_or(name)
        .to_owned()
}

/// The functions and locals that generated bodies use.
pub(crate) const TAKEN_LOCALS: [&str; 11] = [
    "self",
    "call",
    "result",
    "closure",
    "enter",
    "text",
    "texts",
    "ask",
    "ask_for",
    "grow",
    "grow_text",
];

/// The names of C's parameters as locals. `Flags` and `flags` are two, so the later gets its index.
pub(crate) fn locals(params: &[Param]) -> Vec<String> {
    let mut names: Vec<String> = Vec::with_capacity(params.len());
    for (index, param) in params.iter().enumerate() {
        let name = param.name.to_snake_case();
        let name = match &*name {
            "type" => "kind".to_owned(),
            _ if !starts_a_name(&name) => format!("arg{name}"),
            taken if TAKEN_LOCALS.contains(&taken) => name + "_",
            _ => name,
        };
        names.push(if names.contains(&name) { format!("{name}_{index}") } else { name });
    }
    names
}

/// One Rust namespace, which knows who has each of its names.
#[derive(Default)]
pub(crate) struct Scope<'a>(HashMap<String, &'a str>);

impl<'a> Scope<'a> {
    /// A scope in which the generated code has `names` for itself.
    pub fn reserving<'n>(names: impl IntoIterator<Item = &'n str>) -> Self {
        Self(names.into_iter().map(|name| (name.to_owned(), "")).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name) || is_keyword(name)
    }

    /// As [`claim`](Self::claim), but not even another item of the same C name may have it.
    pub fn claim_alone(&mut self, c_name: &'a str, name: &str) -> Result<String, Diagnostic> {
        self.0
            .get_mut(name)
            .filter(|holder| **holder == c_name)
            .into_iter()
            .for_each(|it| *it = "");
        self.claim(c_name, [name.to_owned()])
    }

    /// Gives `c_name` the first of `candidates` that is free. The error is why the last is not.
    pub fn claim(
        &mut self,
        c_name: &'a str,
        candidates: impl IntoIterator<Item = String>,
    ) -> Result<String, Diagnostic> {
        let mut last = String::new();
        for name in candidates {
            let is_valid = (starts_a_name(&name) || name.starts_with('_')) && !is_keyword(&name);
            if is_valid && *self.0.entry(name.clone()).or_insert(c_name) == c_name {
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
        let help =
            format!("give it another name in an overrides file:\n[names]\n{c_name} = \"<name>\"");
        Err(Diagnostic::error(message).help(help))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_follow_the_words_of_the_api() {
        let (prefixes, words) = (vec!["CL_".into(), "cl".into()], vec!["ND".into()]);
        let namer = Namer {
            api: &ApiFacts { prefixes, words, ..ApiFacts::default() },
            chosen: &Table::default(),
        };
        assert_eq!(namer.snake("clEnqueueNDRangeKernel"), "enqueue_nd_range_kernel");
        assert_eq!(namer.member_names("CL_MEM_READ_ONLY", "mem_flags", None)[0], "READ_ONLY");
        assert_eq!(namer.member_names("CL_IMAGE_2D", "image_type", None)[0], "IMAGE_2D");
    }

    #[test]
    fn a_name_goes_to_one_item() {
        let mut scope = Scope::reserving(["new"]);
        let mut claim =
            |c_name, names: &[&str]| scope.claim(c_name, names.iter().map(|it| it.to_string()));
        assert_eq!(claim("a", &["new", "type", "2d", "size"]).unwrap(), "size");
        assert_eq!(
            claim("b", &["size"]).unwrap_err().message(),
            "`a` and `b` both become `size` in Rust"
        );
    }
}
