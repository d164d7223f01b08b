//! The steps with gpu-bindings.

use crate::{Library, PTX, SMALL};
use gpu_bindings::cuda::{self, Buffer, Context, Function, Grid, Module, Recording, Stream};

const BLOCK: Grid = Grid::new([1; 3], [SMALL as u32, 1, 1]);

/// Without `NAMES_STREAM`, memory is made and copied by the methods of `Buffer`.
pub struct Ours<const NAMES_STREAM: bool> {
    context: Context,
    module: Module,
    count: Function,
    spin: Function,
}

impl<const NAMES_STREAM: bool> Ours<NAMES_STREAM> {
    pub fn new() -> Self {
        let context = Context::new(&cuda::device(0).unwrap()).unwrap();
        let module = context.load_ptx(PTX).unwrap();
        let [count, spin] = ["count", "spin"].map(|name| module.function(name).unwrap());
        Self { context, module, count, spin }
    }
}

impl<const NAMES_STREAM: bool> Library for Ours<NAMES_STREAM> {
    type Stream = Stream;
    type Buffer = Buffer<f32>;
    type Graph = Recording;

    /// No context is current, so each call pays for making one so.
    fn enter(&self) {
        // SAFETY: the other sides make theirs current again.
        unsafe { cuda::commands().unwrap().cuCtxSetCurrent(std::ptr::null_mut()) };
    }

    fn stream(&self) -> Stream {
        Stream::new(&self.context).unwrap()
    }

    fn synchronize(&self, stream: &Stream) {
        stream.synchronize().unwrap();
    }

    fn zeroed(&self, stream: &Stream, len: usize) -> Buffer<f32> {
        if NAMES_STREAM { stream.zeroed(len) } else { Buffer::zeroed(&self.context, len) }.unwrap()
    }

    fn uninit(&self, stream: &Stream, len: usize) -> Buffer<f32> {
        // SAFETY: nothing reads it.
        unsafe { stream.uninit(len) }.unwrap()
    }

    fn copy_of(&self, stream: &Stream, data: &[f32]) -> Buffer<f32> {
        stream.upload(data).unwrap()
    }

    fn write(&self, stream: &Stream, buffer: &mut Buffer<f32>, data: &[f32]) {
        if NAMES_STREAM { stream.write(buffer, data) } else { buffer.write(data) }.unwrap();
    }

    fn read(&self, stream: &Stream, buffer: &Buffer<f32>, data: &mut [f32]) {
        let start = buffer.slice(..data.len()).unwrap();
        if NAMES_STREAM { stream.read(&start, data) } else { start.read(data) }.unwrap();
    }

    fn count(&self, stream: &Stream, buffer: &mut Buffer<f32>) {
        // SAFETY: each buffer has a float for each thread.
        unsafe { stream.launch(&self.count, BLOCK, &[buffer]) }.unwrap();
    }

    fn look_up_and_count(&self, stream: &Stream, buffer: &mut Buffer<f32>) {
        // SAFETY: as above.
        unsafe { stream.launch(&self.module.function("count").unwrap(), BLOCK, &[buffer]) }
            .unwrap();
    }

    fn spin(&self, stream: &Stream, nanoseconds: u64) {
        // SAFETY: it takes that number.
        unsafe { stream.launch(&self.spin, Grid::new([1; 3], [1; 3]), &[&nanoseconds]) }.unwrap();
    }

    fn mark(&self, stream: &Stream) {
        stream.mark().unwrap();
    }

    fn capture(&self, stream: &Stream, counts: u32) -> (Buffer<f32>, Recording) {
        let mut buffer = self.zeroed(stream, SMALL);
        let recording = self.context.capture(|stream| {
            (0..counts).for_each(|_| self.count(stream, &mut buffer));
            Ok(())
        });
        (buffer, recording.unwrap())
    }

    fn replay(&self, stream: &Stream, recording: &Recording) {
        stream.replay(recording).unwrap();
    }
}
