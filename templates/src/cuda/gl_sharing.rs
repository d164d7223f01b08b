//! GL's buffers, textures and renderbuffers in CUDA. They are given by their plain GL names.

use super::support::convert::lift_all;
use super::sys::{self, Command};
use super::{
    Argument, GraphicsResource, KernelArg, OwnedHandle, Owner, Release, Resource, Result, Stream,
};
use super::{Array, Buffer, Context, Element, GraphicsMapResourceFlags, GraphicsRegisterFlags};
use super::{Device, GlDeviceList, device_count, gl_devices_into};
use super::{admit, driver, invalid};
use std::sync::Arc;
use std::{ffi::c_void, marker::PhantomData};

/// Keeps a value on the thread that has its GL context.
type OnGlThread = PhantomData<*const ()>;

/// The devices that the current GL context runs on.
#[doc(alias = "cuGLGetDevices")]
#[inline]
pub fn gl_devices(list: GlDeviceList) -> Result<Vec<Device>> {
    let room = device_count()?.unsigned_abs();
    let mut all = vec![0; room as usize];
    // SAFETY: there is that much room, and what the driver puts there are devices.
    unsafe {
        let count = gl_devices_into(all.as_mut_ptr(), room, list)?;
        all.truncate(count as usize);
        Ok(lift_all(all, |raw| Device::from_raw(raw)))
    }
}

/// A GL buffer of `T` that CUDA can map. Dropping it unregisters it.
#[derive(Debug)]
pub struct GlBuffer<T> {
    resource: GraphicsResource,
    name: sys::GLuint,
    _marker: (PhantomData<T>, OnGlThread),
}

/// A GL texture or renderbuffer that CUDA can map. Dropping it unregisters it.
#[derive(Debug)]
pub struct GlImage {
    resource: GraphicsResource,
    name: sys::GLuint,
    target: sys::GLenum,
    _marker: OnGlThread,
}

impl<T: Element> GlBuffer<T> {
    /// Registers the GL buffer called `name`.
    ///
    /// # Safety
    /// The buffer's GL context is current on this thread whenever the result is used or dropped.
    /// GL leaves the buffer alone while it is mapped, and it keeps its storage until it is
    /// unregistered: by that drop, unless a mapping was forgotten.
    #[doc(alias = "cuGraphicsGLRegisterBuffer")]
    pub unsafe fn register(
        context: &Context,
        name: sys::GLuint,
        flags: GraphicsRegisterFlags,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let resource = unsafe { context.graphics_gl_register_buffer(name, flags) }?;
        Ok(Self { resource, name, _marker: (PhantomData, PhantomData) })
    }

    /// Its name in GL.
    pub fn gl_name(&self) -> sys::GLuint {
        self.name
    }

    /// Its handle in CUDA.
    pub fn as_raw(&self) -> sys::CUgraphicsResource {
        self.resource.as_raw()
    }

    /// Says how the next mappings will be used.
    pub fn set_map_flags(&mut self, flags: GraphicsMapResourceFlags) -> Result<()> {
        self.resource.set_map_flags(flags)
    }

    /// Gives the buffer to `stream`, after GL's work so far.
    #[doc(alias = "cuGraphicsMapResources")]
    pub fn map(&mut self, stream: &Stream) -> Result<Mapping<'_, T>> {
        let mapped = Mapped::new(&self.resource, stream)?;
        // SAFETY: it is mapped, and the view stays inside the guard, which uses it on one stream.
        let mut view = unsafe {
            let (range, owner) = (self.resource.mapped_pointer()?, Owner::of(&[stream]));
            Buffer::over_bytes(Command::cuGraphicsResourceGetMappedPointer, range, &owner)?
        };
        let memory = Arc::get_mut(&mut view.span.memory).expect("a new buffer has one owner");
        memory.is_fleeting = true;
        Ok(Mapping { view, stream: stream.clone(), mapped, buffer: PhantomData })
    }
}

impl GlImage {
    /// Registers the GL texture or renderbuffer called `name`, which is of the kind `target`.
    ///
    /// # Safety
    /// As for [`GlBuffer::register`].
    #[inline]
    pub unsafe fn register(
        context: &Context,
        name: sys::GLuint,
        target: sys::GLenum,
        flags: GraphicsRegisterFlags,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let resource = unsafe { context.graphics_gl_register_image(name, target, flags) }?;
        Ok(Self { resource, name, target, _marker: PhantomData })
    }

    /// Its name in GL.
    #[inline]
    pub fn gl_name(&self) -> sys::GLuint {
        self.name
    }

    /// Its target in GL, such as `GL_TEXTURE_2D`.
    #[inline]
    pub fn gl_target(&self) -> sys::GLenum {
        self.target
    }

    /// Its handle in CUDA.
    #[inline]
    pub fn as_raw(&self) -> sys::CUgraphicsResource {
        self.resource.as_raw()
    }

    /// Says how the next mappings will be used.
    #[inline]
    pub fn set_map_flags(&mut self, flags: GraphicsMapResourceFlags) -> Result<()> {
        self.resource.set_map_flags(flags)
    }

    /// Gives the image to `stream`, after GL's work so far.
    #[inline]
    pub fn map(&mut self, stream: &Stream) -> Result<ImageMapping<'_>> {
        let mapped = Mapped::new(&self.resource, stream)?;
        Ok(ImageMapping { image: self, mapped })
    }
}

/// A mapped [`GlBuffer`], which a kernel takes as a pointer. Dropping it gives the buffer back to
/// GL, after the stream's work so far.
#[derive(Debug)]
pub struct Mapping<'a, T> {
    view: Buffer<T>,
    stream: Stream,
    mapped: Mapped,
    buffer: PhantomData<&'a mut GlBuffer<T>>,
}

impl<T: Element> Mapping<'_, T> {
    /// The address of its first element, on the device.
    pub fn as_raw(&self) -> sys::CUdeviceptr {
        self.view.as_raw()
    }

    /// The number of its elements.
    pub fn len(&self) -> usize {
        self.view.len()
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.view.is_empty()
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.view.size()
    }

    /// Enqueues a copy of `buffer` into it, on the stream that mapped it.
    pub fn copy_from(&self, buffer: &Buffer<T>) -> Result<()> {
        self.stream.copy(buffer, &self.view)
    }

    /// Enqueues a copy of it into `buffer`, on the stream that mapped it.
    pub fn copy_to(&self, buffer: &Buffer<T>) -> Result<()> {
        self.stream.copy(&self.view, buffer)
    }

    /// As dropping it, but reports a failure.
    pub fn unmap(self) -> Result<()> {
        self.mapped.end()
    }
}

// SAFETY: they are a buffer's.
unsafe impl<T> KernelArg for Mapping<'_, T> {
    fn size_and_address(&self) -> (usize, *const c_void) {
        self.view.size_and_address()
    }

    fn argument(&self) -> Argument<'_> {
        self.view.argument()
    }
}

/// A mapped [`GlImage`]. Dropping it gives the image back to GL, after the stream's work so far.
#[derive(Debug)]
pub struct ImageMapping<'a> {
    image: &'a mut GlImage,
    mapped: Mapped,
}

impl ImageMapping<'_> {
    /// One level of one layer or face.
    ///
    /// # Safety
    /// The array is dropped before this mapping, and is used only on the stream that mapped it.
    #[inline]
    pub unsafe fn array(&self, layer: u32, level: u32) -> Result<Array> {
        // SAFETY: the caller's promise.
        unsafe { self.image.resource.mapped_array(layer, level) }
    }

    /// As dropping it, but reports a failure.
    #[inline]
    pub fn unmap(self) -> Result<()> {
        self.mapped.end()
    }
}

/// A resource while it is mapped. Its parents are the stream and the resource.
#[derive(Debug)]
struct Mapped(OwnedHandle);

impl Mapped {
    #[inline]
    fn new(resource: &GraphicsResource, stream: &Stream) -> Result<Self> {
        let work = stream.timeline().begin(Command::cuGraphicsMapResources)?;
        if resource.0.context_state().is_none_or(|state| state.family != work.timeline.family) {
            let explanation = "the resource is not in the stream's context".to_owned();
            return Err(invalid(work.command, explanation));
        }
        work.refuse_capture("and a graph cannot map")?;
        let owner =
            Owner::of(&[stream]).keeping(stream).keeping(resource).released(Release::With(unmap));
        // SAFETY: the promise that was made to register it; `unmap` undoes this.
        unsafe {
            driver!(work.scope, cuGraphicsMapResources(1, &mut resource.as_raw(), work.stream()))?;
            Ok(Self(OwnedHandle::new(resource.as_raw().cast(), &owner, None, None)))
        }
    }

    #[inline]
    fn end(mut self) -> Result<()> {
        // Where CUDA must not be called, the drop is left to do it later.
        admit(Command::cuGraphicsUnmapResources)?;
        let mapped = Arc::get_mut(&mut self.0.0).expect("a mapping has one owner");
        mapped.release = Release::Never;
        // SAFETY: it is mapped, and its guard is gone.
        unsafe { unmap(mapped) }
    }
}

/// # Safety
/// `mapped` is that of a [`Mapped`], and is not used afterwards.
#[inline]
unsafe fn unmap(mapped: &Resource) -> Result<()> {
    let (command, stream) = (Command::cuGraphicsUnmapResources, &mapped.owner.parents[0]);
    // SAFETY: the caller's promise.
    let unmap_in = |work: super::Work| unsafe {
        driver!(work.scope, cuGraphicsUnmapResources(1, &mut mapped.raw.cast(), work.stream()))
    };
    match stream.timeline().expect("a stream has mapped it").begin_admitted(command) {
        Ok(work) if !work.is_captured() => unmap_in(work),
        // A capture has begun meanwhile, which this must not break.
        outcome => {
            drop(outcome);
            stream.home().wait_to_release()?;
            unmap_in(stream.home().filler()?.begin_admitted(command)?)
        }
    }
}
