//! Headers that come with no overrides: vendors', our own awkward ones, and random ones.

use crate::{
    gcc::Headers,
    platforms::{LINUX_32, WINDOWS_64},
    subject::{Subject, Target},
    testimony,
};
use khronogen::Builder;
use khronogen_registry::{HeaderOptions, Source, Spec, ir, snapshot};
use khronogen_tests::{
    Need::{
        self, CrossRust, CudaHeaders, Gcc, Gcc32, GccArm, HipHeaders, Mingw, OpenClHeaders,
        ToolkitHeaders,
    },
    Test, paths, random_c, rng,
};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// A target, as each of the three compilers knows it.
#[derive(Clone)]
struct Judge {
    name: &'static str,
    ours: ir::Target,
    rust: Target,
    gcc: Vec<String>,
    needs: Vec<Need>,
}

fn judges() -> [Judge; 4] {
    let judge = |name, ours, rust, gcc: &[&str], needs: &[Need]| Judge {
        name,
        ours,
        rust,
        gcc: gcc.iter().map(|it| it.to_string()).collect(),
        needs: needs.into(),
    };
    [
        judge("linux", ir::Target::Linux64, Target::Host, &["gcc"], &[Gcc]),
        judge(
            "windows",
            ir::Target::Windows64,
            WINDOWS_64,
            &["x86_64-w64-mingw32-gcc"],
            &[Mingw, CrossRust],
        ),
        // The x87 unit would compute constants with more digits than their types have.
        judge(
            "linux-32",
            ir::Target::Linux32,
            LINUX_32,
            &["gcc", "-m32", "-msse2", "-mfpmath=sse"],
            &[Gcc32, CrossRust],
        ),
        judge(
            "linux-arm",
            ir::Target::LinuxArm,
            crate::platforms::LINUX_ARM,
            crate::platforms::arm_gcc(),
            &[GccArm, CrossRust],
        ),
    ]
}

/// Whether the header of this file name is the API's.
type IsOwn = fn(&str) -> bool;

/// A header, and what it takes to read it.
struct Input {
    path: PathBuf,
    options: HeaderOptions,
    is_own: IsOwn,
    /// The fewest claims that it yields.
    at_least: usize,
}

pub fn tests() -> Vec<Test> {
    let toolkit = ToolkitHeaders.prefix().join("targets/x86_64-linux/include");
    let is_nvidias: IsOwn = |file| {
        ["cu", "nvrtc", "driver_", "library_", "vector_", "device_", "surface_", "texture_"]
            .iter()
            .any(|it| file.starts_with(it))
    };
    let system = Path::new("/usr/include");
    let vendors: [(_, _, &Path, &[&str], IsOwn, _); 6] = [
        (CudaHeaders, paths::pinned_spec("nvrtc"), system, &[], is_nvidias, 50),
        (ToolkitHeaders, toolkit.join("cublas_api.h"), &toolkit, &[], is_nvidias, 2500),
        (ToolkitHeaders, toolkit.join("cufft.h"), &toolkit, &[], is_nvidias, 2000),
        (ToolkitHeaders, toolkit.join("cuda_runtime_api.h"), &toolkit, &[], is_nvidias, 2500),
        (
            HipHeaders,
            system.join("hip/hiprtc.h"),
            system,
            &["__HIP_PLATFORM_AMD__"],
            |it| it.starts_with("hip"),
            25,
        ),
        (
            OpenClHeaders,
            system.join("CL/cl.h"),
            system,
            &[],
            |it| it == "cl.h" || it.starts_with("cl_"),
            1500,
        ),
    ];
    let mut tests =
        Vec::from_iter(vendors.map(|(need, path, folder, defines, is_own, at_least)| {
            let name = path.file_stem().map_or("nvrtc".into(), |it| it.display().to_string());
            let options = HeaderOptions {
                defines: defines.iter().map(|it| it.to_string()).collect(),
                folders: vec![folder.into()],
            };
            let input = Input { path, options, is_own, at_least };
            let test = Test::new(format!("a_vendors_header_agrees::{name}"), move || {
                assert_eq!(agrees(&name, &input, &judges()[0]), 0, "types are left out");
            });
            test.needs([need, Gcc])
        }));
    for judge in judges() {
        let (name, needs, other) = (judge.name, judge.needs.clone(), judge.clone());
        let both = [
            Test::new(format!("awkward_c_agrees_on::{name}"), move || awkward_c_agrees(&judge)),
            Test::new(format!("random_c_agrees_on::{name}"), move || random_c_agrees(&other)),
        ];
        tests.extend(both.map(|test| test.needs(needs.clone())));
    }
    tests.into_iter().map(|test| test.within("headers")).collect()
}

fn awkward_c_agrees(judge: &Judge) {
    let path = paths::fixture("readers/awkward.h");
    let input = Input {
        path,
        options: HeaderOptions::default(),
        is_own: |it| it == "awkward.h",
        at_least: 140,
    };
    assert_eq!(agrees("awkward", &input, judge), 0, "types are left out");
}

fn random_c_agrees(judge: &Judge) {
    const TYPES: usize = 400;
    let (mut rng, folder) = (rng(), tempfile::tempdir().unwrap());
    let mut text = random_c::DECLARATIONS.to_owned() + &random_c::declarations(&mut rng, TYPES);
    for index in 0..200 {
        let line = format!("#define X{index} ({})\n", random_c::expression(&mut rng, 2));
        let alone = Source::new("one.h", random_c::DECLARATIONS.to_owned() + &line);
        text.extend(Spec::parse(&alone).is_ok().then_some(line));
    }
    let path = folder.path().join("random.h");
    fs::write(&path, text).unwrap();
    let input = Input {
        path,
        options: HeaderOptions::default(),
        is_own: |it| it == "random.h",
        at_least: 2000,
    };
    assert!(agrees("random", &input, judge) < TYPES / 3, "too many types are left out");
}

/// Returns how many types are left out, as compilers disagree on them.
fn agrees(name: &str, input: &Input, judge: &Judge) -> usize {
    let Input { path, options, is_own, at_least } = input;
    let mut registry = Spec::read_with(path, options).unwrap_or_else(|it| panic!("{it}")).registry;
    let stored = Spec::parse(&Source::new("stored", snapshot::write(&registry)));
    assert!(
        stored.unwrap_or_else(|it| panic!("{it}")).registry == registry,
        "a snapshot changes it"
    );
    let builder = Builder::new().spec(path).module("api");
    let builder = options.folders.iter().fold(builder, Builder::include);
    let output = options.defines.iter().fold(builder, Builder::define).generate().unwrap();
    let subject = Subject::of(&format!("{name}-{}", judge.name), "api", output.bindings());

    let mut command = judge.gcc.clone();
    command.extend(options.folders.iter().map(|folder| format!("-I{}", folder.display())));
    command.extend(options.defines.iter().map(|define| format!("-D{define}")));
    let headers = Headers { command, source: format!("#include {path:?}"), is_own: *is_own };
    // These need a type from overrides; and text is no number.
    registry.macros.clear();
    registry.constants.retain(|it| {
        !matches!(it.value, ir::Value::Text(_))
            && it.condition.is_none_or(|on| judge.ours.meets(on))
    });
    let report = output.bindings().source_files().remove("api/left-out.txt").unwrap();
    let sections = report.split("\n\n").filter(|section| section.starts_with("opaque"));
    let mut opaque = Vec::from_iter(sections.flat_map(|it| it.lines().skip(1)).map(str::trim));
    let left_out = opaque.len();
    for def in &registry.types {
        if let ir::TypeKind::Alias(ir::Type::Named(name)) = &def.kind
            && opaque.contains(&&**name)
        {
            opaque.push(&def.name);
        }
    }
    let mut claims = testimony::claims(&headers, &registry);
    claims.retain(|claim| {
        let (kind, about) = claim.key.split_once(' ').unwrap();
        // A Rust alias has the alignment of what it stands for.
        let is_aligned_alias = || {
            let mut name = about;
            while let Some(def @ ir::TypeDef { kind: ir::TypeKind::Alias(ty), .. }) = registry
                .type_defs(name)
                .iter()
                .find(|it| it.condition.is_none_or(|on| judge.ours.meets(on)))
            {
                match ty {
                    ir::Type::Named(inner) if def.align.is_none() => name = inner,
                    _ => return def.align.is_some(),
                }
            }
            false
        };
        !(opaque.contains(&about.split('.').next().unwrap())
            || kind == "align" && is_aligned_alias())
    });
    let mut objections = subject.objections(&claims, judge.rust);
    // Such a field's own offset is judged; its type and its parts are behind the wrapper.
    objections.retain(|_, text| !text.contains("Unaligned<"));
    let source = fs::read_to_string(path).unwrap();
    let shown = objections.iter().take(6).map(|(key, text)| {
        let name = key.split([' ', '.']).nth(1).unwrap();
        let is_its = |line: &&str| {
            line.ends_with(&format!(" {name};")) || line.contains(&format!("define {name} "))
        };
        let at = source.lines().position(|line| is_its(&line)).unwrap_or_default();
        let lines = Vec::from_iter(source.lines().skip(at.saturating_sub(1)).take(2));
        format!("{key}\n{}\n{text}\n", lines.join("\n"))
    });
    assert!(objections.is_empty(), "{} objections\n{}", objections.len(), String::from_iter(shown));
    assert!(claims.len() >= *at_least, "only {} claims", claims.len());
    left_out
}
