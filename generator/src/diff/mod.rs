//! What differs between two versions of an API, and what that means for the bindings' users.

mod bound;
mod gates;
mod items;
mod markdown;
mod members;
mod providers;
mod report;
mod rust_api;
mod rust_changes;
mod sameness;
mod spec;
mod text;

pub use report::{Format, ReportOptions};
#[doc(hidden)]
pub use rust_api::attribute_values;

use crate::Unit;
use khronogen_registry::{Result, ir::Registry};
use serde::{Serialize, Serializer, ser::SerializeStruct};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

/// The changes to one or more APIs, the gravest first.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Diff {
    changes: Vec<Change>,
    unseen: BTreeMap<String, usize>,
}

/// The files of a crate, by their paths below `src/`.
pub type Files = BTreeMap<String, String>;

/// Bindings, and what they were generated from.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Side<'a> {
    pub units: &'a [Unit],
    pub files: &'a Files,
}

/// All that happened to one name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// The API that it belongs to.
    pub api: String,
    /// What it names.
    pub kind: Kind,
    /// The C name, or the Rust name of what has none.
    pub name: String,
    /// The version, extension or header that provides it.
    pub provider: Option<String>,
    /// Its definition before, unless it is new.
    pub old: Option<String>,
    /// Its definition after, unless it is gone.
    pub new: Option<String>,
    /// Each difference.
    pub details: Vec<Detail>,
}

/// What a [`Change`] is about. The macros that a registry lists among its types are types, and a
/// header is an extension.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Kind {
    Version,
    Extension,
    Command,
    Type,
    Constant,
    /// An item of the generated crate that has no C name.
    Item,
}

/// One difference in a definition.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Detail {
    /// Which part differs, such as `parameter 3`. Never text from a spec.
    pub part: String,
    /// That part before, if it was there.
    pub old: Option<String>,
    /// That part after, if it is there.
    pub new: Option<String>,
    /// What it means for users.
    pub impact: Impact,
}

/// What a change means for users, the gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    /// The same name now passes other bits to a driver. Code may still compile, and be wrong.
    Abi,
    /// Code may no longer compile.
    Breaking,
    /// Code keeps working.
    Compatible,
}

impl Diff {
    /// What a program would see of the way from `old` to `new`. The specs say what happened, and
    /// the public items of the code whether that breaks anything.
    pub fn between(old: Side, new: Side) -> Result<Self> {
        let (mut diff, nothing) = (Self::default(), Registry::default());
        for api in BTreeSet::from_iter(old.units.iter().chain(new.units).map(|unit| &unit.name)) {
            let [before, after] = [old, new].map(|side| side.bound(api));
            let seen = spec::changes(api, &before?, &after?);
            let [before, after] = [old, new].map(|side| side.registry(api).unwrap_or(&nothing));
            let names = HashSet::<_>::from_iter(seen.iter().map(|change| &change.name));
            let all = spec::changes(api, before, after);
            let unseen = all.iter().filter(|change| !names.contains(&change.name)).count();
            let is_on_both = [old, new].iter().all(|side| side.registry(api).is_some());
            diff.unseen.extend((unseen > 0 && is_on_both).then(|| (api.clone(), unseen)));
            diff.changes.extend(seen);
        }
        rust_changes::judge(&mut diff.changes, [old, new])?;
        diff.changes.sort_by_cached_key(|c| (c.impact(), c.api.clone(), c.kind, c.name.clone()));
        Ok(diff)
    }

    /// For each API, how many names changed that neither side binds.
    pub fn unseen(&self) -> &BTreeMap<String, usize> {
        &self.unseen
    }

    /// Each change.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    fn bump(&self) -> &'static str {
        match self.changes.first().map(Change::impact) {
            Some(Impact::Abi | Impact::Breaking) => "major",
            Some(Impact::Compatible) => "minor",
            None => "none",
        }
    }

    /// The changes that a report shows one by one, under their headings.
    fn sections(&self) -> impl Iterator<Item = (Impact, Vec<&Change>)> {
        [Impact::Abi, Impact::Breaking, Impact::Compatible].into_iter().filter_map(|impact| {
            let listed = |change: &&Change| change.impact() == impact && !change.is_addition();
            let changes: Vec<_> = self.changes.iter().filter(listed).collect();
            (!changes.is_empty()).then_some((impact, changes))
        })
    }

    /// What is new, by provider.
    fn additions(&self) -> BTreeMap<&str, Vec<&Change>> {
        let mut additions = BTreeMap::<_, Vec<_>>::new();
        for change in self.changes.iter().filter(|change| change.is_addition()) {
            let provider = change.provider.as_deref().unwrap_or("no version or extension");
            additions.entry(provider).or_default().push(change);
        }
        additions
    }

    /// For each API, a line such as `commands: 7 added, 1 changed; constants: 4 removed`.
    fn counts(&self) -> impl Iterator<Item = (&str, String)> {
        let mut counts = BTreeMap::<_, BTreeMap<_, BTreeMap<_, usize>>>::new();
        for change in &self.changes {
            let kinds = counts.entry(change.api.as_str()).or_default();
            *kinds.entry(change.kind).or_default().entry(change.verb()).or_default() += 1;
        }
        counts.into_iter().map(|(api, kinds)| {
            let kinds = kinds.into_iter().map(|(kind, verbs)| {
                let verbs: Vec<_> = verbs.iter().map(|(verb, n)| format!("{n} {verb}")).collect();
                format!("{kind}s: {}", verbs.join(", "))
            });
            (api, kinds.collect::<Vec<_>>().join("; "))
        })
    }
}

impl Change {
    /// The gravest of its effects.
    pub fn impact(&self) -> Impact {
        // No program names a version, and few an extension.
        let is_gone = self.new.is_none() && !matches!(self.kind, Kind::Version | Kind::Extension);
        self.details.iter().map(|detail| detail.impact).fold(Impact::breaking_if(is_gone), Ord::min)
    }

    /// Whether it can break a user's code.
    pub fn is_breaking(&self) -> bool {
        self.impact() != Impact::Compatible
    }

    fn is_addition(&self) -> bool {
        self.old.is_none()
    }

    fn verb(&self) -> &'static str {
        match (&self.old, &self.new) {
            (None, _) => "added",
            (_, None) => "removed",
            _ => "changed",
        }
    }
}

impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Change", 7)?;
        object.serialize_field("api", &self.api)?;
        object.serialize_field("kind", &self.kind.to_string())?;
        object.serialize_field("name", &self.name)?;
        object.serialize_field("change", self.verb())?;
        object.serialize_field("breaking", &self.is_breaking())?;
        object.serialize_field("old", &self.old)?;
        object.serialize_field("new", &self.new)?;
        object.end()
    }
}

impl Detail {
    /// The difference between two texts of `part`, if there is one. An empty text is an absent part.
    pub fn between(part: &str, old: &str, new: &str, impact: Impact) -> Option<Self> {
        let present = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        (old != new).then(|| Self {
            part: part.into(),
            old: present(old),
            new: present(new),
            impact,
        })
    }

    /// One line, with the texts from the spec passed through `quote`.
    fn line(&self, quote: impl Fn(&str) -> String) -> String {
        let quoted = |text: &Option<String>| text.as_deref().map(|text| quote(&printable(text)));
        match (&self.part, quoted(&self.old), quoted(&self.new)) {
            (part, Some(old), Some(new)) => format!("{part}: {old} → {new}"),
            (part, Some(old), None) => format!("{part} removed: {old}"),
            (part, None, new) => format!("{part} added: {}", new.unwrap_or_default()),
        }
    }
}

impl Impact {
    fn heading(self) -> &'static str {
        match self {
            Self::Abi => "Breaking: another ABI under the same name",
            Self::Breaking => "Breaking",
            Self::Compatible => "Compatible",
        }
    }

    /// `Breaking` if `breaks`, else `Compatible`.
    pub fn breaking_if(breaks: bool) -> Self {
        if breaks { Self::Breaking } else { Self::Compatible }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Version => "version",
            Self::Extension => "extension",
            Self::Command => "command",
            Self::Type => "type",
            Self::Constant => "constant",
            Self::Item => "item",
        })
    }
}

/// `text` on one line, with nothing in it that a terminal would obey.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
