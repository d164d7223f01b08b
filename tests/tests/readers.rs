//! What the readers make of small specs, in every form that people save them in.

use khronogen_registry::ir::{Registry, Type, Value};
use khronogen_registry::{BUILT_IN, Source, Spec, snapshot};
use khronogen_tests::{golden, paths};
use std::{fs, path::PathBuf};

fn fixture(name: &str) -> PathBuf {
    paths::fixture(&format!("readers/{name}"))
}

fn text_of(name: &str) -> String {
    fs::read_to_string(fixture(name)).unwrap().replace("\r\n", "\n")
}

fn parse(text: &str) -> Registry {
    Spec::parse(&Source::new("input", text)).unwrap().registry
}

/// Reads `bytes` from a file called `name`, in a folder with a space and an accent.
fn read_saved(name: &str, bytes: impl AsRef<[u8]>) -> Registry {
    let folder = tempfile::Builder::new().prefix("mes spécs ").tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    Spec::read(&path, &[]).unwrap().registry
}

#[test]
fn each_oddity_reads_as_its_golden_snapshot_and_back() {
    for name in ["compute.xml", "graphics.xml", "pumpGL.h", "rig.xml"] {
        let spec = Spec::read(&fixture(name), &[]).unwrap();
        assert_eq!(spec.warnings, []);
        let written = snapshot::write(&spec.registry);
        golden::assert_file(&format!("readers/{name}.jsonl"), &written);
        assert_eq!(parse(&written), spec.registry);
    }
}

#[test]
fn built_in_snapshots_are_written_as_they_are_read() {
    for api in BUILT_IN {
        let registry = parse(api.snapshot);
        assert_eq!(registry.api, api.registry);
        assert!(snapshot::write(&registry).lines().eq(api.snapshot.lines()), "{}", api.name);
    }
}

#[test]
fn line_ends_marks_and_utf_16_change_nothing() {
    let snapshot = snapshot::write(&parse(&text_of("compute.xml")));
    for text in [
        text_of("compute.xml"),
        text_of("graphics.xml"),
        text_of("rig.xml"),
        text_of("pump.h"),
        snapshot,
    ] {
        let marked = format!("\u{feff}{}", text.replace("UTF-8", "UTF-16"));
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        let forms: [(_, Vec<u8>); 6] = [
            ("CRLF", text.replace('\n', "\r\n").into()),
            ("CR", text.replace('\n', "\r").into()),
            ("a mark", format!("\u{feff}{text}").into()),
            ("no last newline", text.trim_end().into()),
            ("UTF-16LE", utf16(u16::to_le_bytes)),
            ("UTF-16BE", utf16(u16::to_be_bytes)),
        ];
        for (form, bytes) in forms {
            assert_eq!(read_saved("input", bytes), parse(&text), "{form}");
        }
    }
}

#[test]
fn xml_is_decoded_as_its_declaration_says() {
    let text = text_of("graphics.xml").replace("&quot;PX&quot;", "&quot;café&quot;");
    let latin1: Vec<u8> = text.replace("UTF-8", "ISO-8859-1").chars().map(|c| c as u8).collect();
    let registry = read_saved("px.xml", latin1);
    assert_eq!(registry.constant("PX_EXTENSION_NAME").unwrap().value, Value::Text("café".into()));
    assert_eq!(registry, parse(&text));
    let unmarked: Vec<u8> =
        text.replace("UTF-8", "UTF-16BE").encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_eq!(read_saved("px.xml", unmarked), registry);
}

#[test]
fn other_spellings_of_the_same_xml_change_nothing() {
    let spellings = [
        ("\"", "'"),
        ("&lt;", "&#60;"),
        (") &lt;&lt; KX", ") <![CDATA[<<]]> KX"),
        ("typedef", "type<!-- a comment -->d&#x65;f"),
        ("<enum value=", "<!-- <enum name='NOT_THIS'/> --><enum\n\tvalue = "),
        ("</type> <name>", "</type><name>"),
        ("/>", " />"),
        ("value=\"24\" name=\"KX_LABEL_SIZE\"/>", "name=\"KX_LABEL_SIZE\" value=\"24\"></enum>"),
        ("<registry>", "<!DOCTYPE registry><?style sheet?><registry>"),
        ("\n  ", "\n\t\t"),
        // As a tool indents that takes no care of mixed content.
        ("<name>", "\n    <name>"),
        ("</name>", "</name>\n    "),
    ];
    let text = text_of("compute.xml");
    for (old, new) in spellings {
        assert!(text.contains(old), "{old}");
        assert_eq!(parse(&text.replace(old, new)), parse(&text), "{new}");
    }
}

#[test]
fn a_define_chooses_the_per_thread_symbols() {
    let spec = Spec::read(&fixture("pump.h"), &["PM_PER_THREAD".into()]).unwrap();
    let flush = spec.registry.command("pmFlush").unwrap();
    assert_eq!(flush.symbol.as_deref(), Some("pmFlush_v2_ptsz"));
    assert_eq!(flush.since.unwrap().to_string(), "7.0");
    assert!(flush.fallbacks.is_empty(), "the older symbol uses the other default stream");
    assert!(spec.registry.constant("PM_PER_THREAD").is_none());
}

#[test]
fn a_spec_knows_its_files_and_where_names_are_defined() {
    let header = Spec::read(&fixture("pumpGL.h"), &[]).unwrap();
    assert_eq!(header.files, ["pumpGL.h", "pump.h", "pumpTypedefs.h"].map(fixture));
    let line = |spec: &Spec, name| {
        let place = spec.place_of(name).unwrap();
        place.source.text.lines().nth(place.line() - 1).unwrap().trim().to_owned()
    };
    assert_eq!(line(&header, "PM_ANY"), "#define PM_ANY (~0u)");
    let registry = Spec::read(&fixture("compute.xml"), &[]).unwrap();
    assert_eq!(line(&registry, "KX_LABEL_SIZE"), r#"<enum value="24" name="KX_LABEL_SIZE"/>"#);
    assert_eq!(registry.place_of("KX_LABEL"), None);
}

#[test]
fn macros_expand_by_the_rules_of_c() {
    let registry = parse(
        "#define TWICE(x) ((x) + (x))
         #define APPLY(f, ...) f(__VA_ARGS__)
         #define LATE TWICE
         #define JOIN(a, b, c) a ## b ## c
         #define QUOTE(x) #x
         #define EXPANDED(x) QUOTE(x)
         enum { SELF = 5 };
         #define SELF SELF
         #define NESTED TWICE(TWICE(SELF))
         #define PASSED APPLY(JOIN, 1, , 2)
         #define RESCANNED LATE(4)
         #define AS_WRITTEN QUOTE(PASSED  + \"a\")
         #define AS_EXPANDED EXPANDED(PASSED)
         #if -1 < 0u || UNKNOWN || 0 && 1 / 0
         #error
         #elif 0xFFFFFFFF > -1 && 1 << 40
         #define WIDE 1
         #endif",
    );
    let value = |name| registry.constant(name).unwrap().value.clone();
    let integers = ["SELF", "NESTED", "PASSED", "RESCANNED", "WIDE"].map(value);
    assert_eq!(integers, [5, 20, 12, 8, 1].map(Value::Int));
    assert_eq!(value("AS_WRITTEN"), Value::Text("PASSED + \"a\"".into()));
    assert_eq!(value("AS_EXPANDED"), Value::Text("12".into()));
}

#[test]
fn declarators_print_as_c() {
    let same = [
        "const char *const *",
        "int (*)[3]",
        "int *[3][4]",
        "void (*(*)(int code))(const void *data)",
        "void (*const *)(void)",
        "struct { unsigned int low : 3; _Alignas(16) union { float x; }; }",
    ];
    let tidied = [
        ("long unsigned int const*", "const unsigned long *"),
        ("struct x *volatile", "x *"),
        (
            "int (*)(char *[], int f(void), double)",
            "int (*)(char **arg0, int (*f)(void), double arg2)",
        ),
    ];
    for (text, printed) in same.map(|text| (text, text)).into_iter().chain(tidied) {
        assert_eq!(text.parse::<Type>().unwrap().to_string(), printed);
    }
    assert_eq!("char *[2]".parse::<Type>().unwrap().declare("names"), "char *names[2]");
}

#[test]
fn a_parameter_of_an_array_typedef_is_a_pointer_and_redeclaring_is_allowed() {
    let registry = parse("typedef float V[3]; void move(const V to); void move(const V there);");
    assert_eq!(registry.commands[0].signature.declare("move"), "void move(const float *to)");
}

#[test]
fn a_type_of_the_system_is_each_targets_own() {
    use khronogen_registry::ir::{Primitive, Target, Type, TypeKind};
    let header = Source::new("kx.h", "#include <sys/types.h>\nint kxMake(mode_t mode);");
    let registry = Spec::parse(&header).unwrap().registry;
    for (target, ty) in [(Target::Linux64, Primitive::UInt), (Target::AppleArm, Primitive::UShort)]
    {
        let mut defs = registry.type_defs("mode_t").iter();
        let def = defs.find(|def| def.condition.is_none_or(|on| target.meets(on))).unwrap();
        assert_eq!(def.kind, TypeKind::Alias(Type::Primitive(ty)), "{target:?}");
    }
}
