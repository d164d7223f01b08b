//! Memory and semaphores that Vulkan has exported, for another API to import.
//!
//! All fields are public, so that what ash or wgpu exported can be described too.

use std::fmt;

/// An opaque descriptor, or on Windows an opaque NT handle.
#[cfg(unix)]
pub type OsHandle = std::os::fd::OwnedFd;
/// An opaque NT handle.
#[cfg(windows)]
pub type OsHandle = std::os::windows::io::OwnedHandle;
/// This system has none.
#[cfg(not(any(unix, windows)))]
pub type OsHandle = std::convert::Infallible;

/// What tells one GPU from another, in every API.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DeviceUuid(pub [u8; 16]);

/// A whole allocation. Each import gets a descriptor of its own, so one value serves them all, and may
/// be dropped afterwards.
#[derive(Debug)]
pub struct ExportedMemory {
    /// From `vkGetMemoryFdKHR` or `vkGetMemoryWin32HandleKHR`.
    pub handle: OsHandle,
    /// Its `allocationSize`.
    pub size: u64,
    /// The `deviceUUID` of its device.
    pub device: DeviceUuid,
    /// Its `driverUUID`, which OpenGL's must equal.
    pub driver: [u8; 16],
    /// Whether it was allocated with a `VkMemoryDedicatedAllocateInfo`.
    pub is_dedicated: bool,
}

/// A buffer in exported memory.
#[derive(Debug)]
pub struct ExportedBuffer {
    /// What it is bound to.
    pub memory: ExportedMemory,
    /// Where, in bytes.
    pub offset: u64,
    /// Its own size in bytes.
    pub size: u64,
}

/// An image with one sample and optimal tiling, in exported memory.
#[derive(Debug)]
pub struct ExportedImage {
    /// What it is bound to.
    pub memory: ExportedMemory,
    /// Where, in bytes.
    pub offset: u64,
    /// Its width and height.
    pub extent: [u32; 2],
    /// What it has beyond those.
    pub shape: ImageShape,
    /// How many mipmap levels it has.
    pub levels: u32,
    /// 1 for R, 2 for RG, or 4 for RGBA.
    pub channels: u32,
    /// What each channel holds.
    pub number: ChannelNumber,
    /// Whether its usage has `COLOR_ATTACHMENT`.
    pub is_attachment: bool,
}

/// The third dimension of an [`ExportedImage`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImageShape {
    /// It has none.
    Flat,
    /// An array of so many layers.
    Layers(u32),
    /// A volume of this depth.
    Volume(u32),
}

/// The numbers that every API can have in a shared image.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ChannelNumber {
    Unorm8,
    Unorm16,
    U8,
    U16,
    U32,
    I8,
    I16,
    I32,
    F16,
    F32,
}

/// A semaphore. As for [`ExportedMemory`], one value serves any number of imports.
#[derive(Debug)]
pub struct ExportedSemaphore {
    /// From `vkGetSemaphoreFdKHR` or `vkGetSemaphoreWin32HandleKHR`.
    pub handle: OsHandle,
    /// The `deviceUUID` of its device.
    pub device: DeviceUuid,
    /// Its `driverUUID`, which OpenGL's must equal.
    pub driver: [u8; 16],
    /// Only CUDA imports one that is.
    pub is_timeline: bool,
}

/// Gives `import` the number of a handle that it may have if it succeeds. All the APIs take a descriptor
/// over, and only then; none takes an NT handle.
#[allow(unused_variables, reason = "they differ by system")]
pub(crate) fn hand_over<T, E>(
    handle: &OsHandle,
    refuse: impl FnOnce(String) -> E,
    import: impl FnOnce(isize) -> Result<T, E>,
) -> Result<T, E> {
    #[cfg(unix)]
    {
        let copy = handle
            .try_clone()
            .map_err(|error| refuse(format!("the descriptor cannot be copied: {error}")))?;
        let imported = import(std::os::fd::AsRawFd::as_raw_fd(&copy) as isize)?;
        std::mem::forget(copy);
        Ok(imported)
    }
    #[cfg(windows)]
    return import(std::os::windows::io::AsRawHandle::as_raw_handle(handle) as isize);
    #[cfg(not(any(unix, windows)))]
    match *handle {}
}

impl DeviceUuid {
    /// Says so, unless it is one of `importers`.
    #[inline]
    pub(crate) fn check_among(self, importers: &[Self]) -> Result<(), String> {
        if importers.contains(&self) {
            return Ok(());
        }
        Err(format!("it was exported from the device {self}, and this is {importers:?}"))
    }
}

impl ExportedBuffer {
    /// Its size, unless it is empty or not within its memory.
    #[inline]
    pub(crate) fn checked_size(&self) -> Result<usize, String> {
        let Self { memory, offset, size } = self;
        let fits = *size > 0 && offset.checked_add(*size).is_some_and(|end| end <= memory.size);
        let size_here = isize::try_from(*size).ok().filter(|_| fits).map(isize::cast_unsigned);
        size_here.ok_or_else(|| {
            format!("{size} bytes at {offset} are no buffer in memory of {}", memory.size)
        })
    }
}

impl ExportedImage {
    /// 0, 1 or 2, for as many channels as it has.
    #[inline]
    pub(crate) fn channels_index(&self) -> Result<usize, String> {
        let index = [1, 2, 4].iter().position(|it| *it == self.channels);
        index.ok_or_else(|| format!("a shared image has 1, 2 or 4 channels, not {}", self.channels))
    }
}

impl fmt::Display for DeviceUuid {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = format!("{:032x}", u128::from_be_bytes(self.0));
        write!(
            f,
            "{}-{}-{}-{}-{}",
            &text[..8],
            &text[8..12],
            &text[12..16],
            &text[16..20],
            &text[20..]
        )
    }
}

impl fmt::Debug for DeviceUuid {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
