//! Other kinds of Linux, on which this machine can run the tests of the mock drivers.

use crate::{Need, compile, paths, process};
use std::{env, ffi::OsStr, process::Command};

/// Tells a test program which of them it was built for.
const VARIABLE: &str = "KHRONOGEN_MACHINE";

/// One of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Machine {
    /// 32-bit x86, which runs as it is.
    X86,
    /// AArch64, under qemu.
    Arm,
}

impl Machine {
    /// The one that this program was built for by [`cargo`](Self::cargo).
    pub fn current() -> Option<Self> {
        let triple = env::var(VARIABLE).ok()?;
        [Self::X86, Self::Arm].into_iter().find(|it| it.triple() == triple)
    }

    /// Rust's name for it.
    pub fn triple(self) -> &'static str {
        match self {
            Self::X86 => "i686-unknown-linux-gnu",
            Self::Arm => "aarch64-unknown-linux-gnu",
        }
    }

    /// What it takes.
    pub fn needs(self) -> &'static [Need] {
        match self {
            Self::X86 => &[Need::CrossRust, Need::Gcc32],
            Self::Arm => &[Need::CrossRust, Need::GccArm, Need::Qemu],
        }
    }

    /// Its C compiler, with the arguments that choose it.
    pub fn compiler(self) -> Vec<String> {
        match self {
            Self::X86 => vec!["gcc".into(), "-m32".into()],
            Self::Arm => {
                let gcc = Need::GccArm.prefix().join("bin/aarch64-conda-linux-gnu-gcc");
                vec![gcc.display().to_string(), "-std=gnu11".into()]
            }
        }
    }

    /// `cargo test` for it, in the workspace.
    pub fn cargo(self) -> Command {
        let mut cargo = compile::cargo_of(Need::CrossRust, paths::workspace());
        // It builds in a folder of its own; the variable tells the tests where their tools are.
        let target =
            paths::target().join(Need::CrossRust.name()).join(format!("{self:?}").to_lowercase());
        cargo.env("CARGO_TARGET_DIR", paths::target()).env(VARIABLE, self.triple());
        cargo.args(["test", "--locked", "--target", self.triple(), "--target-dir"]).arg(target);
        let key = format!("--config=target.{}", self.triple());
        cargo
            .arg(format!("{key}.linker={:?}", self.compiler()[0]))
            .arg("--config=profile.dev.debug=false");
        match self {
            Self::X86 => cargo.arg("-Zbuild-std").env("RUSTC_BOOTSTRAP", "1"),
            Self::Arm => {
                let root = Need::GccArm.prefix().join("aarch64-conda-linux-gnu");
                let mut gcc = Command::new(&self.compiler()[0]);
                let runtime = process::succeed(gcc.arg("-print-file-name=libgcc_s.so.1"));
                cargo.env(
                    "QEMU_SET_ENV",
                    format!("LD_LIBRARY_PATH={}", runtime.trim().trim_end_matches("libgcc_s.so.1")),
                );
                cargo
                    .arg(format!("{key}.runner={QEMU:?}"))
                    .env("QEMU_LD_PREFIX", root.join("sysroot"))
            }
        };
        cargo
    }
}

pub(crate) const QEMU: &str = "qemu-aarch64";

/// The C compiler for what this program loads.
pub fn gcc() -> Command {
    let words = Machine::current().map_or(vec!["gcc".into()], Machine::compiler);
    let mut gcc = Command::new(&words[0]);
    // Khronos's headers serve every target, but a cross compiler doesn't look for them there.
    gcc.args(&words[1..]).args(["-idirafter", "/usr/include"]);
    gcc
}

/// Runs a program that was built as this one was.
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    if Machine::current() != Some(Machine::Arm) {
        return Command::new(program);
    }
    let mut qemu = Command::new(QEMU);
    qemu.arg(program);
    qemu
}
