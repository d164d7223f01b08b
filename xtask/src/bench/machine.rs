//! What the benchmarks need from the machine that they run on.

use crate::{pin::Pin, process, test::provide, workspace::Workspace};
use anyhow::{Context, Result};
use khronogen_tests::Need;
use std::{
    collections::BTreeSet,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
};

/// GNU time, which reports the CPU time and peak memory of a whole tree of processes.
pub const TIME: &str = "/usr/bin/time";

const NEEDS: [Need; 7] = [
    Need::Gcc,
    Need::GlHeaders,
    Need::Lavapipe,
    Need::Mesa,
    Need::OpenClHeaders,
    Need::Pip,
    Need::Pocl,
];

/// A machine that is ready to run the benchmarks.
pub struct Machine {
    /// The checkout.
    pub workspace: Workspace,
    /// The variables that choose the drivers, and bindgen's libclang.
    pub environment: Vec<(&'static str, OsString)>,
    /// Whether CUDA is a real driver, not tests/bench/cuda/driver.c.
    pub has_gpu: bool,
}

impl Machine {
    /// Installs and downloads what is missing.
    pub fn prepare(workspace: &Workspace) -> Result<Self> {
        provide::needs(
            workspace,
            &[&NEEDS[..], &[Need::Nvrtc, Need::ToolkitHeaders, Need::VulkanHeaders]].concat(),
        );
        if !Path::new(TIME).exists() || libclang_folder().is_err() {
            provide::from_system(&["clang", "libclang-dev", "time"])?;
        }
        let drivers = NEEDS.iter().flat_map(|need| need.environment());
        let mut machine = Self {
            workspace: workspace.clone(),
            environment: drivers.map(|(variable, value)| (variable, value.into())).collect(),
            has_gpu: Need::Gpu.is_met(),
        };
        // This also drops the folders that cargo adds, which would slow each search for a library.
        let libraries = if machine.has_gpu { PathBuf::new() } else { machine.build_libcuda()? };
        machine.environment.extend([
            ("LD_LIBRARY_PATH", libraries.into()),
            ("LIBCLANG_PATH", libclang_folder()?.into()),
            ("CL_XML", machine.pinned_spec("opencl")?.into()),
            // A crate from a registry is not built incrementally or linted; one from a path is.
            ("CARGO_INCREMENTAL", "0".into()),
            ("RUSTFLAGS", "--cap-lints=allow".into()),
        ]);
        process::output(Command::new(env!("CARGO")).arg("fetch").current_dir(machine.sources()))?;
        Ok(machine)
    }

    /// The workspace of the programs that are timed.
    pub fn sources(&self) -> PathBuf {
        self.workspace.root.join("tests/bench")
    }

    /// A path among the benchmarks' output.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.workspace.target().join("bench").join(name)
    }

    /// `program`, to run in the checkout with the machine's variables.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.workspace.root).envs(self.environment.iter().cloned());
        command
    }

    /// Builds a package of the workspace in `folder` for release, among the benchmarks' output.
    pub fn build(&self, folder: &Path, package: &str) -> Result<()> {
        let mut cargo = self.command(env!("CARGO").as_ref());
        cargo.current_dir(folder).args(["build", "--release", "--package", package]);
        process::output(cargo.arg("--target-dir").arg(self.scratch(""))).map(drop)
    }

    /// The pinned spec of `api`.
    pub fn pinned_spec(&self, api: &str) -> Result<PathBuf> {
        let pin = Pin::read(&self.workspace, api)?;
        pin.fetch(&self.workspace, &pin.pinned)
    }

    /// The oldest release of the spec of `api` that the pin lists, and its path.
    pub fn oldest_spec(&self, api: &str) -> Result<(String, PathBuf)> {
        let pin = Pin::read(&self.workspace, api)?;
        let revision = pin.releases.keys().next().context("a pin without releases")?;
        Ok((revision.clone(), pin.fetch(&self.workspace, revision)?))
    }

    /// A line that says what the figures were measured on.
    pub fn describe(&self) -> Result<String> {
        let cpus = fs::read_to_string("/proc/cpuinfo")?;
        let model = cpus.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
        Ok(format!(
            "{} cores of {}; {}. Medians; the ratio is theirs over ours.\n",
            thread::available_parallelism()?,
            model.map_or("an unknown processor", |(_, name)| name),
            process::output(Command::new("rustc").arg("--version"))?.trim(),
        ))
    }

    /// Builds the stand-in for libcuda, and returns its folder.
    fn build_libcuda(&self) -> Result<PathBuf> {
        let header = fs::read_to_string(self.pinned_spec("cuda")?.with_file_name("cuda.h"))?;
        let words = header.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let names: BTreeSet<&str> = words.filter(|word| word.starts_with("cu")).collect();
        let stub = |name| format!("__attribute__((weak)) int {name}(void) {{ return 0; }}\n");

        let folder = self.scratch("libcuda");
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("stubs.c"), names.into_iter().map(stub).collect::<String>())?;
        let mut gcc = Command::new("gcc");
        gcc.current_dir(&folder).args(["-shared", "-fPIC", "-o", "libcuda.so.1", "stubs.c"]);
        process::output(gcc.arg(self.sources().join("cuda/driver.c")))?;
        // NVIDIA's driver is installed under both names, and cudarc tries this one first.
        fs::copy(folder.join("libcuda.so.1"), folder.join("libcuda.so"))?;
        Ok(folder)
    }
}

/// The libclang that matches `clang`. With another, bindgen misses the standard headers.
fn libclang_folder() -> Result<PathBuf> {
    let resources = process::output(Command::new("clang").arg("-print-resource-dir"))?;
    let mut folders = Path::new(resources.trim()).ancestors();
    Ok(folders.find(|folder| folder.join("libclang.so").exists()).context("no libclang.so")?.into())
}
