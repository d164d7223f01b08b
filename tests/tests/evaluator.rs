//! The C compiler judges the values and types of random constant expressions.

use khronogen_registry::ir::{Constant, Target, Value};
use khronogen_registry::{Source, Spec};
use khronogen_tests::random_c::{DECLARATIONS, expression};
use khronogen_tests::{Need, case, process, rng, suite};
use std::{fmt::Write, fs, process::Command};

suite![case!(values_and_types_agree_with_gcc).needs([Need::Gcc])];

const EXPRESSIONS: usize = 3000;

/// What the reader makes of `expression` for Linux, unless it refuses it, as it does an overflow.
fn evaluate(expression: &str) -> Option<Constant> {
    let header = Source::new("random.h", format!("{DECLARATIONS}#define X ({expression})"));
    let mut constants = Spec::parse(&header).ok()?.registry.constants.into_iter();
    constants.find(|constant| constant.condition.is_none_or(|on| Target::Linux64.meets(on)))
}

fn values_and_types_agree_with_gcc() {
    let mut rng = rng();
    let mut program = format!("#include <stddef.h>\n{DECLARATIONS}");
    let mut accepted = 0;
    for _ in 0..EXPRESSIONS {
        let x = expression(&mut rng, 3);
        let Some(Constant { value, ty, .. }) = evaluate(&x) else { continue };
        let is_equal = match value {
            Value::Int(value) => format!("({x}) == ({ty}) {:#x}ull", value as u64),
            Value::Float(bits) => match f64::from_bits(bits) {
                value if value.is_nan() => format!("({x}) != ({x})"),
                value if value.is_infinite() => format!("({x}) == {:?} / 0.0", value.signum()),
                value => format!("({x}) == {value:e}"),
            },
            Value::Text(_) => unreachable!("there are no strings among the literals"),
        };
        // `long` and `long long` of one width are the same type to the reader.
        let kind = |of: &str| {
            format!(
                "(sizeof({of}) * 4 + ((__typeof__({of})) -1 < 0) * 2 + ((__typeof__({of})) 0.5 == 0.5))"
            )
        };
        let (theirs, ours) = (kind(&x), kind(&ty.to_string()));
        writeln!(program, "_Static_assert({is_equal} && {theirs} == {ours}, \"\");").unwrap();
        accepted += 1;
    }
    assert!(accepted > EXPRESSIONS / 2, "only {accepted} expressions have a value");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("random.c");
    fs::write(&path, program).unwrap();
    process::succeed(
        Command::new("gcc")
            .args(["-fsyntax-only", "-w", "-fno-trapping-math", "-fmax-errors=5"])
            .arg(path),
    );
}
