//! What the checked-in crate says: its constants, its groups, and the type of each parameter.

use khronogen::diff::attribute_values;
use khronogen_registry::ir::{self, Registry};
use khronogen_tests::{golden, paths};
use quote::ToTokens;
use std::collections::{BTreeMap, BTreeSet};
use syn::{FnArg, ImplItem, Item};

pub struct Bindings {
    pub is_embedded: bool,
    pub registry: Registry,
    /// The names of each value.
    pub constants: BTreeMap<u32, Vec<String>>,
    /// By Rust's name.
    pub groups: BTreeMap<String, Group>,
    pub commands: BTreeMap<String, Function>,
}

#[derive(Default)]
pub struct Group {
    /// Its name in the registry and the overrides.
    pub c_name: String,
    pub is_flags: bool,
    pub members: BTreeMap<String, u32>,
    /// The first of each run of indexed constants, and how many there are.
    pub runs: Vec<[u32; 2]>,
    /// The members that are known to give lists.
    pub lists: BTreeSet<u32>,
}

#[derive(Default)]
pub struct Function {
    /// The words in the type of each parameter, by its name without case or underscores.
    types: BTreeMap<String, String>,
    /// Whether a second function returns what it writes.
    pub answers: bool,
}

impl Bindings {
    pub fn read(module: &str) -> Self {
        let registry = khronogen::Unit::built_in("gl").unwrap().spec.registry;
        let (constants, groups, commands) = Default::default();
        let mut all = Self { is_embedded: module == "gles", registry, constants, groups, commands };
        let files = golden::read_folder(&paths::workspace().join("generated/src").join(module));
        for (path, text) in files {
            if ["sys/constants/", "groups/", "methods/"].iter().any(|it| path.starts_with(it)) {
                syn::parse_file(&text).unwrap().items.iter().for_each(|item| all.add(item));
            }
        }
        all
    }

    fn add(&mut self, item: &Item) {
        match item {
            Item::Const(it) => {
                let value =
                    numbers(&text(&it.expr)).pop().filter(|_| !text(&it.expr).contains('-'));
                let names = value.map(|value| self.constants.entry(value).or_default());
                names.into_iter().for_each(|names| names.push(it.ident.to_string()));
            }
            Item::Type(it) => {
                let group = self.groups.entry(it.ident.to_string()).or_default();
                let alias = attribute_values(&it.attrs, "doc", "alias").pop();
                group.c_name = alias.unwrap_or(it.ident.to_string());
                group.is_flags = text(&it.ty).starts_with("Flags");
            }
            Item::Impl(block) => {
                let owner = text(&block.self_ty).replace("of :: ", "");
                block.items.iter().for_each(|item| self.add_member(&owner, item));
            }
            _ => {}
        }
    }

    fn add_member(&mut self, owner: &str, item: &ImplItem) {
        match item {
            ImplItem::Const(it) => {
                let (group, numbers) =
                    (self.groups.get_mut(owner).unwrap(), numbers(&text(&it.expr)));
                match (&*it.ident.to_string(), attribute_values(&it.attrs, "doc", "alias").pop()) {
                    (_, Some(c_name)) => drop(group.members.insert(c_name, numbers[0])),
                    ("RUNS", _) => {
                        group.runs = numbers.chunks(2).map(|it| [it[0], it[1]]).collect()
                    }
                    ("LISTS", _) => group.lists = numbers.into_iter().step_by(3).collect(),
                    _ => {}
                }
            }
            ImplItem::Fn(it) => {
                let c_name = attribute_values(&it.attrs, "doc", "alias").remove(0);
                let function = self.commands.entry(c_name).or_default();
                function.answers |= text(&it.sig.generics).contains("Answer");
                for input in &it.sig.inputs {
                    if let FnArg::Typed(param) = input {
                        function.types.entry(plain(&text(&param.pat))).or_insert(text(&param.ty));
                    }
                }
            }
            _ => {}
        }
    }

    pub fn group_of(&self, command: &str, param: &ir::Param) -> Option<&Group> {
        let name = if param.name == "type" { "kind".to_owned() } else { plain(&param.name) };
        let mut words =
            self.commands[command].types.get(&name)?.split(|c: char| !c.is_alphanumeric());
        words.find_map(|word| self.groups.get(word))
    }
}

fn text(tokens: impl ToTokens) -> String {
    tokens.into_token_stream().to_string()
}

fn plain(name: &str) -> String {
    name.trim_start_matches("r#").replace('_', "").to_lowercase()
}

fn numbers(code: &str) -> Vec<u32> {
    let number = |word: &str| match word.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => word.parse().ok(),
    };
    code.split(|c: char| !c.is_alphanumeric()).filter_map(number).collect()
}
