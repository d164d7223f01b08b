//! What has been declared so far, for one target.

use super::attributes::Attributes;
use super::{Class, Error, Operand, Result, Span, Target};
use crate::ir::{
    Command, Constant, Macro, Primitive, Record, Signature, Skipped, Type, TypeDef, TypeKind, Value,
};
use crate::{Map, limits};

/// An item, and where its name stands.
#[derive(Debug, Clone)]
pub struct Declared<T> {
    pub item: T,
    pub span: Span,
}

/// Declarations in the order that they were read. A name may be repeated.
#[derive(Debug, Default)]
pub struct Items {
    pub types: Vec<Declared<TypeDef>>,
    pub constants: Vec<Declared<Constant>>,
    pub macros: Vec<Declared<Macro>>,
    pub commands: Vec<Declared<Command>>,
    pub skipped: Vec<Declared<Skipped>>,
}

#[derive(Debug, Clone, Copy)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
}

struct TypeEntry {
    /// Its place in [`Items::types`].
    index: usize,
    layout: Option<Layout>,
}

pub struct Scope<'a> {
    pub target: Target,
    pub items: Items,
    /// Constants that have the same value on all targets, sorted by name.
    shared: &'a [Constant],
    /// Tags and typedefs, which the IR does not keep apart.
    types: Map<&'a str, TypeEntry>,
    /// Typedefs of functions. The IR has only pointers to them.
    pub(super) function_types: Map<&'a str, Signature>,
    pub(super) enumerators: Map<&'a str, Operand>,
    notes_mentions: bool,
    /// The weight of the types that have been copied so far.
    copied: usize,
}

impl<'a> Scope<'a> {
    pub fn new(target: Target, shared: &'a [Constant]) -> Self {
        Self {
            target,
            items: Items::default(),
            shared,
            types: Map::default(),
            function_types: Map::default(),
            enumerators: Map::default(),
            notes_mentions: true,
            copied: 0,
        }
    }

    /// A scope for text whose names are declared elsewhere.
    pub(super) fn detached(target: Target) -> Self {
        Self { notes_mentions: false, ..Self::new(target, &[]) }
    }

    pub fn type_def(&self, name: &str) -> Option<&TypeDef> {
        self.types.get(name).map(|entry| &self.items.types[entry.index].item)
    }

    /// Notes that `name` is used, as a `Foreign` or `Opaque` type until it is defined.
    pub fn mention(&mut self, name: &'a str, kind: TypeKind, span: Span) {
        match self.types.get(name) {
            None if self.notes_mentions => self.insert(name, TypeDef::new(name, kind), span),
            None => {}
            Some(entry) => {
                let known = &mut self.items.types[entry.index].item;
                if known.kind == TypeKind::Foreign {
                    known.kind = kind;
                }
            }
        }
    }

    pub fn define(&mut self, name: &'a str, definition: TypeDef, span: Span) -> Result<()> {
        match self.type_def(name) {
            None | Some(TypeDef { kind: TypeKind::Foreign | TypeKind::Opaque, .. }) => {
                self.insert(name, definition, span);
                Ok(())
            }
            Some(known) if *known == definition => Ok(()),
            Some(_) => Err(Error::defined_twice(span, name)),
        }
    }

    fn insert(&mut self, name: &'a str, item: TypeDef, span: Span) {
        let natural = match &item.kind {
            TypeKind::Alias(ty) => self.layout_of(ty),
            TypeKind::Record(record) => self.record_layout(record),
            TypeKind::Enum(primitive) => self.layout_of(&Type::Primitive(*primitive)),
            TypeKind::Opaque | TypeKind::Foreign => None,
        };
        let layout = natural
            .map(|layout| Layout { align: item.align.map_or(layout.align, u64::from), ..layout });
        let types = &mut self.items.types;
        let entry = self.types.entry(name).or_insert(TypeEntry { index: types.len(), layout });
        entry.layout = layout;
        match types.get_mut(entry.index) {
            Some(mentioned) => *mentioned = Declared { item, span },
            None => types.push(Declared { item, span }),
        }
    }

    /// Applies the attributes of `typedef struct name name;`, which defines nothing new.
    pub(super) fn annotate(&mut self, name: &'a str, attributes: Attributes) {
        let Some(entry) = self.types.get(name) else { return };
        if attributes.align.is_some() || attributes.is_deprecated {
            let Declared { mut item, span } = self.items.types[entry.index].clone();
            item.align = item.align.max(attributes.align);
            item.deprecated = item.deprecated.or(attributes.deprecation());
            self.insert(name, item, span);
        }
    }

    /// Counts a copy of a type against the limit, since copies of copies grow without bound.
    pub(super) fn count_copy(&mut self, weight: usize, span: Span) -> Result<()> {
        self.copied += weight;
        if self.copied > limits::TOKENS { Err(Error::too_many_tokens(span)) } else { Ok(()) }
    }

    pub fn skip(&mut self, name: &str, reason: impl Into<String>, span: Span) {
        let item = Skipped { name: name.into(), reason: reason.into() };
        self.items.skipped.push(Declared { item, span });
    }

    /// `ty` with the typedefs at its top expanded. A cycle, which is reported later, stops it.
    pub fn underlying<'t>(&'t self, mut ty: &'t Type) -> &'t Type {
        for _ in 0..limits::NESTING {
            let Type::Named(name) = ty else { break };
            let Some(TypeDef { kind: TypeKind::Alias(inner), .. }) = self.type_def(name) else {
                break;
            };
            ty = inner;
        }
        ty
    }

    /// The definition that `ty` names, past any typedefs.
    pub(super) fn kind_of<'t>(&'t self, ty: &'t Type) -> Option<&'t TypeKind> {
        let Type::Named(name) = self.underlying(ty) else { return None };
        Some(&self.type_def(name)?.kind)
    }

    pub fn class_of(&self, ty: &Type) -> Class {
        match (self.underlying(ty), self.kind_of(ty)) {
            (Type::Primitive(primitive), _) | (_, Some(TypeKind::Enum(primitive))) => {
                self.target.class_of(*primitive)
            }
            (Type::Pointer { .. } | Type::Function(_), _) => Class::Pointer,
            (_, Some(TypeKind::Foreign)) => Class::Foreign,
            _ => Class::Other,
        }
    }

    pub fn value_of(&self, name: &str) -> Option<Operand> {
        if let Some(operand) = self.enumerators.get(name) {
            return Some(operand.clone());
        }
        match self.shared_constant(name) {
            Some(Constant { value, ty, .. }) => {
                Some(Operand { value: value.clone(), ty: ty.clone(), class: self.class_of(ty) })
            }
            None => self.target.standard_limit(name),
        }
    }

    pub(super) fn has_shared_integer(&self, name: &str) -> bool {
        matches!(self.shared_constant(name), Some(Constant { value: Value::Int(_), .. }))
    }

    fn shared_constant(&self, name: &str) -> Option<&'a Constant> {
        crate::ir::find(self.shared, name)
    }

    /// `None` for a type that is incomplete, absurdly large, or has bit-fields.
    pub(super) fn layout_of(&self, ty: &Type) -> Option<Layout> {
        let size = match ty {
            Type::Primitive(primitive) => match self.target.class_of(*primitive) {
                Class::Int { bits, .. } | Class::Float { bits } => u64::from(bits / 8),
                _ => return None,
            },
            Type::Pointer { .. } | Type::Function(_) => {
                return self.layout_of(&Type::Primitive(Primitive::UIntPtr));
            }
            Type::Named(name) => {
                // An alias may have been declared before the struct that it names was defined.
                let layout = |name: &str| self.types.get(name)?.layout;
                return layout(name).or_else(|| match self.underlying(ty) {
                    Type::Named(record) => layout(record),
                    _ => None,
                });
            }
            Type::Record(record) => return self.record_layout(record),
            Type::Array(element, length) => {
                let element = self.layout_of(element)?;
                return Some(Layout { size: element.size.checked_mul(*length)?, ..element });
            }
        };
        let align = if self.target == Target::Linux32 { size.min(4) } else { size };
        Some(Layout { size, align })
    }

    fn record_layout(&self, record: &Record) -> Option<Layout> {
        let (mut size, mut align) = (0u64, record.align.map_or(1, u64::from));
        for field in &record.fields {
            let layout = self.layout_of(&field.ty).filter(|_| field.bits.is_none())?;
            let field_align = layout.align.max(field.align.map_or(1, u64::from));
            let offset =
                if record.is_union { 0 } else { size.checked_next_multiple_of(field_align)? };
            size = size.max(offset.checked_add(layout.size)?);
            align = align.max(field_align);
        }
        Some(Layout { size: size.checked_next_multiple_of(align)?, align })
    }
}
