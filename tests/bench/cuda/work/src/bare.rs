//! The steps as a C program makes them: the driver's calls and nothing else, with the context left
//! current, and a pool that keeps its memory.

use crate::{Library, PTX, SMALL};
use gpu_bindings::cuda::{self, sys};
use std::{ffi::CString, ptr::null_mut, sync::LazyLock};

static TABLE: LazyLock<&sys::Commands> = LazyLock::new(|| cuda::commands().unwrap());

macro_rules! c {
    ($command:ident($($argument:expr),*)) => {{
        // SAFETY: each handle is alive, and each range within its memory.
        let status = unsafe { TABLE.$command($($argument),*) };
        assert_eq!(status, 0, stringify!($command));
    }};
}

pub struct Handle<T>(*mut T);
// SAFETY: CUDA may be called from any thread.
unsafe impl<T> Sync for Handle<T> {}

type Stream = Handle<sys::CUstream_st>;

pub struct Buffer(sys::CUdeviceptr, sys::CUstream);

impl Drop for Buffer {
    fn drop(&mut self) {
        c!(cuMemFreeAsync(self.0, self.1));
    }
}

pub struct Bare {
    context: Handle<sys::CUctx_st>,
    pool: Handle<sys::CUmemPoolHandle_st>,
    module: Handle<sys::CUmod_st>,
    count: Handle<sys::CUfunc_st>,
    spin: Handle<sys::CUfunc_st>,
}

impl Bare {
    pub fn new() -> Self {
        let (mut context, mut pool, mut module) = (null_mut(), null_mut(), null_mut());
        let (ptx, mut kept) = (CString::new(PTX).unwrap(), u64::MAX);
        let mut properties = sys::CUmemPoolProps::default();
        (properties.allocType, properties.location.r#type) =
            (sys::CU_MEM_ALLOCATION_TYPE_PINNED, sys::CU_MEM_LOCATION_TYPE_DEVICE);
        c!(cuDevicePrimaryCtxRetain(&mut context, 0));
        c!(cuCtxSetCurrent(context));
        c!(cuMemPoolCreate(&mut pool, &properties));
        c!(cuMemPoolSetAttribute(
            pool,
            sys::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
            (&raw mut kept).cast()
        ));
        c!(cuModuleLoadData(&mut module, ptx.as_ptr().cast()));
        let [count, spin] = [c"count", c"spin"].map(|name| function(module, name));
        Self { context: Handle(context), pool: Handle(pool), module: Handle(module), count, spin }
    }
}

fn function(module: sys::CUmodule, name: &std::ffi::CStr) -> Handle<sys::CUfunc_st> {
    let mut function = null_mut();
    c!(cuModuleGetFunction(&mut function, module, name.as_ptr()));
    Handle(function)
}

fn launch(function: &Handle<sys::CUfunc_st>, stream: &Stream, threads: usize, mut argument: u64) {
    let (threads, params) = (threads as u32, &mut (&raw mut argument).cast());
    c!(cuLaunchKernel(function.0, 1, 1, 1, threads, 1, 1, 0, stream.0, params, null_mut()));
}

impl Library for Bare {
    type Stream = Stream;
    type Buffer = Buffer;
    type Graph = sys::CUgraphExec;

    fn enter(&self) {
        c!(cuCtxSetCurrent(self.context.0));
    }

    fn stream(&self) -> Stream {
        let mut stream = null_mut();
        c!(cuStreamCreate(&mut stream, sys::CU_STREAM_NON_BLOCKING));
        Handle(stream)
    }

    fn synchronize(&self, stream: &Stream) {
        c!(cuStreamSynchronize(stream.0));
    }

    fn zeroed(&self, stream: &Stream, len: usize) -> Buffer {
        let buffer = self.uninit(stream, len);
        c!(cuMemsetD8Async(buffer.0, 0, len * 4, stream.0));
        buffer
    }

    fn uninit(&self, stream: &Stream, len: usize) -> Buffer {
        let mut address = 0;
        c!(cuMemAllocFromPoolAsync(&mut address, len * 4, self.pool.0, stream.0));
        Buffer(address, stream.0)
    }

    fn copy_of(&self, stream: &Stream, data: &[f32]) -> Buffer {
        let mut buffer = self.uninit(stream, data.len());
        self.write(stream, &mut buffer, data);
        buffer
    }

    fn write(&self, stream: &Stream, buffer: &mut Buffer, data: &[f32]) {
        c!(cuMemcpyHtoDAsync(buffer.0, data.as_ptr().cast(), size_of_val(data), stream.0));
    }

    /// For ordinary host memory the driver waits by itself.
    fn read(&self, stream: &Stream, buffer: &Buffer, data: &mut [f32]) {
        c!(cuMemcpyDtoHAsync(data.as_mut_ptr().cast(), buffer.0, size_of_val(data), stream.0));
    }

    fn count(&self, stream: &Stream, buffer: &mut Buffer) {
        launch(&self.count, stream, SMALL, buffer.0);
    }

    fn look_up_and_count(&self, stream: &Stream, buffer: &mut Buffer) {
        launch(&function(self.module.0, c"count"), stream, SMALL, buffer.0);
    }

    fn spin(&self, stream: &Stream, nanoseconds: u64) {
        launch(&self.spin, stream, 1, nanoseconds);
    }

    fn mark(&self, stream: &Stream) {
        let mut event = null_mut();
        c!(cuEventCreate(&mut event, sys::CU_EVENT_DEFAULT));
        c!(cuEventRecord(event, stream.0));
        c!(cuEventDestroy(event));
    }

    fn capture(&self, stream: &Stream, counts: u32) -> (Buffer, sys::CUgraphExec) {
        let (mut buffer, mut graph, mut executable) =
            (self.zeroed(stream, SMALL), null_mut(), null_mut());
        c!(cuStreamBeginCapture(stream.0, sys::CU_STREAM_CAPTURE_MODE_RELAXED));
        (0..counts).for_each(|_| self.count(stream, &mut buffer));
        c!(cuStreamEndCapture(stream.0, &mut graph));
        c!(cuGraphInstantiate(&mut executable, graph, 0));
        (buffer, executable)
    }

    fn replay(&self, stream: &Stream, graph: &sys::CUgraphExec) {
        c!(cuGraphLaunch(*graph, stream.0));
    }
}
