//! Contexts, and working beside other users of CUDA.

use super::sys::{self, Command};
use super::{Context, Device, Owner, Result, Stream, enter};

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
        let _call = enter(Command::cuCtxGetCurrent, &[self])?;
        Ok(body())
    }

    /// The null stream. It waits for other streams, and they for it, unless they are `NON_BLOCKING`.
    #[inline]
    pub fn default_stream(&self) -> Stream {
        // SAFETY: null names a stream of whichever context is current, and each call sees to that.
        unsafe { Stream::from_raw(std::ptr::null_mut(), &self.owner().lending()) }
    }
}
