//! Contexts, and working beside other users of CUDA.

use super::sys::{self, Command};
use super::{Context, Current, Device, MemoryPool, Owner, Result, Stream, admit};

impl Context {
    /// The device's primary context, which the CUDA runtime, cuBLAS and cudarc use too.
    /// [`Device::create_context`] makes one that is shared with nobody.
    #[doc(alias = "cuDevicePrimaryCtxRetain")]
    #[inline]
    pub fn new(device: &Device) -> Result<Self> {
        device.primary_context()
    }

    /// Borrows another library's context. Dropping the result leaves the context as it is.
    ///
    /// # Safety
    /// Its owner keeps it, and does not reset it, while the result or anything made in it lives.
    #[inline]
    pub unsafe fn borrow_raw(raw: sys::CUcontext) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::from_raw(raw, &Owner::default().lending()) }
    }

    /// What `from_raw` takes for an object of this context. See also [`Owner::lending`].
    #[inline]
    pub fn owner(&self) -> Owner {
        Owner::of(&[self])
    }

    /// Runs `body` with this context current, for code that uses the current one.
    #[inline]
    pub fn with_current<R>(&self, body: impl FnOnce() -> R) -> Result<R> {
        admit(Command::cuCtxGetCurrent)?;
        let _current = Current::new(self.as_raw())?;
        Ok(body())
    }

    /// Waits for all the context's work, that of other libraries too. Unlike `cuCtxSynchronize`, it
    /// leaves captures alone. For a green context it also waits for the primary one.
    #[doc(alias = "cuCtxSynchronize")]
    #[inline]
    pub fn synchronize(&self) -> Result<()> {
        admit(Command::cuCtxSynchronize)?;
        self.0.home().wait()
    }

    /// Waits for all the context's work, and gives the memory of dropped buffers back to the system.
    /// An allocation that finds no room does this by itself.
    #[inline]
    pub fn trim_memory(&self) -> Result<()> {
        admit(Command::cuMemAlloc)?;
        self.0.home().trim()
    }

    /// The pool that its buffers come from; `None` if the device has no pools. It keeps up to an
    /// eighth of the device's memory when that is not in use, as its release threshold says.
    #[inline]
    pub fn memory_pool(&self) -> Result<Option<MemoryPool>> {
        admit(Command::cuMemAlloc)?;
        // SAFETY: the result keeps the context, and that the pool.
        let lend = |raw| unsafe { MemoryPool::from_raw(raw, &self.owner().lending()) };
        Ok(self.0.home().pool()?.raw.map(lend))
    }

    /// The null stream. It waits for other streams, and they for it, unless they are `NON_BLOCKING`.
    /// That makes it a part of such a stream's capture, during which its calls are errors.
    #[inline]
    pub fn default_stream(&self) -> Stream {
        // SAFETY: null names a stream of whichever context is current, and each call sees to that.
        unsafe { Stream::from_raw(std::ptr::null_mut(), &self.owner().lending()) }
    }
}
