//! The types that gcc saw, from the debug information that it wrote.

use gimli::{AttributeValue, DwAte, DwTag, EndianSlice, LittleEndian};
use object::{Object, ObjectSection};
use std::{collections::BTreeMap, ops::Index};

type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Unit<'a> = gimli::UnitRef<'a, Reader<'a>>;

/// The key of an [`Entry`].
pub type Id = usize;

/// A type, member, parameter, enumerator or variable.
#[derive(Debug)]
pub struct Entry {
    pub tag: DwTag,
    pub name: Option<String>,
    /// The type that it refers to; `None` is `void`.
    pub ty: Option<Id>,
    /// The name of the header that declares it.
    pub file: Option<String>,
    pub bytes: Option<u64>,
    pub encoding: Option<DwAte>,
    /// The last index, for a dimension of an array.
    pub upper_bound: Option<u64>,
    /// For a bit-field, its first bit in its record, and its width.
    pub bits: Option<(u64, u64)>,
    pub is_vector: bool,
    pub children: Vec<Id>,
}

/// All entries of one C file.
pub struct Entries(BTreeMap<Id, Entry>);

impl Entries {
    /// Reads a library that was linked from one C file.
    pub fn read(library: &[u8]) -> gimli::Result<Self> {
        let object = object::File::parse(library).unwrap();
        let dwarf = gimli::Dwarf::load(|id| {
            let data = object.section_by_name(id.name()).map(|section| section.data().unwrap());
            gimli::Result::Ok(EndianSlice::new(data.unwrap_or_default(), LittleEndian))
        })?;
        let unit = dwarf.unit(dwarf.units().next()?.expect("one unit"))?;
        let mut entries = Self(BTreeMap::new());
        entries.add(unit.unit_ref(&dwarf), unit.entries_tree(None)?.root()?)?;
        Ok(entries)
    }

    /// The entries with this tag.
    pub fn with_tag(&self, tag: DwTag) -> impl Iterator<Item = (Id, &Entry)> {
        self.0.iter().map(|(&id, entry)| (id, entry)).filter(move |(_, entry)| entry.tag == tag)
    }

    /// The members, parameters, enumerators or dimensions of an entry.
    pub fn children(&self, entry: &Entry) -> impl DoubleEndedIterator<Item = &Entry> {
        entry.children.iter().map(|&id| &self[id])
    }

    fn add<'a>(
        &mut self,
        unit: Unit<'a>,
        node: gimli::EntriesTreeNode<Reader<'a>>,
    ) -> gimli::Result<Id> {
        let id = node.entry().offset().0;
        let attribute = |name| node.entry().attr_value(name);
        let number = |name| attribute(name)?.udata_value();
        let text = |value| Some(unit.attr_string(value).ok()?.to_string_lossy().into_owned());
        let mut entry = Entry {
            tag: node.entry().tag(),
            name: attribute(gimli::DW_AT_name).and_then(text),
            ty: match attribute(gimli::DW_AT_type) {
                Some(AttributeValue::UnitRef(offset)) => Some(offset.0),
                _ => None,
            },
            file: match (attribute(gimli::DW_AT_decl_file), &unit.line_program) {
                (Some(AttributeValue::FileIndex(index)), Some(lines)) => {
                    lines.header().file(index).and_then(|file| text(file.path_name()))
                }
                _ => None,
            },
            bytes: number(gimli::DW_AT_byte_size),
            encoding: match attribute(gimli::DW_AT_encoding) {
                Some(AttributeValue::Encoding(encoding)) => Some(encoding),
                _ => None,
            },
            upper_bound: number(gimli::DW_AT_upper_bound),
            bits: number(gimli::DW_AT_bit_size)
                .map(|width| (number(gimli::DW_AT_data_bit_offset).unwrap_or(0), width)),
            is_vector: attribute(gimli::DW_AT_GNU_vector).is_some(),
            children: Vec::new(),
        };
        let mut children = node.children();
        while let Some(child) = children.next()? {
            entry.children.push(self.add(unit, child)?);
        }
        self.0.insert(id, entry);
        Ok(id)
    }
}

impl Index<Id> for Entries {
    type Output = Entry;

    fn index(&self, id: Id) -> &Entry {
        &self.0[&id]
    }
}
