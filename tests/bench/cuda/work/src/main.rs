//! A day's CUDA work on a GPU, through gpu-bindings, cudarc and the bare C calls.

mod bare;
mod ours;
mod peer;
mod rows;

use gpu_bindings::cuda;

const PTX: &str = include_str!("kernels.ptx");

/// The threads of `count`, and the floats in 1 KiB.
const SMALL: usize = 256;

/// One library's way to do each step.
trait Library: Sync {
    type Stream: Sync;
    type Buffer;
    type Graph;

    /// Leaves the thread as a program that uses this library alone has it.
    fn enter(&self);
    fn stream(&self) -> Self::Stream;
    fn synchronize(&self, stream: &Self::Stream);
    fn zeroed(&self, stream: &Self::Stream, len: usize) -> Self::Buffer;
    /// Nothing may read it.
    fn uninit(&self, stream: &Self::Stream, len: usize) -> Self::Buffer;
    fn copy_of(&self, stream: &Self::Stream, data: &[f32]) -> Self::Buffer;
    fn write(&self, stream: &Self::Stream, buffer: &mut Self::Buffer, data: &[f32]);
    /// Of the buffer's first elements.
    fn read(&self, stream: &Self::Stream, buffer: &Self::Buffer, data: &mut [f32]);
    fn count(&self, stream: &Self::Stream, buffer: &mut Self::Buffer);
    fn look_up_and_count(&self, stream: &Self::Stream, buffer: &mut Self::Buffer);
    fn spin(&self, stream: &Self::Stream, nanoseconds: u64);
    /// Makes an event that can be timed, records it, and drops it.
    fn mark(&self, stream: &Self::Stream);
    /// A zeroed buffer, and a graph that counts in it this many times.
    fn capture(&self, stream: &Self::Stream, counts: u32) -> (Self::Buffer, Self::Graph);
    fn replay(&self, stream: &Self::Stream, graph: &Self::Graph);
}

fn main() {
    let device = match cuda::device(0) {
        Ok(device) => device,
        Err(error) => return println!("\nCUDA's work was not timed, as there is no GPU: {error}"),
    };
    let version = cuda::driver_version().unwrap();
    let (major, minor) = (version / 1000, version % 1000 / 10);
    let machine = format!("{}, with a driver for CUDA {major}.{minor}", device.name().unwrap());
    side_by_side::head(&machine, &["cudarc"]);
    let (ours, by_context) = (ours::Ours::<true>::new(), ours::Ours::<false>::new());
    let (peer, bare) = (peer::Cudarc::new(), bare::Bare::new());

    macro_rules! row {
        ($ours:ident, $work:expr, $row:ident($($argument:expr),*)) => {
            side_by_side::row(&$work, &mut [
                &mut rows::$row(&$ours, $($argument),*),
                &mut rows::$row(&peer, $($argument),*),
                &mut rows::$row(&bare, $($argument),*),
            ])
        };
    }
    /// With `Stream`'s method, and with `Buffer`'s that names no stream.
    macro_rules! both {
        ($work:expr, $method:literal, $($row:tt)*) => {
            row!(ours, $work, $($row)*);
            row!(by_context, format!("The same by `Buffer::{}`", $method), $($row)*);
        };
    }
    use rows::Load::{Beside, Idle};
    const MIB: usize = 1 << 18;
    row!(ours, "A launch", launch());
    row!(ours, "Look a function up and launch it", look_up());
    row!(ours, "A launch with no buffer", launch_with_a_number());
    for (size, len) in [("4 KiB", 4 * SMALL), ("4 MiB", 4 * MIB), ("64 MiB", 64 * MIB)] {
        both!(format!("Zeroed buffer, made and dropped: {size}"), "zeroed", zeroed(len, Idle));
    }
    both!("Zeroed buffer of 4 MiB, beside a 20 ms kernel", "zeroed", zeroed(4 * MIB, Beside));
    row!(ours, "An uninitialised temporary of 4 MiB", uninit(4 * MIB));
    row!(ours, "Uninitialised temporaries of 1,000 sizes", uninit_of_many_sizes());
    row!(ours, "A 4 MiB temporary and two kernels", temporary(4 * MIB));
    for (what, len, load) in [
        ("1 KiB", SMALL, Idle),
        ("1 KiB, beside that kernel", SMALL, Beside),
        ("16 MiB", 16 * MIB, Idle),
    ] {
        both!(format!("Upload {what}"), "write", upload(len, load));
        both!(format!("Download {what}"), "read", download(len, load));
    }
    row!(ours, "A new event, recorded", event());
    row!(ours, "A graph of 8 kernels, replayed", replay());
    row!(ours, "A pipeline on 8 threads, a stream each", pipeline());
}
