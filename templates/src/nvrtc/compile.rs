//! From source to PTX and a cubin, with no handle to look after.

use super::support::convert::{text_at, text_in};
use super::{ErrorKind, Program, Result, invalid, refusal, sys::Command};
use std::ffi::c_char;

/// CUDA C++, with all that compiling it takes.
///
/// # Example
/// ```no_run
/// # fn example() -> gpu_bindings::nvrtc::Result<()> {
/// let compiled = gpu_bindings::nvrtc::Source::new("
///     #include \"gain.h\"
///     template <class T> __global__ void scale(T *x) { x[threadIdx.x] *= GAIN; }")
///     .header("gain.h", "#define GAIN 3")
///     .option("--use_fast_math")
///     .name_expression("scale<float>")
///     .compile()?;
/// assert!(compiled.ptx().contains(compiled.lowered_name("scale<float>").unwrap()));
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Source {
    text: String,
    name: String,
    options: Vec<String>,
    header_names: Vec<String>,
    headers: Vec<String>,
    expressions: Vec<String>,
}

/// What the compiler made of a [`Source`].
#[derive(Debug, Clone)]
pub struct Compiled {
    ptx: String,
    cubin: Vec<u8>,
    log: String,
    lowered: Vec<(String, String)>,
}

impl Source {
    /// `text`, with no options.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: without_mark(text.into()), name: "source.cu".to_owned(), ..Self::default() }
    }

    /// The file's name in the log, and in `__FILE__`.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Adds one of NVRTC's options, such as `-DN=4` or `--std=c++20`.
    pub fn option(mut self, option: impl Into<String>) -> Self {
        self.options.push(option.into());
        self
    }

    /// Lets `#include` find `text` as `name`.
    pub fn header(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.header_names.push(name.into());
        self.headers.push(without_mark(text.into()));
        self
    }

    /// Instantiates a kernel, such as `scale<float>`, and keeps its symbol. A variable is `&name`.
    pub fn name_expression(mut self, expression: impl Into<String>) -> Self {
        self.expressions.push(expression.into());
        self
    }

    /// Compiles for a GPU of this compute capability, unless an option names an architecture.
    /// There is a cubin if this NVRTC knows that GPU, and else PTX for an older one.
    pub fn compile_for(&self, major: i32, minor: i32) -> Result<Compiled> {
        let names_one = |it: &String| {
            it.trim_start_matches('-').starts_with("arch") || it.contains("-gpu-architecture")
        };
        if self.options.iter().any(names_one) {
            return self.compile();
        }
        let wanted = major.saturating_mul(10).saturating_add(minor);
        match architectures()?.into_iter().filter(|&it| it <= wanted).max() {
            Some(older) if older < wanted => {
                self.compile_with(Some(&format!("-arch=compute_{older}")))
            }
            Some(_) => self.compile_with(Some(&format!("-arch=sm_{wanted}"))),
            None => {
                let why = format!(
                    "this NVRTC has dropped compute capability {major}.{minor}; use an older one"
                );
                Err(refusal(Command::nvrtcCompileProgram, ErrorKind::Unsupported, why))
            }
        }
    }

    /// Compiles with the options as they are. An error has the compiler's
    /// [`build_log`](super::CallError::build_log).
    #[doc(alias = "nvrtcCompileProgram")]
    pub fn compile(&self) -> Result<Compiled> {
        self.compile_with(None)
    }

    fn compile_with(&self, architecture: Option<&str>) -> Result<Compiled> {
        let (headers, names) = (texts(&self.headers), texts(&self.header_names));
        let owned = Owned(super::create_program(&self.text, &self.name, &headers, &names)?);
        let (program, mut options) = (&owned.0, texts(&self.options));
        options.extend(architecture);
        // SAFETY: the program lives until `owned` is dropped, and no other thread has it. Each
        // output gets the room that it asks for.
        unsafe {
            self.expressions.iter().try_for_each(|it| program.add_name_expression(it))?;
            let outcome = program.compile(&options);
            let log = text_in(&read(program.log_size()?, |to| program.log(to))?);
            outcome.map_err(|error| error.with_log(log.clone()))?;
            if program.ptx_size()? <= 1 && program.cubin_size()? == 0 {
                let why =
                    "these options give neither PTX nor a cubin; `Program` has the other outputs";
                return Err(invalid(Command::nvrtcCompileProgram, why.to_owned()));
            }
            let lower = |it: &String| Result::Ok((it.clone(), text_at(program.lowered_name(it)?)));
            Ok(Compiled {
                ptx: text_in(&read(program.ptx_size()?, |to| program.ptx(to))?),
                cubin: read(program.cubin_size()?, |to| program.cubin(to))?,
                lowered: self.expressions.iter().map(lower).collect::<Result<_>>()?,
                log,
            })
        }
    }
}

impl<T: Into<String>> From<T> for Source {
    fn from(text: T) -> Self {
        Self::new(text)
    }
}

impl Compiled {
    /// The PTX. A driver refuses that of an NVRTC which is newer than itself.
    pub fn ptx(&self) -> &str {
        &self.ptx
    }

    /// The machine code, if it was compiled for a real architecture such as `sm_90`.
    pub fn cubin(&self) -> Option<&[u8]> {
        (!self.cubin.is_empty()).then_some(&self.cubin)
    }

    /// The compiler's warnings.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// The symbol of one of the source's name expressions.
    pub fn lowered_name(&self, expression: &str) -> Option<&str> {
        self.lowered.iter().find(|it| it.0 == expression).map(|it| it.1.as_str())
    }
}

/// The compute capabilities that this NVRTC can compile for, as 90 for 9.0.
#[doc(alias = "nvrtcGetSupportedArchs")]
pub fn architectures() -> Result<Vec<i32>> {
    let mut all = vec![0; super::num_supported_archs()?.unsigned_abs() as usize];
    // SAFETY: there is room for as many as it has.
    unsafe { super::supported_archs(all.as_mut_ptr()) }?;
    Ok(all)
}

struct Owned(Program);

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: this is its only owner.
        let _ = unsafe { super::destroy_program(&mut self.0.as_raw()) };
    }
}

/// Editors may begin a file with a byte order mark, which NVRTC refuses.
fn without_mark(text: String) -> String {
    text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text)
}

fn texts(all: &[String]) -> Vec<&str> {
    all.iter().map(String::as_str).collect()
}

fn read(size: usize, fill: impl FnOnce(*mut c_char) -> Result<()>) -> Result<Vec<u8>> {
    let mut bytes = vec![0u8; size];
    if size > 0 {
        fill(bytes.as_mut_ptr().cast())?;
    }
    Ok(bytes)
}
