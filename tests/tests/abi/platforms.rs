//! The checked-in crate on other targets. docs/platforms.md has the outcome.

use crate::{
    assert_agrees, cuda, gl, opencl,
    subject::{Subject, Target},
};
use khronogen_tests::{
    Need::{self, CrossRust, CudaHeaders, Gcc32, GccArm, GlHeaders, Mingw, OpenClHeaders},
    Test, case, compile,
    foreign::Machine,
    paths, process,
};

pub const LINUX_32: Target = Target::FromSource("i686-unknown-linux-gnu");
pub const LINUX_ARM: Target = Target::Installed("aarch64-unknown-linux-gnu");
const WINDOWS_32: Target = Target::FromSource("i686-pc-windows-msvc");
pub const WINDOWS_64: Target = Target::Installed("x86_64-pc-windows-msvc");

/// The targets for which there is a C compiler.
pub fn judged() -> [(&'static str, Target, &'static [&'static str], Need); 4] {
    [
        ("linux-32", LINUX_32, &["gcc", "-m32"], Gcc32),
        ("linux-arm", LINUX_ARM, arm_gcc(), GccArm),
        ("windows-32", WINDOWS_32, &["i686-w64-mingw32-gcc"], Mingw),
        ("windows-64", WINDOWS_64, &["x86_64-w64-mingw32-gcc"], Mingw),
    ]
}

pub fn arm_gcc() -> &'static [&'static str] {
    Vec::from_iter(Machine::Arm.compiler().into_iter().map(|word| &*word.leak())).leak()
}

/// The targets for which rustc checks all features together.
const TYPE_CHECKED: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];

pub fn tests() -> Vec<Test> {
    let mut tests = vec![
        case!(cuda_is_refused_on_32_bits),
        case!(cuda_agrees_on_arm).needs([GccArm, CudaHeaders, GlHeaders]),
        case!(cuda_agrees_on_windows).needs([Mingw, CudaHeaders]),
    ];
    tests.extend(judged().map(|(name, target, compiler, need)| {
        Test::new(format!("khronos_agrees_on::{name}"), move || agrees(name, target, compiler))
            .needs([need, OpenClHeaders, GlHeaders])
    }));
    tests
        .extend(TYPE_CHECKED.map(|t| Test::new(format!("type_checks_on::{t}"), || type_checks(t))));
    tests.into_iter().map(|test| test.within("platforms").needs([CrossRust])).collect()
}

fn agrees(platform: &str, target: Target, compiler: &[&str]) {
    let subject = |api| Subject::checked_in(&format!("{api}-{platform}"), api);
    assert_agrees(&subject("opencl"), &opencl::claims(compiler), target, 1700);
    assert_agrees(&subject("egl"), &gl::egl_claims(compiler), target, 850);
    let window_system = if platform.starts_with("windows") { "wgl" } else { "glx" };
    for (api, at_least) in [("gl", 2100), (window_system, 400)] {
        assert_agrees(&subject(api), &gl::claims_for(api, compiler), target, at_least);
    }
}

fn cuda_agrees_on_arm() {
    assert_agrees(
        &Subject::checked_in("cuda-arm", "cuda"),
        &cuda::claims(arm_gcc()),
        LINUX_ARM,
        3000,
    );
}

fn cuda_agrees_on_windows() {
    let claims = cuda::claims(&["x86_64-w64-mingw32-gcc"]);
    assert!(claims.iter().any(|claim| claim.key == "signature cuWGLGetDevice"));
    assert_agrees(&Subject::checked_in("cuda-windows", "cuda"), &claims, WINDOWS_64, 3000);
}

fn cuda_is_refused_on_32_bits() {
    let mut cargo = Subject::checked_in("cuda-32", "cuda").cargo("check", "lib.rs", "", LINUX_32);
    let refusal = process::attempt(&mut cargo).unwrap_err();
    assert!(refusal.contains("64-bit") && refusal.contains("due to 1 previous error"), "{refusal}");
}

fn type_checks(triple: &str) {
    let mut cargo = compile::cargo_of(CrossRust, paths::workspace());
    cargo.args(["check", "--package=gpu-bindings", "--all-features", "--target", triple]);
    let output = process::output(&mut cargo);
    let report = process::describe(&output);
    assert!(output.status.success() && !report.contains("warning"), "{report}");
}
