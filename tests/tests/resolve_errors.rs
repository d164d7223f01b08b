//! What is wrong only once a spec meets its overrides, its selection or Rust: each message is a
//! golden file.

use khronogen::{Layers, Selection, Unit, generate};
use khronogen_registry::{Overrides, Result, Source, Spec, Unmatched};
use khronogen_tests::{golden, paths};

const FACTS: &str = "[api]\nprefixes = [\"KX_\", \"kx_\", \"kx\"]\n[typed]\n";

/// Generates from compute.xml with each of `edits` made to it.
fn attempt(edits: &[(&str, &str)], overrides: &str, selection: Selection) -> Result<String> {
    let mut text = std::fs::read_to_string(paths::fixture("readers/compute.xml"))
        .unwrap()
        .replace("\r\n", "\n");
    for (old, new) in edits {
        assert!(text.contains(old), "{old}");
        text = text.replace(old, new);
    }
    let spec = Spec::parse(&Source::new("kx.xml", text))?;
    let overrides = Overrides::parse(&Source::new("overrides.toml", overrides), Unmatched::Report)?;
    generate(&[Unit { selection, ..Unit::new(spec, overrides) }], Layers::Typed)
        .map(|bindings| bindings.single_file())
}

fn assert_messages<'a>(name: &str, results: impl IntoIterator<Item = (&'a str, Result<String>)>) {
    let messages = results.into_iter().map(|(case, result)| match result {
        Ok(_) => panic!("{case} was accepted"),
        Err(error) => format!("# {case}\n{error}\n\n"),
    });
    golden::assert_file(&format!("emit/{name}.txt"), &messages.collect::<String>());
}

#[test]
fn specs_that_rust_cannot_follow() {
    let cases: [(&str, &[(&str, &str)]); 6] = [
        ("a value too large for its group", &[("0x2000", "0x100002000")]),
        (
            "a bit past its group's width",
            &[("kx_ulong</type> <name>kx_tank_flags", "kx_uint</type> <name>kx_tank_flags")],
        ),
        ("two members with one Rust name", &[("KX_TANK_LEVEL", "Age"), ("KX_TANK_AGE", "AGE")]),
        (
            "two types with one Rust name",
            &[
                ("kx_tank_info", "kx_tankFlags"),
                ("comment=\"kx_tankFlags\"", "comment=\"kx_tankFlags \""),
            ],
        ),
        ("a name that the generated code uses", &[("kxRest", "load_with")]),
        (
            "an API whose name is a keyword",
            &[("api=\"kx\"", "api=\"type\""), ("supported=\"kx\"", "supported=\"type\"")],
        ),
    ];
    assert_messages(
        "spec-errors",
        cases.map(|(case, edits)| (case, attempt(edits, FACTS, Selection::default()))),
    );
}

#[test]
fn bad_overrides() {
    let cases = [
        ("an unknown section", "[parameters]\n"),
        ("an unknown key", "[params]\n\"kxDrain.pipes\" = { length = 2 }\n"),
        ("a value of the wrong kind", "[params]\n\"kxDrain.pipes\" = { len = true }\n"),
        ("code in place of a name", "[names]\nkxRest = \"x(){} fn y\"\n"),
        ("no C type", "[constants]\nKX_LOW_BITS = \"unsigned float\"\n"),
        ("a type that the spec lacks", "[types]\nISurface = \"Surface *\"\n"),
        ("a type defined by itself", "[types]\nISurface = \"ISurface *\"\n"),
        ("a key given twice", "[names]\nkxRest = \"a\"\nkxRest = \"b\"\n"),
        ("a file cut short", "[names]\nkxRest = \"re"),
        ("conflict markers", "[names]\n<<<<<<< HEAD\nkxRest = \"a\"\n=======\n>>>>>>> topic\n"),
        ("a web page", "<!DOCTYPE html>\n<html></html>\n"),
        ("a newer format", "format = 2\n[later]\n"),
    ];
    assert_messages(
        "overrides-errors",
        cases.map(|(case, text)| (case, attempt(&[], text, Selection::default()))),
    );
}

#[test]
fn selections_that_match_nothing() {
    let all = Selection::default;
    let cases = [
        (
            "a misspelled extension",
            Selection { extensions: Some(vec!["kx_ext_depp".into()]), ..all() },
        ),
        ("a pattern", Selection { extensions: Some(vec!["kx_khr_*".into()]), ..all() }),
        ("a version", Selection { version: "1.7".parse().ok(), ..all() }),
        ("an API", Selection { api: Some("kz".into()), ..all() }),
        ("a profile", Selection { profile: Some("core".into()), ..all() }),
    ];
    assert_messages(
        "selection-errors",
        cases.map(|(case, selection)| (case, attempt(&[], FACTS, selection))),
    );
}

#[test]
fn an_extension_brings_what_it_depends_on() {
    let generated = |version: &str| {
        let selection = Selection {
            version: version.parse().ok(),
            extensions: Some(vec!["kx_ext_deep".into()]),
            ..Selection::default()
        };
        attempt(&[], FACTS, selection).unwrap()
    };
    assert!(generated("1.1").contains("const KX_TANK_HEATED"), "below 2.0 it needs kx_ext_warm");
    assert!(!generated("2.0").contains("const KX_TANK_HEATED"));
}

#[test]
fn overrides_as_people_save_them_give_the_same_bytes() {
    let clean =
        std::fs::read_to_string(paths::fixture("emit/compute.toml")).unwrap().replace("\r\n", "\n");
    let folder = tempfile::tempdir().unwrap();
    let generated = |bytes: Vec<u8>| {
        let path = folder.path().join("mes données.toml");
        std::fs::write(&path, bytes).unwrap();
        attempt(&[], &Source::read(&path).unwrap().text, Selection::default()).unwrap()
    };
    let utf16 = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in
        [clean.replace('\n', "\r\n").into(), format!("\u{FEFF}{}", clean.trim_end()).into(), utf16]
    {
        assert!(generated(saved) == generated(clean.clone().into()));
    }
}

#[test]
fn text_from_a_spec_stays_text() {
    let hostile = [
        (
            "comment=\"Error codes\"",
            "comment=\"*/ fn evil() {} /* &#10;```&#10;evil_(); &lt;script&gt;\"",
        ),
        ("value=\"+12\"", "value=\"12\" comment=\"&#10;#[evil]\""),
        ("<enum value=\"0.1f\"", "<enum value=\"&quot;\\&quot;; fn evil() {} //\\n&quot;\""),
    ];
    let generated = attempt(&hostile, FACTS, Selection::default()).unwrap();
    let lines: Vec<_> = generated.lines().filter(|line| line.contains("evil")).collect();
    assert_eq!(lines, [r#"pub const KX_TENTH: &::core::ffi::CStr = c"\"; fn evil() {} //\n";"#]);
}
