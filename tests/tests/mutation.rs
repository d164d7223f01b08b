//! A damaged spec gives an error, or bindings that compile.

use khronogen::{Layers, Unit, generate};
use khronogen_registry::{
    BUILT_IN, Diagnostic, Overrides, Source, Spec, Unmatched, ir::Target, snapshot,
};
use khronogen_tests::{Rng, compile, paths, rng};
use std::{collections::BTreeMap, fs};

const MUTANTS: usize = 300;

/// Words that mean something to C, to XML or to Rust.
const WORDS: &[&str] = &[
    "",
    " ",
    "\n",
    "*",
    "[2]",
    "[0]",
    "(",
    ")",
    ";",
    ",",
    "-",
    "<",
    "\"",
    "0",
    "64",
    "1.5",
    "0x80000000",
    "0xFFFFFFFFFFFFFFFF",
    "void",
    "const",
    "char",
    "double",
    "long",
    "struct",
    "union",
    "self",
    "Self",
    "crate",
    "fn",
    "type",
    "_",
    "u32",
    "Option",
    "Commands",
    "has",
    "core",
    ": 3",
];

/// Splits text into words and single marks.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let pieces = text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b));
    pieces.map(|piece| str::from_utf8(piece).unwrap()).collect()
}

/// `text` with one fault, and a description of that.
fn damage(text: &str, rng: &mut Rng) -> (String, String) {
    let kind = rng.u32(0..8);
    let mut parts = if kind < 2 { text.split_inclusive('\n').collect() } else { pieces(text) };
    let words: Vec<_> = (0..parts.len()).filter(|&at| parts[at].len() > 1).collect();
    let at = if kind == 2 { rng.usize(..parts.len()) } else { *rng.choice(&words).unwrap() };
    let (old, other) = (parts[at], parts[*rng.choice(&words).unwrap()]);
    let word = *rng.choice(WORDS).unwrap();
    let new = match kind {
        0 => String::new(),
        1 => [old, other].concat(),
        2 | 3 | 6 => word.into(),
        4 => format!("{old} {word}"),
        _ => other.into(),
    };
    // Everywhere, so that a name's uses follow its definition.
    let is_everywhere = kind >= 6;
    for (index, part) in parts.iter_mut().enumerate() {
        if index == at || is_everywhere && *part == old {
            *part = &new;
        }
    }
    let line = parts[..at].concat().matches('\n').count() + 1;
    (parts.concat(), format!("{old:?} to {new:?} in line {line}, everywhere: {is_everywhere}"))
}

fn bindings(text: &str) -> khronogen::Result<String> {
    let spec = Spec::parse(&Source::new("damaged", text))?;
    if spec.registry.not_on.iter().any(|&on| Target::Linux64.meets(on)) {
        return Err(Diagnostic::error("its bindings refuse to compile here, as they should"));
    }
    let built_in = BUILT_IN.iter().find(|api| api.name == spec.registry.api);
    let overrides = Source::new("overrides", built_in.map_or("", |api| api.overrides));
    let overrides = Overrides::parse(&overrides, Unmatched::Ignore)?;
    let input = Unit::new(spec, overrides);
    Ok(generate(&[input], Layers::Typed)?.single_file())
}

/// Each distinct output becomes a module of one crate, so that rustc runs once.
fn assert_mutants_compile(text: &str) {
    let mut rng = rng();
    let mut outputs = BTreeMap::from([(bindings(text).unwrap(), "none".to_owned())]);
    let mut errors = 0;
    for _ in 0..MUTANTS {
        let (damaged, fault) = damage(text, &mut rng);
        match bindings(&damaged) {
            Ok(output) => drop(outputs.entry(output).or_insert(fault)),
            Err(_) => errors += 1,
        }
    }
    assert!(errors >= MUTANTS / 20 && outputs.len() >= MUTANTS / 20, "the damage is too one-sided");
    let folder = tempfile::tempdir().unwrap();
    let mut root = String::new();
    for (index, output) in outputs.keys().enumerate() {
        fs::write(folder.path().join(format!("mutant{index}.rs")), output).unwrap();
        root += &format!("pub mod mutant{index} {{ include!(\"mutant{index}.rs\"); }}\n");
    }
    fs::write(folder.path().join("lib.rs"), root).unwrap();
    if let Err(messages) = compile::check(&folder.path().join("lib.rs"), &[]) {
        let faults =
            outputs.values().enumerate().map(|(index, fault)| format!("mutant{index}.rs: {fault}"));
        let at_fault = faults.filter(|line| messages.contains(line.split(' ').next().unwrap()));
        panic!("{}\n{messages}", at_fault.collect::<Vec<_>>().join("\n"));
    }
}

fn fixture(name: &str) -> String {
    fs::read_to_string(paths::fixture(&format!("readers/{name}"))).unwrap()
}

#[test]
fn a_compute_registry() {
    assert_mutants_compile(&fixture("compute.xml"));
}

#[test]
fn a_graphics_registry() {
    assert_mutants_compile(&fixture("graphics.xml"));
}

#[test]
fn a_header() {
    assert_mutants_compile(&fixture("pump.h"));
}

#[test]
fn awkward_headers() {
    for name in ["awkward.h", "beyond_rust.h", "names.h"] {
        assert_mutants_compile(&fixture(name));
    }
}

#[test]
fn a_snapshot() {
    let spec = Spec::parse(&Source::new("pump.h", fixture("pump.h"))).unwrap();
    assert_mutants_compile(&snapshot::write(&spec.registry));
}
