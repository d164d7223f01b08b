//! The checks that a registry passes whatever it was read from, so that its users can rely on it.

use crate::ir::{self, Primitive, Record, Registry, Signature, Type, TypeKind};
use crate::{Set, limits};

/// What is wrong with the item called `name`.
pub struct Flaw<'r> {
    pub name: &'r str,
    pub message: String,
}

/// Whether free text is short and has nothing that Markdown, HTML or a comment would act on.
pub fn is_plain_text(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" _.,;:'()+-*/".contains(&byte);
    text.len() <= 2 * limits::NAME_BYTES
        && text.bytes().all(is_plain)
        && !["/*", "*/", "//"].iter().any(|mark| text.contains(mark))
}

pub fn validate(registry: &Registry) -> Result<(), Flaw<'_>> {
    refuse_cycles(registry, Relation::Expands)?;
    refuse_cycles(registry, Relation::Contains)?;
    let checker = Checker::new(registry);
    let flaw = |name| move |message| Flaw { name, message };
    for definition in &registry.types {
        match &definition.kind {
            TypeKind::Alias(ty) => checker.mention(ty, false),
            TypeKind::Record(record) => checker.record(record, &mut Set::default()),
            _ => Ok(()),
        }
        .map_err(flaw(&definition.name))?;
    }
    for constant in &registry.constants {
        checker.value(&constant.ty, false).map_err(flaw(&constant.name))?;
    }
    for command in &registry.commands {
        checker.signature(&command.signature).map_err(flaw(&command.name))?;
    }
    for definition in &registry.macros {
        refuse_repeats(definition.params.iter()).map_err(flaw(&definition.name))?;
    }
    Ok(())
}

fn refuse_repeats<'n>(names: impl Iterator<Item = &'n String> + Clone) -> Result<(), String> {
    match names
        .clone()
        .enumerate()
        .find(|&(index, name)| names.clone().take(index).any(|earlier| earlier == name))
    {
        Some((_, name)) => Err(format!("has two parameters called `{name}`")),
        None => Ok(()),
    }
}

struct Checker<'r> {
    /// Every type, and whether there can be a value of it.
    has_size: crate::Map<&'r str, bool>,
}

impl<'r> Checker<'r> {
    fn new(registry: &'r Registry) -> Self {
        let has_size = |mut kind: &'r TypeKind| loop {
            match kind {
                TypeKind::Opaque | TypeKind::Alias(Type::Primitive(Primitive::Void)) => {
                    return false;
                }
                TypeKind::Alias(Type::Named(name)) => match registry.type_def(name) {
                    Some(next) => kind = &next.kind,
                    None => return true,
                },
                _ => return true,
            }
        };
        Self {
            has_size: registry
                .types
                .iter()
                .map(|ty| (ty.name.as_str(), has_size(&ty.kind)))
                .collect(),
        }
    }

    /// Checks a type that need have no size. Only a field may be a record without a name.
    fn mention(&self, ty: &Type, is_field: bool) -> Result<(), String> {
        match ty {
            Type::Primitive(_) => Ok(()),
            Type::Named(name) if self.has_size.contains_key(name.as_str()) => Ok(()),
            Type::Named(name) => Err(format!("uses the type `{name}`, which is not defined")),
            Type::Pointer { to, .. } => self.mention(to, false),
            Type::Array(element, _) => self.value(element, is_field),
            Type::Function(signature) => self.signature(signature),
            Type::Record(record) if is_field => self.record(record, &mut Set::default()),
            Type::Record(_) => Err("uses a struct without a name; give it a tag".into()),
        }
    }

    fn value(&self, ty: &Type, is_field: bool) -> Result<(), String> {
        let has_size = match ty {
            Type::Primitive(primitive) => *primitive != Primitive::Void,
            Type::Named(name) => match self.has_size.get(name.as_str()) {
                Some(true) => return Ok(()),
                found => found.is_none(),
            },
            _ => true,
        };
        if has_size {
            self.mention(ty, is_field)
        } else {
            Err(format!("has a value of the type `{ty}`, which has no size"))
        }
    }

    fn signature(&self, signature: &Signature) -> Result<(), String> {
        if signature.types().any(|ty| matches!(ty, Type::Array(..))) {
            return Err("returns an array".into());
        }
        self.mention(&signature.returns, false)?;
        signature.params.iter().try_for_each(|param| self.value(&param.ty, false))?;
        refuse_repeats(signature.params.iter().map(|param| &param.name))
    }

    /// `names` has those of the records that an anonymous one shares its fields' names with.
    fn record<'f>(&self, record: &'f Record, names: &mut Set<&'f str>) -> Result<(), String> {
        if record.fields.is_empty() {
            return Err("has a struct or union without fields".into());
        }
        for field in &record.fields {
            match (&field.name, &field.ty) {
                (None, Type::Record(anonymous)) => self.record(anonymous, names)?,
                (Some(name), _) if !names.insert(name) => {
                    return Err(format!("has two fields called `{name}`"));
                }
                (_, ty) => self.value(ty, true)?,
            }
        }
        Ok(())
    }
}

/// A way in which one named type needs another to be complete first.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    /// A typedef stands for a type in which the other is named, even behind a pointer.
    Expands,
    /// A value of the one holds a value of the other.
    Contains,
}

impl Relation {
    fn of_kind<'r>(self, kind: &'r TypeKind, found: &mut Vec<&'r str>) {
        match kind {
            TypeKind::Alias(ty) => self.of_type(ty, found),
            TypeKind::Record(record) if self == Self::Contains => self.of_record(record, found),
            _ => {}
        }
    }

    fn of_record<'r>(self, record: &'r Record, found: &mut Vec<&'r str>) {
        record.fields.iter().for_each(|field| self.of_type(&field.ty, found));
    }

    fn of_type<'r>(self, ty: &'r Type, found: &mut Vec<&'r str>) {
        match (ty, self) {
            (Type::Named(name), _) => found.push(name),
            (Type::Array(inner, _), _) | (Type::Pointer { to: inner, .. }, Self::Expands) => {
                self.of_type(inner, found);
            }
            (Type::Function(signature), Self::Expands) => {
                signature.types().for_each(|ty| self.of_type(ty, found));
            }
            (Type::Record(record), _) => self.of_record(record, found),
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
enum Visit {
    Never,
    Open,
    /// With the length of the longest chain that starts at the type.
    Done(usize),
}

fn refuse_cycles(registry: &Registry, relation: Relation) -> Result<(), Flaw<'_>> {
    let mut visits = vec![Visit::Never; registry.types.len()];
    (0..visits.len())
        .try_for_each(|index| visit(registry, relation, index, 0, &mut visits).map(drop))
}

fn visit<'r>(
    registry: &'r Registry,
    relation: Relation,
    index: usize,
    depth: usize,
    visits: &mut [Visit],
) -> Result<usize, Flaw<'r>> {
    let definition = &registry.types[index];
    let flaw = |message| Err(Flaw { name: &definition.name, message });
    let mut height = if let Visit::Done(height) = visits[index] { height } else { 0 };
    match visits[index] {
        _ if depth + height > limits::NESTING => {
            return flaw(format!("is in a chain of more than {} types", limits::NESTING));
        }
        Visit::Open => return flaw("is defined in terms of itself".into()),
        Visit::Done(_) => return Ok(height),
        Visit::Never => visits[index] = Visit::Open,
    }
    let mut needed = Vec::new();
    relation.of_kind(&definition.kind, &mut needed);
    for next in needed.into_iter().flat_map(|name| ir::entries(&registry.types, name)) {
        height = height.max(1 + visit(registry, relation, next, depth + 1, visits)?);
    }
    visits[index] = Visit::Done(height);
    Ok(height)
}
