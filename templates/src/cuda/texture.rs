//! Texture and surface objects.

use super::sys::{self, Command};
use super::{
    AddressMode, Argument, Array, Buffer, FilterMode, KernelArg, OwnedHandle, Owner, Release,
};
use super::{Result, Span, Texel, TextureFlags, enter, invalid};
use std::{ffi::c_void, fmt, ptr};

/// How a [`Texture`] is read. The default takes the nearest texel, and clamps at the edges.
#[derive(Debug, Clone, Copy, PartialEq)]
#[doc(alias = "CUDA_TEXTURE_DESC")]
pub struct Sampling {
    /// Whether neighbours are mixed.
    pub filter: FilterMode,
    /// What lies beyond the edges, in x, y and z.
    pub address: [AddressMode; 3],
    /// Such as `NORMALIZED_COORDINATES`, or `READ_AS_INTEGER` to keep integers from becoming floats.
    pub flags: TextureFlags,
    /// What lies there with `AddressMode::BORDER`.
    pub border: [f32; 4],
}

impl Default for Sampling {
    #[inline]
    fn default() -> Self {
        let (filter, address) = (FilterMode::POINT, [AddressMode::CLAMP; 3]);
        Self { filter, address, flags: TextureFlags::empty(), border: [0.0; 4] }
    }
}

/// A texture object, which a kernel takes as a `cudaTextureObject_t`. It keeps its memory alive.
#[derive(Debug, Clone)]
#[doc(alias = "CUtexObject", alias = "cuTexObjectCreate")]
pub struct Texture(Sampled);

impl Texture {
    /// Over a buffer, for `tex1Dfetch`. A slice must start at the device's `TEXTURE_ALIGNMENT`.
    pub fn over_buffer<T: Texel>(buffer: &Buffer<T>, sampling: Sampling) -> Result<Self> {
        let mut resource = resource_of(sys::CU_RESOURCE_TYPE_LINEAR);
        resource.res.linear.devPtr = buffer.span.address;
        resource.res.linear.sizeInBytes = buffer.size();
        resource.res.linear.format = T::FORMAT.as_raw();
        resource.res.linear.numChannels = T::CHANNELS;
        Self::new(&resource, sampling, buffer.context().owner(), Some(&buffer.span))
    }

    /// Over a buffer that holds whole rows of `stride` texels, of which the first `width` count, for
    /// `tex2D`. A row's size must be a multiple of the device's `TEXTURE_PITCH_ALIGNMENT`.
    pub fn over_rows<T: Texel>(
        buffer: &Buffer<T>,
        width: usize,
        stride: usize,
        sampling: Sampling,
    ) -> Result<Self> {
        let len = buffer.len();
        if !(width <= stride && stride <= len && len.checked_rem(stride) == Some(0)) {
            let explanation =
                format!("{len} texels are no rows of {stride} with a width of {width}");
            return Err(invalid(Command::cuTexObjectCreate, explanation));
        }
        let mut resource = resource_of(sys::CU_RESOURCE_TYPE_PITCH2D);
        resource.res.pitch2D.devPtr = buffer.span.address;
        resource.res.pitch2D.format = T::FORMAT.as_raw();
        resource.res.pitch2D.numChannels = T::CHANNELS;
        resource.res.pitch2D.width = width;
        resource.res.pitch2D.height = len / stride;
        resource.res.pitch2D.pitchInBytes = stride * size_of::<T>();
        Self::new(&resource, sampling, buffer.context().owner(), Some(&buffer.span))
    }

    /// Over an array.
    #[inline]
    pub fn over_array(array: &Array, sampling: Sampling) -> Result<Self> {
        Self::new(&resource_of_array(array), sampling, Owner::of(&[array]).keeping(array), None)
    }

    #[inline]
    fn new(
        resource: &sys::CUDA_RESOURCE_DESC,
        Sampling { filter, address: [x, y, z], flags, border }: Sampling,
        owner: Owner,
        memory: Option<&Span>,
    ) -> Result<Self> {
        let texture = sys::CUDA_TEXTURE_DESC {
            addressMode: [x.as_raw(), y.as_raw(), z.as_raw()],
            filterMode: filter.as_raw(),
            flags: flags.as_raw(),
            borderColor: border,
            ..Default::default()
        };
        let (call, mut id) = (enter(Command::cuTexObjectCreate, &[context_of(&owner)])?, 0);
        // SAFETY: the resource is within memory that the result keeps, and the object is new.
        unsafe {
            call.check(call.cuTexObjectCreate(&mut id, resource, &texture, ptr::null()))?;
            Ok(Self(Sampled::new(id, Command::cuTexObjectDestroy, &owner, memory)))
        }
    }

    /// The C handle, which stays owned by `self`. This hands a buffer's memory out.
    #[inline]
    pub fn as_raw(&self) -> sys::CUtexObject {
        self.size_and_address();
        self.0.id
    }
}

/// A surface object, which a kernel takes as a `cudaSurfaceObject_t`. It keeps its array alive.
#[derive(Debug, Clone)]
#[doc(alias = "CUsurfObject", alias = "cuSurfObjectCreate")]
pub struct Surface(Sampled);

impl Surface {
    /// Over an array with the flag `SURFACE_LDST`.
    #[inline]
    pub fn over_array(array: &Array) -> Result<Self> {
        let (call, mut id) = (enter(Command::cuSurfObjectCreate, &[array])?, 0);
        let owner = call.owner().keeping(array);
        // SAFETY: the result keeps the array, and the object is new.
        unsafe {
            call.check(call.cuSurfObjectCreate(&mut id, &resource_of_array(array)))?;
            Ok(Self(Sampled::new(id, Command::cuSurfObjectDestroy, &owner, None)))
        }
    }

    /// The C handle, which stays owned by `self`.
    #[inline]
    pub fn as_raw(&self) -> sys::CUsurfObject {
        self.0.id
    }
}

/// Either kind of object.
#[derive(Clone)]
struct Sampled {
    id: u64,
    object: OwnedHandle,
    memory: Option<Span>,
}

impl Sampled {
    /// # Safety
    /// `id` is the caller's to give up, and `destroy` does so.
    #[inline]
    unsafe fn new(id: u64, destroy: Command, owner: &Owner, memory: Option<&Span>) -> Self {
        let raw = ptr::without_provenance_mut(id as usize);
        let owner = owner.released(Release::Later(destroy, 0));
        // SAFETY: the caller's promise. An id is passed as a handle is.
        let object = unsafe { OwnedHandle::new(raw, &owner, None, Some(destroy)) };
        Self { id, object, memory: memory.cloned() }
    }

    #[inline]
    fn argument(&self) -> Argument<'_> {
        Argument { memory: self.memory.as_ref(), object: Some(&self.object), ..self.id.argument() }
    }
}

impl fmt::Debug for Sampled {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.id.fmt(f)
    }
}

// SAFETY: they are those of a field.
unsafe impl KernelArg for Texture {
    #[inline]
    fn size_and_address(&self) -> (usize, *const c_void) {
        if let Some(span) = &self.0.memory {
            let _ = span.memory.hand_out();
        }
        self.0.id.size_and_address()
    }

    #[inline]
    fn argument(&self) -> Argument<'_> {
        self.0.argument()
    }
}

// SAFETY: as above.
unsafe impl KernelArg for Surface {
    #[inline]
    fn size_and_address(&self) -> (usize, *const c_void) {
        self.0.id.size_and_address()
    }

    #[inline]
    fn argument(&self) -> Argument<'_> {
        self.0.argument()
    }
}

#[inline]
fn context_of(owner: &Owner) -> &OwnedHandle {
    owner.context.as_ref().expect("memory has a context")
}

#[inline]
fn resource_of(kind: sys::CUresourcetype) -> sys::CUDA_RESOURCE_DESC {
    sys::CUDA_RESOURCE_DESC { resType: kind, ..Default::default() }
}

#[inline]
fn resource_of_array(array: &Array) -> sys::CUDA_RESOURCE_DESC {
    let mut resource = resource_of(sys::CU_RESOURCE_TYPE_ARRAY);
    resource.res.array.hArray = array.as_raw();
    resource
}
