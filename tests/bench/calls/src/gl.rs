//! GL's calls. Each side makes a context current first, so its commands may be called.

#[path = "../../gl/headless.rs"]
mod headless;

use crate::timing::{once, repeated};
use glow::HasContext;
use gpu_bindings::gl::{EnableCap, Gl};
use headless::{address_of, make_current};

pub fn load_ours() {
    make_current();
    // SAFETY: the context is current.
    once(|| unsafe { Gl::load_with(address_of).unwrap().is_enabled(EnableCap::DITHER) });
}

pub fn load_glow() {
    make_current();
    // SAFETY: the context is current.
    once(|| unsafe {
        glow::Context::from_loader_function_cstr(address_of).is_enabled(glow::DITHER)
    });
}

pub fn call_ours() {
    make_current();
    // SAFETY: the context is current.
    unsafe {
        let gl = Gl::load_with(address_of).unwrap();
        repeated(|| gl.is_enabled(EnableCap::DITHER));
    }
}

pub fn call_glow() {
    make_current();
    // SAFETY: the context is current.
    unsafe {
        let gl = glow::Context::from_loader_function_cstr(address_of);
        repeated(|| gl.is_enabled(glow::DITHER));
    }
}
