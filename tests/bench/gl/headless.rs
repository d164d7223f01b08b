//! A GL context with no crate behind it, so that both sides pay the same for it.

use std::{
    ffi::{CStr, c_char, c_void},
    ptr::null_mut,
};

type Handle = *mut c_void;

#[link(name = "EGL")]
unsafe extern "C" {
    fn eglGetPlatformDisplay(platform: u32, native: Handle, attributes: Handle) -> Handle;
    fn eglInitialize(display: Handle, major: Handle, minor: Handle) -> u32;
    fn eglBindAPI(api: u32) -> u32;
    fn eglCreateContext(display: Handle, config: Handle, share: Handle, list: *const i32)
    -> Handle;
    fn eglMakeCurrent(display: Handle, draw: Handle, read: Handle, context: Handle) -> u32;
    fn eglGetProcAddress(name: *const c_char) -> *const c_void;
}

const PLATFORM_SURFACELESS: u32 = 0x31DD;
const OPENGL_API: u32 = 0x30A2;
const MAJOR_VERSION: i32 = 0x3098;
const MINOR_VERSION: i32 = 0x30FB;
const NONE: i32 = 0x3038;

/// Makes a GL 4.5 core context, current on this thread for good.
pub fn make_current() {
    let attributes = [MAJOR_VERSION, 4, MINOR_VERSION, 5, NONE];
    // SAFETY: each null is one that EGL allows, and the list is terminated.
    unsafe {
        let display = eglGetPlatformDisplay(PLATFORM_SURFACELESS, null_mut(), null_mut());
        assert_eq!(eglInitialize(display, null_mut(), null_mut()), 1);
        eglBindAPI(OPENGL_API);
        let context = eglCreateContext(display, null_mut(), null_mut(), attributes.as_ptr());
        assert!(!context.is_null());
        assert_eq!(eglMakeCurrent(display, null_mut(), null_mut(), context), 1);
    }
}

/// The address of a GL command.
pub fn address_of(name: &CStr) -> *const c_void {
    // SAFETY: `name` is a C string.
    unsafe { eglGetProcAddress(name.as_ptr()) }
}
