//! `cl_khr_gl_sharing`: OpenGL's buffers and textures as OpenCL's memory objects.

use super::{Buffer, CommandQueue, Context, ContextPropertyList, Device};
use super::{CallError, Result, create_context, invalid, keep_order, sys};
use super::{Element, Event, GlObjectType, Image, KhrGlSharing, Mem, MemFlags, NoEvent, Platform};
use std::{ffi::c_void, ops::Deref};

/// An OpenGL context, by the handles that its window system has for it.
#[doc(alias = "CL_GL_CONTEXT_KHR")]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum GlContext {
    /// An `EGLDisplay` and an `EGLContext`.
    Egl { display: *mut c_void, context: *mut c_void },
    /// An X `Display *` and a `GLXContext`.
    Glx { display: *mut c_void, context: *mut c_void },
    /// An `HDC` and an `HGLRC`.
    Wgl { device_context: *mut c_void, context: *mut c_void },
    /// A `CGLShareGroupObj`.
    Cgl { share_group: *mut c_void },
}

// SAFETY: it holds addresses and never follows them.
unsafe impl Send for GlContext {}
// SAFETY: as above.
unsafe impl Sync for GlContext {}

impl GlContext {
    /// The properties that name this context to `platform`.
    ///
    /// # Safety
    /// The handles are valid while the list, or a context made with it, is used.
    #[inline]
    pub unsafe fn properties(self, platform: Platform) -> ContextPropertyList {
        let list = ContextPropertyList::new().platform(platform);
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Egl { display, context } => {
                    list.gl_context_khr(context).egl_display_khr(display)
                }
                Self::Glx { display, context } => {
                    list.gl_context_khr(context).glx_display_khr(display)
                }
                Self::Wgl { device_context, context } => {
                    list.gl_context_khr(context).wgl_hdc_khr(device_context)
                }
                Self::Cgl { share_group } => list.cgl_sharegroup_khr(share_group),
            }
        }
    }

    /// The devices of `platform` that can share with this context.
    ///
    /// # Errors
    /// Among others, if no device of the platform has `cl_khr_gl_sharing`.
    ///
    /// # Safety
    /// The handles are valid.
    #[doc(alias = "clGetGLContextInfoKHR")]
    #[inline]
    pub unsafe fn devices(self, platform: Platform) -> Result<Vec<Device>> {
        // A driver may list the extension for its devices alone.
        let devices = platform.devices(super::DeviceType::ALL).unwrap_or_default();
        let of_a_device = devices.iter().find_map(|device| device.extension::<KhrGlSharing>().ok());
        let sharing = of_a_device.map_or_else(|| platform.extension(), Ok)?;
        // SAFETY: the caller's promise.
        let devices = sharing.devices_for_gl_context_khr(&unsafe { self.properties(platform) });
        devices.map_err(|error| self.with_advice(error))
    }

    #[inline]
    fn with_advice(self, error: CallError) -> CallError {
        match (self, error.code()) {
            (Self::Egl { .. }, Some(_)) => error.explained(
                "some drivers, such as NVIDIA's, share with no EGL context: a GLX one may do",
            ),
            _ => error,
        }
    }
}

/// An OpenCL [`Context`] that shares objects with an OpenGL one.
#[derive(Clone)]
pub struct SharedContext {
    context: Context,
    gl: GlContext,
    sharing: KhrGlSharing,
}

impl SharedContext {
    /// A context on `devices` that shares with `gl`.
    ///
    /// # Errors
    /// Among others, if a device lacks `cl_khr_gl_sharing`.
    ///
    /// # Safety
    /// `gl` is valid, and outlives the OpenCL context and all that is made in it.
    #[inline]
    pub unsafe fn new(devices: &[Device], gl: GlContext) -> Result<Self> {
        let sharing =
            devices.iter().map(Device::extension).collect::<Result<Vec<KhrGlSharing>>>()?.pop();
        let sharing = sharing.ok_or_else(|| {
            invalid(sys::Command::clCreateContext, "there is no device".to_owned())
        })?;
        // SAFETY: the caller's promise.
        let properties = unsafe { gl.properties(devices[0].platform()?) };
        let context =
            create_context(Some(&properties), devices).map_err(|it| gl.with_advice(it))?;
        Ok(Self { context, gl, sharing })
    }

    /// The OpenGL context.
    #[inline]
    pub fn gl_context(&self) -> GlContext {
        self.gl
    }

    /// Shares the buffer object called `name`.
    ///
    /// # Safety
    /// Its storage is initialised, and stays as it is while the result lives. OpenCL uses it only
    /// while it is [acquired](Self::acquire), and OpenGL only while it is not.
    #[doc(alias = "clCreateFromGLBuffer")]
    pub unsafe fn share_buffer<T: Element>(
        &self,
        flags: MemFlags,
        name: u32,
    ) -> Result<GlObject<Buffer<T>>> {
        // SAFETY: the caller's promise.
        let buffer = unsafe { self.sharing.create_from_gl_buffer(&self.context, flags, name) }?;
        Ok(self.object(self.sharing.gl_object_info(&buffer)?, buffer))
    }

    /// Shares one mipmap level of the texture called `name`. `target` is a `GLenum`.
    ///
    /// # Safety
    /// As for [`share_buffer`](Self::share_buffer).
    #[doc(alias = "clCreateFromGLTexture")]
    #[inline]
    pub unsafe fn share_texture(
        &self,
        flags: MemFlags,
        target: u32,
        level: i32,
        name: u32,
    ) -> Result<GlObject<Image>> {
        // SAFETY: the caller's promise.
        let image = unsafe {
            self.sharing.create_from_gl_texture(&self.context, flags, target, level, name)
        }?;
        Ok(self.object(self.sharing.gl_object_info(&image)?, image))
    }

    /// Shares the renderbuffer called `name`.
    ///
    /// # Safety
    /// As for [`share_buffer`](Self::share_buffer).
    #[doc(alias = "clCreateFromGLRenderbuffer")]
    #[inline]
    pub unsafe fn share_renderbuffer(&self, flags: MemFlags, name: u32) -> Result<GlObject<Image>> {
        // SAFETY: the caller's promise.
        let image =
            unsafe { self.sharing.create_from_gl_renderbuffer(&self.context, flags, name) }?;
        Ok(self.object(self.sharing.gl_object_info(&image)?, image))
    }

    fn object<M>(&self, (kind, name): (GlObjectType, u32), mem: M) -> GlObject<M> {
        GlObject { mem, kind, name, context: self.clone() }
    }

    /// Gives `objects` to the commands of `queue`, until the guard goes.
    ///
    /// # Safety
    /// OpenGL has finished with them, as after `glFinish`, and leaves them alone until then.
    #[doc(alias = "clEnqueueAcquireGLObjects")]
    #[inline]
    pub unsafe fn acquire<'a>(
        &self,
        queue: &'a CommandQueue,
        objects: &[&'a Mem],
        wait_for: &[Event],
    ) -> Result<Acquired<'a>> {
        // SAFETY: the caller's promise.
        unsafe { self.sharing.enqueue_acquire_gl_objects(queue, objects, wait_for, NoEvent) }?;
        let acquired = Acquired { sharing: self.sharing, queue, objects: objects.to_vec() };
        keep_order(queue).map(|()| acquired)
    }
}

impl Deref for SharedContext {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.context
    }
}

/// A [`Buffer`] or an [`Image`] whose memory is an OpenGL object's. It dereferences to that.
pub struct GlObject<M> {
    mem: M,
    kind: GlObjectType,
    name: u32,
    context: SharedContext,
}

impl<M> GlObject<M> {
    /// Its name in OpenGL.
    pub fn gl_name(&self) -> u32 {
        self.name
    }

    /// What it is in OpenGL.
    pub fn gl_object_type(&self) -> GlObjectType {
        self.kind
    }

    /// The OpenGL context that it is from.
    pub fn gl_context(&self) -> GlContext {
        self.context.gl
    }

    /// The OpenCL context that it is in.
    pub fn context(&self) -> &SharedContext {
        &self.context
    }
}

impl<M> Deref for GlObject<M> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.mem
    }
}

// SAFETY: it is what the memory object gives.
unsafe impl<M: super::KernelArg> super::KernelArg for GlObject<M> {
    fn size_and_address(&self) -> (usize, *const c_void) {
        self.mem.size_and_address()
    }
}

/// Shared objects that OpenCL may use. Dropping it does what [`release`](Self::release) does.
#[must_use = "dropping the guard releases the objects"]
pub struct Acquired<'a> {
    sharing: KhrGlSharing,
    queue: &'a CommandQueue,
    objects: Vec<&'a Mem>,
}

impl Acquired<'_> {
    /// Gives the objects back to OpenGL, and waits for the queue, so that OpenGL may use them at
    /// once. If other queues use them, first wait for those.
    #[inline]
    pub fn release(mut self) -> Result<()> {
        self.give_back()
    }

    #[inline]
    fn give_back(&mut self) -> Result<()> {
        let objects = std::mem::take(&mut self.objects);
        if objects.is_empty() {
            return Ok(());
        }
        keep_order(self.queue)?;
        // SAFETY: they were acquired on this queue, and are released once.
        unsafe { self.sharing.enqueue_release_gl_objects(self.queue, &objects, &[], NoEvent) }?;
        self.queue.finish()
    }
}

impl Drop for Acquired<'_> {
    #[inline]
    fn drop(&mut self) {
        let _ = self.give_back();
    }
}
