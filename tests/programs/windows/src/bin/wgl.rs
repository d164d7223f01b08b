//! Makes contexts through WGL, and draws in one.

use gpu_bindings::gl::{self, Gl};
use gpu_bindings::wgl::{self, Headless, Wgl, sys::Command};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bare = Wgl::load()?;
    assert!(bare.has(Command::SwapBuffers) && !bare.has(Command::wglCreateContextAttribsARB));

    let headless = Headless::new(3, 3)?;
    assert!(headless.wgl().has_extension("WGL_ARB_create_context"));
    assert!(!headless.wgl().has(Command::wglEnumGpusNV));
    println!("{}", Headless::new(9, 9).unwrap_err());
    // SAFETY: the first context is still current, and the pixel has room.
    unsafe {
        assert_eq!(bare.get_current_context(), headless.context());
        let gl = Gl::load_with(wgl::proc_address)?;
        let (kind, target) =
            (gl::RenderbufferTarget::RENDERBUFFER, gl::FramebufferTarget::FRAMEBUFFER);
        let (renderbuffer, mut pixel) = (gl.gen_renderbuffer(), [0u8; 4]);
        gl.bind_renderbuffer(kind, renderbuffer);
        gl.renderbuffer_storage(kind, gl::InternalFormat::RGBA8, 1, 1);
        gl.bind_framebuffer(target, gl.gen_framebuffer());
        gl.framebuffer_renderbuffer(
            target,
            gl::FramebufferAttachment::COLOR_ATTACHMENT0,
            kind,
            renderbuffer,
        );
        gl.clear_bufferf(gl::Buffer::COLOR, 0, &[1.0, 0.0, 1.0, 1.0]);
        gl.read_pixels(
            0,
            0,
            1,
            1,
            gl::PixelFormat::RGBA,
            gl::PixelType::UNSIGNED_BYTE,
            gl::Sink::slice(&mut pixel),
        );
        println!("{pixel:?} {}", gl.get_error());
        drop(headless);
        assert!(bare.get_current_context().is_null());
    }
    Ok(())
}
