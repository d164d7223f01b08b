//! Bad specs, headers and snapshots: each gets an error that names its place and its cause.

use khronogen_registry::{Source, Spec};
use khronogen_tests::{golden, paths};
use std::fs;

type Case<'a> = (&'a str, String);

fn assert_golden(file: &str, messages: impl IntoIterator<Item = (impl AsRef<str>, String)>) {
    let sections =
        messages.into_iter().map(|(title, text)| format!("## {}\n{text}\n", title.as_ref()));
    golden::assert_file(&format!("readers/{file}.txt"), &sections.collect::<Vec<_>>().join("\n"));
}

fn assert_errors<'a>(file: &str, name: &str, cases: impl IntoIterator<Item = Case<'a>>) {
    let messages =
        cases.into_iter().map(|(title, text)| match Spec::parse(&Source::new(name, text)) {
            Ok(_) => panic!("no error for: {title}"),
            Err(error) => (title, error.to_string()),
        });
    assert_golden(file, messages);
}

fn registry(body: &str) -> String {
    format!("<registry>\n{body}\n</registry>\n")
}

fn enums(body: &str) -> String {
    registry(&format!("<enums>\n{body}\n</enums>"))
}

fn value(value: &str) -> String {
    enums(&format!("<enum name='A' value='{value}'/>"))
}

fn types(definitions: &[&str]) -> String {
    let elements: String =
        definitions.iter().map(|code| format!("<type>{code}</type>\n")).collect();
    registry(&format!("<types>\n{elements}</types>"))
}

fn command(name: &str, body: &str) -> String {
    format!(
        "<commands><command><proto>void <name>{name}</name></proto>\n{body}</command></commands>\n"
    )
}

fn feature(body: &str) -> String {
    format!("<feature api='kx' name='KX_1' number='1.0'><require>\n{body}\n</require></feature>")
}

#[test]
fn damaged_vk_xml() {
    let rig = fs::read_to_string(paths::fixture("readers/rig.xml")).unwrap();
    let edits = [
        (
            "an enumerant of no enum",
            "extends=\"RgResult\" offset=\"1\"",
            "extends=\"RgOutcome\" offset=\"1\"",
        ),
        ("an offset that is no number", "offset=\"1\"", "offset=\"one\""),
        ("an offset with no extension", "extnumber=\"1\" ", ""),
        ("a bit beyond the type", "bitpos=\"40\"", "bitpos=\"64\""),
        ("a bit beyond 32", "bitpos=\"0\"", "bitpos=\"32\""),
        ("an alias of no command", "alias=\"rgLift\"", "alias=\"rgLower\""),
        (
            "an alias of no enumerant",
            "alias=\"RG_STRUCTURE_TYPE_LIFT_INFO\"",
            "alias=\"RG_NOTHING\"",
        ),
        ("an alias of itself", "alias=\"RgLiftInfo\"", "alias=\"RgLiftInfoEXT\""),
        (
            "an array of no length",
            "<enum>RG_MAX_NAME_SIZE</enum>]</member>",
            "<enum>RG_NONE</enum>]</member><member><type>char</type> <name>a</name>[<enum>RG_NONE</enum>]</member>",
        ),
        ("an open bracket", "depends=\"RG_EXT_lift,", "depends=\"(RG_EXT_lift,"),
    ];
    assert_errors(
        "vulkan_errors",
        "rig.xml",
        edits.map(|(title, from, to)| (title, rig.replacen(from, to, 1))),
    );
}

#[test]
fn damaged_xml() {
    let cases = [
        ("empty", " \n".into()),
        ("no declarations", registry("")),
        ("cut between elements", "<registry>\n<enums>\n<enum name='A' value='1'/>\n".into()),
        ("cut in a tag", "<registry>\n<enums>\n<enum name='A' val".into()),
        ("a web page", "\n<!DOCTYPE html>\n<html lang='en'>".into()),
        ("an archive", "PK\u{3}\u{4}\0\0".into()),
        ("other XML", "<project/>".into()),
        ("two roots", value("1") + "<registry/>"),
        (
            "a merge conflict",
            enums("<<<<<<< HEAD\n<enum name='A' value='1'/>\n=======\n>>>>>>> theirs"),
        ),
        ("the wrong end tag", registry("<enums></enum>")),
        ("a lost bracket", enums("enum name='A' value='1'/>")),
        ("no quotes", enums("<enum name=A value='1'/>")),
        ("an attribute twice", enums("<enum name='A' value='1' value='2'/>")),
        ("a misspelled element", registry(&command("f", "<parm>int <name>x</name></parm>"))),
        ("a misspelled attribute", enums("<enum name='A' valeu='1'/>")),
        (
            "an entity for a file",
            format!("<!DOCTYPE r [<!ENTITY e SYSTEM 'other.txt'>]>\n{}", types(&["&e;"])),
        ),
        (
            "an entity that grows",
            format!("<!DOCTYPE r [<!ENTITY a '1'><!ENTITY b '&a;&a;'>]>\n{}", value("&b;")),
        ),
    ];
    assert_errors("damaged_xml", "kx.xml", cases);
}

#[test]
fn wrong_registries() {
    let two = |a, b| enums(&format!("<enum name='A' {a}/>\n<enum {b}/>"));
    let small_flags = "<types><type>typedef uint32_t <name>flags</name>;</type></types>\n\
                       <enums name='flags'><enum name='A' bitpos='32'/></enums>";
    let aliases = command("f", "<alias name='g'/>") + &command("g", "<alias name='f'/>");
    let cases = [
        ("not a number", value("0xZZ")),
        ("not octal", value("089")),
        ("too large", value("0x10000000000000000")),
        ("too large for its type", enums("<enum name='A' value='0x100000000' type='u'/>")),
        ("overflow", value("2147483647 + 1")),
        ("a shift too far", value("(1 &lt;&lt; 32)")),
        ("division by zero", value("1 / 0")),
        ("an unknown name", value("B + 1")),
        ("bitpos past any type", enums("<enum name='A' bitpos='64'/>")),
        ("bitpos past its type", registry(small_flags)),
        ("two values", two("value='1'", "name='A' value='2'")),
        ("two values, one computed", two("value='1'", "name='A' value='1 + 1'")),
        ("two values, one for an API", two("value='1'", "name='A' value='2' api='kxes'")),
        (
            "a type that some targets lack",
            registry(
                &("<types><type>#ifdef _WIN32\ntypedef int T;\n#endif</type></types>\n".to_owned()
                    + &command("f", "<param>T x</param>")),
            ),
        ),
        ("two types", types(&["typedef int T;", "typedef float T;"])),
        ("two prototypes", registry(&(command("f", "") + &command("f", "<param>int x</param>")))),
        (
            "an undefined command",
            registry(&(command("kxFlush", "") + &feature("<command name='kxFlash'/>"))),
        ),
        ("an undefined constant", registry(&feature("<enum name='A'/>"))),
        ("an undefined alias", registry(&command("f", "<alias name='missing'/>"))),
        ("a cycle of values", two("value='B'", "name='B' alias='A'")),
        ("a cycle of aliases", registry(&aliases)),
        ("a cycle of typedefs", types(&["typedef B *A;", "typedef A B;"])),
        ("a struct in itself", types(&["struct S { struct S inner; };"])),
        ("a void parameter", registry(&command("f", "<param>void x</param><param>int y</param>"))),
        ("a bad version", registry("<feature api='kx' name='KX_1' number='one'/>")),
        (
            "bad dependencies",
            registry("<extensions><extension name='e' depends='a+(b'/></extensions>"),
        ),
    ];
    assert_errors("wrong_registries", "kx.xml", cases);
}

#[test]
fn text_that_is_no_name_never_gets_into_the_ir() {
    let cases = [
        ("code in a name", enums("<enum name='A: u8 = 0; fn f() {} const B' value='1'/>")),
        ("code in a value", value("1; fn f() {}")),
        ("code in a prototype", registry(&command("f() {} fn g", ""))),
        (
            "a path for an extension",
            registry("<extensions><extension name='../../x'/></extensions>"),
        ),
        ("HTML in a group", enums("<enum name='A' value='1' group='&lt;b&gt;'/>")),
        (
            "a doc test in a block",
            registry("<enums name='```&#10;f()'><enum name='A' value='1'/></enums>"),
        ),
        ("a link in a length", registry(&command("f", "<param len='[a](b)'>int *x</param>"))),
    ];
    assert_errors("text_stays_text", "kx.xml", cases);
}

#[test]
fn an_excerpt_has_no_control_characters() {
    let error =
        Spec::parse(&Source::new("kx.h", "int f(\u{9b}2J\u{1b}[2J")).unwrap_err().to_string();
    assert!(error.contains("int f(") && !error.contains(['\u{9b}', '\u{1b}']), "{error:?}");
}

#[test]
fn wrong_headers() {
    let cases = [
        ("an open #if", "#ifndef GUARD\nint f(void);\n"),
        ("a stray #endif", "int f(void);\n#endif\n"),
        ("two #else", "#if 1\n#else\n#else\n#endif\n"),
        ("an empty #if", "#if\n#endif\n"),
        ("#error", "#ifndef READY\n#error it isn't ready\n#endif\n"),
        ("a misspelled directive", "#defien A 1\n"),
        ("an open comment", "int f(void);\n/* the rest"),
        ("cut in a struct", "struct S {\n  int a;\n"),
        ("cut in a prototype", "int f(int a,"),
        ("prose", "This file is not a header.\n"),
        ("not a number", "enum { A = 0xZZ };\n"),
        ("two bodies", "#define A 1\n#define A 2\n"),
        ("two enumerators", "enum { A = 1 };\nenum { A = 2 };\n"),
        ("a cycle of macros", "#define A (B + 1)\n#define B (A + 1)\n"),
        ("too few arguments", "#define F(a, b) a\nint F(f)(void);\n"),
        ("a bad paste", "#define F(a) a ## +\nint F(f);\n"),
        ("an unknown type", "typedef int Handle;\nint f(Handel h);\n"),
        ("an unknown macro", "int EXPORT f(void);\n"),
        ("a negative length", "struct S { char pad[4 - 8]; };\n"),
        ("an opaque value", "struct S;\nvoid f(struct S s);\n"),
        ("a wrong #pragma pack", "#pragma pack(3)\n"),
        ("a pop too many", "#pragma pack(pop)\n"),
        ("a bit-field wider than its type", "struct S { char a : 9; };\n"),
        ("a split word", "int fu\\\nnction(void);\n"),
        ("an include from elsewhere", "#include \"../other.h\"\n"),
    ];
    assert_errors("wrong_headers", "kx.h", cases.map(|(title, text)| (title, text.into())));
}

#[test]
fn wrong_snapshots() {
    const HEAD: &str = r#"{"khronogen_snapshot":1,"api":"kx"}"#;
    let with = |lines: &[&str]| format!("{HEAD}\n{}\n{{\"end\":{{}}}}\n", lines.join("\n"));
    let [a, b] =
        [r#"{"constant":{"name":"A","value":"1"}}"#, r#"{"constant":{"name":"B","value":"1"}}"#];
    let cases = [
        ("other JSON", r#"{"name":"a package"}"#.into()),
        ("a later format", HEAD.replace('1', "99")),
        ("an API in capitals", HEAD.replace("kx", "KX")),
        ("cut at a line", format!("{HEAD}\n{a}\n")),
        ("cut in a line", format!("{HEAD}\n{}", &a[..20])),
        ("twice", with(&[a, a])),
        ("out of order", with(&[b, a])),
        ("an unknown key", with(&[r#"{"header":{"name":"a.h","size":1}}"#])),
        ("code in a name", with(&[&a.replace('A', "A; fn f() {}")])),
        ("a path for a header", with(&[r#"{"header":{"name":"../a.h"}}"#])),
        ("not a value", with(&[&a.replace('1', "0xZZ")])),
        ("too large for its type", with(&[&a.replace('1', "0x80000000")])),
        ("an unknown provider", with(&[r#"{"type":{"name":"T","is":"opaque","by":["KX_1"]}}"#])),
        ("an unknown type", with(&[r#"{"command":{"name":"f","is":"T (void)"}}"#])),
        ("a cycle", with(&[r#"{"type":{"name":"T","is":"typedef T"}}"#])),
    ];
    assert_errors("wrong_snapshots", "snapshot.jsonl", cases);
}

/// Tests run on small stacks, so these also show that no input overflows one.
#[test]
fn inputs_past_the_limits() {
    const MANY: usize = 100_000;
    let chain = |first: &str, count, link: fn(usize, usize) -> String| {
        (1..count).fold(format!("{first}\n"), |text, index| text + &link(index, index - 1) + "\n")
    };
    let cases = [
        ("elements", registry(&"<comment>".repeat(MANY))),
        ("parentheses", value(&"(".repeat(MANY))),
        ("operators", value(&("1 + ".repeat(MANY) + "1"))),
        ("a long name", format!("int {};", "a".repeat(MANY))),
        ("pointers", format!("int {}p;", "*".repeat(MANY))),
        ("declarators", format!("int {}p;", "(".repeat(MANY))),
        ("callbacks", format!("void f{};", "(void (*)".repeat(MANY))),
        ("structs", "struct { ".repeat(MANY)),
        ("an array", "typedef char Huge[SIZE_MAX];".into()),
        ("alignments", "_Alignas(".repeat(MANY)),
        ("parameters", format!("void f({}int);", "int, ".repeat(MANY))),
        ("macro calls", format!("#define F(x) x\n{}1{}", "F(".repeat(100), ")".repeat(100))),
        ("a chain of macros", chain("#define M0 1", 100, |n, m| format!("#define M{n} M{m}"))),
        (
            "a chain of typedefs",
            chain("typedef int T0;", 100, |n, m| format!("typedef T{m} T{n};")),
        ),
        (
            "macros that double",
            chain("#define M0 ;", 60, |n, m| format!("#define M{n} M{m} M{m}")) + "M59",
        ),
        (
            "types that double",
            chain("typedef void F0(void);", 60, |n, m| {
                format!("typedef void F{n}(F{m} *, F{m} *);")
            }),
        ),
        ("tokens", ";".repeat(20 * MANY)),
    ];
    assert_errors("limits", "input", cases);
}

#[test]
fn files_that_cannot_be_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("folder")).unwrap();
    fs::File::create(path("huge.xml")).unwrap().set_len(65 << 20).unwrap();
    fs::write(path("lonely.h"), "#include <cuda.h>\n").unwrap();
    fs::write(path("ping.h"), "#include \"pong.h\"\n").unwrap();
    fs::write(path("pong.h"), "#include \"ping.h\"\n").unwrap();
    fs::write(path("outer.h"), "#include \"inner.h\"\n").unwrap();
    fs::write(path("inner.h"), "\nint f(;\n").unwrap();
    let prefix = path("").display().to_string();
    let message = |name, defines: &[String]| {
        Spec::read(&path(name), defines).unwrap_err().to_string().replace(&prefix, "")
    };
    let names = ["missing.xml", "folder", "huge.xml", "lonely.h", "ping.h", "outer.h"];
    let messages = names.map(|name| (name, message(name, &[])));
    let define = ("a bad -D", message("inner.h", &["=1".into()]));
    assert_golden("files", messages.into_iter().chain([define]));
}

#[test]
fn quirks_of_past_releases_are_warnings() {
    let text = registry(&format!(
        "<types>\n<type>typedef uint8_t <name>cl_half</name> ;</type>\n\
         <type>typedef uint16_t <name>cl_half</name>;</type>\n\
         <type api='kxes'>typedef int32_t <name>Fixed</name>;</type>\n\
         <type>typedef int <name>Fixed</name>;</type>\n</types>\n\
         <enums>\n<enum value='1' name='Reserved for later'/>>\n</enums>\n<notes/>\n{}",
        feature("<type name='Undefined'/>")
    ));
    let spec = Spec::parse(&Source::new("kx.xml", text)).unwrap();
    let mut messages = vec![("snapshot", khronogen_registry::snapshot::write(&spec.registry))];
    messages.extend(spec.warnings.iter().map(|warning| ("warning", warning.to_string())));
    assert_golden("quirks", messages);
}
