use crate::{SOURCE, Side};
use ocl::{Buffer, Event, Kernel, ProQue};

pub struct Ocl {
    all: ProQue,
    kernel: Kernel,
}

impl Ocl {
    pub fn new() -> Self {
        let all = ProQue::builder().src(SOURCE).build().unwrap();
        let kernel = all.kernel_builder("put").arg(None::<&Buffer<f32>>).arg(0f32).build().unwrap();
        Self { all, kernel }
    }
}

impl Side for Ocl {
    type Buffer = Buffer<f32>;

    fn zeroed(&self, len: usize) -> Buffer<f32> {
        Buffer::builder().queue(self.all.queue().clone()).len(len).fill_val(0.0).build().unwrap()
    }

    fn upload(&self, data: &[f32]) -> Buffer<f32> {
        let builder = Buffer::builder().queue(self.all.queue().clone());
        builder.len(data.len()).copy_host_slice(data).build().unwrap()
    }

    fn write(&self, buffer: &Buffer<f32>, data: &[f32]) {
        buffer.write(data).enq().unwrap();
    }

    fn read(&self, buffer: &Buffer<f32>, data: &mut [f32]) {
        buffer.read(data).enq().unwrap();
    }

    fn set_buffer(&mut self, buffer: &Buffer<f32>) {
        self.kernel.set_arg(0, buffer).unwrap();
    }

    fn set_number(&mut self, to: f32) {
        self.kernel.set_arg(1, to).unwrap();
    }

    fn launch(&self, len: usize, with_event: bool) {
        let (command, mut event) = (self.kernel.cmd().global_work_size(len), Event::empty());
        // SAFETY: there is an element for each work-item.
        unsafe { if with_event { command.enew(&mut event).enq() } else { command.enq() } }.unwrap();
    }
}
