//! Asking each window system for the thread's OpenGL context.

use super::{GlContext, support::library::Library};
use std::ffi::{CStr, c_void};

type Getter = unsafe extern "system" fn() -> *mut c_void;

impl GlContext {
    /// The context that is current on this thread under EGL, GLX or WGL, whoever made it.
    #[inline]
    pub fn current() -> Option<Self> {
        let egl = || {
            let libraries =
                if cfg!(windows) { ["libEGL.dll"; 2] } else { ["libEGL.so.1", "libEGL.so"] };
            let [context, display] =
                ask(&libraries, [c"eglGetCurrentContext", c"eglGetCurrentDisplay"])?;
            Some(Self::Egl { display, context })
        };
        let native = || match cfg!(windows) {
            true => ask(&["opengl32.dll"], [c"wglGetCurrentContext", c"wglGetCurrentDC"])
                .map(|[context, device_context]| Self::Wgl { device_context, context }),
            false => ask(
                &["libGLX.so.0", "libGL.so.1"],
                [c"glXGetCurrentContext", c"glXGetCurrentDisplay"],
            )
            .map(|[context, display]| Self::Glx { display, context }),
        };
        // On Windows, an EGL context may rest on one of WGL's.
        egl().or_else(native)
    }
}

/// What the first of `libraries` answers to both `getters`, if it has a context.
#[inline]
fn ask(libraries: &[&str], [context, display]: [&CStr; 2]) -> Option<[*mut c_void; 2]> {
    // SAFETY: these are the system's libraries, and each getter takes nothing and gives a handle.
    unsafe {
        let library = Library::open("", libraries, "").ok()?;
        let context =
            Some(library.function::<Getter>(context).ok()?()).filter(|it| !it.is_null())?;
        Some([context, library.function::<Getter>(display).ok()?()])
    }
}
