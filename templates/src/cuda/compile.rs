//! CUDA C++ to a module, through NVRTC.

use super::super::nvrtc::{Compiled, Source};
use super::{Buffer, Context, DeviceAttribute, Element, Function, Module, Result};

/// A [`Module`] that knows its source's name expressions.
#[derive(Debug, Clone)]
pub struct CompiledModule {
    module: Module,
    compiled: Compiled,
}

impl Context {
    /// Compiles CUDA C++ for this context's device, and loads it. `source` is text, or a [`Source`]
    /// with options. An error has the compiler's [`build_log`](super::CallError::build_log).
    ///
    /// # Example
    /// ```no_run
    /// # fn example(context: &gpu_bindings::cuda::Context) -> gpu_bindings::cuda::Result<()> {
    /// let module = context.compile("extern \"C\" __global__ void clear(int *x) { *x = 0; }")?;
    /// let clear = module.function("clear")?;
    /// # Ok(()) }
    /// ```
    pub fn compile(&self, source: impl Into<Source>) -> Result<CompiledModule> {
        let device = self.device()?;
        let major = device.attribute(DeviceAttribute::COMPUTE_CAPABILITY_MAJOR)?;
        let minor = device.attribute(DeviceAttribute::COMPUTE_CAPABILITY_MINOR)?;
        let compiled = source.into().compile_for(major, minor).map_err(|it| it.of_another_api())?;
        let module = match compiled.cubin() {
            // SAFETY: it is whole, as NVRTC has just made it.
            Some(cubin) => unsafe { self.load_module_data_ex(cubin.as_ptr().cast(), &[], &mut []) },
            None => self.load_ptx(compiled.ptx()),
        }?;
        Ok(CompiledModule { module, compiled })
    }
}

impl CompiledModule {
    /// The kernel that is `extern "C"` with this name, or is this name expression.
    pub fn function(&self, name: &str) -> Result<Function> {
        self.module.function(self.symbol(name))
    }

    /// The same for a variable.
    pub fn variable<T: Element>(&self, name: &str) -> Result<Buffer<T>> {
        self.module.variable(self.symbol(name))
    }

    /// Its code, and the compiler's warnings.
    pub fn compiled(&self) -> &Compiled {
        &self.compiled
    }

    fn symbol<'a>(&'a self, name: &'a str) -> &'a str {
        self.compiled.lowered_name(name).unwrap_or(name)
    }
}

impl std::ops::Deref for CompiledModule {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.module
    }
}
