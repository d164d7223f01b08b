//! An OpenGL context with no window.

use super::sys::Command;
use super::{
    Api, ConfigAttributes, Context, ContextAttributes, Display, ErrorKind, Platform, ProfileMask,
};
use super::{
    RenderableType, Result, SurfaceType, bind_api, current_context, platform_display_ext,
    query_devices_ext, refusal,
};
use std::{marker::PhantomData, ptr};

/// An OpenGL context that has no window and no default framebuffer, and is current on the thread
/// that made it. Dropping it destroys the context.
///
/// # Example
/// ```no_run
/// # use gpu_bindings::egl::{self, *};
/// # fn example() -> Result<(), Box<dyn std::error::Error>> {
/// let headless = Headless::new(4, 3)?;
/// println!("{}", headless.display().extensions()?);
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Headless {
    display: Display,
    context: Context,
    on_this_thread: PhantomData<*const ()>,
}

impl Headless {
    /// A core-profile context of at least this version, on the first device that can make one.
    #[inline]
    pub fn new(major: i32, minor: i32) -> Result<Self> {
        let attributes = ContextAttributes::new().major_version(major).minor_version(minor);
        Self::with(Api::OPENGL_API, &attributes.opengl_profile_mask(ProfileMask::CORE_PROFILE_BIT))
    }

    /// A context of `api` with these attributes, on the first device that can make one.
    ///
    /// # Errors
    /// Those of the last device tried.
    #[inline]
    pub fn with(api: Api, attributes: &ContextAttributes) -> Result<Self> {
        let devices = query_devices_ext()
            .unwrap_or_default()
            .into_iter()
            .map(|device| (Platform::DEVICE_EXT, device.as_raw()));
        let attempt = |(platform, native)| {
            // SAFETY: each platform is given what it takes: one of its devices, or the default.
            let display = unsafe { platform_display_ext(platform, native, None) }?;
            Self::on(display, api, attributes)
        };
        let mut failure = None;
        for candidate in devices {
            match attempt(candidate) {
                Ok(headless) => return Ok(headless),
                Err(error) => failure = Some(error),
            }
        }
        attempt((Platform::SURFACELESS_MESA, ptr::null_mut()))
            .map_err(|error| failure.unwrap_or(error))
    }

    /// A context of `api` with these attributes, on `display`, which it initialises.
    #[inline]
    pub fn on(display: Display, api: Api, attributes: &ContextAttributes) -> Result<Self> {
        display.initialize()?;
        bind_api(api)?;
        let renderable = if api == Api::OPENGL_API {
            RenderableType::OPENGL_BIT
        } else {
            RenderableType::OPENGL_ES2_BIT
        };
        let wanted = ConfigAttributes::new()
            .surface_type(SurfaceType::PBUFFER_BIT)
            .renderable_type(renderable);
        let Some(&config) = display.choose_config(Some(&wanted))?.first() else {
            return Err(refusal(
                Command::eglChooseConfig,
                ErrorKind::Unsupported,
                format!("the device has no configuration for {api}"),
            ));
        };
        let context = display.create_context(Some(config), None, Some(attributes))?;
        let headless = Self { display, context, on_this_thread: PhantomData };
        headless.make_current()?;
        Ok(headless)
    }

    /// Makes it current again, after another context was.
    #[inline]
    pub fn make_current(&self) -> Result<()> {
        self.display.make_current(None, None, Some(self.context))
    }

    /// Its display.
    #[inline]
    pub fn display(&self) -> Display {
        self.display
    }

    /// Its context.
    #[inline]
    pub fn context(&self) -> Context {
        self.context
    }
}

impl Drop for Headless {
    /// The display stays initialised: it is one for the whole process, and others may use it.
    #[inline]
    fn drop(&mut self) {
        if current_context() == Ok(Some(self.context)) {
            let _ = self.display.make_current(None, None, None);
        }
        let _ = self.display.destroy_context(self.context);
    }
}
