//! The three formats, and the exit status.

use crate::{entries, report};
use khronogen::diff::{Diff, Format, Side};
use khronogen::{Layers, Unit};
use khronogen_registry::Spec;
use khronogen_tests::{Test, case, compile, golden, paths::fixture, process};
use std::{fs, path::Path};

pub fn tests() -> [Test; 7] {
    [
        case!(each_format_shows_each_sort_of_change),
        case!(fail_on_sets_the_exit_status),
        case!(two_apis_are_not_compared),
        case!(a_definition_for_one_target_is_compared_on_that_target),
        case!(what_looks_alike_is_judged_by_its_meaning),
        case!(text_from_a_spec_stays_text),
        case!(markdown_fits_in_a_comment),
    ]
}

fn each_format_shows_each_sort_of_change() {
    for (format, extension) in [("text", "txt"), ("markdown", "md"), ("json", "json")] {
        let report = report(fixture("diff/old.xml"), fixture("diff/new.xml"), format);
        golden::assert_file(&format!("diff/report.{extension}"), &report);
    }
}

fn fail_on_sets_the_exit_status() {
    let (old, new) = (fixture("diff/old.xml"), fixture("diff/new.xml"));
    let folder = tempfile::tempdir().unwrap();
    let grown = folder.path().join("grown.xml");
    let addition = r#"<enum value="9" name="CL_LAMP_NEW"/></enums>"#;
    fs::write(&grown, fs::read_to_string(&old).unwrap().replace("</enums>", addition)).unwrap();

    let statuses = |other: &Path| {
        [&[][..], &["--fail-on", "breaking"], &["--fail-on", "any"]].map(|options| {
            let mut khronogen = compile::khronogen();
            process::output(khronogen.arg("diff").args([&old, other]).args(options)).status.code()
        })
    };
    assert_eq!(statuses(&old), [0, 0, 0].map(Some));
    assert_eq!(statuses(&grown), [0, 0, 1].map(Some));
    assert_eq!(statuses(&new), [0, 1, 1].map(Some));
    assert_eq!(statuses(&folder.path().join("missing.xml")), [2, 2, 2].map(Some));
    for (other, bump) in [(&old, "none"), (&grown, "minor"), (&new, "major")] {
        assert!(report(&old, other, "text").ends_with(&format!("Version bump: {bump}\n")));
    }
}

fn two_apis_are_not_compared() {
    let output = process::output(compile::khronogen().args(["diff", "opencl", "egl"]));
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(output.stderr, b"error: can't compare two APIs: opencl and egl\n");
}

/// Runs `test` on two headers of one API.
fn with_headers<T>(old: &str, new: &str, test: impl FnOnce(&Path, &Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let header = |body| format!("#define CUDA_VERSION 1000\nint cuInit(int flags);\n{body}\n");
    compile::write_files(folder.path(), [("old/cuda.h", header(old)), ("new/cuda.h", header(new))]);
    test(&folder.path().join("old/cuda.h"), &folder.path().join("new/cuda.h"))
}

fn a_definition_for_one_target_is_compared_on_that_target() {
    let everywhere = "#define CU_SLOTS 1";
    let on_windows = "#ifdef _WIN32\n#define CU_SLOTS 1\n#endif";
    let split = "#ifdef _WIN32\n#define CU_SLOTS 1\n#else\n#define CU_SLOTS 2\n#endif";
    for (old, new, is_breaking) in [
        (everywhere, on_windows, true),
        (on_windows, everywhere, false),
        (on_windows, split, false),
        (everywhere, split, true),
    ] {
        let entries = with_headers(old, new, |old, new| entries(old, new));
        let found: Vec<_> = entries.iter().map(|e| (e.name.as_str(), e.breaking)).collect();
        assert_eq!(found, [("CU_SLOTS", is_breaking)], "{old} to {new}");
    }
}

fn what_looks_alike_is_judged_by_its_meaning() {
    let pair =
        "typedef struct { int x; unsigned y : 2; } A; typedef struct { A a; } B; int cuF(A *, B);";
    let renamed = "typedef struct { int x; unsigned y : 2; } C; typedef C A;
        typedef struct { C a; } D; typedef D B; int cuF(C *, D);";
    for (old, new, is_breaking) in [
        (r#"#define CU_S "\" a b""#, r#"#define CU_S "\" a  b""#, true),
        (r#"#define CU_S "c_int""#, r#"#define CU_S "i32""#, true),
        ("typedef void (*F)(int w, int h);", "typedef void (*F)(int h, int w);", true),
        ("int cuF(int a, int b);", "int cuF(int b, int c);", true),
        (
            "typedef struct { int a : 3, b : 3; } S;",
            "typedef struct { int b : 3, a : 3; } S;",
            true,
        ),
        ("typedef union { int a; float b; } U;", "typedef union { float b; int a; } U;", false),
        ("int cuF(int a);", "int cuF(int32_t a);", false),
        (pair, renamed, false),
        (pair, &renamed.replace("int x", "float x"), true),
    ] {
        let entries = with_headers(old, new, |old, new| entries(old, new));
        assert!(entries.iter().any(|it| it.breaking) == is_breaking, "{new}: {entries:#?}");
    }
}

fn text_from_a_spec_stays_text() {
    let units = || [Unit::of_spec(Spec::read(&fixture("diff/old.xml"), &[]).unwrap()).unwrap()];
    let (old, mut new) = (units(), units());
    let hostile = "`` <img src=x> @all\n# heading \u{9b}2J";
    new[0].spec.registry.commands[0].signature.params[0].facts.len = Some(hostile.into());
    let files = &khronogen::generate(&old, Layers::Raw).unwrap().source_files();
    let diff = Diff::between(Side { units: &old, files }, Side { units: &new, files }).unwrap();
    let [text, markdown] = [Format::Text, Format::Markdown].map(|format| diff.render(format));
    assert!(text.contains("<img src=x>") && !text.contains("\n# heading"), "{text}");

    let events: Vec<_> = pulldown_cmark::Parser::new(&markdown).collect();
    let showing: Vec<_> =
        events.iter().filter(|event| format!("{event:?}").contains("img")).collect();
    assert!(matches!(showing[..], [pulldown_cmark::Event::Code(code)] if code.contains("heading")));
    assert!(!markdown.contains('\u{9b}') && !text.contains('\u{9b}'));
}

fn markdown_fits_in_a_comment() {
    let many: String = (0..5000).map(|n| format!("#define CU_NUMBER_{n} {n}\n")).collect();
    let markdown =
        with_headers("#define CU_GONE 1", &many, |old, new| report(old, new, "markdown"));
    assert!(markdown.len() < 65_536);
    assert!(markdown.contains("`CU_GONE` removed") && markdown.contains("5000 added"));
    let left_out = 5000 - markdown.matches("CU_NUMBER_").count();
    assert!(markdown.contains(&format!("</details>\n\n{left_out} more changes don't fit")));
}
