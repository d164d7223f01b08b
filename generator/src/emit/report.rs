//! The list of a spec's names that are not in the output, each under its reason.

use crate::resolve::Model;
use foldhash::HashSet;
use std::collections::BTreeMap;

pub(super) fn report(model: &Model) -> String {
    let (registry, selected) = (&model.spec.registry, &model.selected);
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for skipped in &registry.skipped {
        by_reason.entry(&skipped.reason).or_default().push(&skipped.name);
    }
    for left_out in &model.left_out {
        by_reason.entry(&left_out.reason).or_default().push(left_out.name);
    }

    macro_rules! names {
        ($of:expr) => {
            ($of.providers.iter().map(|item| item.name.as_str()))
                .chain($of.types.iter().map(|item| item.name.as_str()))
                .chain($of.constants.iter().map(|item| item.name.as_str()))
                .chain($of.macros.iter().map(|item| item.name.as_str()))
                .chain($of.commands.iter().map(|item| item.name.as_str()))
        };
    }
    let mut seen: HashSet<_> = names!(selected).collect();
    let unselected: Vec<_> = names!(registry).filter(|name| seen.insert(name)).collect();
    if !unselected.is_empty() {
        by_reason.insert("not in the selected versions and extensions", unselected);
    }

    let mut text =
        format!("# The names in the {} spec that are not emitted, by reason.\n", model.title());
    for (reason, names) in by_reason {
        text.extend(["\n", &reason.replace(char::is_control, " "), ":\n"]);
        names.into_iter().for_each(|name| text.extend(["  ", name, "\n"]));
    }
    text
}
