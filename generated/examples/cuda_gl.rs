//! Fills a GL vertex buffer from a CUDA kernel, draws it with no window, and checks the pixels.

use gpu_bindings::cuda::{self, Context, GlBuffer, GraphicsRegisterFlags, Grid, Stream};
use gpu_bindings::egl;
use gpu_bindings::gl::{self, Gl, Sink, Source};
use std::error::Error;

const SIZE: usize = 64;

/// Thread `i` writes the point at the middle of pixel `(i, i)`.
const PTX: &str = "
.version 7.0
.target sm_52
.address_size 64

.visible .entry diagonal(.param .u64 points, .param .f32 step) {
    .reg .u32 %i;
    .reg .u64 %point;
    .reg .f32 %at, %step;

    mov.u32 %i, %tid.x;
    ld.param.f32 %step, [step];
    cvt.rn.f32.u32 %at, %i;
    add.f32 %at, %at, 0.5;
    fma.rn.f32 %at, %at, %step, -1.0;
    ld.param.u64 %point, [points];
    mad.wide.u32 %point, %i, 8, %point;
    st.v2.f32 [%point], {%at, %at};
    ret;
}";

const SHADERS: [(gl::ShaderType, &str); 2] = [
    (
        gl::ShaderType::VERTEX_SHADER,
        "layout(location = 0) in vec4 point; void main() { gl_Position = point; }",
    ),
    (gl::ShaderType::FRAGMENT_SHADER, "out vec4 pixel; void main() { pixel = vec4(1); }"),
];

fn main() -> Result<(), Box<dyn Error>> {
    let _current = egl::Headless::new(4, 5)?;
    let mut name = [0];
    // SAFETY: the GL context is current until `main` returns, and the buffer lives as long.
    let pixels = unsafe {
        let gl = Gl::load_with(egl::proc_address)?;
        gl.create_buffers(&mut name);
        gl.named_buffer_data(name[0], &[[0f32; 2]; SIZE], gl::BufferUsage::DYNAMIC_DRAW);
        fill(name[0])?;
        draw(&gl, name[0])?
    };
    for (index, &pixel) in pixels.iter().enumerate() {
        let (x, y) = (index % SIZE, index / SIZE);
        assert_eq!(pixel, if x == y { 255 } else { 0 }, "pixel ({x}, {y})");
    }
    println!("the pixels are right");
    Ok(())
}

/// # Safety
/// `name` is a buffer of `SIZE` points in the current GL context.
unsafe fn fill(name: u32) -> Result<(), Box<dyn Error>> {
    let devices = cuda::gl_devices(cuda::GlDeviceList::ALL)?;
    let context = Context::new(devices.first().ok_or("no CUDA device has this GL context")?)?;
    let stream = Stream::new(&context)?;
    let diagonal = context.load_ptx(PTX)?.function("diagonal")?;

    // SAFETY: the caller's promise.
    let mut buffer = unsafe {
        GlBuffer::<[f32; 2]>::register(&context, name, GraphicsRegisterFlags::WRITE_DISCARD)
    }?;
    println!("GL buffer {} is shared with {}", buffer.gl_name(), context.device()?.name()?);
    let points = buffer.map(&stream)?;
    let grid = Grid::new([1; 3], [SIZE as u32, 1, 1]);
    // SAFETY: these are the kernel's parameters, and there is one thread for each point.
    unsafe { stream.launch(&diagonal, grid, &[&points, &(2.0 / SIZE as f32)]) }?;
    Ok(points.unmap()?)
}

/// # Safety
/// As for `fill`, and `gl` is that context's.
unsafe fn draw(gl: &Gl, points: u32) -> Result<Vec<u8>, Box<dyn Error>> {
    let (size, mut pixels) = (SIZE as i32, vec![0; SIZE * SIZE]);
    let (mut picture, mut framebuffer, mut array) = ([0], [0], [0]);
    // SAFETY: the caller's promise; `pixels` has room for all that is read.
    unsafe {
        gl.create_renderbuffers(&mut picture);
        gl.named_renderbuffer_storage(picture[0], gl::InternalFormat::R8, size, size);
        gl.create_framebuffers(&mut framebuffer);
        let (color, kind) =
            (gl::FramebufferAttachment::COLOR_ATTACHMENT0, gl::RenderbufferTarget::RENDERBUFFER);
        gl.named_framebuffer_renderbuffer(framebuffer[0], color, kind, picture[0]);
        gl.bind_framebuffer(gl::FramebufferTarget::FRAMEBUFFER, framebuffer[0]);

        let program = gl.create_program();
        for (stage, source) in SHADERS {
            let shader = gl.create_shader(stage);
            gl.shader_source(shader, &["#version 450 core\n", source]);
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        gl.link_result(program)?;
        gl.use_program(program);

        gl.create_vertex_arrays(&mut array);
        gl.bind_vertex_array(array[0]);
        gl.bind_buffer(gl::BufferTarget::ARRAY_BUFFER, points);
        gl.vertex_attrib_pointer(
            0,
            2,
            gl::VertexAttribPointerType::FLOAT,
            false,
            0,
            Source::offset(0),
        );
        gl.enable_vertex_attrib_array(0);

        gl.viewport(0, 0, size, size);
        gl.clear(gl::ClearBufferMask::COLOR_BUFFER_BIT);
        gl.draw_arrays(gl::PrimitiveType::POINTS, 0, size);
        gl.read_pixels(
            0,
            0,
            size,
            size,
            gl::PixelFormat::RED,
            gl::PixelType::UNSIGNED_BYTE,
            Sink::slice(&mut pixels),
        );
    }
    Ok(pixels)
}
