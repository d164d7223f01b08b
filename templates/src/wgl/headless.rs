//! An OpenGL context in a window that is never shown.

use super::support::library::Library;
use super::sys::{self, Command, HDC, HGLRC, PIXELFORMATDESCRIPTOR};
use super::{ContextError, Wgl};
use std::ffi::{c_char, c_void};
use std::{io, ptr};

/// An OpenGL context that has no visible window, and is current on the thread that made it.
/// Dropping it destroys the context.
///
/// # Example
/// ```no_run
/// # use gpu_bindings::wgl;
/// # fn example() -> Result<(), Box<dyn std::error::Error>> {
/// let headless = wgl::Headless::new(4, 3)?;
/// println!("{}", headless.wgl().has_extension("WGL_EXT_swap_control"));
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Headless {
    wgl: Wgl,
    context: HGLRC,
    window: Window,
}

impl Headless {
    /// A core-profile context of at least this version.
    #[inline]
    pub fn new(major: i32, minor: i32) -> Result<Self, ContextError> {
        Self::with(&[
            (sys::WGL_CONTEXT_MAJOR_VERSION_ARB, major),
            (sys::WGL_CONTEXT_MINOR_VERSION_ARB, minor),
            (sys::WGL_CONTEXT_PROFILE_MASK_ARB, sys::WGL_CONTEXT_CORE_PROFILE_BIT_ARB),
        ])
    }

    /// A context with these attributes of `WGL_ARB_create_context`. After an error, the context that
    /// was current still is.
    #[inline]
    pub fn with(attributes: &[(i32, i32)]) -> Result<Self, ContextError> {
        let mut made =
            Self { wgl: Wgl::load()?, context: ptr::null_mut(), window: Window::open()? };
        let table = &made.wgl.table;
        // SAFETY: those two go together, and were current a moment ago.
        unsafe {
            let (device, context) = (table.wglGetCurrentDC(), table.wglGetCurrentContext());
            if let Err(error) = made.create(attributes) {
                made.wgl.table.wglMakeCurrent(device, context);
                return Err(error);
            }
        }
        Ok(made)
    }

    /// Only a current context tells the function that makes a modern one.
    #[inline]
    fn create(&mut self, attributes: &[(i32, i32)]) -> Result<(), ContextError> {
        const DRAW_TO_WINDOW: u32 = 0x4;
        const SUPPORT_OPENGL: u32 = 0x20;
        let (table, device) = (&self.wgl.table, self.window.device);
        let wanted = PIXELFORMATDESCRIPTOR {
            nSize: size_of::<PIXELFORMATDESCRIPTOR>() as u16,
            nVersion: 1,
            dwFlags: DRAW_TO_WINDOW | SUPPORT_OPENGL,
            cColorBits: 32,
            ..Default::default()
        };
        let list = Vec::from_iter(attributes.iter().flat_map(|it| [it.0, it.1]).chain([0]));
        // SAFETY: the device is this window's, the list ends in zero, and `self` owns one context.
        unsafe {
            let format = table.ChoosePixelFormat(device, &wanted);
            check("SetPixelFormat", table.SetPixelFormat(device, format, &wanted) != 0)?;
            self.context = table.wglCreateContext(device);
            check("wglCreateContext", !self.context.is_null())?;
            self.make_current()?;

            let table = Wgl::load()?.table;
            if !table.has(Command::wglCreateContextAttribsARB) {
                let message = "the driver lacks WGL_ARB_create_context: install your GPU's driver";
                return Err(ContextError(message.to_owned()));
            }
            let modern = table.wglCreateContextAttribsARB(device, ptr::null_mut(), list.as_ptr());
            check("wglCreateContextAttribsARB", !modern.is_null())?;
            table.wglDeleteContext(std::mem::replace(&mut self.context, modern));
        }
        self.make_current()?;
        self.wgl = Wgl::load()?;
        Ok(())
    }

    /// Makes it current again, after another context was.
    #[inline]
    pub fn make_current(&self) -> Result<(), ContextError> {
        // SAFETY: both are alive, and go together.
        check(
            "wglMakeCurrent",
            unsafe { self.wgl.table.wglMakeCurrent(self.window.device, self.context) } != 0,
        )
    }

    /// The table of its context.
    #[inline]
    pub fn wgl(&self) -> &Wgl {
        &self.wgl
    }

    /// Its device context.
    #[inline]
    pub fn device(&self) -> HDC {
        self.window.device
    }

    /// Its context.
    #[inline]
    pub fn context(&self) -> HGLRC {
        self.context
    }
}

impl Drop for Headless {
    #[inline]
    fn drop(&mut self) {
        if !self.context.is_null() {
            // SAFETY: it is not used again. If it is current, this ends that first.
            unsafe { self.wgl.table.wglDeleteContext(self.context) };
        }
    }
}

#[inline]
fn check(function: &str, succeeded: bool) -> Result<(), ContextError> {
    if succeeded {
        Ok(())
    } else {
        Err(ContextError(format!("{function} failed: {}", io::Error::last_os_error())))
    }
}

type Handle = *mut c_void;

/// `WNDCLASSA`
#[repr(C)]
struct Class {
    style: u32,
    procedure: *const c_void,
    extra_bytes: [i32; 2],
    instance_icon_cursor_brush_and_menu: [Handle; 5],
    name: *const c_char,
}

#[derive(Debug)]
struct Window {
    handle: Handle,
    device: HDC,
    destroy: unsafe extern "system" fn(Handle) -> i32,
}

impl Window {
    #[inline]
    fn open() -> Result<Self, ContextError> {
        type Create = unsafe extern "system" fn(
            u32,
            *const c_char,
            *const c_char,
            u32,
            i32,
            i32,
            i32,
            i32,
            Handle,
            Handle,
            Handle,
            Handle,
        ) -> Handle;
        /// The window keeps its device context, and frees it.
        const OWN_DEVICE: u32 = 0x20;
        let (name, none) = (c"gpu-bindings headless".as_ptr(), ptr::null_mut());
        // SAFETY: the system's library is trusted, and these are the types of its functions.
        unsafe {
            let library = Library::open("Windows' windows", &["user32.dll"], "WGL needs Windows.")?;
            let register: unsafe extern "system" fn(*const Class) -> u16 =
                library.function(c"RegisterClassA")?;
            let create: Create = library.function(c"CreateWindowExA")?;
            let device_of: unsafe extern "system" fn(Handle) -> HDC = library.function(c"GetDC")?;
            let destroy = library.function(c"DestroyWindow")?;
            // It fails if the class is there already, and otherwise so does the next call.
            register(&Class {
                style: OWN_DEVICE,
                procedure: library.function(c"DefWindowProcA")?,
                extra_bytes: [0; 2],
                instance_icon_cursor_brush_and_menu: [none; 5],
                name,
            });
            let handle = create(0, name, name, 0, 0, 0, 1, 1, none, none, none, none);
            check("CreateWindowExA", !handle.is_null())?;
            Ok(Self { handle, device: device_of(handle), destroy })
        }
    }
}

impl Drop for Window {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: it is this thread's, as its handle is not `Send`.
        unsafe { (self.destroy)(self.handle) };
    }
}
