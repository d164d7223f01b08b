//! Whether two functions can be called in the same way.

use crate::ir::{Registry, Signature, Type};

/// Typedefs of function pointers can describe a type of exponential size.
const STEPS: usize = 4096;

/// Whether the signatures have the same types once typedefs are expanded, on every target.
pub fn same_signature(registry: &Registry, a: &Signature, b: &Signature) -> bool {
    let mut pairs = Vec::new();
    pair_up(a, b, &mut pairs) && all_same([registry; 2], pairs)
}

/// Whether two types, each of its own registry, are the same once typedefs are expanded. One name
/// on both sides counts as the same type.
pub fn same_type(a: (&Registry, &Type), b: (&Registry, &Type)) -> bool {
    all_same([a.0, b.0], vec![(a.1, b.1)])
}

fn all_same<'t>(registries: [&'t Registry; 2], mut pairs: Vec<(&'t Type, &'t Type)>) -> bool {
    for _ in 0..STEPS {
        let Some(pair) = pairs.pop() else { return true };
        match (pair, registries[0].alias_of(pair.0), registries[1].alias_of(pair.1)) {
            ((a, b), ..) if a == b => {}
            ((_, b), Some(a), _) | ((a, _), _, Some(b)) => pairs.push((a, b)),
            ((Type::Pointer { to: a, .. }, Type::Pointer { to: b, .. }), ..) => pairs.push((a, b)),
            ((Type::Array(a, m), Type::Array(b, n)), ..) if m == n => pairs.push((a, b)),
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
