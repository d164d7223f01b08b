//! Addresses that are reserved first, and get their memory later.

use super::sys::{self, Command};
use super::{
    Buffer, Context, Device, Element, MemAllocationHandleType, Memory, OwnedHandle, Owner, Release,
};
use super::{
    Resource, Result, Source, Span, access_for, admit, allocating, driver, elements_in, enter,
};
use super::{invalid, location_of, lock, within};
use std::ops::{Range, RangeBounds};
use std::sync::{Arc, Mutex};
use std::{fmt, ptr};

/// Device memory without an address, which an [`AddressRange`] gives it.
#[derive(Debug)]
#[doc(alias = "CUmemGenericAllocationHandle", alias = "cuMemCreate")]
pub struct PhysicalMemory {
    handle: OwnedHandle,
    size: usize,
    /// Whether it holds whatever was there, and so is zeroed when it is first mapped.
    is_new: bool,
}

impl PhysicalMemory {
    /// What sizes and offsets must be multiples of, in bytes.
    #[doc(alias = "cuMemGetAllocationGranularity")]
    #[inline]
    pub fn granularity(context: &Context) -> Result<usize> {
        let properties = properties(context.device()?, MemAllocationHandleType::NONE);
        let (call, mut size) = (enter(Command::cuMemGetAllocationGranularity, &[context])?, 0);
        let least = sys::CU_MEM_ALLOC_GRANULARITY_MINIMUM;
        // SAFETY: it writes one number.
        call.check(unsafe { call.cuMemGetAllocationGranularity(&mut size, &properties, least) })?;
        Ok(size)
    }

    /// At least `size` bytes on the context's device, which read as zero. It can be exported as the
    /// handle types in `exports`.
    #[inline]
    pub fn new(context: &Context, size: usize, exports: MemAllocationHandleType) -> Result<Self> {
        let size = rounded(Command::cuMemCreate, context, size)?;
        let properties = properties(context.device()?, exports);
        let (call, mut raw) = (enter(Command::cuMemCreate, &[context])?, 0);
        // SAFETY: it writes one handle, of new memory.
        unsafe {
            let create = || call.check(call.cuMemCreate(&mut raw, size, &properties, 0));
            context.0.home().with_room(size, create)?;
            Ok(Self { is_new: true, ..Self::from_raw(raw, size, call.owner()) })
        }
    }

    /// Takes a C handle over, as one that was imported.
    ///
    /// # Safety
    /// `raw` is the caller's to release, and has `size` initialised bytes. Work on another mapping of
    /// it is ordered by the caller.
    #[inline]
    pub unsafe fn from_raw(
        raw: sys::CUmemGenericAllocationHandle,
        size: usize,
        owner: &Owner,
    ) -> Self {
        let owner =
            if owner.is_lending() { owner.clone() } else { owner.released(Release::With(release)) };
        // SAFETY: the caller's promise. A number is kept as a handle is.
        let handle = unsafe {
            OwnedHandle::new(ptr::without_provenance_mut(raw as usize), &owner, None, None)
        };
        Self { handle, size, is_new: false }
    }

    /// The C handle, which stays owned by `self`.
    #[inline]
    pub fn as_raw(&self) -> sys::CUmemGenericAllocationHandle {
        self.handle.peek().addr() as _
    }

    /// The C handle, which the caller is now to release.
    #[inline]
    pub fn into_raw(self) -> sys::CUmemGenericAllocationHandle {
        self.handle.into_raw().addr() as _
    }

    /// Its size in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }
}

/// # Safety
/// `memory` is that of a [`PhysicalMemory`], and is not used afterwards.
#[inline]
unsafe fn release(memory: &Resource) -> Result<()> {
    // SAFETY: the caller's promise. The driver keeps memory that is still mapped.
    unsafe { driver!(memory.scope()?, cuMemRelease(memory.raw.addr() as _)) }
}

/// Reserved addresses, on which memory is mapped part by part. With it a buffer grows without moving.
///
/// It lives while any of its [`view`](Self::view)s does, and then waits for all the context's work.
#[doc(alias = "cuMemAddressReserve")]
pub struct AddressRange {
    whole: Span,
    /// Each part after its offset, in their order.
    parts: Arc<Parts>,
}

type Parts = Mutex<Vec<(usize, PhysicalMemory)>>;

/// What the last view keeps, and then gives up.
struct Reservation {
    size: usize,
    address: sys::CUdeviceptr,
    parts: Arc<Parts>,
}

impl AddressRange {
    /// Reserves at least `size` bytes of addresses, which cost no memory.
    #[inline]
    pub fn reserve(context: &Context, size: usize) -> Result<Self> {
        let size = rounded(Command::cuMemAddressReserve, context, size)?;
        let address =
            context.mem_address_reserve(size, 0, 0).map_err(|error| allocating(error, size))?;
        let parts = Arc::new(Parts::default());
        let raw = Box::into_raw(Box::new(Reservation { size, address, parts: parts.clone() }));
        let owner = context.owner().released(Release::With(end_reservation));
        // SAFETY: that function takes the box back.
        let source = Source::Object(unsafe { OwnedHandle::new(raw.cast(), &owner, None, None) });
        let memory = Arc::new(Memory::new(Some(&context.0), source, false));
        Ok(Self { whole: Span { memory, address, size }, parts })
    }

    /// Its size in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        self.whole.size
    }

    /// Its first address. This hands its memory out, as [`Buffer::as_raw`] does.
    #[inline]
    pub fn as_raw(&self) -> sys::CUdeviceptr {
        Buffer::<u8>::over(self.whole.clone(), self.size()).as_raw()
    }

    /// As [`as_raw`](Self::as_raw), but nothing is unmapped or freed by us.
    #[inline]
    pub fn into_raw(self) -> sys::CUdeviceptr {
        Buffer::<u8>::over(self.whole.clone(), self.size()).into_raw()
    }

    /// Puts `memory` at `offset` bytes, where none is yet, for the context's device to read and write.
    #[doc(alias = "cuMemMap")]
    #[inline]
    pub fn map(&mut self, offset: usize, mut memory: PhysicalMemory) -> Result<()> {
        let (context, size) = (self.context(), memory.size);
        let call = enter(Command::cuMemMap, &[&context])?;
        let is_free = |bytes: &Range<usize>| {
            let is_apart = |(at, part): &(usize, PhysicalMemory)| {
                bytes.end <= *at || at + part.size <= bytes.start
            };
            lock(&self.parts).iter().all(is_apart)
        };
        let bytes = within(offset..offset.saturating_add(size), self.size()).filter(is_free);
        let Some(span) = bytes.map(|bytes| self.span(bytes)) else {
            let explanation = format!("the range has no {size} free bytes at {offset}");
            return Err(invalid(call.command, explanation));
        };
        // SAFETY: the addresses are ours and free. After a failure they are so again.
        unsafe {
            call.check(call.cuMemMap(span.address, size, 0, memory.as_raw(), 0))
                .map_err(|error| error.about(&format!("{size} bytes at {offset}")))?;
            let mut outcome = self.allow_in(&span, context.device()?);
            if outcome.is_ok() && std::mem::take(&mut memory.is_new) {
                outcome = span.fill(&[0]);
            }
            if outcome.is_err() {
                let _ = self.whole.memory.wait_for_all();
                let _ = context.mem_unmap(span.address, size);
                return outcome;
            }
        }
        let mut parts = lock(&self.parts);
        let index = parts.partition_point(|(at, _)| *at < offset);
        parts.insert(index, (offset, memory));
        Ok(())
    }

    /// Maps at least `size` new bytes after the last part, and gives the offset at which they end.
    #[inline]
    pub fn grow(&mut self, size: usize) -> Result<usize> {
        let start = lock(&self.parts).last().map_or(0, |(at, part)| at + part.size);
        let memory = PhysicalMemory::new(&self.context(), size, MemAllocationHandleType::NONE)?;
        let end = start + memory.size;
        self.map(start, memory).map(|()| end)
    }

    /// Waits for the streams that have used the range, and takes the part at `offset` off it. No view
    /// may be alive.
    #[doc(alias = "cuMemUnmap")]
    #[inline]
    pub fn unmap(&mut self, offset: usize) -> Result<PhysicalMemory> {
        admit(Command::cuMemUnmap)?;
        let refuse = |explanation| Err(invalid(Command::cuMemUnmap, explanation));
        if Arc::get_mut(&mut self.whole.memory).is_none() {
            return refuse("a view of the range is alive".to_owned());
        }
        let mut parts = lock(&self.parts);
        let Some(index) = parts.iter().position(|(at, _)| *at == offset) else {
            return refuse(format!("no part begins at {offset}"));
        };
        self.whole.memory.wait_for_all()?;
        // SAFETY: it is a whole part, which nothing uses.
        unsafe {
            self.context().mem_unmap(self.whole.address + offset as u64, parts[index].1.size)
        }?;
        Ok(parts.remove(index).1)
    }

    /// Lets another device's kernels read and write the parts that are mapped now.
    #[doc(alias = "cuMemSetAccess")]
    #[inline]
    pub fn allow(&self, device: Device) -> Result<()> {
        for (at, part) in &*lock(&self.parts) {
            self.allow_in(&self.span(*at..at + part.size), device)?;
        }
        Ok(())
    }

    /// These bytes as a buffer. All of them must be mapped.
    pub fn view<T: Element>(&self, bytes: impl RangeBounds<usize>) -> Result<Buffer<T>> {
        let Some(span) = within(bytes, self.size()).and_then(|bytes| self.mapped(bytes)) else {
            return Err(invalid(Command::cuMemMap, "not all of these bytes are mapped".to_owned()));
        };
        let len = elements_in::<T>(Command::cuMemMap, span.address, span.size)?;
        Ok(Buffer::over(span, len))
    }

    #[inline]
    fn mapped(&self, bytes: Range<usize>) -> Option<Span> {
        let mut end = bytes.start;
        for (at, part) in &*lock(&self.parts) {
            if *at <= end {
                end = end.max(at + part.size);
            }
        }
        (bytes.end <= end).then(|| self.span(bytes))
    }

    #[inline]
    fn span(&self, bytes: Range<usize>) -> Span {
        let address = self.whole.address + bytes.start as u64;
        Span { address, size: bytes.len(), ..self.whole.clone() }
    }

    #[inline]
    fn allow_in(&self, span: &Span, device: Device) -> Result<()> {
        let access = access_for(device.as_raw());
        // SAFETY: the span is a whole part, and this only adds to its access.
        unsafe { self.context().mem_set_access(span.address, span.size, &[access]) }
    }

    #[inline]
    fn context(&self) -> Context {
        Context(self.whole.memory.context.clone().expect("it was reserved in a context"))
    }
}

impl fmt::Debug for AddressRange {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AddressRange({} bytes at {:#x})", self.size(), self.whole.address)
    }
}

/// # Safety
/// `reservation` holds the box of a [`Reservation`], and is not used afterwards.
#[inline]
unsafe fn end_reservation(reservation: &Resource) -> Result<()> {
    // SAFETY: the caller's promise; after the wait, nothing uses the addresses.
    unsafe {
        let Reservation { size, address, parts } = *Box::from_raw(reservation.raw.cast());
        reservation.owner.context.as_ref().expect("it has one").home().wait_to_release()?;
        let scope = reservation.scope()?;
        for (at, part) in &*lock(&parts) {
            driver!(scope, cuMemUnmap(address + *at as u64, part.size))?;
        }
        driver!(scope, cuMemAddressFree(address, size))
    }
}

#[inline]
fn properties(device: Device, exports: MemAllocationHandleType) -> sys::CUmemAllocationProp {
    sys::CUmemAllocationProp {
        r#type: sys::CU_MEM_ALLOCATION_TYPE_PINNED,
        requestedHandleTypes: exports.as_raw(),
        location: location_of(device.as_raw()),
        ..Default::default()
    }
}

/// `size` as a whole number of granules, and at least one.
#[inline]
fn rounded(command: Command, context: &Context, size: usize) -> Result<usize> {
    let rounded = size.max(1).checked_next_multiple_of(PhysicalMemory::granularity(context)?);
    rounded.ok_or_else(|| invalid(command, format!("{size} bytes are more than memory holds")))
}
