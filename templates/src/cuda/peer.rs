//! Reaching another device's buffers.

use super::sys::{self, Command};
use super::{Context, Result, enter, location_of};

impl Context {
    /// Lets this context's kernels use the memory of `peer_context`, its buffers too.
    #[doc(alias = "cuCtxEnablePeerAccess")]
    #[inline]
    pub fn enable_peer_access(&self, peer_context: &Context) -> Result<()> {
        let call = enter(Command::cuCtxEnablePeerAccess, &[self])?;
        // SAFETY: both are alive.
        call.check(unsafe { call.cuCtxEnablePeerAccess(peer_context.as_raw(), 0) })?;
        // That does not reach the memory of pools.
        let Some(pool) = peer_context.memory_pool()? else { return Ok(()) };
        let location = location_of(self.device()?.as_raw());
        let flags = sys::CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
        pool.set_access(&[sys::CUmemAccessDesc { location, flags }])
    }
}
