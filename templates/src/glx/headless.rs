//! An OpenGL context on an X display, with no window.

use super::support::library::Library;
use super::sys::{self, Command, Display, GLXContext, GLXPbuffer};
use super::{ContextError, Glx};
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};
use std::{mem, ptr};

/// An OpenGL context that draws to no window, and is current on the thread that made it. It has a
/// connection of its own to the X server. Dropping it destroys both.
///
/// # Example
/// ```no_run
/// # use gpu_bindings::glx;
/// # fn example() -> Result<(), Box<dyn std::error::Error>> {
/// let headless = glx::Headless::new(4, 3)?;
/// println!("{:?}", headless.glx().version());
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Headless {
    glx: Glx,
    context: GLXContext,
    pbuffer: GLXPbuffer,
    connection: Connection,
}

impl Headless {
    /// A core-profile context of at least this version, on the display that `DISPLAY` names.
    #[inline]
    pub fn new(major: i32, minor: i32) -> Result<Self, ContextError> {
        let attributes = [
            (sys::GLX_CONTEXT_MAJOR_VERSION_ARB, major),
            (sys::GLX_CONTEXT_MINOR_VERSION_ARB, minor),
            (sys::GLX_CONTEXT_PROFILE_MASK_ARB, sys::GLX_CONTEXT_CORE_PROFILE_BIT_ARB),
        ];
        Self::with(None, &attributes)
    }

    /// A context with these attributes of `GLX_ARB_create_context`, on the display of this name.
    #[inline]
    pub fn with(display: Option<&CStr>, attributes: &[(i32, i32)]) -> Result<Self, ContextError> {
        let connection = Connection::open(display)?;
        let (display, xlib) = (connection.display, connection.xlib);
        // SAFETY: the display is open, each list ends in zero, and X errors are caught.
        unsafe {
            let screen = (xlib.default_screen)(display);
            let glx = Glx::load(display, screen)?;
            if !glx.has(Command::glXCreateContextAttribsARB) || glx.version() < (1, 3) {
                return Err(ContextError("the X display lacks GLX_ARB_create_context".to_owned()));
            }
            let (wanted, mut count) = ([sys::GLX_DRAWABLE_TYPE, sys::GLX_PBUFFER_BIT, 0], 0);
            let configs = glx.table.glXChooseFBConfig(display, screen, wanted.as_ptr(), &mut count);
            let config = configs.as_ref().filter(|_| count > 0).copied();
            (xlib.free)(configs.cast());
            let Some(config) = config else {
                return Err(ContextError(
                    "the X display has no configuration for a pbuffer".to_owned(),
                ));
            };

            let mut made = Self { glx, context: ptr::null_mut(), pbuffer: 0, connection };
            let list = Vec::from_iter(attributes.iter().flat_map(|it| [it.0, it.1]).chain([0]));
            let (table, size) =
                (&made.glx.table, [sys::GLX_PBUFFER_WIDTH, 1, sys::GLX_PBUFFER_HEIGHT, 1, 0]);
            made.connection.checked(Command::glXCreateContextAttribsARB, || {
                made.context = table.glXCreateContextAttribsARB(
                    display,
                    config,
                    ptr::null_mut(),
                    1,
                    list.as_ptr(),
                );
                !made.context.is_null()
            })?;
            made.connection.checked(Command::glXCreatePbuffer, || {
                made.pbuffer = table.glXCreatePbuffer(display, config, size.as_ptr());
                made.pbuffer != 0
            })?;
            made.make_current().map(|()| made)
        }
    }

    /// Makes it current again, after another context was.
    #[inline]
    pub fn make_current(&self) -> Result<(), ContextError> {
        let Self { glx, context, pbuffer, connection } = self;
        // SAFETY: all three are alive.
        connection.checked(Command::glXMakeContextCurrent, || unsafe {
            glx.table.glXMakeContextCurrent(connection.display, *pbuffer, *pbuffer, *context) != 0
        })
    }

    /// The table of its screen.
    #[inline]
    pub fn glx(&self) -> &Glx {
        &self.glx
    }

    /// Its display.
    #[inline]
    pub fn display(&self) -> *mut Display {
        self.connection.display
    }

    /// Its context.
    #[inline]
    pub fn context(&self) -> GLXContext {
        self.context
    }
}

impl Drop for Headless {
    #[inline]
    fn drop(&mut self) {
        let (table, display) = (&self.glx.table, self.connection.display);
        // SAFETY: each was made on this display, and is not used again.
        let _ = self.connection.checked(Command::glXDestroyContext, || unsafe {
            if !self.context.is_null() {
                if table.glXGetCurrentContext() == self.context {
                    table.glXMakeContextCurrent(display, 0, 0, ptr::null_mut());
                }
                table.glXDestroyContext(display, self.context);
            }
            if self.pbuffer != 0 {
                table.glXDestroyPbuffer(display, self.pbuffer);
            }
            true
        });
    }
}

type ErrorHandler = unsafe extern "C" fn(*mut Display, *mut c_void) -> c_int;

#[derive(Debug, Clone, Copy)]
struct Xlib {
    close: unsafe extern "C" fn(*mut Display) -> c_int,
    default_screen: unsafe extern "C" fn(*mut Display) -> c_int,
    free: unsafe extern "C" fn(*mut c_void) -> c_int,
    set_error_handler: unsafe extern "C" fn(Option<ErrorHandler>) -> Option<ErrorHandler>,
    sync: unsafe extern "C" fn(*mut Display, c_int) -> c_int,
}

#[derive(Debug)]
struct Connection {
    display: *mut Display,
    xlib: Xlib,
}

/// Xlib has one error handler for the process, and older ones open displays without a lock.
static TURN: Mutex<()> = Mutex::new(());
static WATCHED: AtomicPtr<Display> = AtomicPtr::new(ptr::null_mut());
static PROGRAMS_HANDLER: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// # Safety
/// Xlib calls it.
unsafe extern "C" fn note_error(display: *mut Display, event: *mut c_void) -> c_int {
    if display == WATCHED.load(SeqCst) {
        HAS_FAILED.store(true, SeqCst);
        return 0;
    }
    // SAFETY: it is the handler that Xlib would have called, or null.
    unsafe {
        let handler: Option<ErrorHandler> = mem::transmute(PROGRAMS_HANDLER.load(SeqCst));
        handler.map_or(0, |handler| handler(display, event))
    }
}

impl Connection {
    #[inline]
    fn open(name: Option<&CStr>) -> Result<Self, ContextError> {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the system's Xlib is trusted, and these are the types of its functions.
        unsafe {
            let library = Library::open(
                "Xlib",
                &["libX11.so.6", "libX11.so"],
                "On Debian, install libx11-6.",
            )?;
            let open: unsafe extern "C" fn(*const c_char) -> *mut Display =
                library.function(c"XOpenDisplay")?;
            let xlib = Xlib {
                close: library.function(c"XCloseDisplay")?,
                default_screen: library.function(c"XDefaultScreen")?,
                free: library.function(c"XFree")?,
                set_error_handler: library.function(c"XSetErrorHandler")?,
                sync: library.function(c"XSync")?,
            };
            match open(name.map_or(ptr::null(), CStr::as_ptr)) {
                display if display.is_null() => Err(ContextError(
                    "could not open the X display: set DISPLAY, or run the program under xvfb-run"
                        .to_owned(),
                )),
                display => Ok(Self { display, xlib }),
            }
        }
    }

    /// Fails if `call` says so, or causes an X error, for which Xlib would end the process.
    #[inline]
    fn checked(&self, command: Command, call: impl FnOnce() -> bool) -> Result<(), ContextError> {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        WATCHED.store(self.display, SeqCst);
        // SAFETY: the display is open, and the program gets its handler back.
        let succeeded = unsafe {
            let handler = (self.xlib.set_error_handler)(Some(note_error));
            PROGRAMS_HANDLER.store(handler.map_or(ptr::null_mut(), |it| it as _), SeqCst);
            let succeeded = call();
            (self.xlib.sync)(self.display, 0);
            (self.xlib.set_error_handler)(handler);
            succeeded
        };
        match !HAS_FAILED.swap(false, SeqCst) && succeeded {
            true => Ok(()),
            false => {
                Err(ContextError(format!("{command} failed: the driver refuses what was asked")))
            }
        }
    }
}

impl Drop for Connection {
    #[inline]
    fn drop(&mut self) {
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: it is open, and is not used again.
        unsafe { (self.xlib.close)(self.display) };
    }
}
