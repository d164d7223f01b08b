//! The checks that a registry passes whatever it was read from, so that its users can rely on it.

mod cycles;

use crate::c::{Class, Target};
use crate::ir::{
    Condition, Constant, Primitive, Record, Registry, Signature, Type, TypeDef, TypeKind, Value,
};
use crate::{Map, Set, limits};

/// What is wrong with the item called `name`.
pub struct Flaw<'r> {
    pub name: &'r str,
    pub message: String,
}

/// Whether free text is short and has nothing that Markdown, HTML or a comment would act on.
pub fn is_plain_text(text: &str) -> bool {
    text.len() <= 2 * limits::NAME_BYTES
        && text.chars().all(is_plain)
        && !["/*", "*/", "//"].iter().any(|mark| text.contains(mark))
}

/// As much of `text` as is plain.
pub fn plain_text(text: &str) -> String {
    text.chars().filter(|&c| is_plain(c) && c != '/').take(2 * limits::NAME_BYTES).collect()
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || " _.,;:'()+-*/".contains(c)
}

pub fn validate(registry: &Registry) -> Result<(), Flaw<'_>> {
    cycles::refuse(registry)?;
    let types = known_types(registry);
    let checker = |condition| Checker { types: &types, targets: Condition::targets(condition) };
    let flaw = |name| move |message| Flaw { name, message };
    for definition in &registry.types {
        let checker = checker(definition.condition);
        match &definition.kind {
            TypeKind::Alias(ty) => checker.mention(ty, false),
            TypeKind::Record(record) => checker.record(record, &mut Set::default()),
            _ => Ok(()),
        }
        .map_err(flaw(&definition.name))?;
    }
    for constant in &registry.constants {
        checker(constant.condition).value(&constant.ty, false).map_err(flaw(&constant.name))?;
        if !fits(registry, constant) {
            return Err(flaw(&constant.name)(format!(
                "has a value that does not fit `{}`",
                constant.ty
            )));
        }
    }
    for pair in registry.constants.windows(2) {
        if pair[0].name == pair[1].name && pair[0].api.is_none() && pair[1].api.is_some() {
            return Err(flaw(&pair[0].name)(
                "has a value for all APIs, and one for a single API".into(),
            ));
        }
    }
    for command in &registry.commands {
        checker(command.condition).signature(&command.signature).map_err(flaw(&command.name))?;
    }
    for format in &registry.formats {
        let names = format.components.iter().map(|it| &it.numeric);
        let names = names.chain(format.planes.iter().map(|it| &it.compatible));
        if !names.chain([&format.name]).all(|name| crate::c::is_identifier(name))
            || !format.compression.iter().chain([&format.class]).all(|text| is_plain_text(text))
        {
            return Err(flaw(&format.name)("is a format with text where a name should be".into()));
        }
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

struct KnownType {
    /// Where it is defined.
    targets: u8,
    /// Whether there can be a value of it, wherever it is defined.
    has_size: bool,
}

fn known_types(registry: &Registry) -> Map<&str, KnownType> {
    let is_opaque =
        |name| matches!(registry.type_def(name), Some(TypeDef { kind: TypeKind::Opaque, .. }));
    let mut known = Map::default();
    for definition in &registry.types {
        let entry = known
            .entry(definition.name.as_str())
            .or_insert(KnownType { targets: 0, has_size: true });
        entry.targets |= Condition::targets(definition.condition);
        entry.has_size &= match &definition.kind {
            TypeKind::Opaque => false,
            TypeKind::Alias(ty) => match underlying(registry, ty) {
                Type::Named(name) => !is_opaque(name),
                ty => *ty != Type::Primitive(Primitive::Void),
            },
            _ => true,
        };
    }
    known
}

/// Checks the types in one item.
struct Checker<'c> {
    types: &'c Map<&'c str, KnownType>,
    /// Where the item holds.
    targets: u8,
}

impl Checker<'_> {
    fn named(&self, name: &str) -> Result<&KnownType, String> {
        match self.types.get(name) {
            Some(known) if self.targets & !known.targets == 0 => Ok(known),
            Some(_) => Err(format!("uses the type `{name}` on targets that do not define it")),
            None => Err(format!("uses the type `{name}`, which is not defined")),
        }
    }

    /// Checks a type that need have no size. Only a field may be a record without a name.
    fn mention(&self, ty: &Type, is_field: bool) -> Result<(), String> {
        match ty {
            Type::Primitive(_) => Ok(()),
            Type::Named(name) => self.named(name).map(drop),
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
            Type::Named(name) => self.named(name)?.has_size,
            _ => return self.mention(ty, is_field),
        };
        if has_size {
            Ok(())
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
