use crate::{SOURCE, Side};
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, ClMem};
use opencl3::{command_queue::CommandQueue, context::Context, kernel::Kernel, program::Program};
use std::ptr::{null, null_mut};

pub struct OpenCl3 {
    kernel: Kernel,
    queue: CommandQueue,
    context: Context,
}

impl OpenCl3 {
    pub fn new() -> Self {
        let device = Device::new(get_all_devices(CL_DEVICE_TYPE_ALL).unwrap()[0]);
        let context = Context::from_device(&device).unwrap();
        let program = Program::create_and_build_from_source(&context, SOURCE, "").unwrap();
        let queue = CommandQueue::create_default(&context, 0).unwrap();
        Self { kernel: Kernel::create(&program, "put").unwrap(), queue, context }
    }
}

impl Side for OpenCl3 {
    type Buffer = Buffer<f32>;

    fn zeroed(&self, len: usize) -> Buffer<f32> {
        // SAFETY: the fill is of the buffer's size.
        unsafe {
            let mut buffer =
                Buffer::create(&self.context, CL_MEM_READ_WRITE, len, null_mut()).unwrap();
            self.queue.enqueue_fill_buffer(&mut buffer, &[0.0; 4], 0, len * 4, &[]).unwrap();
            buffer
        }
    }

    fn upload(&self, data: &[f32]) -> Buffer<f32> {
        let start = data.as_ptr().cast_mut().cast();
        // SAFETY: the driver copies `data`.
        unsafe { Buffer::create(&self.context, CL_MEM_COPY_HOST_PTR, data.len(), start) }.unwrap()
    }

    fn write(&self, buffer: &Buffer<f32>, data: &[f32]) {
        // It asks for `&mut`.
        let mut lent = std::mem::ManuallyDrop::new(Buffer::new(buffer.get()));
        // SAFETY: the call blocks.
        unsafe { self.queue.enqueue_write_buffer(&mut lent, 1, 0, data, &[]) }.unwrap();
    }

    fn read(&self, buffer: &Buffer<f32>, data: &mut [f32]) {
        // SAFETY: the call blocks.
        unsafe { self.queue.enqueue_read_buffer(buffer, 1, 0, data, &[]) }.unwrap();
    }

    fn set_buffer(&mut self, buffer: &Buffer<f32>) {
        // SAFETY: it is the parameter's type.
        unsafe { self.kernel.set_arg(0, &buffer.get()) }.unwrap();
    }

    fn set_number(&mut self, to: f32) {
        // SAFETY: as above.
        unsafe { self.kernel.set_arg(1, &to) }.unwrap();
    }

    /// It always makes an event.
    fn launch(&self, len: usize, _: bool) {
        let kernel = self.kernel.get();
        // SAFETY: there is an element for each work-item.
        unsafe { self.queue.enqueue_nd_range_kernel(kernel, 1, null(), &len, null(), &[]) }
            .unwrap();
    }
}
