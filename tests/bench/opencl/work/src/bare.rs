//! The driver's calls and nothing else.

use crate::{Side, ours::Ours};
use gpu_bindings::cl::{self, sys::*};
use std::ptr::{null, null_mut};

#[derive(Clone, Copy)]
pub struct Bare {
    c: &'static Commands,
    context: cl_context,
    queue: cl_command_queue,
    kernel: cl_kernel,
}

pub struct Memory(&'static Commands, cl_mem);

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the reference is ours.
        unsafe { self.0.clReleaseMemObject(self.1) };
    }
}

impl Bare {
    pub fn new() -> Self {
        let (context, queue, kernel) = Ours::new().into_raw();
        Self { c: cl::commands().unwrap(), context, queue, kernel }
    }

    fn set<T>(&self, index: u32, value: &T) {
        let address = std::ptr::from_ref(value).cast();
        // SAFETY: both callers give the parameter's type.
        assert_eq!(
            unsafe { self.c.clSetKernelArg(self.kernel, index, size_of::<T>(), address) },
            0
        );
    }
}

impl Side for Bare {
    type Buffer = Memory;

    fn zeroed(&self, len: usize) -> Memory {
        let (Self { c, context, queue, .. }, zero) = (*self, [0u32; 4]);
        // SAFETY: the fill is of the buffer's size.
        unsafe {
            let raw = c.clCreateBuffer(context, CL_MEM_READ_WRITE, len * 4, null_mut(), null_mut());
            let pattern = zero.as_ptr().cast();
            assert_eq!(
                c.clEnqueueFillBuffer(queue, raw, pattern, 16, 0, len * 4, 0, null(), null_mut()),
                0
            );
            Memory(c, raw)
        }
    }

    fn upload(&self, data: &[f32]) -> Memory {
        let (size, start) = (size_of_val(data), data.as_ptr().cast_mut().cast());
        // SAFETY: the driver copies `data`.
        Memory(self.c, unsafe {
            self.c.clCreateBuffer(self.context, CL_MEM_COPY_HOST_PTR, size, start, null_mut())
        })
    }

    fn write(&self, buffer: &Memory, data: &[f32]) {
        let (size, start) = (size_of_val(data), data.as_ptr().cast());
        // SAFETY: the call blocks.
        let status = unsafe {
            self.c.clEnqueueWriteBuffer(
                self.queue,
                buffer.1,
                1,
                0,
                size,
                start,
                0,
                null(),
                null_mut(),
            )
        };
        assert_eq!(status, 0);
    }

    fn read(&self, buffer: &Memory, data: &mut [f32]) {
        let (size, start) = (size_of_val(data), data.as_mut_ptr().cast());
        // SAFETY: the call blocks.
        let status = unsafe {
            self.c.clEnqueueReadBuffer(
                self.queue,
                buffer.1,
                1,
                0,
                size,
                start,
                0,
                null(),
                null_mut(),
            )
        };
        assert_eq!(status, 0);
    }

    fn set_buffer(&mut self, buffer: &Memory) {
        self.set(0, &buffer.1);
    }

    fn set_number(&mut self, to: f32) {
        self.set(1, &to);
    }

    fn launch(&self, len: usize, with_event: bool) {
        let (Self { c, queue, kernel, .. }, mut event) = (*self, null_mut());
        let target = if with_event { &raw mut event } else { null_mut() };
        // SAFETY: there is an element for each work-item, and the event is ours.
        unsafe {
            assert_eq!(
                c.clEnqueueNDRangeKernel(queue, kernel, 1, null(), &len, null(), 0, null(), target),
                0
            );
            if with_event {
                c.clReleaseEvent(event);
            }
        }
    }
}
