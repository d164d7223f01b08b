//! What the mock says about itself.

use super::icd::{Function, Text, device_of};
use super::object::{Handle, Items, Lent, Object, Out, give};
use super::{Vendor, commands, state};
use gpu_bindings::cl::sys::*;
use std::sync::Arc;

pub fn functions() -> Vec<(&'static str, Function)> {
    let queries = [
        "clGetPlatformInfo",
        "clGetDeviceInfo",
        "clGetContextInfo",
        "clGetCommandQueueInfo",
        "clGetMemObjectInfo",
        "clGetProgramInfo",
        "clGetKernelInfo",
        "clGetEventInfo",
    ];
    let mut all = Vec::from(queries.map(|name| (name, info as Function)));
    all.push(("clGetDeviceIDs", devices as Function));
    all.push(("clGetExtensionFunctionAddressForPlatform", extension_function as Function));
    all
}

pub fn address_of(object: &Arc<Object>) -> Vec<u8> {
    Arc::as_ptr(object).expose_provenance().to_ne_bytes().into()
}

fn usual_answer(object: &Object, query: u32) -> Option<Vec<u8>> {
    let text = |new: &str, old: &str| format!("{}\0", [new, old][object.vendor as usize]).into();
    Some(match query {
        CL_PLATFORM_NAME | CL_PLATFORM_ICD_SUFFIX_KHR | CL_DEVICE_NAME => text("New", "Old"),
        CL_PLATFORM_VERSION => text("OpenCL 3.0 mock", "OpenCL 1.2 mock"),
        CL_PLATFORM_EXTENSIONS => {
            text("cl_khr_icd cl_qcom_perf_hint", "cl_khr_icd cl_qcom_perf_hint")
        }
        CL_DEVICE_EXTENSIONS => text(
            "cl_khr_gl_sharing cl_arm_printf cl_arm_shared_virtual_memory cl_APPLE_SetMemObjectDestructor \
             cl_khr_semaphore cl_khr_terminate_context cl_khr_command_buffer",
            "",
        ),
        CL_DEVICE_PLATFORM | CL_CONTEXT_DEVICES | CL_QUEUE_CONTEXT | CL_MEM_CONTEXT
        | CL_PROGRAM_CONTEXT | CL_KERNEL_CONTEXT | CL_EVENT_CONTEXT => address_of(object.parent()),
        CL_QUEUE_PROPERTIES => object.details.queue_properties.to_ne_bytes().into(),
        _ => return None,
    })
}

pub fn answer(
    bytes: &[u8],
    reported: usize,
    room: usize,
    target: Items<u8>,
    size: Out<usize>,
) -> cl_int {
    if !target.0.is_null() && room < bytes.len() {
        return CL_INVALID_VALUE;
    }
    target.write(room, bytes);
    give(size, reported);
    CL_SUCCESS
}

pub extern "system" fn info(
    object: Lent,
    query: u32,
    room: usize,
    target: Items<u8>,
    size: Out<usize>,
) -> cl_int {
    let scripted = state().answers.get(&query).cloned();
    match (scripted, usual_answer(&object.get(), query)) {
        (Some((bytes, reported)), _) => answer(&bytes, reported, room, target, size),
        (None, Some(bytes)) => answer(&bytes, bytes.len(), room, target, size),
        (None, None) => CL_INVALID_VALUE,
    }
}

extern "system" fn devices(
    platform: Lent,
    kinds: u64,
    room: u32,
    target: Items<Handle>,
    count: Out<u32>,
) -> cl_int {
    if kinds & CL_DEVICE_TYPE_CPU == 0 {
        return CL_DEVICE_NOT_FOUND;
    }
    target.write(room as usize, &[Arc::as_ptr(device_of(platform.get().vendor))]);
    give(count, 1);
    CL_SUCCESS
}

extern "system" fn extension_function(platform: Lent, name: Text) -> Function {
    extern "system" fn hint<const IS_NEW: bool>(_: Lent, _: u32) -> cl_int {
        state().log.push(format!("a hint for {}", if IS_NEW { "New" } else { "Old" }));
        CL_SUCCESS
    }
    match (platform.get().vendor, name.get()) {
        (Vendor::New, "clSetPerfHintQCOM") => hint::<true> as Function,
        (Vendor::Old, "clSetPerfHintQCOM") => hint::<false> as Function,
        (Vendor::New, name) => commands::of_extension(name),
        // As PoCL does, for what it does not advertise.
        (Vendor::Old, _) => std::process::abort as Function,
    }
}
