//! The mock's `cl_khr_external_memory` and `cl_khr_semaphore`. An object owns the descriptor that it imports.

use super::icd::Function;
use super::object::{Details, Handle, Items, Lent, Out, made};
use super::state;
use gpu_bindings::cl::sys::*;
use std::os::fd::{FromRawFd, OwnedFd};

pub fn of_extension(name: &str) -> Option<Function> {
    Some(match name {
        "clCreateSemaphoreWithPropertiesKHR" => semaphore as Function,
        "clEnqueueWaitSemaphoresKHR" => step::<0> as Function,
        "clEnqueueAcquireExternalMemObjectsKHR" => step::<1> as Function,
        "clEnqueueReleaseExternalMemObjectsKHR" => step::<2> as Function,
        "clEnqueueSignalSemaphoresKHR" => step::<3> as Function,
        _ => return None,
    })
}

fn import(context: Lent, properties: Items<u64>, key: u32, status: Out<cl_int>) -> Handle {
    let fd = properties.pairs().into_iter().find(|pair| pair.0 == u64::from(key));
    // SAFETY: a successful import takes it over.
    let descriptor = fd.map(|pair| unsafe { OwnedFd::from_raw_fd(pair.1 as i32) });
    made(Ok(context.get().child(Details { _descriptor: descriptor, ..Details::default() })), status)
}

pub extern "system" fn buffer(
    context: Lent,
    properties: Items<u64>,
    flags: u64,
    _: usize,
    _: usize,
    status: Out<cl_int>,
) -> Handle {
    if flags & CL_MEM_USE_HOST_PTR != 0 {
        return made(Err(CL_INVALID_HOST_PTR), status);
    }
    import(context, properties, CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR, status)
}

extern "system" fn semaphore(context: Lent, properties: Items<u64>, status: Out<cl_int>) -> Handle {
    import(context, properties, CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR, status)
}

extern "system" fn step<const WHICH: usize>(_: Lent, count: u32) -> cl_int {
    state().log.push(format!("{} {count}", ["wait", "acquire", "release", "signal"][WHICH]));
    CL_SUCCESS
}
