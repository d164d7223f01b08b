//! A header of the user's own, with no overrides.

use crate::{Files, check, command, defines, generate, stderr, text};
use khronogen_tests::{Need, Test, case, compile, golden, paths, process};
use std::{fs, process::Command};

pub fn tests() -> Vec<Test> {
    vec![
        case!(no_two_names_meet),
        case!(what_rust_lacks_is_left_out_with_its_reason),
        case!(a_header_refuses_the_targets_that_it_is_not_for),
        case!(includes_are_found_as_a_compiler_finds_them),
        case!(a_library_is_opened_and_called).needs([Need::Gcc]),
        case!(options_that_fit_no_spec_are_errors),
        case!(nvrtc_joins_cuda_where_both_are_whole),
    ]
}

fn of_fixture(name: &str) -> Files {
    generate(&[text(&paths::fixture(&format!("readers/{name}"))), "--module", "tank"])
}

fn no_two_names_meet() {
    let program = "use tank::sys;
        pub fn fields(it: sys::Tank, bits: &mut sys::Bits) -> [i32; 7] {
            bits.set_low_(1);
            [it.self__, it.self_, it.anon0, it.anon0_.inner, it._align5, bits.set_low(), bits.clone_()]
        }
        const _: (sys::A_b_c, sys::A_b_c_, sys::Command_, sys::Align16_) = unsafe { std::mem::zeroed() };
        const _: [(); 4] = [(); size_of::<sys::Level>()];
        const _: [(); 2] = [(); size_of::<sys::TankMode>()];
        const _: (sys::enum_TankMode_, i32) = (sys::TANK_MODE_B, sys::COUNT_);
        const _: sys::Handle = std::ptr::null_mut::<sys::struct_Handle>();
        const _: sys::Cursor = std::ptr::null_mut::<sys::Cursor_struct>();
        const _: [tank::TankResult2; 2] = [tank::TankResult2::OK, tank::TankResult2::TANK_RESULT_OK_];
        pub const OPEN: unsafe fn(&sys::Commands, i32, i32, i32) -> i32 = sys::Commands::open_;";
    let files = of_fixture("names.h");
    check(&files, &["tank"], program);
    assert!(files["src/tank/sys/names.rs"].contains("(Command::open_, c\"open\")"));
}

fn what_rust_lacks_is_left_out_with_its_reason() {
    let files = of_fixture("beyond_rust.h");
    golden::assert_file("readers/beyond_rust.txt", &files["src/tank/left-out.txt"]);
    let program = r#"use tank::sys;
        const _: () = assert!(sys::DEPTH == 12 && sys::TWICE == 24 && sys::RATIO == 0.5 && sys::IS_ON);
        const _: () = assert!(matches!(sys::ESCAPE.to_bytes(), b"\x1b[") && matches!(sys::GREETING.to_bytes(), b"hi"));
        const _: u8 = sys::WRAPPED - 44;
        pub fn log(it: sys::Hooks) -> bool { it.log.is_null() }"#;
    check(&files, &["tank"], program);
    assert!(["tankPoint", "tankPrint", "tankOld"].iter().all(|name| defines(&files, name)));
    assert!(files["src/tank/sys/names.rs"].contains("(Command::tankOld, c\"tankNew\")"));
}

fn a_header_refuses_the_targets_that_it_is_not_for() {
    let folder = tempfile::tempdir().unwrap();
    let (header, out) = (folder.path().join("tank.h"), folder.path().join("out"));
    fs::write(&header, "#ifdef __APPLE__\n#error not here\n#endif\nint tankFill(void);").unwrap();
    let warning = stderr(&mut command(&[&header], &out), 0);
    assert!(warning.contains("no bindings for Apple") && warning.contains("tank.h:2"), "{warning}");
    let module = fs::read_to_string(out.join("src/tank/mod.rs")).unwrap();
    // There, `extern "system"` is not C's convention.
    for target in ["target_vendor = \"apple\"", "all(windows, target_pointer_width = \"32\")"] {
        assert!(module.contains(&format!("#[cfg({target})]\ncompile_error!")), "{module}");
    }
}

fn includes_are_found_as_a_compiler_finds_them() {
    let folder = tempfile::tempdir().unwrap();
    let headers = [
        (
            "own/tank.h",
            "#include <stdio.h>\n#include \"a.h\"\n#include <b.h>\n#include <deep/c.h>\nint tankDump(FILE *to);",
        ),
        ("own/a.h", "#define A_BESIDE 1"),
        ("own/b.h", "#define B_BESIDE 1"),
        ("sdk/a.h", "#define A_GIVEN 1"),
        ("sdk/b.h", "#pragma once\nenum { B_GIVEN };"),
        ("sdk/deep/c.h", "#include \"../b.h\"\n#define C_GIVEN 1"),
        ("sdk/stdio.h", "int printf_of_the_host(void);"),
        ("outside.h", "#define OUTSIDE 1"),
        ("own/stray.h", "#include \"../outside.h\""),
    ];
    compile::write_files(folder.path(), headers);
    let [header, stray, sdk, out] =
        ["own/tank.h", "own/stray.h", "sdk", "out"].map(|it| folder.path().join(it));
    let files = generate(&[text(&header), "-I", text(&sdk)]);
    let names =
        ["A_BESIDE", "B_BESIDE", "A_GIVEN", "B_GIVEN", "C_GIVEN", "printf_of_the_host", "tankDump"];
    assert_eq!(
        names.map(|name| defines(&files, name)),
        [true, false, false, true, true, false, true]
    );
    assert!(stderr(&mut command(&[&header], &out), 2).contains("give its folder with `-I`"));
    assert!(stderr(&mut command(&[&stray], &out), 2).contains("only files in or below"));
}

fn a_library_is_opened_and_called() {
    const HEADER: &str = "typedef enum { tankStatusFine, tankStatusLeaking = 7 } tankStatus_t;
        typedef struct { float level; int valve : 5; unsigned char tag : 3; } TankState;
        typedef struct __attribute__((packed)) { char unit; double depth; } TankDepth;
        tankStatus_t tankFill(TankState *state, TankState add, TankDepth depth);";
    const LIBRARY: &str = "#include \"tank.h\"
        tankStatus_t tankFill(TankState *state, TankState add, TankDepth depth) {
            state->level = add.level + depth.depth;
            state->valve = add.valve - 1;
            return add.tag == 5 && depth.unit == 'm' ? tankStatusLeaking : tankStatusFine;
        }";
    const PROGRAM: &str = "fn main() {
        use fuel::{Status, sys};
        let (mut state, mut add) = (sys::TankState::default(), sys::TankState::default());
        add.level = 1.5;
        add.set_valve(-9);
        add.set_tag(8 + 5);
        let depth = sys::TankDepth { unit: b'm' as _, depth: 2.0 };
        let status = unsafe { sys::Commands::open().unwrap().tankFill(&mut state, add, depth) };
        assert_eq!(Status::from_raw(status), Status::LEAKING);
        println!(\"{} {} {}\", Status::from_raw(status), state.level, state.valve());
    }";
    let folder = tempfile::tempdir().unwrap();
    compile::write_files(folder.path(), [("tank.h", HEADER), ("tank.c", LIBRARY)]);
    process::succeed(Command::new("gcc").current_dir(&folder).args([
        "-shared",
        "-fPIC",
        "tank.c",
        "-olibtank.so",
    ]));
    let builder = khronogen::Builder::new().spec(folder.path().join("tank.h")).module("fuel");
    let output = builder.library("absent").library("tank").generate().unwrap();
    assert!(output.warnings().is_empty());
    let main = folder.path().join("main.rs");
    fs::write(&main, output.bindings().single_file() + PROGRAM).unwrap();
    process::succeed(&mut compile::rustc(&main, &[], folder.path()));
    let printed = process::succeed(
        Command::new(folder.path().join("main")).env("LD_LIBRARY_PATH", folder.path()),
    );
    assert_eq!(printed, "tankStatusLeaking 3.5 -10\n");
}

fn options_that_fit_no_spec_are_errors() {
    let (out, header) = (tempfile::tempdir().unwrap(), paths::fixture("readers/names.h"));
    for (arguments, words) in [
        (&["egl", "-I", "."][..], "`-I` has no effect"),
        (&[text(&header), "-I", "nowhere"], "is not a folder"),
        (&[text(&header), "--module", "my-tank"], "cannot be a module's name"),
        (&[text(&header), "--module", "type"], "cannot have a module"),
        (&["egl", "gl", "--library", "x"], "for one spec"),
    ] {
        let error = stderr(&mut command(arguments, out.path()), 2);
        assert!(error.contains(words), "{error}");
    }
}

fn nvrtc_joins_cuda_where_both_are_whole() {
    let has_bridge = |files: &Files| files.contains_key("src/cuda/compile.rs");
    assert!(!has_bridge(&generate(&["cuda"])));
    let folder = tempfile::tempdir().unwrap();
    let with = |overrides: &str| {
        let path = folder.path().join("mine.toml");
        fs::write(&path, overrides).unwrap();
        generate(&["cuda", "nvrtc", "--overrides", text(&path)])
    };
    assert!(!has_bridge(&with("unit = 'nvrtc'\napi.module = 'rtc'")));
    let files = with("names.CUcontext = 'Ctx'\nnames.nvrtcProgram = 'Job'");
    check(
        &files,
        &["cuda", "nvrtc"],
        "pub fn f(it: cuda::Ctx) -> bool { it.compile(\"\").is_ok() }",
    );
    check(&files, &["cuda"], "");
    check(&files, &["nvrtc"], "");
}
