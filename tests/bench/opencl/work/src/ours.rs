use crate::{SOURCE, Side};
use gpu_bindings::cl::{self, Buffer, CommandQueue, Context, MemFlags, NoEvent, WithEvent};

pub struct Ours {
    context: Context,
    queue: CommandQueue,
    kernel: cl::Kernel,
}

impl Ours {
    pub fn new() -> Self {
        let device = &cl::devices(cl::DeviceType::ALL).unwrap()[0];
        let context = Context::new(device).unwrap();
        let queue = CommandQueue::new(&context, device, Default::default()).unwrap();
        let program = cl::Program::from_source(&context, SOURCE, "").unwrap();
        Self { kernel: program.create_kernel("put").unwrap(), context, queue }
    }

    pub fn machine(&self) -> String {
        let device = self.queue.device().unwrap();
        format!("{}, with the driver {}", device.name().unwrap(), device.driver_version().unwrap())
    }

    /// For the side that calls C.
    pub fn into_raw(self) -> (cl::sys::cl_context, cl::sys::cl_command_queue, cl::sys::cl_kernel) {
        (self.context.into_raw(), self.queue.into_raw(), self.kernel.into_raw())
    }
}

impl Side for Ours {
    type Buffer = Buffer<f32>;

    fn zeroed(&self, len: usize) -> Buffer<f32> {
        self.queue.zeroed_buffer(MemFlags::READ_WRITE, len).unwrap()
    }

    fn upload(&self, data: &[f32]) -> Buffer<f32> {
        Buffer::from_slice(&self.context, MemFlags::READ_WRITE, data).unwrap()
    }

    fn write(&self, buffer: &Buffer<f32>, data: &[f32]) {
        self.queue.write_buffer(buffer, 0, data, &[]).unwrap();
    }

    fn read(&self, buffer: &Buffer<f32>, data: &mut [f32]) {
        self.queue.read_buffer(buffer, 0, data, &[]).unwrap();
    }

    fn set_buffer(&mut self, buffer: &Buffer<f32>) {
        // SAFETY: it is the parameter's type.
        unsafe { self.kernel.set_arg(0, buffer) }.unwrap();
    }

    fn set_number(&mut self, to: f32) {
        // SAFETY: as above.
        unsafe { self.kernel.set_arg(1, &to) }.unwrap();
    }

    fn launch(&self, len: usize, with_event: bool) {
        let Self { queue, kernel, .. } = self;
        // SAFETY: there is an element for each work-item.
        unsafe {
            match with_event {
                true => queue
                    .enqueue_nd_range_kernel(kernel, None, &[len], None, &[], WithEvent)
                    .map(drop),
                false => queue.enqueue_nd_range_kernel(kernel, None, &[len], None, &[], NoEvent),
            }
        }
        .unwrap();
    }
}
