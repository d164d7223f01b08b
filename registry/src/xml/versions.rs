//! Versions that are put together from internal `<feature>`s, or are built on one another.

use super::cursor::Cursor;
use super::document::Document;
use super::{depends, providers::describe};
use crate::c::Result;
use crate::ir::{ProviderKind, Version};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Versions<'a> {
    /// The version that each internal feature is a part of.
    pub wholes: BTreeMap<&'a str, &'a str>,
    /// Each version that is built on one whose number is no lower, with that.
    pub bases: BTreeMap<&'a str, &'a str>,
}

struct Feature<'a> {
    name: &'a str,
    apis: Vec<String>,
    number: Version,
    is_internal: bool,
    depends: Vec<String>,
}

impl<'a> Versions<'a> {
    pub fn of(document: &Document<'a>, cursor: &Cursor<'a>) -> Result<Self> {
        let mut features = Vec::new();
        for element in
            document.providers.iter().map(|it| &it.element).filter(|it| it.name == "feature")
        {
            let (name, ProviderKind::Version { apis, number, .. }) = describe(element, cursor)?
            else {
                continue;
            };
            let [kind, depends] = cursor.attributes(element, ["apitype", "depends"])?;
            let is_internal = kind.is_some_and(|it| it.text == "internal");
            let depends = depends::parse(depends)?.concat();
            features.push(Feature { name: name.text, apis, number, is_internal, depends });
        }
        let public = features.iter().filter(|it| !it.is_internal);
        let by_kind =
            BTreeMap::from_iter(public.clone().rev().map(|it| ((it.number, &it.apis), it.name)));
        let numbers = BTreeMap::from_iter(public.clone().map(|it| (it.name, it.number)));
        let internal = features.iter().filter(|it| it.is_internal);
        let base = |feature: &Feature<'a>| {
            let all = feature.depends.iter().filter_map(|it| numbers.get_key_value(&**it));
            let (base, _) = all.filter(|it| *it.1 >= feature.number).max_by_key(|it| it.1)?;
            Some((feature.name, *base))
        };
        Ok(Self {
            wholes: internal
                .filter_map(|it| Some((it.name, *by_kind.get(&(it.number, &it.apis))?)))
                .collect(),
            bases: public.filter_map(base).collect(),
        })
    }

    /// `depends`, with versions in place of their parts.
    pub fn in_public_names(&self, depends: &[Vec<String>]) -> depends::Alternatives {
        let public = |name: &String| self.wholes.get(&**name).map_or(&**name, |it| it).to_owned();
        depends.iter().map(|all| all.iter().map(public).collect()).collect()
    }
}
