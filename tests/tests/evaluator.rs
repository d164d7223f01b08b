//! The C compiler judges the values and types of random constant expressions.

use khronogen_registry::ir::{Condition, Constant, Value};
use khronogen_registry::{Source, Spec};
use khronogen_tests::{Need, Rng, case, process, rng, suite};
use std::{fmt::Write, fs, process::Command};

suite![case!(values_and_types_agree_with_gcc).needs([Need::Gcc])];

const EXPRESSIONS: usize = 3000;

const LITERALS: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "7",
    "31",
    "63",
    "255",
    "017",
    "'a'",
    "1u",
    "5L",
    "9UL",
    "4ll",
    "6ull",
    "2147483647",
    "2147483648",
    "0x7FFFFFFF",
    "0x80000000",
    "0xFFFFFFFF",
    "0x100000000",
    "0x7FFFFFFFFFFFFFFF",
    "0xFFFFFFFFFFFFFFFF",
    "0.1",
    "0.1f",
    "2.5e3",
    "0x1.8p-3f",
    "sizeof(long)",
    "sizeof(struct S)",
    "_Alignof(union U)",
];
const DECLARATIONS: &str =
    "union U { short a[3]; char b; }; struct S { char a; double b; union U c; };\n";
const TYPES: &[&str] = &[
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "_Bool",
    "float",
    "double",
];
const INFIX: &[&str] = &[
    "+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "&&",
    "||",
];

fn expression(rng: &mut Rng, depth: u32) -> String {
    let mut pick = |choices: &[&'static str]| *rng.choice(choices).unwrap();
    let (literal, ty, infix, prefix) =
        (pick(LITERALS), pick(TYPES), pick(INFIX), pick(&["-", "+", "~", "!"]));
    let form = if depth == 0 { 0 } else { rng.u32(0..10) };
    let mut inner = || expression(rng, depth - 1);
    match form {
        0 => literal.into(),
        1 => format!("{prefix} {}", inner()),
        2 | 3 => format!("({ty}) {}", inner()),
        4 => format!("({} ? {} : {})", inner(), inner(), inner()),
        5 | 6 => format!("{} {infix} {}", inner(), inner()),
        _ => format!("({} {infix} {})", inner(), inner()),
    }
}

/// What the reader makes of `expression` for Linux, unless it refuses it, as it does an overflow.
fn evaluate(expression: &str) -> Option<Constant> {
    let header = Source::new("random.h", format!("{DECLARATIONS}#define X ({expression})"));
    let mut constants = Spec::parse(&header).ok()?.registry.constants.into_iter();
    constants.find(|constant| constant.condition != Some(Condition::WINDOWS))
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
