//! Asking a C compiler about headers. Nothing that it builds is run, so any target will do.

use crate::{claim::Number, dwarf::Entries};
use khronogen_tests::process;
use object::{Object, ObjectSection};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
    process::Command,
};

/// The prefix of the variables that point to the headers' functions.
pub const POINTER_TO: &str = "pointer_to_";

/// Stores any constant expression as its kind, its bits and its value as a `double`.
const PROBE: &str = r#"
#define IF(kind, x) __builtin_choose_expr(__builtin_classify_type(x) == kind, (x), 0)
#define PROBE(x) { __builtin_classify_type(x), IF(1, x) < 0, \
    IF(1, x) | (unsigned long long) (__UINTPTR_TYPE__) IF(5, x), IF(8, x) },
struct { int kind, is_negative; unsigned long long bits; double real; }
probes[] __attribute__((section(".probes"))) = {
"#;

/// Some headers, as one compiler reads them.
#[derive(Debug, Clone)]
pub struct Headers {
    /// The compiler and its options.
    pub command: Vec<String>,
    /// The `#define`s and `#include`s.
    pub source: String,
    /// Whether the header of this file name is the API's, not the system's.
    pub is_own: fn(&str) -> bool,
}

impl Headers {
    /// The macros that the API's headers leave defined.
    pub fn macros(&self) -> BTreeSet<String> {
        let (mut macros, mut is_own) = (BTreeSet::new(), false);
        for line in String::from_utf8_lossy(&self.compile("", &["-E", "-dD"])).lines() {
            let mut words = line.split([' ', '(']);
            match (words.next(), words.next()) {
                (Some("#"), _) => is_own = line.split('"').nth(1).is_some_and(|p| self.owns(p)),
                (Some("#define"), Some(name)) if is_own => _ = macros.insert(name.to_owned()),
                (Some("#undef"), Some(name)) => _ = macros.remove(name),
                _ => {}
            }
        }
        macros
    }

    /// The symbols of the external functions that the API's headers declare.
    pub fn functions(&self) -> BTreeSet<String> {
        let list = tempfile::NamedTempFile::new().unwrap();
        self.compile("", &["-S", "-aux-info", list.path().to_str().unwrap()]);
        // Such as `/* /usr/include/CL/cl.h:950:NC */ extern void *clSVMAlloc (cl_context, …);`
        let function = |line: &str| {
            let (place, declaration) = line.strip_prefix("/* ")?.split_once(" */ extern ")?;
            let (end, _) = declaration
                .match_indices(" (")
                .find(|it| !declaration[it.0..].starts_with(" (*"))?;
            let name = declaration[..end].rsplit([' ', '*']).next()?;
            self.owns(place.rsplitn(3, ':').last()?).then(|| name.to_owned())
        };
        fs::read_to_string(list).unwrap().lines().filter_map(function).collect()
    }

    /// What the preprocessor makes of each name.
    pub fn expand<'a>(&self, names: impl Iterator<Item = &'a str>) -> BTreeMap<String, String> {
        let lines: String = names.map(|name| format!("@\"{name}\" {name}\n")).collect();
        let output = String::from_utf8_lossy(&self.compile(&lines, &["-E", "-P"])).into_owned();
        let pairs = output.split("@\"").skip(1).filter_map(|pair| pair.split_once('"'));
        pairs.map(|(name, expansion)| (name.into(), expansion.trim().into())).collect()
    }

    /// Every type, and a variable that points to each of `functions`.
    pub fn types(&self, functions: &BTreeSet<String>) -> Entries {
        let pointer = |name| format!("__typeof__({name}) *{POINTER_TO}{name};\n");
        let code: String = functions.iter().map(pointer).collect();
        // Linking resolves the references within the debug information.
        let options = ["-g", "-fno-eliminate-unused-debug-types", "-shared", "-nostdlib"];
        Entries::read(&self.compile(&code, &options)).unwrap()
    }

    /// The value of each constant expression.
    pub fn evaluate(&self, expressions: &[String]) -> Vec<Number> {
        let probes: String = expressions.iter().map(|text| format!("PROBE({text})\n")).collect();
        let object = self.compile(&format!("{PROBE}{probes}}};"), &["-c"]);
        let object = object::File::parse(object.as_slice()).unwrap();
        let data = object.section_by_name(".probes").unwrap().data().unwrap();
        let number = |probe: &[[u8; 8]]| {
            let (kind, is_negative) = (probe[0][0], probe[0][4] == 1);
            match kind {
                1 if is_negative => Number::Integer(i64::from_le_bytes(probe[1]).into()),
                1 => Number::Integer(u64::from_le_bytes(probe[1]).into()),
                5 => Number::Address(u64::from_le_bytes(probe[1])),
                8 => Number::Real(f64::from_le_bytes(probe[2])),
                _ => panic!("gcc's type class {kind} is not a number"),
            }
        };
        data.as_chunks().0.chunks(3).take(expressions.len()).map(number).collect()
    }

    /// Whether the header at `path` is the API's.
    pub fn owns(&self, path: &str) -> bool {
        Path::new(path).file_name().and_then(|name| name.to_str()).is_some_and(self.is_own)
    }

    fn compile(&self, code: &str, options: &[&str]) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("in.c"), format!("{}\n{code}\n", self.source)).unwrap();
        let mut gcc = Command::new(&self.command[0]);
        gcc.current_dir(&folder).args(&self.command[1..]).args(options);
        process::succeed(gcc.args(["-w", "in.c", "-o", "out.bin"]));
        fs::read(folder.path().join("out.bin")).unwrap()
    }
}
