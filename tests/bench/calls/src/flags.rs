//! Flags as text. opencl3 and cudarc have no names for theirs, so the peer is bitflags.

use crate::timing::repeated;
use gpu_bindings::cl::MemFlags;
use std::hint::black_box;

const BITS: u64 = 4 | 32 | 256;
const TEXT: &str = "CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_READ_ONLY";

bitflags::bitflags! {
    struct CoreFlags: u64 {
        const CL_MEM_READ_WRITE = 1;
        const CL_MEM_WRITE_ONLY = 2;
        const CL_MEM_READ_ONLY = 4;
        const CL_MEM_USE_HOST_PTR = 8;
        const CL_MEM_ALLOC_HOST_PTR = 16;
        const CL_MEM_COPY_HOST_PTR = 32;
        const CL_MEM_HOST_WRITE_ONLY = 128;
        const CL_MEM_HOST_READ_ONLY = 256;
        const CL_MEM_HOST_NO_ACCESS = 512;
        const CL_MEM_KERNEL_READ_AND_WRITE = 4096;
    }
}

pub fn print_ours() {
    repeated(|| MemFlags::from_raw(black_box(BITS)).to_string());
}

pub fn print_bitflags() {
    repeated(|| CoreFlags::from_bits_retain(black_box(BITS)).0.to_string());
}

pub fn parse_ours() {
    repeated(|| black_box(TEXT).parse::<MemFlags>().unwrap().as_raw());
}

pub fn parse_bitflags() {
    repeated(|| bitflags::parser::from_str::<CoreFlags>(black_box(TEXT)).unwrap().bits());
}
