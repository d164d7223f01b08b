//! The `khronogen` program.

use clap::{Args, CommandFactory, Parser};
use khronogen::{
    Builder,
    diff::ReportOptions,
    terminal::{self, Outcome},
};
use khronogen_registry::Result;
use std::{mem::ManuallyDrop, path::PathBuf, process::ExitCode};

const ABOUT_SPECS: &str = "\
A SPEC is a file (a registry such as cl.xml, a C header or a snapshot), recognised by its
content, or the name of a built-in one: opencl, cuda, nvrtc, vulkan, gl, gles, egl, glx or wgl.";

const GENERATE_EXAMPLES: &str = concat!(
    "  khronogen generate opencl --out bindings\n",
    "  khronogen generate opencl --api-version 1.2 --extensions cl_khr_gl_sharing --out bindings\n",
    "  khronogen generate gl egl --api gles2 --api-version 3.0 --extensions 'GL_KHR_*' --out gles\n",
    "  khronogen generate include/cudaGL.h -D CUDA_API_PER_THREAD_DEFAULT_STREAM --out cuda-gl\n",
    "  khronogen generate include/cufft.h -I include --module fft --library cufft --out fft\n",
);

const DIFF_EXAMPLES: &str = concat!(
    "  khronogen diff opencl cl.xml\n",
    "  khronogen diff gl gl.xml --api-version 3.3 --profile core --extensions 'GL_KHR_*'\n",
    "  khronogen diff old/cl.xml cl.xml --format markdown --fail-on breaking\n",
);

const EXIT_STATUS: &str =
    "Exit status: 0 done, 1 `diff --fail-on` found what it names, 2 bad input or usage.";

fn epilogue(examples: &[&str]) -> String {
    format!("{ABOUT_SPECS}\n\nExamples:\n{}\n{EXIT_STATUS}", examples.concat())
}

#[derive(Parser)]
#[command(version, about, after_help = epilogue(&[GENERATE_EXAMPLES, DIFF_EXAMPLES]))]
enum Command {
    /// Write a crate of bindings
    #[command(after_help = epilogue(&[GENERATE_EXAMPLES]))]
    Generate(Generate),
    /// Show what changes in the bindings between two versions of a spec
    #[command(after_help = epilogue(&[DIFF_EXAMPLES]))]
    Diff {
        /// The SPEC before
        old: PathBuf,
        /// The SPEC after
        new: PathBuf,
        /// A SPEC that both sides have too, such as a file of additions
        #[arg(long, value_name = "SPEC")]
        with: Vec<PathBuf>,
        #[command(flatten)]
        report: ReportOptions,
        #[command(flatten)]
        shape: Shape,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  khronogen completions bash > khronogen.bash")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
struct Generate {
    /// What to bind; each API becomes a module and a feature
    #[arg(value_name = "SPEC", required = true)]
    specs: Vec<PathBuf>,
    /// The crate's folder; only files that khronogen wrote are replaced or removed
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    out: PathBuf,
    /// The package's name [default: gpu-bindings]
    #[arg(long, value_name = "NAME")]
    crate_name: Option<String>,
    /// A library for the module to open: a file's name, or a bare one such as cublas
    #[arg(long, value_name = "NAME")]
    library: Vec<String>,
    #[command(flatten)]
    shape: Shape,
}

/// What decides the bindings, beside the specs.
#[derive(Args)]
struct Shape {
    /// Leave the typed layer out
    #[arg(long)]
    raw: bool,
    /// Facts of your own, added to the built-in ones
    #[arg(long, value_name = "FILE")]
    overrides: Vec<PathBuf>,
    /// The name of the module and the feature, for a spec of your own
    #[arg(long, value_name = "NAME")]
    module: Option<String>,
    /// Define a macro for C headers
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Add a folder in which #include looks
    #[arg(short = 'I', value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folders: Vec<PathBuf>,
    /// One of the APIs that a registry describes, such as gl or gles2
    #[arg(long, value_name = "NAME", help_heading = "Selection")]
    api: Option<String>,
    /// The newest version to bind [default: the spec's newest]
    #[arg(long, value_name = "V", help_heading = "Selection")]
    api_version: Option<String>,
    /// A profile, such as core or compatibility
    #[arg(long, value_name = "P", help_heading = "Selection")]
    profile: Option<String>,
    /// Names with commas between them, in which * is any text; or `none` [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Selection")]
    extensions: Option<Vec<String>>,
}

impl Shape {
    fn builder(self, specs: Vec<PathBuf>) -> Builder {
        let mut builder = specs.into_iter().fold(Builder::new(), Builder::spec);
        builder = self.overrides.into_iter().fold(builder, Builder::overrides);
        builder = self.defines.into_iter().fold(builder, Builder::define);
        builder = self.folders.into_iter().fold(builder, Builder::include);
        builder = self.module.into_iter().fold(builder, Builder::module);
        builder = self.api.into_iter().fold(builder, Builder::api);
        builder = self.api_version.into_iter().fold(builder, Builder::api_version);
        builder = self.profile.into_iter().fold(builder, Builder::profile);
        builder = self.extensions.into_iter().fold(builder, Builder::extensions);
        if self.raw { builder.raw() } else { builder }
    }
}

fn main() -> ExitCode {
    terminal::finish(match Command::parse() {
        Command::Generate(arguments) => generate(arguments),
        Command::Diff { old, new, with, report, shape } => {
            diff(&shape.builder(with), [&old, &new], &report)
        }
        Command::Completions { shell } => completions(shell),
    })
}

fn generate(arguments: Generate) -> Result<Outcome> {
    let mut builder = arguments.shape.builder(arguments.specs);
    builder = arguments.crate_name.into_iter().fold(builder, Builder::crate_name);
    builder = arguments.library.into_iter().fold(builder, Builder::library);

    // The process ends next, which frees it sooner.
    let output = ManuallyDrop::new(builder.generate()?);
    output.warnings().iter().for_each(terminal::report);
    let summary = output.write_crate(&arguments.out)?;
    let apis = output.apis().collect::<Vec<_>>().join(", ");
    terminal::status(format_args!("Generated {apis} in {}: {summary}", arguments.out.display()));
    output.bindings().coverage.iter().for_each(|it| terminal::status(format_args!("Bound {it}")));
    Ok(Outcome::Done)
}

fn diff(builder: &Builder, [old, new]: [&PathBuf; 2], report: &ReportOptions) -> Result<Outcome> {
    let diff = builder.diff(old, new)?;
    for (api, count) in diff.unseen() {
        terminal::status(format_args!("Changes to {api} outside the selection: {count}"));
    }
    report.print(&diff)
}

fn completions(shell: clap_complete::Shell) -> Result<Outcome> {
    // Into memory, since clap_complete panics if it can't write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), env!("CARGO_BIN_NAME"), &mut script);
    terminal::print(&String::from_utf8_lossy(&script))?;
    Ok(Outcome::Done)
}
