//! The Rust type that stands for each type that gcc saw.

use crate::{
    dwarf::{Entries, Entry, Id},
    gcc::Headers,
};
use std::collections::BTreeMap;

/// The typedefs that are as wide as a pointer on every target.
const UNSIGNED_WORDS: [&str; 4] = ["size_t", "uintptr_t", "khronos_usize_t", "khronos_uintptr_t"];
const SIGNED_WORDS: [&str; 5] =
    ["ssize_t", "intptr_t", "ptrdiff_t", "khronos_ssize_t", "khronos_intptr_t"];

/// Spells types out, down to numbers and named records.
pub struct RustTypes<'a> {
    entries: &'a Entries,
    /// The API's structs and unions, each by its first typedef or else its tag.
    pub records: BTreeMap<Id, &'a str>,
    /// The structs that the API's handles point to, and that nothing defines.
    opaque: BTreeMap<Id, &'a str>,
}

impl<'a> RustTypes<'a> {
    pub fn new(entries: &'a Entries, headers: &Headers) -> Self {
        let is_own = |entry: &Entry| entry.file.as_ref().is_some_and(|file| headers.owns(file));
        let (mut records, mut opaque) = (BTreeMap::new(), BTreeMap::new());
        for (_, typedef) in entries.with_tag(gimli::DW_TAG_typedef).filter(|(_, t)| is_own(t)) {
            let Some(id) = typedef.ty else { continue };
            if is_record(&entries[id]) && is_own(&entries[id]) {
                records.entry(id).or_insert(typedef.name.as_deref().unwrap());
            }
            let is_undefined = |id: &Id| is_record(&entries[*id]) && entries[*id].bytes.is_none();
            let pointee = entries[id].ty.filter(is_undefined);
            opaque.extend(pointee.map(|id| (id, entries[id].name.as_deref().unwrap())));
        }
        let tags = [gimli::DW_TAG_structure_type, gimli::DW_TAG_union_type];
        for (id, record) in tags.into_iter().flat_map(|tag| entries.with_tag(tag)) {
            if let Some(tag) = record.name.as_deref().filter(|_| is_own(record)) {
                records.entry(id).or_insert(tag);
            }
        }
        Self { entries, records, opaque }
    }

    /// The type of a value. `_` stands for a vector, or a struct of another API.
    pub fn of(&self, ty: Option<Id>) -> String {
        let Some(id) = ty else { return "c_void".into() };
        let entry = &self.entries[id];
        let name = entry.name.as_deref().unwrap_or_default();
        match entry.tag {
            gimli::DW_TAG_typedef if UNSIGNED_WORDS.contains(&name) => "usize".into(),
            gimli::DW_TAG_typedef if SIGNED_WORDS.contains(&name) => "isize".into(),
            gimli::DW_TAG_base_type => number(entry),
            gimli::DW_TAG_pointer_type => self.pointer_to(entry.ty),
            _ if entry.is_vector => "_".into(),
            gimli::DW_TAG_array_type => {
                self.entries.children(entry).rev().fold(self.of(entry.ty), |element, dimension| {
                    format!("[{element}; {}]", dimension.upper_bound.map_or(0, |last| last + 1))
                })
            }
            _ if is_record(entry) => {
                let name = self.records.get(&id).or(self.opaque.get(&id));
                name.map_or("_".into(), |name| format!("sys::{name}"))
            }
            // Typedefs, qualifiers, and enums with their underlying type.
            _ => self.of(entry.ty),
        }
    }

    /// The parameters and the result of a function type.
    pub fn of_function(&self, function: &Entry) -> (Vec<String>, String) {
        let params = self.entries.children(function);
        let params = params.filter(|param| param.tag == gimli::DW_TAG_formal_parameter);
        let returns = self.resolve(function.ty).map_or("()".into(), |_| self.of(function.ty));
        (params.map(|param| self.of(param.ty)).collect(), returns)
    }

    /// What is under all typedefs and qualifiers; `None` is `void`.
    pub fn resolve(&self, ty: Option<Id>) -> Option<&'a Entry> {
        self.layers(ty).find(|entry| !is_wrapper(entry))
    }

    fn pointer_to(&self, ty: Option<Id>) -> String {
        if let Some(function) = self.resolve(ty).filter(|e| e.tag == gimli::DW_TAG_subroutine_type)
        {
            let (params, returns) = self.of_function(function);
            return format!(
                "Option<unsafe extern \"system\" fn({}) -> {returns}>",
                params.join(", ")
            );
        }
        let mut wrappers = self.layers(ty).take_while(|entry| is_wrapper(entry));
        let is_const = wrappers.any(|entry| entry.tag == gimli::DW_TAG_const_type);
        format!("*{} {}", if is_const { "const" } else { "mut" }, self.of(ty))
    }

    fn layers(&self, ty: Option<Id>) -> impl Iterator<Item = &'a Entry> {
        let entries = self.entries;
        std::iter::successors(ty.map(|id| &entries[id]), |entry| entry.ty.map(|id| &entries[id]))
    }
}

/// Whether it is a struct or union.
pub fn is_record(entry: &Entry) -> bool {
    matches!(entry.tag, gimli::DW_TAG_structure_type | gimli::DW_TAG_union_type)
}

fn is_wrapper(entry: &Entry) -> bool {
    use gimli::{DW_TAG_const_type, DW_TAG_typedef, DW_TAG_volatile_type};
    [DW_TAG_typedef, DW_TAG_const_type, DW_TAG_volatile_type].contains(&entry.tag)
}

fn number(base: &Entry) -> String {
    let bits = base.bytes.unwrap() * 8;
    match base.encoding.unwrap() {
        _ if base.name.as_deref() == Some("char") => "core::ffi::c_char".into(),
        gimli::DW_ATE_boolean => "bool".into(),
        gimli::DW_ATE_float => format!("f{bits}"),
        gimli::DW_ATE_signed | gimli::DW_ATE_signed_char => format!("i{bits}"),
        _ => format!("u{bits}"),
    }
}
