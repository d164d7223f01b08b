//! Whether two functions can be called in the same way.

use crate::ir::{Registry, Signature, Type, TypeDef, TypeKind};

/// Typedefs of function pointers can describe a type of exponential size.
const STEPS: usize = 4096;

/// Whether the signatures have the same types once typedefs are expanded, on every target.
pub fn same_signature(registry: &Registry, a: &Signature, b: &Signature) -> bool {
    let mut pairs = Vec::new();
    if !pair_up(a, b, &mut pairs) {
        return false;
    }
    for _ in 0..STEPS {
        let Some(pair) = pairs.pop() else { return true };
        match (pair, expand(registry, pair.0), expand(registry, pair.1)) {
            ((a, b), ..) if a == b => {}
            ((_, b), Some(a), _) | ((a, _), _, Some(b)) => pairs.push((a, b)),
            ((Type::Pointer { to: a, .. }, Type::Pointer { to: b, .. }), ..) => pairs.push((a, b)),
            ((Type::Function(a), Type::Function(b)), ..) if pair_up(a, b, &mut pairs) => {}
            _ => return false,
        }
    }
    false
}

fn pair_up<'t>(a: &'t Signature, b: &'t Signature, pairs: &mut Vec<(&'t Type, &'t Type)>) -> bool {
    pairs.extend(a.types().zip(b.types()));
    a.params.len() == b.params.len()
}

fn expand<'r>(registry: &'r Registry, ty: &Type) -> Option<&'r Type> {
    let Type::Named(name) = ty else { return None };
    match registry.type_def(name)? {
        TypeDef { kind: TypeKind::Alias(inner), condition: None, .. } => Some(inner),
        _ => None,
    }
}
