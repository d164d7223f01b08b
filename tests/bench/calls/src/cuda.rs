//! Loading CUDA.

use crate::timing::once;
use cudarc::driver::CudaContext;
use gpu_bindings::cuda;

pub fn load_ours() {
    once(|| cuda::device_count().unwrap());
}

pub fn load_cudarc() {
    once(|| CudaContext::device_count().unwrap());
}
