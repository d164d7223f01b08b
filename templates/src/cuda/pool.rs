//! Allocating and freeing in stream order.

use super::sys::{self, Command};
use super::{CallError, Error, Exposure, Home, Memory, OwnedHandle, Result, Scope, Source, Span};
use super::{StreamState, Timeline, Work, driver, lock};
use std::sync::{Arc, Mutex};
use std::{mem, ptr};

/// What one stream keeps for its next allocations, which then need no call.
const MOST_SPARE_BYTES: usize = 16 << 20;
const MOST_SPARE_BLOCKS: usize = 16;

/// The pool keeps up to this part of the device's memory from the system. The driver's own pool
/// keeps none, so each wait for a stream would cost the next allocation a new mapping.
const KEPT_PART: u64 = 8;

/// Devices, each with another that may use its buffers. A later pool must know, too.
pub(super) static PEERS: Mutex<Vec<(sys::CUdevice, sys::CUdevice)>> = Mutex::new(Vec::new());

/// What is known of a context's memory.
pub(super) struct Pool {
    /// `None` where the device or the driver has no pools.
    pub(super) raw: Option<sys::CUmemoryPool>,
    total: usize,
    /// Whether a copy has read ordinary host memory when the call returns, as it must have where
    /// the device cannot read that by itself.
    pub(super) stages_host_memory: bool,
}

/// An allocation from the pool.
#[derive(Clone, Copy)]
pub(super) struct Block {
    address: sys::CUdeviceptr,
    size: usize,
}

impl Block {
    #[inline]
    pub(super) fn is_worth_keeping(self) -> bool {
        self.size <= MOST_SPARE_BYTES
    }
}

/// Blocks that are free in one stream's order.
#[derive(Default)]
pub(super) struct Spares {
    /// The oldest first.
    kept: Vec<Block>,
    kept_bytes: usize,
    /// To free, once the stream may be used.
    pub(super) to_free: Vec<Block>,
}

impl Spares {
    /// The smallest that has `size` bytes, unless half of it would be wasted.
    fn take(&mut self, size: usize) -> Option<Block> {
        let (mut best, mut least_waste) = (None, size);
        for index in 0..self.kept.len() {
            if let Some(waste) = self.kept[index].size.checked_sub(size)
                && waste < least_waste
            {
                (best, least_waste) = (Some(index), waste);
            }
        }
        let block = self.kept.remove(best?);
        self.kept_bytes -= block.size;
        Some(block)
    }

    fn keep(&mut self, block: Block) {
        self.kept.push(block);
        self.kept_bytes += block.size;
        while self.kept_bytes > MOST_SPARE_BYTES || self.kept.len() > MOST_SPARE_BLOCKS {
            self.kept_bytes -= self.kept[0].size;
            self.to_free.push(self.kept.remove(0));
        }
    }

    pub(super) fn give_up_all(&mut self) {
        self.to_free.append(&mut self.kept);
        self.kept_bytes = 0;
    }
}

impl Timeline {
    /// Takes a block that nothing uses after this stream's work so far, unless the stream is gone.
    /// One that we cannot touch frees at its next use, so it takes no more until then.
    pub(super) fn take_back(&self, block: Block, may_keep: bool) -> bool {
        let mut state = lock(&self.state);
        match state.exposure {
            Exposure::Gone => return false,
            _ if !state.spares.to_free.is_empty() => return false,
            _ if may_keep && block.is_worth_keeping() => state.spares.keep(block),
            _ => state.spares.to_free.push(block),
        }
        if state.exposure == Exposure::Private {
            self.free_spares(&mut state);
        }
        true
    }

    /// The stream is alive and is not capturing, and `state` is its own.
    pub(super) fn free_spares(&self, state: &mut StreamState) {
        if !state.spares.to_free.is_empty()
            && let Ok(scope) = Scope::open(self.context)
        {
            while let Some(block) = state.spares.to_free.pop() {
                // SAFETY: the block is free in this stream's order.
                let _ = unsafe { driver!(scope, cuMemFreeAsync(block.address, self.stream)) };
            }
        }
    }
}

/// Frees `blocks` after the work with these tickets. A stream of its own does the waiting, so that
/// nothing else is held up.
pub(super) fn free_after(
    context: sys::CUcontext,
    blocks: &[Block],
    ends: &[(Arc<Timeline>, u64)],
) -> Result<()> {
    let timeline = Arc::new(Timeline::of_our_own(context)?);
    let work = timeline.begin_admitted(Command::cuMemFreeAsync)?;
    for (other, ticket) in ends {
        if !work.follow(other, *ticket)? {
            Home::of(context).wait_to_release()?;
        }
    }
    for &block in blocks {
        timeline.take_back(block, false);
    }
    Ok(())
}

impl Home {
    #[inline]
    pub(super) fn pool(&self) -> Result<&Pool> {
        match self.pool.get() {
            Some(pool) => Ok(pool),
            None => self.make_pool(),
        }
    }

    #[cold]
    fn make_pool(&self) -> Result<&Pool> {
        let scope = Scope::open(self.context)?;
        let (mut device, mut total, mut raw) = (0, 0, None);
        // SAFETY: each call writes one value, and the attribute's is a 64-bit number.
        unsafe {
            driver!(scope, cuCtxGetDevice(&mut device))?;
            driver!(scope, cuDeviceTotalMem(&mut total, device))?;
            if device_has(&scope, device, sys::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) {
                let properties = sys::CUmemPoolProps {
                    allocType: sys::CU_MEM_ALLOCATION_TYPE_PINNED,
                    location: location_of(device),
                    ..Default::default()
                };
                let (raw, mut kept) = (raw.insert(ptr::null_mut()), total as u64 / KEPT_PART);
                let (threshold, kept) = (sys::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &raw mut kept);
                driver!(scope, cuMemPoolCreate(raw, &properties))?;
                for &(_, peer) in lock(&PEERS).iter().filter(|(owner, _)| *owner == device) {
                    // The peer's context may be gone.
                    let _ = driver!(scope, cuMemPoolSetAccess(*raw, &access_for(peer), 1));
                }
                // Without it the pool is only slower.
                let _ = driver!(scope, cuMemPoolSetAttribute(*raw, threshold, kept.cast()));
            }
            let shares_pages =
                sys::CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES;
            let stages_host_memory = !device_has(&scope, device, shares_pages);
            let pool = Pool { raw, total, stages_host_memory };
            if let Err(Pool { raw: Some(second), .. }) = self.pool.set(pool) {
                driver!(scope, cuMemPoolDestroy(second))?;
            }
        }
        self.pool()
    }

    /// Waits for the context, and gives all memory that is not in use back to the system.
    pub(super) fn trim(&self) -> Result<()> {
        for timeline in self.timelines() {
            let mut state = lock(&timeline.state);
            state.spares.give_up_all();
            if state.exposure == Exposure::Private {
                timeline.free_spares(&mut state);
            }
        }
        self.wait_to_release()?;
        let Some(pool) = self.pool.get().and_then(|pool| pool.raw) else { return Ok(()) };
        // That has freed more, and the driver releases only what the host has seen freed.
        self.wait_to_release()?;
        // SAFETY: the pool is ours.
        unsafe { driver!(Scope::open(self.context)?, cuMemPoolTrimTo(pool, 0)) }
    }

    /// Tries `allocate` again, after a trim, if there was no room for its `size` bytes.
    pub(super) fn with_room<T>(
        &self,
        size: usize,
        mut allocate: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        match allocate() {
            Err(error) if self.makes_room(&error, size)? => allocate(),
            outcome => outcome,
        }
        .map_err(|error| allocating(error, size))
    }

    #[cold]
    fn makes_room(&self, error: &CallError, size: usize) -> Result<bool> {
        let may_help = error.code() == Some(Error::OUT_OF_MEMORY) && size <= self.pool()?.total;
        if may_help {
            self.trim()?;
        }
        Ok(may_help)
    }
}

#[cold]
pub(super) fn allocating(error: CallError, size: usize) -> CallError {
    error.about(&format!("allocating {size} bytes"))
}

/// An attribute that the driver is too old to know is one that it does not have.
pub(super) fn device_has(
    scope: &Scope,
    device: sys::CUdevice,
    attribute: sys::CUdevice_attribute,
) -> bool {
    let mut value = 0;
    // SAFETY: it writes one number.
    unsafe { driver!(scope, cuDeviceGetAttribute(&mut value, attribute, device)) }.is_ok()
        && value != 0
}

pub(super) fn access_for(device: sys::CUdevice) -> sys::CUmemAccessDesc {
    sys::CUmemAccessDesc {
        location: location_of(device),
        flags: sys::CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
    }
}

pub(super) fn location_of(device: sys::CUdevice) -> sys::CUmemLocation {
    // SAFETY: it is a type and an id. Headers differ only in whether a union is around the id.
    unsafe { mem::transmute([sys::CU_MEM_LOCATION_TYPE_DEVICE, device.cast_unsigned()]) }
}

/// `size` bytes from `cuMemAlloc`, which may hold anything.
pub(super) fn allocate_unpooled(context: &OwnedHandle, size: usize) -> Result<Span> {
    let (scope, mut address) = (Scope::open(context.raw_context())?, 0);
    // SAFETY: it writes one address. The driver refuses a size of zero.
    let allocate = || unsafe { driver!(scope, cuMemAlloc(&mut address, size.max(1))) };
    context.home().with_room(size, allocate)?;
    // SAFETY: the memory is new.
    let source = unsafe { Source::freed_by_address(address, &super::Owner::of(&[context])) };
    Ok(Span { memory: Arc::new(Memory::new(Some(context), source, false)), address, size })
}

impl Source {
    /// # Safety
    /// Unless `owner` only lends it, `cuMemFree` gives `address` up, and that is the caller's to do.
    pub(super) unsafe fn freed_by_address(address: sys::CUdeviceptr, owner: &super::Owner) -> Self {
        let raw = ptr::without_provenance_mut(address as usize);
        // SAFETY: the caller's promise. An address is passed as a handle is.
        Self::Object(unsafe { OwnedHandle::new(raw, owner, None, Some(Command::cuMemFree)) })
    }
}

impl Work<'_> {
    /// `size` bytes, which may hold anything, which the caller must touch with this work. The stream is
    /// in `context`, and is not capturing.
    pub(super) fn allocate(&self, context: &OwnedHandle, size: usize) -> Result<Span> {
        let home = context.home();
        let (source, address) = match home.pool()?.raw {
            _ if size == 0 => (Source::Nothing, 0),
            None => return allocate_unpooled(context, size),
            Some(pool) => {
                let spare = lock(&self.timeline.state).spares.take(size);
                let mut block = spare.unwrap_or(Block { address: 0, size });
                if spare.is_none() {
                    // SAFETY: the pool is ours, and the caller holds the stream.
                    home.with_room(size, || unsafe {
                        let (address, stream) = (&raw mut block.address, self.stream());
                        driver!(self.scope, cuMemAllocFromPoolAsync(address, size, pool, stream))
                    })?;
                }
                (Source::Pool(block, self.timeline.clone()), block.address)
            }
        };
        Ok(Span { memory: Arc::new(Memory::new(Some(context), source, false)), address, size })
    }
}
