//! Gives a type that several units define alike one definition.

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
            let is_alike = |other: &&usize| is_alike(&apis[index].sys, &apis[**other].sys, &name);
            let owner = holders[..place]
                .iter()
                .find(is_alike)
                .map(|&it| (apis[it].feature, apis[it].module));
            let definitions = apis[index].sys.definitions.iter_mut();
            definitions.filter(|it| it.name == name).for_each(|it| it.defined_by = owner);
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
