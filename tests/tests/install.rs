//! The packages install, and work away from the checkout.

use khronogen_tests::{Need, case, checkout, compile, paths, process, suite};
use std::{
    env::consts::EXE_SUFFIX,
    fs,
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::tempdir;

const PUBLISHED: [&str; 4] =
    ["gpu-bindings", "khronogen", "khronogen-registry", "khronogen-templates"];
const APIS: [&str; 9] = ["opencl", "cuda", "gl", "gles", "egl", "glx", "wgl", "nvrtc", "vulkan"];

suite![
    case!(from_the_packages).needs([Need::Pocl]),
    case!(from_git).needs([Need::Git, Need::Pocl, Need::Mesa, Need::Lavapipe]),
    case!(each_feature_builds_alone),
    case!(the_core_features_run_an_ordinary_program).needs([Need::Pocl, Need::Mesa]),
    case!(the_oldest_rust_builds_every_package).needs([Need::OldestRust]),
];

/// An empty folder with the same path in every run, so that cargo's caches don't grow.
fn fresh_folder(name: &str) -> PathBuf {
    let folder = paths::target().join("scratch").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn from_the_packages() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let mut package = compile::cargo(paths::workspace());
    package.args(["package", "--no-verify", "--allow-dirty", "--target-dir"]).arg(folder);
    process::succeed(package.args(PUBLISHED.map(|name| format!("--package={name}"))));

    let unpacked = |name: &str| folder.join(format!("{name}-{}", env!("CARGO_PKG_VERSION")));
    let mut install = compile::cargo(folder);
    install.args(["install", "--debug", "--root=.", "--path"]).arg(unpacked("khronogen"));
    for name in PUBLISHED {
        let archive = format!("package/{name}-{}.crate", env!("CARGO_PKG_VERSION"));
        process::succeed(Command::new("tar").args(["-xf", &archive]).current_dir(folder));
        for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"] {
            let text = fs::read_to_string(unpacked(name).join(file)).unwrap();
            assert!(text.lines().count() > 3, "{name}/{file}");
        }
        if name.starts_with("khronogen-") {
            install.arg(format!("--config=patch.crates-io.{name}.path={:?}", unpacked(name)));
        }
    }
    process::succeed(&mut install);
    generate_and_run_a_kernel(folder, "saxpy_from_packages");
}

fn from_git() {
    let repository = fresh_folder("install-from-git");
    checkout::repository(&repository, &[]);
    let url = format!("file://{}", repository.display());
    let root = tempdir().unwrap();
    // cargo never looks for changes in a checkout of its own, so would keep an earlier run's libraries.
    let cargo = |arguments: &[&str]| {
        let mut cargo = compile::cargo(&repository);
        cargo.env("CARGO_TARGET_DIR", paths::target().join("scratch/built-from-git"));
        process::succeed(cargo.args(arguments))
    };
    cargo(&[
        "clean",
        "--package=khronogen",
        "--package=khronogen-registry",
        "--package=khronogen-templates",
    ]);
    let root_path = root.path().to_str().unwrap();
    cargo(&["install", "--debug", "--locked", "--root", root_path, "--git", &url, "khronogen"]);
    generate_and_run_a_kernel(root.path(), "saxpy_from_git");

    let readme = fs::read_to_string(repository.join("README.md")).unwrap();
    let block = readme.split("```rust").nth(1).expect("a program in the README");
    let program = block.split_once('\n').unwrap().1.split("```").next().unwrap();
    let project = root.path().join("readme-example");
    process::succeed(compile::cargo(root.path()).args(["new", "readme-example"]));
    fs::write(project.join("src/main.rs"), program).unwrap();
    let add = ["add", "gpu-bindings", "--features=opencl", "--git", &url];
    process::succeed(compile::cargo(&project).args(add));
    process::succeed(compile::cargo(&project).arg("run"));

    let add = ["add", "gpu-bindings", "--features=cuda,egl,gl,vulkan", "--git", &url];
    process::succeed(compile::cargo(&project).args(add));
    for (example, driver) in
        [("gl_triangle", Need::Mesa), ("vk_info", Need::Lavapipe), ("cuda_saxpy", Need::Gpu)]
    {
        fs::copy(
            repository.join(format!("generated/examples/{example}.rs")),
            project.join("src/main.rs"),
        )
        .unwrap();
        let verb = if driver.is_gpu() { "check" } else { "run" };
        process::succeed(compile::cargo(&project).arg(verb).envs(driver.environment()));
    }
}

/// Uses the program that is installed below `root`, in an empty folder.
fn generate_and_run_a_kernel(root: &Path, example: &str) {
    let empty = tempdir().unwrap();
    let mut khronogen = Command::new(root.join(format!("bin/khronogen{EXE_SUFFIX}")));
    process::succeed(khronogen.args(["generate", "opencl", "--out=."]).current_dir(empty.path()));
    let saxpy = fs::read(paths::workspace().join("generated/examples/saxpy.rs")).unwrap();
    compile::write_files(empty.path(), [(format!("examples/{example}.rs"), saxpy)]);
    let run = ["run", "--all-features", "--example", example];
    assert!(
        process::succeed(compile::cargo(empty.path()).args(run)).contains("CL_DEVICE_TYPE_CPU")
    );
}

fn each_feature_builds_alone() {
    let root = paths::workspace().join("generated/src/lib.rs");
    let cores = ["opencl-core", "cuda-core", "gl-core", "gles-core"];
    let mixed = [&cores[..], &["cuda-core", "nvrtc", "gl"], &["trace"], &["opencl-core", "trace"]];
    for features in APIS.chunks(1).chain(cores.chunks(1)).chain([&[][..], &APIS]).chain(mixed) {
        compile::check(&root, features).unwrap_or_else(|errors| panic!("{features:?}\n{errors}"));
    }
}

/// There is no GPU here, so CUDA's is only built.
fn the_core_features_run_an_ordinary_program() {
    for (example, features) in [
        ("saxpy", &["opencl-core"][..]),
        ("gl_scene/main", &["gl-core", "egl"]),
        ("cuda_saxpy", &["cuda-core"]),
    ] {
        let (out, crate_folder) = (tempdir().unwrap(), paths::workspace().join("generated"));
        compile::library(&crate_folder.join("src/lib.rs"), features, out.path());
        let mut rustc =
            compile::rustc(&crate_folder.join(format!("examples/{example}.rs")), &[], out.path());
        process::succeed(rustc.args(["--extern", "gpu_bindings", "-L"]).arg(out.path()));
        if example != "cuda_saxpy" {
            process::succeed(
                Command::new(out.path().join(example.rsplit('/').next().unwrap()))
                    .current_dir(&out),
            );
        }
    }
}

fn the_oldest_rust_builds_every_package() {
    let mut cargo = compile::cargo_of(Need::OldestRust, paths::workspace());
    cargo.args(["check", "--locked", "--all-features"]);
    process::succeed(cargo.args(PUBLISHED.map(|name| format!("--package={name}"))));
}
