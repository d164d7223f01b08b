//! The facts that a spec leaves out. docs/overrides.md describes the file.

mod facts;
mod params;
mod table;
mod values;

pub use crate::c::is_identifier;
pub use facts::{
    ApiFacts, CallbackFacts, CommandFacts, ForeignType, GroupFacts, GroupKind, HandleFacts,
    ParamKeys, QueryFacts, Runs, Series, TypedFacts,
};
pub use params::{Null, Ownership, ParamFacts, Passing};
pub use table::{Entry, Table, is_pattern, matches};
pub use values::{CType, Count, DataType, Identifier, Names, RustPath, TypeName};

use crate::{Diagnostic, Place, Result, Source, spec::refuse_conflict_markers};
use serde::Deserialize;
use std::{collections::BTreeMap, sync::Arc};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The version of the file format that this release writes and reads.
const FORMAT: &str = "1";

/// What to do about a fact that matches nothing in the spec.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unmatched {
    /// List it as stale: the file was written for this very spec.
    Report,
    /// Say nothing: the file was written for another release of the spec.
    Ignore,
}

macro_rules! sections {
    ($($(#[$doc:meta])* $section:ident: $facts:ty,)*) => {
        /// The contents of one or more overrides files.
        #[derive(Debug, Clone, Default)]
        pub struct Overrides {
            /// The only unit that a file of the user's is for.
            pub unit: Option<Spanned<String>>,
            /// What holds for the API as a whole.
            pub api: Option<ApiFacts>,
            /// How the API reports errors. Without it there is no typed layer.
            pub typed: Option<TypedFacts>,
            $($(#[$doc])* pub $section: Table<$facts>,)*
        }

        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct File {
            #[serde(rename = "format")]
            _format: Option<u32>,
            unit: Option<Spanned<String>>,
            api: Option<ApiFacts>,
            typed: Option<TypedFacts>,
            $(#[serde(default)] $section: BTreeMap<Spanned<String>, $facts>,)*
        }

        impl Overrides {
            fn from_file(file: File, source: &Arc<Source>, unmatched: Unmatched) -> Self {
                Self {
                    unit: file.unit,
                    api: file.api,
                    typed: file.typed,
                    $($section: Table::new(file.$section, source, unmatched),)*
                }
            }

            /// Whether any line is to be reported if it matches nothing.
            pub fn reports_unmatched(&self) -> bool {
                $(self.$section.reports_unmatched())||*
            }

            /// Adds the facts of `later`, which win where the two disagree.
            pub fn extend(&mut self, later: Overrides) {
                if let Some(api) = later.api {
                    self.api.get_or_insert_default().extend(api);
                }
                if let Some(typed) = later.typed {
                    self.typed.get_or_insert_default().extend(typed);
                }
                $(self.$section.extend(later.$section);)*
            }
        }
    };
}

sections! {
    /// The definitions of types that the spec leaves to other headers.
    types: ForeignType,
    /// The extensions of each cargo feature: `base` for the unit's own, and themes.
    features: Vec<String>,
    /// The `cfg` predicate of each platform that extensions are for.
    platforms: String,
    /// The handles that have a table of commands, each with the first word of that one's name.
    tables: Identifier,
    /// The C type of constants that belong to no group.
    constants: CType,
    /// The C type that a function-like macro takes and gives.
    macros: CType,
    /// Groups of constants.
    groups: GroupFacts,
    /// The groups that a constant belongs to, beside those that the spec gives.
    members: Names,
    /// The constants that stand for more than one value.
    series: Series,
    /// Rust names, where the rule gives a poor one.
    names: Identifier,
    /// C types that the typed layer shows as `bool`, or as a type that a template defines.
    wrappers: TypeName,
    /// The Rust names of the structs that get a twin with typed fields.
    structs: Identifier,
    /// Who owns each kind of handle.
    handles: HandleFacts,
    /// What is known of a command as a whole.
    commands: CommandFacts,
    /// The commands that are safe, each with the parameters that it was judged on.
    safe: String,
    /// The other commands that templates use, each with the parameters that those were written for.
    relied_on: String,
    /// What is known of `command.parameter`, `command.return` or `Callback.parameter`.
    params: ParamKeys,
    /// The closure types.
    callbacks: CallbackFacts,
    /// The result type of each query.
    queries: QueryFacts,
    /// The type of the value that follows each key of a property list.
    properties: DataType,
}

impl Overrides {
    /// Reads one overrides file.
    ///
    /// # Errors
    /// If it is not TOML, has an unknown key or a value of the wrong form, or is in a newer format.
    pub fn parse(source: &Arc<Source>, unmatched: Unmatched) -> Result<Self> {
        Self::parse_up_to(source, unmatched, usize::MAX)
    }

    /// Where each key of each section stands in `source`, in order.
    pub fn keys(source: &Arc<Source>) -> Vec<Place> {
        let document = DeTable::parse(&source.text).map(Spanned::into_inner).unwrap_or_default();
        let tables = document.values().filter_map(|section| section.get_ref().as_table());
        let mut keys =
            Vec::from_iter(tables.flat_map(DeTable::keys).map(|key| source.place(key.span())));
        keys.sort_by_key(|key| key.span.start);
        keys
    }

    /// As [`parse`](Self::parse), without the keys that start at the byte `end` or later.
    pub fn parse_up_to(source: &Arc<Source>, unmatched: Unmatched, end: usize) -> Result<Self> {
        refuse_conflict_markers(source)?;
        let explain = |error: toml::de::Error| {
            let place = source.place(error.span().unwrap_or(0..0));
            if source.text.trim_start().starts_with('<') {
                return Diagnostic::error("this is a web page or XML, not an overrides file")
                    .at(place)
                    .help("overrides are TOML");
            }
            Diagnostic::error(error.message()).at(place)
        };
        let mut document = DeTable::parse(&source.text).map_err(explain)?;
        for (_, section) in document.get_mut().iter_mut() {
            if let DeValue::Table(table) = section.get_mut() {
                *table = std::mem::take(table)
                    .into_iter()
                    .filter(|it| it.0.span().start < end)
                    .collect();
            }
        }
        // Before any key is judged: a newer format may have others.
        if let Some(format) = document.get_ref().get("format")
            && format.get_ref().as_integer().is_none_or(|number| number.as_str() != FORMAT)
        {
            let message = format!("this release reads overrides of format {FORMAT} only");
            let error = Diagnostic::error(message).at(source.place(format.span()));
            return Err(error.help("a newer khronogen may read it"));
        }
        let file = File::deserialize(toml::de::Deserializer::from(document)).map_err(explain)?;
        Ok(Self::from_file(file, source, unmatched))
    }
}
