//! The typed CUDA layer, on a mock driver and on a GPU.

mod any_driver;
mod gl_sharing;
mod gpu;
mod groups;
mod headers;
mod lifetimes;
mod misuse;
mod mock;
mod nonsense;
mod old_driver;
mod programs;

use gpu_bindings::cuda::{self, Buffer, Context, Function, Grid, Stream};

khronogen_tests::suite![
    any_driver::tests(),
    gl_sharing::tests(),
    gpu::tests(),
    groups::tests(),
    headers::tests(),
    lifetimes::tests(),
    misuse::tests(),
    nonsense::tests(),
    old_driver::tests(),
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
