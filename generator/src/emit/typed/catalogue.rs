//! Other names of items, and the tables of extensions, formats and switches that a runtime reads.

use super::Layer;
use crate::emit::code::{Code, word};
use crate::plan::{Catalogue, FieldTy, Synonym, TypeArgument};

impl Layer<'_> {
    pub(super) fn synonyms(self, synonyms: &[&Synonym]) -> String {
        let mut code = Code::new("");
        for Synonym { name, c_name, of, .. } in synonyms {
            let item = match of {
                Some(of) => {
                    let lifetime =
                        if let Some(TypeArgument::Lifetime(_)) = of.argument { "<'a>" } else { "" };
                    let of = self.typed.shown(&of.id);
                    format!(
                        "#[doc(alias = \"{c_name}\")]\npub type {name}{lifetime} = super::super::{of}{lifetime};"
                    )
                }
                None => format!(
                    "#[doc(inline)]\npub use super::super::sys::{} as {name};",
                    word(c_name)
                ),
            };
            let docs = of.as_ref().map(|_| format!("`{c_name}`. {}", self.docs.origin(c_name)));
            code.printed(docs.unwrap_or_default().trim_end(), &item);
        }
        code.finish()
    }

    pub(super) fn catalogue(self) -> String {
        let Catalogue { extensions, versions, formats, switches } = &self.typed.catalogue;
        let mut code = Code::new("use super::{Extension, ExtensionRow, FormatRow};");
        code.implement_printed("impl Extension", |code| {
            for (provider, _, name) in extensions {
                let docs = format!("{}. {}", self.docs.provider(provider), self.docs.extension_page(provider));
                let c_name = &provider.name;
                let item = format!("#[doc(alias = \"{c_name}\")]\npub const {name}: Self = Self::new(c\"{c_name}\");");
                code.printed(docs.trim_end(), &item);
            }
        });
        let spelled =
            |name: &String| versions.get(&**name).map_or(name.clone(), ToString::to_string);
        let rows = extensions.iter().map(|(provider, it, _)| {
            let depends =
                it.depends.iter().map(|all| Vec::from_iter(all.iter().map(spelled)).join("+"));
            let (depends, promoted) =
                (Vec::from_iter(depends).join(","), it.promoted_to.as_ref().map(spelled));
            let level = it.level.as_deref().unwrap_or_default();
            format!(
                "(c\"{}\", {level:?}, {depends:?}, {:?})",
                provider.name,
                promoted.unwrap_or_default()
            )
        });
        code.array("By name.", "EXTENSIONS: &[ExtensionRow]", rows);

        let rows = formats.iter().map(|(value, it, planes)| {
            let optional = |number: Option<u8>| number.map_or(String::new(), |it| it.to_string());
            let components = it.components.iter().map(|it| {
                format!("{}:{}:{}:{}", it.name, optional(it.bits), it.numeric, optional(it.plane))
            });
            let planes = it
                .planes
                .iter()
                .zip(planes)
                .map(|(it, value)| format!("({:?}, {value})", it.divisors));
            format!(
                "// {}\n({value}, {}, {:?}, {}, {:?}, {:?}, {:?}, &[{}])",
                it.name,
                it.block_size,
                it.block_extent,
                it.packed.unwrap_or(0),
                it.class,
                it.compression.as_deref().unwrap_or_default(),
                Vec::from_iter(components).join(" "),
                Vec::from_iter(planes).join(", "),
            )
        });
        code.array("By value.", "FORMATS: &[FormatRow]", rows);

        let rows = switches.iter().map(|&index| {
            let it = &self.typed.builders[index];
            let names = it
                .record
                .fields
                .iter()
                .zip(&it.fields)
                .filter(|it| matches!(it.1.ty, FieldTy::Of(_)));
            let names = Vec::from_iter(names.map(|it| &*it.0.name)).join(" ");
            format!("({}, {:?}, {names:?})", it.chain.as_ref().map_or(0, |it| it.tag), it.ir.name)
        });
        let docs = "The structs that hold only truth values: each one's tag, its name, and those of its fields.";
        code.array(docs, "SWITCHES: &[(u32, &str, &str)]", rows);
        code.finish()
    }
}
