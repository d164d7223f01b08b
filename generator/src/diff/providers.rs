//! What can differ in a version or an extension.

use super::{
    Detail, Impact, Kind,
    members::optional,
    spec::{Item, Sides},
};
use khronogen_registry::ir::{Extension, Provider, ProviderKind, Registry};
use std::collections::BTreeSet;

impl Item for Provider {
    fn name(&self) -> &str {
        &self.name
    }

    fn kind(&self) -> Kind {
        match self.kind {
            ProviderKind::Version { .. } => Kind::Version,
            ProviderKind::Extension(_) | ProviderKind::Header => Kind::Extension,
        }
    }

    fn definition(&self) -> String {
        match &self.kind {
            ProviderKind::Version { apis, number, .. } => format!("{} {number}", apis[0]),
            ProviderKind::Extension(Extension { revision: Some(revision), .. }) => {
                revision.to_string()
            }
            ProviderKind::Extension(_) | ProviderKind::Header => self.name.clone(),
        }
    }

    fn differences(&self, new: &Self, sides: &Sides) -> Vec<Detail> {
        let mut details = match (&self.kind, &new.kind) {
            (ProviderKind::Extension(old), ProviderKind::Extension(new)) => extension(old, new),
            _ => vec![Detail::between(
                "number",
                &self.definition(),
                &new.definition(),
                Impact::Compatible,
            )],
        };
        for (part, removes) in [("requirement", false), ("removal", true)] {
            let (before, after) = (listed(self, removes, sides), listed(new, removes, sides));
            let only_in = |a: &BTreeSet<Listing>, b: &BTreeSet<Listing>| {
                let rest = a.iter().filter(|listing| !listing.is_implied_by(b));
                rest.map(Listing::text).collect::<Vec<_>>().join(", ")
            };
            let (gone, come) = (only_in(&before, &after), only_in(&after, &before));
            details.push(Detail::between(part, &gone, "", Impact::Compatible));
            details.push(Detail::between(part, "", &come, Impact::Compatible));
        }
        details.into_iter().flatten().collect()
    }
}

fn extension(old: &Extension, new: &Extension) -> Vec<Option<Detail>> {
    let compare = |part, text: fn(&Extension) -> String| {
        Detail::between(part, &text(old), &text(new), Impact::Compatible)
    };
    // An experimental extension promises nothing from one revision to the next.
    let breaks_drivers = (old.revision.zip(new.revision))
        .is_some_and(|(before, after)| old.experimental || before.major != after.major);
    let revision = compare("revision", |e| optional(e.revision));
    vec![
        revision.map(|it| Detail { impact: Impact::breaking_if(breaks_drivers), ..it }),
        compare("status", |e| if e.experimental { "experimental" } else { "final" }.into()),
        compare("promotion", |e| optional(e.promoted_to.as_ref())),
        compare("replacement", |e| optional(e.obsoleted_by.as_ref())),
        compare("APIs", |e| e.supported.join(", ")),
        compare("dependency", dependencies),
    ]
}

fn dependencies(extension: &Extension) -> String {
    extension.depends.iter().map(|all| all.join(" and ")).collect::<Vec<_>>().join(", or ")
}

/// A name in a provider's section.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Listing<'a> {
    name: &'a str,
    api: Option<&'a str>,
    profile: Option<&'a str>,
}

impl Listing<'_> {
    fn is_implied_by(&self, others: &BTreeSet<Self>) -> bool {
        let wider =
            [(self.api, self.profile), (self.api, None), (None, self.profile), (None, None)];
        wider.into_iter().any(|(api, profile)| others.contains(&Self { api, profile, ..*self }))
    }

    fn text(&self) -> String {
        match Vec::from_iter(self.api.into_iter().chain(self.profile)).join(" ").as_str() {
            "" => self.name.to_owned(),
            scope => format!("{} ({scope})", self.name),
        }
    }
}

/// The constants and commands that `provider` requires or removes, of those that both sides
/// define. One that came or went is a change of its own.
fn listed<'a>(provider: &'a Provider, removes: bool, sides: &Sides) -> BTreeSet<Listing<'a>> {
    let defines =
        |side: &Registry, name| side.constant(name).is_some() || side.command(name).is_some();
    let sections = provider.sections.iter().filter(|section| section.removes == removes);
    sections
        .flat_map(|section| {
            let (api, profile) = (section.api.as_deref(), section.profile.as_deref());
            let names = section.constants.iter().chain(&section.commands);
            names.map(move |name| Listing { name, api, profile })
        })
        .filter(|listing| defines(sides.old, listing.name) && defines(sides.new, listing.name))
        .collect()
}
