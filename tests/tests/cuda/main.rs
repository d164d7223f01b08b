//! The typed CUDA layer, on a mock driver and on a GPU.

mod any_driver;
mod captures;
mod costs;
mod futures;
mod gl_sharing;
mod gpu;
mod groups;
mod headers;
mod import;
mod kernels;
mod lifetimes;
mod memory;
mod misuse;
mod mock;
mod nonsense;
mod old_driver;
mod order;
mod programs;

use gpu_bindings::cuda::{
    self, Buffer, Context, ErrorKind, Function, GreenContext, Grid, Stream, sys,
};
use std::{sync::mpsc, thread, time::Duration};

khronogen_tests::suite![
    any_driver::tests(),
    captures::tests(),
    costs::tests(),
    futures::tests(),
    gl_sharing::tests(),
    gpu::tests(),
    groups::tests(),
    headers::tests(),
    import::tests(),
    kernels::tests(),
    lifetimes::tests(),
    memory::tests(),
    misuse::tests(),
    nonsense::tests(),
    old_driver::tests(),
    order::tests(),
    programs::tests(),
];

/// The name of each function, with the function.
#[macro_export]
macro_rules! named {
    ($($function:ident),* $(,)?) => { [$((stringify!($function), $function as fn())),*] };
}

fn context() -> Context {
    Context::new(&cuda::device(0).unwrap()).unwrap()
}

/// The example's kernel, and a variable of three numbers.
fn ptx() -> String {
    let example = include_str!("../../../generated/examples/cuda_saxpy.rs");
    format!("{}\n.visible .global .u32 table[3];", example.split('"').nth(1).unwrap())
}

fn saxpy_in(context: &Context) -> Function {
    context.load_ptx(&ptx()).unwrap().function("saxpy").unwrap()
}

/// Enqueues `y += 2 * x`.
fn add_twice(stream: &Stream, saxpy: &Function, x: &Buffer<f32>, y: &Buffer<f32>) {
    assert_eq!(x.len(), y.len());
    // SAFETY: these are its parameters, and it stops at that length.
    unsafe { stream.launch(saxpy, Grid::covering(y.len(), 128), &[&2.0f32, x, y, &y.len()]) }
        .unwrap();
}

/// Keeps the stream's later work pending for a while.
fn stall(stream: &Stream) {
    stream.launch_host_func(|| thread::sleep(Duration::from_millis(30))).unwrap();
}

/// Keeps a stream's later work pending until it is opened. If anything waits for that work before,
/// the gate gives way after some seconds, and opening it fails the test.
struct Gate(mpsc::Sender<()>);

impl Gate {
    fn on(stream: &Stream) -> Self {
        let (sender, receiver) = mpsc::channel();
        stream
            .launch_host_func(move || _ = receiver.recv_timeout(Duration::from_secs(10)))
            .unwrap();
        Self(sender)
    }

    #[track_caller]
    fn open(self) {
        self.0.send(()).expect("nothing has waited for the gate");
    }
}

fn streams<const N: usize>(context: &Context) -> [Stream; N] {
    [(); N].map(|()| Stream::new(context).unwrap())
}

#[track_caller]
fn refused<T>(outcome: cuda::Result<T>) -> String {
    let error = outcome.err().expect("it is refused");
    assert_eq!(error.kind(), ErrorKind::InvalidArgument, "{error}");
    error.to_string()
}

/// One with a few of the device's multiprocessors. Its work must end before it is dropped.
fn green_context() -> GreenContext {
    let (device, mut description) = (cuda::device(0).unwrap(), std::ptr::null_mut());
    // SAFETY: the resources are the driver's; the mock takes none.
    unsafe {
        if !mock::is_loaded() {
            let all = device.dev_resource(cuda::DevResourceType::SM).unwrap();
            let (mut part, flags) = (sys::CUdevResource::default(), Default::default());
            cuda::dev_sm_resource_split_by_count(&mut part, &mut 1, &all, None, flags, 8).unwrap();
            description = cuda::dev_resource_generate_desc(&[part]).unwrap();
        }
        device.create_green_context(description, cuda::GreenContextFlags::DEFAULT_STREAM).unwrap()
    }
}

/// Runs `body` with a stream that is made and known only through `sys`, as another library's is.
fn with_foreign_stream(context: &Context, flags: u32, body: impl FnOnce(sys::CUstream)) {
    let (table, mut stream) = (cuda::commands().unwrap(), std::ptr::null_mut());
    // SAFETY: the context is current, and the stream is not used after its end.
    let run = || unsafe {
        assert_eq!(table.cuStreamCreate(&mut stream, flags), 0);
        body(stream);
        assert_eq!(table.cuStreamDestroy(stream), 0);
    };
    context.with_current(run).unwrap();
}

/// Captures `body` as another library would. The stream's context is current.
fn capture_by_hand(stream: sys::CUstream, body: impl FnOnce()) {
    let (table, mut graph) = (cuda::commands().unwrap(), std::ptr::null_mut());
    // SAFETY: the stream is alive, and the graph is never launched.
    unsafe {
        assert_eq!(table.cuStreamBeginCapture(stream, sys::CU_STREAM_CAPTURE_MODE_GLOBAL), 0);
        body();
        assert_eq!(
            cuda::Error::from_raw(table.cuStreamEndCapture(stream, &mut graph)),
            cuda::Error::SUCCESS
        );
        assert_eq!(table.cuGraphDestroy(graph), 0);
    }
}
