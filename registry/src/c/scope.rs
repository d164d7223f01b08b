//! What has been declared so far, for one target.

use super::attributes::Attributes;
use super::namespaces::Namespaces;
use super::{Arena, Class, Error, Operand, Parser, Result, Span, Target, Token, Warnings};
use crate::ir::{
    Command, Constant, Layout, Macro, Signature, Skipped, Type, TypeDef, TypeKind, Value,
};
use crate::{Map, Set, limits, validate::plain_text};

/// An item, and where its name stands.
#[derive(Debug, Clone)]
pub struct Declared<T> {
    pub item: T,
    pub span: Span,
}

/// Declarations in the order that they were read. A name may be repeated.
#[derive(Debug, Clone, Default)]
pub struct Items {
    pub types: Vec<Declared<TypeDef>>,
    pub constants: Vec<Declared<Constant>>,
    pub macros: Vec<Declared<Macro>>,
    pub commands: Vec<Declared<Command>>,
    pub skipped: Vec<Declared<Skipped>>,
}

pub(super) struct TypeEntry {
    /// Its place in [`Items::types`].
    pub index: usize,
    layout: Option<Layout>,
    pub is_left_out: bool,
}

pub struct Scope<'a> {
    pub target: Target,
    pub items: Items,
    /// Constants that have the same value on all targets, sorted by name.
    shared: &'a [Constant],
    /// Those of the registry that this input adds to, sorted likewise.
    pub inherited: &'a [Constant],
    /// Whether it is a header's, where what Rust lacks is left out. Elsewhere that is an error.
    pub(super) is_header: bool,
    pub(super) names: Namespaces<'a>,
    /// The functions and pointers to them, less the `__stdcall`s.
    pub(super) without_stdcall: isize,
    /// The typedefs of `const` types, which the IR does not tell from others.
    pub(super) const_types: Set<&'a str>,
    /// What the input makes of `bool` or another name that a standard header would define.
    pub(super) own_standard_types: Map<&'a str, Type>,
    pub warnings: Warnings,
    /// The tag of each record that is known by its typedef.
    pub(super) tag_aliases: Map<&'a str, &'a str>,
    /// The types that are or hold vectors, which C passes in registers of their own.
    pub(super) vectors: Set<String>,
    /// Tags and typedefs, by their names in the IR.
    pub(super) types: Map<&'a str, TypeEntry>,
    /// Typedefs of functions. The IR has only pointers to them.
    pub(super) function_types: Map<&'a str, Signature>,
    /// And `const` variables.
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
            inherited: &[],
            is_header: false,
            names: Namespaces::default(),
            without_stdcall: 0,
            const_types: Set::default(),
            own_standard_types: Map::default(),
            warnings: Warnings::default(),
            tag_aliases: Map::default(),
            vectors: Set::default(),
            types: Map::default(),
            function_types: Map::default(),
            enumerators: Map::default(),
            notes_mentions: true,
            copied: 0,
        }
    }

    /// Reads the declarations of a header.
    pub fn of_header(tokens: &[Token<'a>], target: Target, arena: &'a Arena) -> Result<Self> {
        let mut names = Namespaces::new(arena);
        loop {
            let mut scope = Self { is_header: true, names, ..Self::new(target, &[]) };
            let result =
                Parser::new(tokens, Span::default(), &mut scope).whole(Parser::declarations);
            match scope.names.for_another_pass() {
                Some(wiser) => names = wiser,
                None => return result.map(|()| scope),
            }
        }
    }

    /// Whether all its functions are called as Rust's `extern "system"` ones are.
    pub fn has_system_convention(&self) -> bool {
        self.target != Target::Windows32 || self.without_stdcall <= 0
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
                if known.kind == TypeKind::Foreign && !entry.is_left_out {
                    known.kind = kind;
                }
            }
        }
    }

    pub fn define(&mut self, name: &'a str, definition: TypeDef, span: Span) -> Result<()> {
        let is_repeat = |kind: &TypeKind| match kind {
            TypeKind::Alias(ty) => self.is_same(ty, &Type::Named(name.into())),
            _ => false,
        };
        match self.type_def(name) {
            None | Some(TypeDef { kind: TypeKind::Foreign | TypeKind::Opaque, .. }) => {
                self.insert(name, definition, span);
                Ok(())
            }
            Some(known) if *known == definition => Ok(()),
            Some(_) if self.is_header && is_repeat(&definition.kind) => Ok(()),
            Some(_) if self.names.is_doomed() => {
                self.insert(name, definition, span);
                Ok(())
            }
            Some(_) => Err(Error::defined_twice(span, name)),
        }
    }

    /// Whether a typedef of the one may be repeated as one of the other.
    pub fn is_same(&self, a: &Type, b: &Type) -> bool {
        let mut pairs = vec![(a, b)];
        for _ in 0..limits::OPERANDS {
            let Some((a, b)) = pairs.pop() else { return true };
            match (self.underlying(a), self.underlying(b)) {
                (a, b) if a == b => {}
                (Type::Primitive(_), Type::Primitive(_))
                    if self.class_of(a) == self.class_of(b) => {}
                (a @ Type::Pointer { .. }, b @ Type::Pointer { .. })
                | (a @ Type::Function(_), b @ Type::Function(_))
                    if a.parts().count() == b.parts().count() =>
                {
                    pairs.extend(a.parts().zip(b.parts()))
                }
                _ => return false,
            }
        }
        false
    }

    pub(super) fn insert(&mut self, name: &'a str, item: TypeDef, span: Span) {
        let holds_vector = !self.vectors.is_empty()
            && match &item.kind {
                TypeKind::Alias(ty) => self.holds_vector(ty),
                TypeKind::Record(record) => {
                    record.fields.iter().any(|it| self.holds_vector(&it.ty))
                }
                _ => false,
            };
        self.vectors.extend(holds_vector.then(|| name.into()));
        let natural = match &item.kind {
            TypeKind::Alias(ty) => self.layout_of(ty),
            TypeKind::Record(record) => {
                self.target.lay_out(record, &|name| self.layout_named(name)).map(|it| it.layout)
            }
            TypeKind::Enum(primitive) => self.layout_of(&Type::Primitive(*primitive)),
            TypeKind::Opaque | TypeKind::Foreign => None,
        };
        let layout = natural.map(|layout| layout.aligned(item.align));
        let types = &mut self.items.types;
        let entry = self.types.entry(name).or_insert(TypeEntry {
            index: types.len(),
            layout,
            is_left_out: false,
        });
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
            let (Declared { mut item, span }, natural) =
                (self.items.types[entry.index].clone(), entry.layout);
            // gcc gives the alignment to the typedef alone, and Microsoft's compiler to the tag too.
            if let (Some(_), Some(natural), false) =
                (attributes.align, natural, attributes.is_microsofts)
            {
                self.names.part_from_tag(name);
                if let Some(&tag) = self.tag_aliases.get(name) {
                    let Declared { item, span } = self.items.types[self.types[tag].index].clone();
                    self.insert(tag, TypeDef { align: Some(natural.align as u32), ..item }, span);
                }
            }
            item.align = attributes.align.or(item.align);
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
        let item = Skipped { name: name.into(), reason: plain_text(&reason.into()) };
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
        let is_here = |it: &&Constant| it.condition.is_none_or(|on| self.target.meets(on));
        let inherited =
            || self.inherited[crate::ir::entries(self.inherited, name)].iter().find(is_here);
        crate::ir::find(self.shared, name).or_else(inherited)
    }

    pub(super) fn layout_of(&self, ty: &Type) -> Option<Layout> {
        self.target.layout_of(ty, &|name| self.layout_named(name))
    }

    fn layout_named<'s>(&'s self, mut name: &'s str) -> Option<Layout> {
        // An alias may have been declared before the struct that it names was defined.
        let mut align = None;
        for _ in 0..limits::NESTING {
            let entry = self.types.get(name)?;
            let definition = &self.items.types[entry.index].item;
            match (entry.layout, &definition.kind) {
                (None, TypeKind::Alias(Type::Named(inner))) => {
                    (name, align) = (inner, align.or(definition.align))
                }
                (layout, _) => return Some(layout?.aligned(align)),
            }
        }
        None
    }
}
