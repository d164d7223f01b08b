//! Flag and value types: each is a table, and a name for `Flags` or `Value` over that table.

use super::Layer;
use crate::emit::code::{Code, alias, number};
use crate::plan::{Member, Name};
use quote::quote;

impl<'a> Layer<'a> {
    pub(super) fn groups(self, indexes: &[usize]) -> String {
        let mut code = Code::new(
            "use super::super::{of, support::{Flags, Group, Indexed, Value}};\n\
                use std::ffi::{c_char, c_long, c_ulong};",
        );
        let mut indexes = indexes.to_vec();
        indexes.sort_by_key(|&index| self.typed.shown(&self.typed.groups[index].id));
        indexes.into_iter().for_each(|index| self.group(index, &mut code));
        code.finish()
    }

    /// The topic of a member that is behind more features than its type.
    pub(super) fn topic_apart(self, group: usize, member: &Member) -> Option<&'a str> {
        let topic = self.sys.gated.get(member.name.c_name)?;
        (*topic != self.typed.groups[group].topic).then_some(topic)
    }

    pub(super) fn members_apart(self, members: &[(usize, &Member)]) -> String {
        let mut code = Code::new("use super::super::groups as of;");
        for same in members.chunk_by(|a, b| a.0 == b.0) {
            let name = self.typed.shown(&self.typed.groups[same[0].0].id);
            code.implement_printed(&format!("impl of::{name}"), |code| {
                same.iter().for_each(|it| self.member(it.0, it.1, code))
            });
        }
        code.finish()
    }

    fn member(self, group: usize, member: &Member, code: &mut Code) {
        let constant = &self.sys.constants[member.constant];
        let Name { c_name, rust, is_public } = &member.name;
        let docs = format!("`{c_name}`. {}", self.docs.constant(constant, &[group]));
        let alias = (c_name != rust).then(|| format!("#[doc(alias = \"{c_name}\")]\n"));
        let attributes =
            alias.unwrap_or_default() + &self.docs.deprecated_line(constant.ir.deprecated.as_ref());
        let (scope, value) = (if *is_public { "" } else { "(crate)" }, number(member.value));
        code.printed(
            docs.trim_end(),
            &format!("{attributes}pub{scope} const {rust}: Self = Self({value});"),
        );
    }

    /// Each has the name of its type, which is what a compiler's error then shows.
    pub(super) fn markers(import: &str, names: &[&str]) -> String {
        let mut names = names.to_vec();
        names.sort_unstable();
        let markers = names.iter().map(|name| {
            format!("\n#[doc(hidden)]\n#[derive(PartialEq)]\npub enum {name} {{}}\nimpl Sealed for {name} {{}}\n")
        });
        markers.fold(format!("\nuse {import};\n"), |text, it| text + &it)
    }

    fn group(self, index: usize, code: &mut Code) {
        let (group, typed) = (&self.sys.groups[index], &self.typed.groups[index]);
        let (name, type_name) = (self.id(&typed.id), self.typed.shown(&typed.id));
        let (generic, kind) =
            if group.is_flags { (quote!(Flags), "Flags") } else { (quote!(Value), "Values") };
        let mut docs = match self.sys.types.def(group.name) {
            Some(_) => format!("{kind} of `{}`.\n\n{}", group.name, self.docs.origin(group.name)),
            None => format!("{kind} that are `{}` in C.\n\n", group.raw),
        };
        docs += &self.docs.group(group);
        let lists =
            self.typed.lists.iter().filter(|it| it.group == index).map(|it| self.id(&it.id));
        docs.extend(
            lists.map(|list| format!("They are the keys of a [`{list}`](super::super::{list}).\n")),
        );
        let aliases = typed.c_names.iter().map(|c_name| alias(c_name, type_name));
        code.item(&docs, quote!(#(#aliases)* pub type #name = #generic<of::#name>;));

        let own = typed.members.iter().filter(|member| self.topic_apart(index, member).is_none());
        code.implement_printed(&format!("impl {name}"), |code| {
            own.for_each(|it| self.member(index, it, code))
        });

        let raw = self.speller.spell(&group.raw);
        let mut table = format!("impl Group for of::{name} {{\n    type Raw = {raw};\n");
        table += &format!(
            "    const NAME: &str = \"{name}\";\n    const MEMBERS: &[({raw}, &str)] = &[\n"
        );
        for member in typed.members.iter().filter(|member| member.name.is_public) {
            table.extend([
                "        (",
                &number(member.value),
                ", \"",
                member.name.c_name,
                "\"),\n",
            ]);
        }
        table += "    ];\n";
        if !typed.fields.is_empty() {
            let masks = Vec::from_iter(typed.fields.iter().map(|&mask| number(mask.into())));
            table += &format!("    const FIELDS: &[{raw}] = &[{}];\n", masks.join(", "));
        }
        if !typed.lists.is_empty() {
            let rows = typed
                .lists
                .iter()
                .map(|it| format!("        ({:#X}, {:#X}, {}),\n", it.0, it.1, it.2));
            table += &format!(
                "    const LISTS: &[(u32, u32, u8)] = &[\n{}    ];\n",
                String::from_iter(rows)
            );
        }
        code.printed("", &(table + "}"));
        if !typed.runs.is_empty() {
            let runs =
                Vec::from_iter(typed.runs.iter().map(|it| format!("({:#X}, {})", it.0, it.1)));
            let runs = format!("    const RUNS: &[(u32, u32)] = &[{}];", runs.join(", "));
            code.printed("", &format!("impl Indexed for of::{name} {{\n{runs}\n}}"));
        }
    }
}
