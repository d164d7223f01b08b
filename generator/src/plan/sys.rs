//! The `sys` layer.

use super::{Types, trace::Trace};
use foldhash::HashMap;
use khronogen_registry::ir::{self, Provider, Type};
use khronogen_templates::Template;
use std::collections::BTreeMap;

/// Each list is in the registry's order. A `topic` is the name of an item's file.
#[derive(Default)]
pub(crate) struct Sys<'a> {
    pub title: String,
    pub is_64_bit_only: bool,
    /// The other targets that it has nothing for.
    pub not_on: Vec<ir::Condition>,
    pub origins: Origins<'a>,
    pub pages: Pages<'a>,
    pub types: Types<'a>,
    pub definitions: Vec<Definition<'a>>,
    /// Indexes of those.
    pub definitions_by_name: HashMap<String, Vec<usize>>,
    pub constants: Vec<Constant<'a>>,
    pub groups: Vec<Group<'a>>,
    /// Each macro with the type that it computes in.
    pub macros: Vec<(&'a ir::Macro, &'a Type)>,
    /// Each command with its topic.
    pub commands: Vec<(&'a ir::Command, String)>,
    /// None where one table has all commands.
    pub tables: Vec<Table<'a>>,
    /// The features beside the unit's own, each with those that it turns on.
    pub features: Vec<(String, Vec<String>)>,
    pub core: Option<Core<'a>>,
    /// By topic, for those that are not always compiled.
    pub gates: HashMap<String, Gate>,
    /// The topic of each item that is in one of those.
    pub gated: HashMap<&'a str, String>,
    pub library: Option<Library<'a>>,
    pub templates: Vec<&'static Template>,
    pub trace: Trace<'a>,
    /// The packages whose types it names, each with its version.
    pub dependencies: BTreeMap<&'a str, &'a str>,
    /// The spec's other names, by reason.
    pub left_out: BTreeMap<String, Vec<&'a str>>,
}

/// A smaller feature than the unit's own.
pub(crate) struct Core<'a> {
    pub feature: String,
    /// The unit's own.
    pub whole: &'a str,
    /// The commands, extensions and templates that it lacks, and the constants whose queries it does.
    pub beyond: foldhash::HashSet<&'a str>,
}

/// When a file is compiled.
#[derive(Clone, Default)]
pub(crate) struct Gate {
    /// With any of these, if there are some.
    pub features: Vec<String>,
    /// What goes into a `#[cfg(…)]` for its platforms.
    pub platforms: Option<String>,
}

/// The commands that one kind of handle dispatches, or that none does.
pub(crate) struct Table<'a> {
    /// What its type's name has before `Commands`.
    pub name: &'a str,
    pub handle: Option<&'a str>,
    /// Sorted.
    pub commands: Vec<&'a str>,
}

/// Who provides what.
#[derive(Default)]
pub(crate) struct Origins<'a> {
    /// Versions, oldest first, then extensions, most standard first.
    pub providers: Vec<&'a Provider>,
    /// In that order.
    pub by_name: HashMap<&'a str, Vec<&'a Provider>>,
}

/// Addresses for the documentation.
#[derive(Default)]
pub(crate) struct Pages<'a> {
    pub reference: Option<&'a str>,
    /// With `{}` for its name.
    pub of_command: Option<&'a str>,
    pub of_extension: HashMap<&'a str, String>,
}

pub(crate) struct Library<'a> {
    /// By `target_os`, with `other` for the rest.
    pub names: &'a BTreeMap<String, Vec<String>>,
    pub extras: &'a [String],
    pub folders: &'a [String],
    pub companions: &'a [String],
    pub install: &'a str,
}

/// One Rust type. A C type has one for each system that differs, and one for each record inside it.
pub(crate) struct Definition<'a> {
    pub name: String,
    pub ir: &'a ir::TypeDef,
    /// For a record inside another, the field that it is the type of.
    pub field: Option<String>,
    /// What goes into its `#[cfg(…)]`.
    pub predicate: Option<String>,
    pub form: Form<'a>,
    pub topic: String,
    /// The features and the module of the unit that defines it, when that one is compiled too.
    pub defined_by: Option<(Vec<String>, &'a str)>,
}

#[derive(PartialEq)]
pub(crate) enum Form<'a> {
    Opaque,
    Alias(Type),
    /// A Rust path.
    Imported(&'a str),
    Record(Record),
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Record {
    pub is_union: bool,
    /// It has at most one of these two.
    pub align: Option<u32>,
    pub pack: Option<u32>,
    /// Whether zero is known to be a value of it.
    pub has_default: bool,
    pub fields: Vec<Field>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Field {
    pub name: String,
    pub ty: Type,
    pub role: Role,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Role {
    /// It is as in C.
    Plain,
    /// It is where its type could not be in Rust, and so is wrapped.
    Unaligned,
    /// It is empty, and has this alignment, which gives the next field C's offset.
    Aligning(u32),
    Padding,
    /// The bytes that these are in.
    Bits(Vec<BitField>),
}

#[derive(Clone, PartialEq)]
pub(crate) struct BitField {
    pub getter: String,
    pub setter: String,
    pub ty: Type,
    /// In bits, within the bytes.
    pub start: u64,
    pub width: u32,
}

pub(crate) struct Constant<'a> {
    pub ir: &'a ir::Constant,
    pub ty: Type,
    /// Indexes of groups.
    pub groups: Vec<usize>,
    pub topic: String,
}

pub(crate) struct Group<'a> {
    /// The typedef's name, or the one that the spec or the overrides use.
    pub name: &'a str,
    pub raw: Type,
    pub is_flags: bool,
    /// Indexes of constants.
    pub members: Vec<usize>,
    /// The commands that take it, each with the parameter's name; the foremost provider's first.
    pub accepted_by: Vec<(&'a str, &'a str)>,
}

impl Form<'_> {
    /// The types that it is made from.
    pub fn parts(&self) -> Vec<&Type> {
        match self {
            Self::Opaque | Self::Imported(..) => Vec::new(),
            Self::Alias(ty) => vec![ty],
            Self::Record(record) => {
                let bits = record.fields.iter().flat_map(Field::bit_fields).map(|it| &it.ty);
                record.fields.iter().map(|field| &field.ty).chain(bits).collect()
            }
        }
    }

    pub fn fields(&self) -> &[Field] {
        if let Self::Record(record) = self { &record.fields } else { &[] }
    }
}

impl Field {
    pub fn bit_fields(&self) -> &[BitField] {
        if let Role::Bits(all) = &self.role { all } else { &[] }
    }
}

impl<'a> Sys<'a> {
    pub fn constant(&self, name: &str) -> Option<&Constant<'a>> {
        let index = self.constants.binary_search_by(|constant| constant.ir.name.as_str().cmp(name));
        index.ok().map(|index| &self.constants[index])
    }

    pub fn command(&self, name: &str) -> Option<&'a ir::Command> {
        let index = self.commands.binary_search_by(|command| command.0.name.as_str().cmp(name));
        index.ok().map(|index| self.commands[index].0)
    }

    /// Each definition of the type `name`, with its condition.
    pub fn forms_of(&self, name: &str) -> impl Iterator<Item = (Option<&str>, &Form<'a>)> {
        let definitions = self.definitions_by_name.get(name).into_iter().flatten();
        definitions
            .map(|&index| &self.definitions[index])
            .map(|it| (it.predicate.as_deref(), &it.form))
    }

    /// The commands of the table. One that differs between targets has one slot.
    pub fn slots(&self) -> impl Iterator<Item = &'a ir::Command> {
        self.commands.chunk_by(|a, b| a.0.name == b.0.name).map(|same| same[0].0)
    }

    pub fn table_of(&self, command: &str) -> Option<&Table<'a>> {
        self.tables.iter().find(|table| table.commands.binary_search(&command).is_ok())
    }

    pub fn gate_of(&self, name: &str) -> Option<&Gate> {
        self.gates.get(self.gated.get(name)?)
    }

    /// The selected providers of `name`, the foremost first.
    pub fn providers_of(&self, name: &str) -> &[&'a Provider] {
        self.origins.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn home(&self, name: &str) -> Option<&'a Provider> {
        self.providers_of(name).first().copied()
    }
}
