//! The steps with cudarc, as it comes.

use crate::{Library, PTX, SMALL};
use cudarc::driver::{CudaContext, CudaFunction, CudaGraph, CudaModule, CudaSlice, CudaStream};
use cudarc::driver::{LaunchConfig, PushKernelArg, sys};
use std::sync::Arc;

type Stream = Arc<CudaStream>;

pub struct Cudarc {
    context: Arc<CudaContext>,
    module: Arc<CudaModule>,
    count: CudaFunction,
    spin: CudaFunction,
}

impl Cudarc {
    pub fn new() -> Self {
        let context = CudaContext::new(0).unwrap();
        let module = context.load_module(cudarc::nvrtc::Ptx::from_src(PTX)).unwrap();
        let [count, spin] = ["count", "spin"].map(|name| module.load_function(name).unwrap());
        Self { context, module, count, spin }
    }
}

fn block(threads: usize) -> LaunchConfig {
    LaunchConfig { grid_dim: (1, 1, 1), block_dim: (threads as u32, 1, 1), shared_mem_bytes: 0 }
}

impl Library for Cudarc {
    type Stream = Stream;
    type Buffer = CudaSlice<f32>;
    type Graph = CudaGraph;

    fn enter(&self) {
        self.context.bind_to_thread().unwrap();
    }

    fn stream(&self) -> Stream {
        self.context.new_stream().unwrap()
    }

    fn synchronize(&self, stream: &Stream) {
        stream.synchronize().unwrap();
    }

    fn zeroed(&self, stream: &Stream, len: usize) -> CudaSlice<f32> {
        stream.alloc_zeros(len).unwrap()
    }

    fn uninit(&self, stream: &Stream, len: usize) -> CudaSlice<f32> {
        // SAFETY: nothing reads it.
        unsafe { stream.alloc(len) }.unwrap()
    }

    fn copy_of(&self, stream: &Stream, data: &[f32]) -> CudaSlice<f32> {
        stream.clone_htod(data).unwrap()
    }

    fn write(&self, stream: &Stream, buffer: &mut CudaSlice<f32>, data: &[f32]) {
        stream.memcpy_htod(data, buffer).unwrap();
    }

    fn read(&self, stream: &Stream, buffer: &CudaSlice<f32>, data: &mut [f32]) {
        stream.memcpy_dtoh(&buffer.slice(..data.len()), data).unwrap();
    }

    fn count(&self, stream: &Stream, buffer: &mut CudaSlice<f32>) {
        // SAFETY: each buffer has a float for each thread.
        unsafe { stream.launch_builder(&self.count).arg(buffer).launch(block(SMALL)) }.unwrap();
    }

    fn look_up_and_count(&self, stream: &Stream, buffer: &mut CudaSlice<f32>) {
        let count = self.module.load_function("count").unwrap();
        // SAFETY: as above.
        unsafe { stream.launch_builder(&count).arg(buffer).launch(block(SMALL)) }.unwrap();
    }

    fn spin(&self, stream: &Stream, nanoseconds: u64) {
        // SAFETY: it takes that number.
        unsafe { stream.launch_builder(&self.spin).arg(&nanoseconds).launch(block(1)) }.unwrap();
    }

    fn mark(&self, stream: &Stream) {
        stream.record_event(Some(sys::CUevent_flags::CU_EVENT_DEFAULT)).unwrap();
    }

    fn capture(&self, stream: &Stream, counts: u32) -> (CudaSlice<f32>, CudaGraph) {
        // SAFETY: the buffer stays on this stream. Its events would break the capture.
        let mut buffer = unsafe {
            self.context.disable_event_tracking();
            let buffer = self.zeroed(stream, SMALL);
            self.context.enable_event_tracking();
            buffer
        };
        stream.begin_capture(sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED).unwrap();
        (0..counts).for_each(|_| self.count(stream, &mut buffer));
        (buffer, stream.end_capture(sys::CUgraphInstantiate_flags(0)).unwrap().unwrap())
    }

    fn replay(&self, _: &Stream, graph: &CudaGraph) {
        graph.launch().unwrap();
    }
}
