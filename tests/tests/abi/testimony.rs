//! All that gcc says of an API's headers, as claims.
//!
//! Types, fields, enumerators and functions are found by gcc alone. The IR only tells which
//! macros are numbers, and the documented name of each symbol.

use crate::{
    claim::{Claim, FieldPath, Number},
    dwarf::{Entries, Entry},
    gcc::{Headers, POINTER_TO},
    rust_types::{RustTypes, is_record},
};
use khronogen_registry::ir::{Registry, Value};
use std::collections::{BTreeMap, BTreeSet};

/// Numbers with bits in every field of a version.
const MACRO_ARGUMENTS: [&str; 4] = ["0x2ABCDEF7u", "0x355u", "0x1AAAu", "0x77u"];

/// Everything that the bindings for `registry` must agree with.
pub fn claims(headers: &Headers, registry: &Registry) -> Vec<Claim> {
    let functions = headers.functions();
    let entries = headers.types(&functions);
    let mut witness = Witness {
        headers,
        entries: &entries,
        types: &RustTypes::new(&entries, headers),
        claims: Vec::new(),
        questions: Vec::new(),
    };
    witness.add_constants(registry);
    witness.add_types();
    witness.add_functions(registry);
    witness.finish()
}

type Answer = Box<dyn FnOnce(Number) -> Claim>;

struct Witness<'a> {
    headers: &'a Headers,
    entries: &'a Entries,
    types: &'a RustTypes<'a>,
    claims: Vec<Claim>,
    /// C expressions, to be evaluated all at once, and the claim that each value makes.
    questions: Vec<(String, Answer)>,
}

impl<'a> Witness<'a> {
    fn add_constants(&mut self, registry: &Registry) {
        let macros = self.headers.macros();
        let is_number = |name: &&String| {
            registry.constant(name).is_some_and(|it| !matches!(it.value, Value::Text(_)))
        };
        let mut expressions: BTreeSet<String> = macros.iter().filter(is_number).cloned().collect();
        for function in registry.macros.iter().filter(|function| macros.contains(&function.name)) {
            let arguments = MACRO_ARGUMENTS[..function.params.len()].join(", ");
            expressions.insert(format!("{}({arguments})", function.name));
        }
        for enumeration in self.own(gimli::DW_TAG_enumeration_type) {
            expressions.extend(self.entries.children(enumeration).flat_map(|e| e.name.clone()));
        }
        for in_c in expressions {
            let in_rust = in_c.replace("u,", ",").replace("u)", ")");
            self.questions.push((in_c, Box::new(move |value| Claim::value(&in_rust, value))));
        }
    }

    fn add_types(&mut self) {
        for typedef in self.own(gimli::DW_TAG_typedef) {
            let name = typedef.name.as_deref().unwrap();
            let resolved = self.types.resolve(typedef.ty);
            // Rust has no type for a function, only for a pointer to one.
            if resolved.is_some_and(|ty| ty.tag == gimli::DW_TAG_subroutine_type) {
                continue;
            }
            self.claims.push(Claim::alias(name, &self.types.of(typedef.ty)));
            if resolved.is_some_and(|ty| ty.bytes.is_some() || ty.tag == gimli::DW_TAG_array_type) {
                self.add_layout(name, name);
            }
        }
        for (&id, &name) in &self.types.records {
            let record = &self.entries[id];
            let in_c = match (&record.name, record.tag) {
                (None, _) => name.into(),
                (Some(tag), gimli::DW_TAG_union_type) => format!("union {tag}"),
                (Some(tag), _) => format!("struct {tag}"),
            };
            // A typedef has been asked about, and may have an alignment of its own.
            if record.name.as_deref() == Some(name) {
                self.add_layout(name, &in_c);
            }
            self.add_fields(&in_c, record, &FieldPath::new(name));
        }
    }

    fn add_layout(&mut self, name: &str, in_c: &str) {
        let (sized, aligned) = (name.to_owned(), name.to_owned());
        self.ask_bytes(format!("sizeof({in_c})"), move |bytes| Claim::size(&sized, bytes));
        self.ask_bytes(format!("_Alignof({in_c})"), move |bytes| Claim::align(&aligned, bytes));
    }

    fn add_fields(&mut self, outermost: &str, record: &'a Entry, path: &FieldPath) {
        let mut anonymous = 0..;
        for member in self.entries.children(record) {
            let ty = member.ty.unwrap();
            if let Some(bits) = member.bits {
                let ty = self.types.of(member.ty);
                self.claims
                    .extend(member.name.iter().map(|name| Claim::bits(path, name, &ty, bits)));
                continue;
            }
            let Some(name) = &member.name else {
                let path = path.join_anonymous(anonymous.next().unwrap());
                self.add_fields(outermost, &self.entries[ty], &path);
                continue;
            };
            let path = path.join(name);
            if is_record(&self.entries[ty]) && !self.types.records.contains_key(&ty) {
                self.add_fields(outermost, &self.entries[ty], &path);
            } else {
                self.claims.push(Claim::field_type(&path, &self.types.of(member.ty)));
            }
            let offset = format!("__builtin_offsetof({outermost}, {})", path.in_c.join("."));
            self.ask_bytes(offset, move |bytes| Claim::offset(&path, bytes));
        }
    }

    fn add_functions(&mut self, registry: &Registry) {
        let mut names: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (name, symbol) in self.headers.expand(registry.commands.iter().map(|c| &*c.name)) {
            names.entry(symbol).or_default().push(name);
        }
        for (_, pointer) in self.entries.with_tag(gimli::DW_TAG_variable) {
            let name = pointer.name.as_deref().unwrap_or_default();
            let Some(symbol) = name.strip_prefix(POINTER_TO) else { continue };
            let function = self.types.resolve(self.entries[pointer.ty.unwrap()].ty).unwrap();
            let (params, returns) = self.types.of_function(function);
            for name in names.remove(symbol).unwrap_or(vec![symbol.into()]) {
                self.claims.push(Claim::signature(&name, &params, &returns));
            }
        }
    }

    fn own(&self, tag: gimli::DwTag) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let headers = self.headers;
        let entries = self.entries.with_tag(tag).map(|(_, entry)| entry);
        entries.filter(|entry| entry.file.as_ref().is_some_and(|file| headers.owns(file)))
    }

    fn ask_bytes(&mut self, expression: String, claim: impl FnOnce(i128) -> Claim + 'static) {
        let answer = |number| match number {
            Number::Integer(bytes) => claim(bytes),
            _ => unreachable!("sizes are integers"),
        };
        self.questions.push((expression, Box::new(answer)));
    }

    fn finish(mut self) -> Vec<Claim> {
        let (expressions, answers): (Vec<_>, Vec<_>) = self.questions.into_iter().unzip();
        let values = self.headers.evaluate(&expressions);
        self.claims.extend(answers.into_iter().zip(values).map(|(answer, value)| answer(value)));
        self.claims.sort_by(|a, b| a.key.cmp(&b.key));
        self.claims.dedup_by(|a, b| a.key == b.key && a.code == b.code);
        self.claims
    }
}
