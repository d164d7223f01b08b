//! Loading CUDA, and compiling for it.

use crate::timing::once;
use cudarc::driver::CudaContext;
use gpu_bindings::{cuda, nvrtc};

const KERNEL: &str = "extern \"C\" __global__ void twice(float *x) { x[threadIdx.x] *= 2; }";

pub fn load_ours() {
    once(|| cuda::device_count().unwrap());
}

pub fn load_cudarc() {
    once(|| CudaContext::device_count().unwrap());
}

pub fn compile_ours() {
    once(|| nvrtc::Source::new(KERNEL).compile().unwrap().ptx().len());
}

pub fn compile_cudarc() {
    once(|| cudarc::nvrtc::compile_ptx(KERNEL).unwrap().to_src().len());
}
