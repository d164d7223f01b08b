//! Writes a triangle's corners into an OpenGL buffer from an OpenCL kernel, draws it with no
//! window, and checks the pixels. It takes a driver with `cl_khr_gl_sharing`; NVIDIA's needs an X display.

use gpu_bindings::cl::{self, CommandQueue, GlContext, MemFlags, NoEvent, Program, SharedContext};
use gpu_bindings::gl::{self, Gl, Sink, Source};
use gpu_bindings::{egl, glx};
use std::error::Error;
use std::ffi::{CStr, c_void};

const SIZE: i32 = 64;

const KERNEL: &str = "
kernel void corners(global float2 *corner) {
    int i = get_global_id(0);
    corner[i] = i < 2 ? (float2)(1.6f * i - 0.8f, -0.8f) : (float2)(0, 0.8f);
}";

const VERTEX_SHADER: &str = "#version 330 core
layout(location = 0) in vec2 position;
void main() { gl_Position = vec4(position, 0, 1); }";

const FRAGMENT_SHADER: &str = "#version 330 core
out vec4 pixel;
void main() { pixel = vec4(0, 1, 0, 1); }";

pub fn main() -> Result<(), Box<dyn Error>> {
    let with_egl = || share(&egl::Headless::new(3, 3)?, egl::proc_address);
    let with_glx = || share(&glx::Headless::new(3, 3)?, glx::proc_address);
    with_egl().or_else(|first| {
        with_glx().map_err(|second| format!("with EGL: {first}\nwith GLX: {second}"))
    })?;
    println!("the pixels are right");
    Ok(())
}

/// `_context` is current, and `address` gives its functions.
fn share<C>(_context: &C, address: fn(&CStr) -> *const c_void) -> Result<(), Box<dyn Error>> {
    // SAFETY: the context is current, and each command gets arguments that fit it.
    let pixels = unsafe {
        let gl = Gl::load_with(address)?;
        let mut buffer = [0];
        gl.gen_buffers(&mut buffer);
        gl.bind_buffer(gl::BufferTarget::ARRAY_BUFFER, buffer[0]);
        gl.buffer_data(
            gl::BufferTarget::ARRAY_BUFFER,
            &[[0f32; 2]; 3],
            gl::BufferUsage::STATIC_DRAW,
        );
        gl.finish();
        compute(GlContext::current().ok_or("no context is current")?, buffer[0])?;
        draw(&gl)?
    };

    let at = |x: i32, y: i32| pixels[(y * SIZE + x) as usize];
    assert_eq!(at(SIZE / 2, SIZE / 2), [0, 255, 0], "the triangle");
    assert_eq!(at(2, SIZE - 2), [0, 0, 0], "the background");
    Ok(())
}

/// # Safety
/// `buffer` is a buffer of `gl` with room for three corners, and OpenGL has finished with it.
unsafe fn compute(gl: GlContext, buffer: u32) -> Result<(), Box<dyn Error>> {
    // SAFETY: the caller's promise; the buffer is acquired while the kernel writes its corners.
    unsafe {
        let can_share = |platform| gl.devices(platform).ok()?.into_iter().next();
        let device = cl::platforms()?.into_iter().find_map(can_share);
        let device = device.ok_or(
            "no OpenCL device can share with this OpenGL context: that takes cl_khr_gl_sharing",
        )?;
        println!("{}", device.name()?);

        let context = SharedContext::new(std::slice::from_ref(&device), gl)?;
        let queue = CommandQueue::new(&context, &device, Default::default())?;
        let mut kernel = Program::from_source(&context, KERNEL, "")?.create_kernel("corners")?;
        let corners = context.share_buffer::<[f32; 2]>(MemFlags::WRITE_ONLY, buffer)?;

        let acquired = context.acquire(&queue, &[&corners], &[])?;
        kernel.set_arg(0, &corners)?;
        queue.enqueue_nd_range_kernel(&kernel, None, &[3], None, &[], NoEvent)?;
        Ok(acquired.release()?)
    }
}

/// # Safety
/// The context of `gl` is current, and the bound array buffer has three corners.
unsafe fn draw(gl: &Gl) -> Result<Vec<[u8; 3]>, Box<dyn Error>> {
    use gl::{FramebufferAttachment, FramebufferTarget, RenderbufferTarget, ShaderType};
    // SAFETY: the caller's promise; `pixels` has room for all that is read.
    unsafe {
        let (mut framebuffer, mut renderbuffer, mut array) = ([0], [0], [0]);
        let target = RenderbufferTarget::RENDERBUFFER;
        gl.gen_renderbuffers(&mut renderbuffer);
        gl.bind_renderbuffer(target, renderbuffer[0]);
        gl.renderbuffer_storage(target, gl::InternalFormat::RGBA8, SIZE, SIZE);
        gl.gen_framebuffers(&mut framebuffer);
        gl.bind_framebuffer(FramebufferTarget::FRAMEBUFFER, framebuffer[0]);
        let attachment = FramebufferAttachment::COLOR_ATTACHMENT0;
        gl.framebuffer_renderbuffer(
            FramebufferTarget::FRAMEBUFFER,
            attachment,
            target,
            renderbuffer[0],
        );

        let program = gl.create_program();
        for (kind, source) in [
            (ShaderType::VERTEX_SHADER, VERTEX_SHADER),
            (ShaderType::FRAGMENT_SHADER, FRAGMENT_SHADER),
        ] {
            let shader = gl.create_shader(kind);
            gl.shader_source(shader, &[source]);
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        gl.link_result(program)?;
        gl.use_program(program);

        gl.gen_vertex_arrays(&mut array);
        gl.bind_vertex_array(array[0]);
        let float = gl::VertexAttribPointerType::FLOAT;
        gl.vertex_attrib_pointer(0, 2, float, false, 0, Source::offset(0));
        gl.enable_vertex_attrib_array(0);

        gl.viewport(0, 0, SIZE, SIZE);
        gl.clear(gl::ClearBufferMask::COLOR_BUFFER_BIT);
        gl.draw_arrays(gl::PrimitiveType::TRIANGLES, 0, 3);
        let mut pixels = vec![[0; 3]; (SIZE * SIZE) as usize];
        let (format, kind) = (gl::PixelFormat::RGB, gl::PixelType::UNSIGNED_BYTE);
        gl.read_pixels(0, 0, SIZE, SIZE, format, kind, Sink::slice(&mut pixels));
        Ok(pixels)
    }
}
