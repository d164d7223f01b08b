//! The other APIs' parts. None of them uses the module `vk`.

use gpu_bindings::support::{ExportedBuffer, ExportedSemaphore};
use gpu_bindings::{cl, cuda, egl, gl};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIDE: i32 = 256;
pub const LEN: usize = (SIDE * SIDE) as usize;

pub trait Stage {
    /// Submits a wait for its first semaphore, its work, and a signal of its second.
    ///
    /// # Safety
    /// The signal of the first has been submitted.
    unsafe fn submit(&mut self) -> Result<()>;

    /// What it makes of the number and the pixel at `index`.
    fn expect(&self, index: u32, before: [u32; 2]) -> [u32; 2];
}

/// The caller promises that what was exported is as it says.
type Import = unsafe fn(&ExportedBuffer, [&ExportedSemaphore; 2]) -> Result<Box<dyn Stage>>;

pub const ALL: [(&str, Import); 3] =
    [("OpenCL", OpenCl::import), ("CUDA", Cuda::import), ("OpenGL", OpenGl::import)];

struct OpenCl {
    queue: cl::CommandQueue,
    kernel: cl::Kernel,
    numbers: cl::Buffer<u32>,
    semaphores: [cl::SharedSemaphore; 2],
}

impl OpenCl {
    unsafe fn import(
        buffer: &ExportedBuffer,
        [before, after]: [&ExportedSemaphore; 2],
    ) -> Result<Box<dyn Stage>> {
        let device = cl::device_with(buffer.memory.device)?;
        let context = cl::Context::new(&device)?;
        let queue = cl::CommandQueue::new(&context, &device, Default::default())?;
        let source =
            "kernel void ramp(global uint *x) { x[get_global_id(0)] += 3 * get_global_id(0); }";
        let mut kernel = cl::Program::from_source(&context, source, "")?.create_kernel("ramp")?;
        // SAFETY: the caller's promise; the kernel takes such a buffer.
        unsafe {
            let numbers = context.import_buffer(cl::MemFlags::READ_WRITE, buffer)?;
            let semaphores = [context.import_semaphore(before)?, context.import_semaphore(after)?];
            kernel.set_arg(0, &numbers)?;
            Ok(Box::new(Self { queue, kernel, numbers, semaphores }))
        }
    }
}

impl Stage for OpenCl {
    unsafe fn submit(&mut self) -> Result<()> {
        // SAFETY: the caller's promise; the buffer has a number for each work-item.
        unsafe {
            self.semaphores[0].wait(&self.queue, &[&self.numbers])?;
            self.queue.enqueue_nd_range_kernel(
                &self.kernel,
                None,
                &[LEN],
                None,
                &[],
                cl::NoEvent,
            )?;
            Ok(self.semaphores[1].signal(&self.queue, &[&self.numbers])?)
        }
    }

    fn expect(&self, index: u32, [number, pixel]: [u32; 2]) -> [u32; 2] {
        [number + 3 * index, pixel]
    }
}

const PTX: &str = "
.version 7.0
.target sm_52
.address_size 64

.visible .entry affine(.param .u64 x) {
    .reg .u32 %block, %thread, %value;
    .reg .u64 %at;

    mov.u32 %block, %ctaid.x;
    mov.u32 %thread, %tid.x;
    mad.lo.u32 %thread, %block, 256, %thread;
    ld.param.u64 %at, [x];
    mad.wide.u32 %at, %thread, 4, %at;
    ld.u32 %value, [%at];
    mad.lo.u32 %value, %value, 2, 7;
    st.u32 [%at], %value;
    ret;
}";

struct Cuda {
    stream: cuda::Stream,
    kernel: cuda::Function,
    numbers: cuda::Buffer<u32>,
    semaphores: [cuda::SharedSemaphore; 2],
}

impl Cuda {
    unsafe fn import(
        buffer: &ExportedBuffer,
        [before, after]: [&ExportedSemaphore; 2],
    ) -> Result<Box<dyn Stage>> {
        let context = cuda::Context::new(&cuda::device_with(buffer.memory.device)?)?;
        let (stream, kernel) =
            (cuda::Stream::new(&context)?, context.load_ptx(PTX)?.function("affine")?);
        // SAFETY: the caller's promise.
        unsafe {
            let semaphores = [context.import_semaphore(before)?, context.import_semaphore(after)?];
            Ok(Box::new(Self {
                stream,
                kernel,
                numbers: context.import_buffer(buffer)?,
                semaphores,
            }))
        }
    }
}

impl Stage for Cuda {
    unsafe fn submit(&mut self) -> Result<()> {
        // SAFETY: the caller's promise; the buffer has a number for each thread.
        unsafe {
            self.semaphores[0].wait(&self.stream, &[&self.numbers], 0)?;
            self.stream.launch(&self.kernel, cuda::Grid::covering(LEN, 256), &[&self.numbers])?;
            Ok(self.semaphores[1].signal(&self.stream, &[&self.numbers], 0)?)
        }
    }

    fn expect(&self, _: u32, [number, pixel]: [u32; 2]) -> [u32; 2] {
        [2 * number + 7, pixel]
    }
}

/// Each number becomes a point, and that a pixel.
const SHADERS: [(gl::ShaderType, &str); 2] = [
    (
        gl::ShaderType::VERTEX_SHADER,
        "#version 330 core
        layout(location = 0) in uint number; flat out uint shade;
        void main() {
            shade = number + 1000u;
            gl_Position = vec4((vec2(gl_VertexID % 256, gl_VertexID / 256) + 0.5) / 128 - 1, 0, 1);
        }",
    ),
    (
        gl::ShaderType::FRAGMENT_SHADER,
        "#version 330 core\nflat in uint shade; out uint pixel; void main() { pixel = shade; }",
    ),
];

struct OpenGl {
    gl: gl::Gl,
    buffer: u32,
    semaphores: [u32; 2],
    _context: egl::Headless,
}

impl OpenGl {
    unsafe fn import(
        buffer: &ExportedBuffer,
        [before, after]: [&ExportedSemaphore; 2],
    ) -> Result<Box<dyn Stage>> {
        let _context = egl::Headless::new(4, 5)?;
        // SAFETY: the caller's promise; the context is current.
        unsafe {
            let gl = gl::Gl::load_with(egl::proc_address)?;
            let (buffer, semaphores) = (
                gl.import_buffer(buffer)?,
                [gl.import_semaphore(before)?, gl.import_semaphore(after)?],
            );
            let program = gl.create_program();
            for (kind, source) in SHADERS {
                let shader = gl.create_shader(kind);
                gl.shader_source(shader, &[source]);
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            gl.link_result(program)?;
            gl.use_program(program);

            let (target, picture) =
                (gl::RenderbufferTarget::RENDERBUFFER, gl.create_renderbuffer());
            let (framebuffer, colour) =
                (gl::FramebufferTarget::FRAMEBUFFER, gl::FramebufferAttachment::COLOR_ATTACHMENT0);
            gl.named_renderbuffer_storage(picture, gl::InternalFormat::R32UI, SIDE, SIDE);
            gl.bind_framebuffer(framebuffer, gl.gen_framebuffer());
            gl.framebuffer_renderbuffer(framebuffer, colour, target, picture);
            gl.viewport(0, 0, SIDE, SIDE);

            gl.bind_vertex_array(gl.gen_vertex_array());
            gl.bind_buffer(gl::BufferTarget::ARRAY_BUFFER, buffer);
            gl.bind_buffer(gl::BufferTarget::PIXEL_PACK_BUFFER, buffer);
            gl.vertex_attrib_i_pointer(
                0,
                1,
                gl::VertexAttribIType::UNSIGNED_INT,
                0,
                gl::Source::offset(0),
            );
            gl.enable_vertex_attrib_array(0);
            Ok(Box::new(Self { gl, buffer, semaphores, _context }))
        }
    }
}

impl Stage for OpenGl {
    unsafe fn submit(&mut self) -> Result<()> {
        let (gl, pixels) = (&self.gl, gl::Sink::offset(4 * LEN));
        // SAFETY: the caller's promise; the context is current, and the pixels fit the buffer's second half.
        unsafe {
            gl.wait_semaphore_ext(self.semaphores[0], &[self.buffer], &[], &[]);
            gl.draw_arrays(gl::PrimitiveType::POINTS, 0, LEN as i32);
            gl.read_pixels(
                0,
                0,
                SIDE,
                SIDE,
                gl::PixelFormat::RED_INTEGER,
                gl::PixelType::UNSIGNED_INT,
                pixels,
            );
            gl.signal_semaphore_ext(self.semaphores[1], &[self.buffer], &[], &[]);
            gl.flush();
        }
        Ok(())
    }

    fn expect(&self, _: u32, [number, _]: [u32; 2]) -> [u32; 2] {
        [number, number + 1000]
    }
}
