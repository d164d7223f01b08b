//! The APIs that fill a frame with its number.

use crate::vulkan::Result;
use gpu_bindings::support::{ExportedBuffer, ExportedSemaphore};
use gpu_bindings::{cl, cuda, egl, gl};

pub trait Producer {
    /// Waits for the first semaphore, fills the imported buffer, and signals the second.
    ///
    /// # Safety
    /// The signal of the first has been submitted.
    unsafe fn fill_shared(&self, number: u32) -> Result<()>;

    /// Fills a buffer of its own, and copies that to `host`, which is as large.
    fn fill_and_read(&self, number: u32, host: &mut [u32]) -> Result<()>;
}

/// The caller promises that what was exported is as it says.
pub type Import = unsafe fn(&ExportedBuffer, [&ExportedSemaphore; 2]) -> Result<Box<dyn Producer>>;

pub const ALL: [(&str, Import); 3] = [("OpenCL", opencl), ("CUDA", cuda), ("OpenGL", opengl)];

/// A queue, the shared buffer and its own, and the two semaphores.
struct Parts<Q, B, S>(Q, [B; 2], [S; 2]);

unsafe fn opencl(
    buffer: &ExportedBuffer,
    [a, b]: [&ExportedSemaphore; 2],
) -> Result<Box<dyn Producer>> {
    let device = cl::device_with(buffer.memory.device)?;
    let (context, flags) = (cl::Context::new(&device)?, cl::MemFlags::READ_WRITE);
    let queue = cl::CommandQueue::new(&context, &device, Default::default())?;
    let own = cl::Buffer::<u32>::zeroed(&context, flags, buffer.size as usize / 4)?;
    // SAFETY: the caller's promise.
    Ok(Box::new(unsafe {
        Parts(
            queue,
            [context.import_buffer(flags, buffer)?, own],
            [context.import_semaphore(a)?, context.import_semaphore(b)?],
        )
    }))
}

impl Producer for Parts<cl::CommandQueue, cl::Buffer<u32>, cl::SharedSemaphore> {
    unsafe fn fill_shared(&self, number: u32) -> Result<()> {
        let Self(queue, [shared, _], [free, filled]) = self;
        // SAFETY: the caller's promise.
        unsafe {
            free.wait(queue, &[shared])?;
            queue.enqueue_fill_buffer(shared, &number, 0, shared.len()?, &[], cl::NoEvent)?;
            Ok(filled.signal(queue, &[shared])?)
        }
    }

    fn fill_and_read(&self, number: u32, host: &mut [u32]) -> Result<()> {
        let Self(queue, [_, own], _) = self;
        queue.enqueue_fill_buffer(own, &number, 0, host.len(), &[], cl::NoEvent)?;
        Ok(queue.read_buffer(own, 0, host, &[])?)
    }
}

unsafe fn cuda(
    buffer: &ExportedBuffer,
    [a, b]: [&ExportedSemaphore; 2],
) -> Result<Box<dyn Producer>> {
    let context = cuda::Context::new(&cuda::device_with(buffer.memory.device)?)?;
    let (stream, own) = (
        cuda::Stream::new(&context)?,
        cuda::Buffer::<u32>::zeroed(&context, buffer.size as usize / 4)?,
    );
    // SAFETY: the caller's promise.
    Ok(Box::new(unsafe {
        Parts(
            stream,
            [context.import_buffer(buffer)?, own],
            [context.import_semaphore(a)?, context.import_semaphore(b)?],
        )
    }))
}

impl Producer for Parts<cuda::Stream, cuda::Buffer<u32>, cuda::SharedSemaphore> {
    unsafe fn fill_shared(&self, number: u32) -> Result<()> {
        let Self(stream, [shared, _], [free, filled]) = self;
        // SAFETY: the caller's promise.
        unsafe {
            free.wait(stream, &[shared], 0)?;
            stream.fill(shared, number)?;
            Ok(filled.signal(stream, &[shared], 0)?)
        }
    }

    fn fill_and_read(&self, number: u32, host: &mut [u32]) -> Result<()> {
        let Self(stream, [_, own], _) = self;
        stream.fill(own, number)?;
        Ok(own.read(host)?)
    }
}

unsafe fn opengl(
    buffer: &ExportedBuffer,
    [a, b]: [&ExportedSemaphore; 2],
) -> Result<Box<dyn Producer>> {
    let context = egl::Headless::new(4, 5)?;
    // SAFETY: the caller's promise; the context is current.
    unsafe {
        let gl = gl::Gl::load_with(egl::proc_address)?;
        let (buffers, semaphores) = (
            [gl.import_buffer(buffer)?, gl.create_buffer()],
            [gl.import_semaphore(a)?, gl.import_semaphore(b)?],
        );
        gl.commands().glNamedBufferStorage(buffers[1], buffer.size as isize, std::ptr::null(), 0);
        Ok(Box::new(Parts((gl, context), buffers, semaphores)))
    }
}

/// # Safety
/// The context is current.
unsafe fn clear(gl: &gl::Gl, buffer: u32, number: u32) {
    use gl::sys::{GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT};
    // SAFETY: the caller's promise; it reads one number.
    unsafe {
        gl.commands().glClearNamedBufferData(
            buffer,
            GL_R32UI,
            GL_RED_INTEGER,
            GL_UNSIGNED_INT,
            (&raw const number).cast(),
        )
    }
}

impl Producer for Parts<(gl::Gl, egl::Headless), u32, u32> {
    unsafe fn fill_shared(&self, number: u32) -> Result<()> {
        let &Self((ref gl, _), [shared, _], [free, filled]) = self;
        // SAFETY: the caller's promise; the context is current while this lives.
        unsafe {
            gl.wait_semaphore_ext(free, &[shared], &[], &[]);
            clear(gl, shared, number);
            gl.signal_semaphore_ext(filled, &[shared], &[], &[]);
            gl.flush();
        }
        Ok(())
    }

    fn fill_and_read(&self, number: u32, host: &mut [u32]) -> Result<()> {
        let &Self((ref gl, _), [_, own], _) = self;
        // SAFETY: the context is current while this lives.
        unsafe {
            clear(gl, own, number);
            gl.get_named_buffer_sub_data(own, 0, host);
        }
        Ok(())
    }
}
