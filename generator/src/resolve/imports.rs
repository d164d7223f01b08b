//! What units take from one another: types that they define alike, and templates.

use crate::plan::{Api, Sys};
use foldhash::HashMap;

/// Of the units that have a type, the one whose prefix it bears defines it, or else the first.
/// `prefixes` has those of each.
pub(crate) fn share_types(apis: &mut [Api], prefixes: &[&[String]]) {
    let mut holders: HashMap<String, Vec<usize>> = HashMap::default();
    for (index, api) in apis.iter().enumerate().filter(|_| apis.len() > 1) {
        for same in api.sys.definitions.chunk_by(|a, b| a.name == b.name) {
            holders.entry(same[0].name.clone()).or_default().push(index);
        }
    }
    for (name, mut holders) in holders.into_iter().filter(|it| it.1.len() > 1) {
        let plain = name.trim_start_matches('_').to_lowercase();
        holders.sort_by_key(|&it| {
            !prefixes[it].iter().any(|it| plain.starts_with(&it.to_lowercase()))
        });
        for (place, &index) in holders.iter().enumerate() {
            let is_alike = |other: &&usize| {
                let theirs = &apis[**other].sys;
                theirs.gate_of(&name).is_none() && is_alike(&apis[index].sys, theirs, &name)
            };
            let owner = holders[..place]
                .iter()
                .find(is_alike)
                .map(|&it| (apis[it].features(), apis[it].module));
            let Sys { definitions, definitions_by_name, .. } = &mut apis[index].sys;
            definitions_by_name[&name]
                .iter()
                .for_each(|&it| definitions[it].defined_by = owner.clone());
        }
    }
}

/// Takes out each template that bridges to a unit which is absent, moved, or without its runtime.
pub(crate) fn drop_broken_bridges(apis: &mut [Api]) {
    let has_runtime = |api: &&Api| api.typed.as_ref().is_some_and(|it| !it.templates.is_empty());
    let whole = apis.iter().filter(has_runtime).filter(|api| api.feature == api.module);
    let whole = Vec::from_iter(whole.map(|api| api.feature));
    for typed in apis.iter_mut().filter_map(|api| api.typed.as_mut()) {
        for (template, _) in typed.bridges.iter().filter(|it| !whole.contains(&it.1)) {
            typed.templates.retain(|it| it.name != *template);
        }
    }
}

/// Whether both define `name`, and all that it is made from, in the same way.
fn is_alike(ours: &Sys, theirs: &Sys, name: &str) -> bool {
    let (mut names, mut next) = (vec![name], 0);
    while let Some(&name) = names.get(next) {
        if !ours.forms_of(name).eq(theirs.forms_of(name)) {
            return false;
        }
        for ty in ours.forms_of(name).flat_map(|it| it.1.parts()) {
            ty.visit_names(&mut |name| names.extend((!names.contains(&name)).then_some(name)));
        }
        next += 1;
    }
    true
}
