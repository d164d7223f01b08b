//! Green contexts, which share the memory of their device's primary context.

use super::sys::Command;
use super::{
    Context, ContextState, GreenContext, Known, OwnedHandle, Owner, Release, Resource, Result,
};
use super::{Stream, StreamFlags, enter};
use std::{ptr, sync::Arc};

impl GreenContext {
    /// It as a context, which keeps it alive. Buffers of that and of the primary context can be used
    /// on the streams of either.
    #[doc(alias = "cuCtxFromGreenCtx")]
    #[inline]
    pub fn context(&self) -> Result<Context> {
        let (call, mut raw) = (enter(Command::cuCtxFromGreenCtx, &[self])?, ptr::null_mut());
        // SAFETY: it writes one handle, which lives as long as `self`.
        let device = unsafe {
            call.check(call.cuCtxFromGreenCtx(&mut raw, self.as_raw()))?;
            Context::borrow_raw(raw).device()?
        };
        let primary = Context::new(&device)?;
        let state = ContextState::in_family(primary.as_raw(), Some(self.0.clone()));
        let owner = Owner::of(&[&device]).keeping(self).keeping(&primary);
        let context = Resource::new(raw.cast(), Release::Never, Known::Context(state), owner);
        Ok(Context(OwnedHandle(Arc::new(context))))
    }

    /// A stream in it. `flags` must be `NON_BLOCKING`; lower priorities go first.
    #[doc(alias = "cuGreenCtxStreamCreate")]
    #[inline]
    pub fn create_stream(&self, flags: StreamFlags, priority: i32) -> Result<Stream> {
        let (mut owner, mut raw) = (self.context()?.owner(), ptr::null_mut());
        owner.is_maker = true;
        let call = enter(Command::cuGreenCtxStreamCreate, &[self])?;
        // SAFETY: it writes one handle, of a new stream in that context.
        unsafe {
            let (green, flags) = (self.as_raw(), flags.as_raw());
            call.check(call.cuGreenCtxStreamCreate(&mut raw, green, flags, priority))?;
            Ok(Stream::from_raw(raw, &owner))
        }
    }
}
