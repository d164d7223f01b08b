//! The checks that a registry passes whatever it was read from, so that its users can rely on it.

mod cycles;

use crate::c::{Class, Target};
use crate::ir::{Constant, Primitive, Record, Registry, Signature, Type, TypeDef, TypeKind, Value};
use crate::{Map, Set, limits};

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
    cycles::refuse(registry)?;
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
        if !fits(registry, constant) {
            return Err(flaw(&constant.name)(format!(
                "has a value that does not fit `{}`",
                constant.ty
            )));
        }
    }
    for command in &registry.commands {
        checker.signature(&command.signature).map_err(flaw(&command.name))?;
    }
    for definition in &registry.macros {
        refuse_repeats(definition.params.iter()).map_err(flaw(&definition.name))?;
    }
    Ok(())
}

/// `ty` with the typedefs at its top expanded, as far as they hold on all targets.
fn underlying<'r>(registry: &'r Registry, mut ty: &'r Type) -> &'r Type {
    while let Some(inner) = registry.alias_of(ty) {
        ty = inner;
    }
    ty
}

fn fits(registry: &Registry, constant: &Constant) -> bool {
    let holds = |ty: Primitive| {
        let is_meant = |target: &&Target| constant.condition.is_none_or(|on| target.meets(on));
        Target::ALL.iter().filter(is_meant).any(|target| {
            match (target.class_of(ty), &constant.value) {
                (Class::Float { .. }, Value::Float(_)) => true,
                (class, &Value::Int(value)) => class.holds(value),
                _ => false,
            }
        })
    };
    match (underlying(registry, &constant.ty), &constant.value) {
        (Type::Primitive(ty), _) => holds(*ty),
        (Type::Pointer { .. } | Type::Function(_), Value::Int(0..)) => true,
        (Type::Pointer { to, .. }, Value::Text(_)) => **to == Type::Primitive(Primitive::Char),
        (Type::Named(name), value) => match registry.type_def(name) {
            Some(TypeDef { kind: TypeKind::Enum(ty), condition: None, .. }) => holds(*ty),
            Some(TypeDef { kind: TypeKind::Record(_), condition: None, .. }) => false,
            _ => !matches!(value, Value::Text(_)),
        },
        _ => false,
    }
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
    has_size: Map<&'r str, bool>,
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
            if field.bits.is_some() && !matches!(field.ty, Type::Primitive(_) | Type::Named(_)) {
                return Err("has a bit-field that is not an integer".into());
            }
        }
        Ok(())
    }
}
