//! Renders a triangle with no window, checks its pixels, and saves it as `triangle.ppm`, or under
//! the name given.

use gpu_bindings::egl;
use gpu_bindings::gl::{self, Gl, Sink, Source};
use std::error::Error;

const SIZE: i32 = 256;

const VERTEX_SHADER: &str = "#version 330 core
layout(location = 0) in vec2 position;
out vec3 color;
void main() {
    color = vec3(gl_VertexID == 0, gl_VertexID == 1, gl_VertexID == 2);
    gl_Position = vec4(position, 0, 1);
}";

const FRAGMENT_SHADER: &str = "#version 330 core
in vec3 color;
out vec4 pixel;
void main() { pixel = vec4(color, 1); }";

fn main() -> Result<(), Box<dyn Error>> {
    let _context = egl::Headless::new(3, 3)?;
    // SAFETY: the context is current, and each command gets arguments that fit it.
    let pixels = unsafe {
        let gl = Gl::load_with(egl::proc_address)?;
        println!("{}", gl.get_string(gl::StringName::RENDERER).unwrap_or_default());
        render(&gl)?
    };

    let at = |x: i32, y: i32| pixels[(y * SIZE + x) as usize];
    assert_eq!(at(2, SIZE - 2), [0, 0, 0], "the background");
    for (channel, (x, y)) in
        [(40, 32), (SIZE - 40, 32), (SIZE / 2, SIZE - 40)].into_iter().enumerate()
    {
        assert!(at(x, y)[channel] > 200, "corner {channel} is {:?}", at(x, y));
    }

    let path = std::env::args_os().nth(1).unwrap_or("triangle.ppm".into());
    let mut picture = format!("P6 {SIZE} {SIZE} 255\n").into_bytes();
    // OpenGL's first row is the lowest.
    pixels.rchunks(SIZE as usize).for_each(|row| picture.extend(row.as_flattened()));
    std::fs::write(&path, picture)?;
    println!("the pixels are right; saved {}", path.display());
    Ok(())
}

/// # Safety
/// The context of `gl` is current.
unsafe fn render(gl: &Gl) -> Result<Vec<[u8; 3]>, Box<dyn Error>> {
    // SAFETY: the caller's promise; `pixels` has room for all that is read.
    unsafe {
        let (mut framebuffer, mut renderbuffer) = ([0], [0]);
        gl.gen_renderbuffers(&mut renderbuffer);
        gl.bind_renderbuffer(gl::RenderbufferTarget::RENDERBUFFER, renderbuffer[0]);
        gl.renderbuffer_storage(
            gl::RenderbufferTarget::RENDERBUFFER,
            gl::InternalFormat::RGBA8,
            SIZE,
            SIZE,
        );
        gl.gen_framebuffers(&mut framebuffer);
        gl.bind_framebuffer(gl::FramebufferTarget::FRAMEBUFFER, framebuffer[0]);
        gl.framebuffer_renderbuffer(
            gl::FramebufferTarget::FRAMEBUFFER,
            gl::FramebufferAttachment::COLOR_ATTACHMENT0,
            gl::RenderbufferTarget::RENDERBUFFER,
            renderbuffer[0],
        );

        let program = gl.create_program();
        for (kind, source) in [
            (gl::ShaderType::VERTEX_SHADER, VERTEX_SHADER),
            (gl::ShaderType::FRAGMENT_SHADER, FRAGMENT_SHADER),
        ] {
            let shader = gl.create_shader(kind);
            gl.shader_source(shader, &[source]);
            gl.compile_shader(shader);
            gl.compile_result(shader)?;
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        gl.link_result(program)?;
        gl.use_program(program);

        let (mut array, mut buffer) = ([0], [0]);
        gl.gen_vertex_arrays(&mut array);
        gl.bind_vertex_array(array[0]);
        gl.gen_buffers(&mut buffer);
        gl.bind_buffer(gl::BufferTarget::ARRAY_BUFFER, buffer[0]);
        let corners: [[f32; 2]; 3] = [[-0.8, -0.8], [0.8, -0.8], [0.0, 0.8]];
        gl.buffer_data(gl::BufferTarget::ARRAY_BUFFER, &corners, gl::BufferUsage::STATIC_DRAW);
        gl.vertex_attrib_pointer(
            0,
            2,
            gl::VertexAttribPointerType::FLOAT,
            false,
            0,
            Source::offset(0),
        );
        gl.enable_vertex_attrib_array(0);

        gl.viewport(0, 0, SIZE, SIZE);
        gl.clear(gl::ClearBufferMask::COLOR_BUFFER_BIT);
        gl.draw_arrays(gl::PrimitiveType::TRIANGLES, 0, 3);
        let mut pixels = vec![[0; 3]; (SIZE * SIZE) as usize];
        gl.read_pixels(
            0,
            0,
            SIZE,
            SIZE,
            gl::PixelFormat::RGB,
            gl::PixelType::UNSIGNED_BYTE,
            Sink::slice(&mut pixels),
        );
        match gl.get_error() {
            gl::ErrorCode::NO_ERROR => Ok(pixels),
            error => Err(format!("OpenGL reported {error}").into()),
        }
    }
}
