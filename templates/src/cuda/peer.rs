//! Reaching another device's buffers.

use super::sys::Command;
use super::{Context, PEERS, Result, access_for, enter, lock};

impl Context {
    /// Lets this context's kernels use the memory of `peer_context`, its buffers too.
    #[doc(alias = "cuCtxEnablePeerAccess")]
    #[inline]
    pub fn enable_peer_access(&self, peer_context: &Context) -> Result<()> {
        let call = enter(Command::cuCtxEnablePeerAccess, &[self])?;
        // SAFETY: both are alive.
        call.check(unsafe { call.cuCtxEnablePeerAccess(peer_context.as_raw(), 0) })?;
        // That does not reach the memory of pools.
        let devices = (peer_context.device()?.as_raw(), self.device()?.as_raw());
        let mut peers = lock(&PEERS);
        if !peers.contains(&devices) {
            peers.push(devices);
        }
        drop(peers);
        peer_context.memory_pool()?.map_or(Ok(()), |pool| pool.set_access(&[access_for(devices.1)]))
    }
}
