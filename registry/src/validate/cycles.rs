//! Types that are defined in terms of themselves, or through chains too long to follow safely.

use super::Flaw;
use crate::ir::{self, Record, Registry, Type, TypeKind};
use crate::limits;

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

pub fn refuse(registry: &Registry) -> Result<(), Flaw<'_>> {
    for relation in [Relation::Expands, Relation::Contains] {
        let mut visits = vec![Visit::Never; registry.types.len()];
        for index in 0..visits.len() {
            visit(registry, relation, index, 0, &mut visits)?;
        }
    }
    Ok(())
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
