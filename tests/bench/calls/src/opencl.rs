//! OpenCL's calls.

use crate::timing::{once, repeated};
use gpu_bindings::cl::{
    self, AddressingMode, ExecutionStatus, FilterMode, SamplerPropertyList,
    sys::{self, Command},
};
use opencl3::{event, kernel::Kernel, memory::Sampler, program::Program};
use std::{
    ffi::c_void,
    mem::transmute_copy,
    ptr::null_mut,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

const SOURCE: &str = include_str!("../../opencl/saxpy.cl");

static HAS_BEEN_CALLED: AtomicBool = AtomicBool::new(false);

fn device() -> cl::Device {
    cl::devices(cl::DeviceType::ALL).unwrap().remove(0)
}

fn context() -> cl::Context {
    cl::Context::new(&device()).unwrap()
}

fn peer_device() -> opencl3::types::cl_device_id {
    opencl3::device::get_all_devices(sys::CL_DEVICE_TYPE_ALL).unwrap()[0]
}

fn peer_context() -> opencl3::context::Context {
    opencl3::context::Context::from_device(&peer_device().into()).unwrap()
}

/// The driver's function, with nothing of ours around it.
///
/// # Safety
/// `F` is the type of `command`.
unsafe fn bare<F>(command: Command) -> F {
    // SAFETY: the caller's promise.
    unsafe { transmute_copy(&sys::Commands::open().unwrap().address(command)) }
}

/// Times `clGetDeviceInfo` for a number, as `get` makes the call.
fn number_by(get: impl Fn(sys::cl_device_id, u32, usize, *mut c_void) -> i32) {
    let device = device().as_raw();
    repeated(|| {
        let mut units = 0u32;
        let status = get(device, sys::CL_DEVICE_MAX_COMPUTE_UNITS, 4, (&raw mut units).cast());
        assert!(status == sys::CL_SUCCESS);
        units
    });
}

pub fn number_bare() {
    type Get =
        unsafe extern "system" fn(sys::cl_device_id, u32, usize, *mut c_void, *mut usize) -> i32;
    // SAFETY: that is its type, and `number_by` gives room for the answer.
    unsafe {
        let get: Get = bare(Command::clGetDeviceInfo);
        number_by(|device, name, size, value| get(device, name, size, value, null_mut()));
    }
}

pub fn number_sys() {
    let cl = cl::commands().unwrap();
    // SAFETY: `number_by` gives room for the answer.
    number_by(|id, name, size, value| unsafe {
        cl.clGetDeviceInfo(id, name, size, value, null_mut())
    });
}

pub fn number_ours() {
    let device = device();
    repeated(|| device.max_compute_units().unwrap());
}

pub fn number_cl3() {
    let (device, name) = (peer_device(), sys::CL_DEVICE_MAX_COMPUTE_UNITS);
    repeated(|| cl3::device::get_device_info(device, name).unwrap().to_uint());
}

pub fn string_ours() {
    let device = device();
    repeated(|| device.name().unwrap());
}

pub fn string_cl3() {
    let device = peer_device();
    repeated(|| String::from(cl3::device::get_device_info(device, sys::CL_DEVICE_NAME).unwrap()));
}

/// A driver's start takes so long that it would hide the bindings' share.
fn hide_platforms() {
    // SAFETY: there is one thread.
    unsafe { std::env::set_var("OCL_ICD_VENDORS", "/dev/null") };
}

pub fn load_ours() {
    hide_platforms();
    once(|| cl::platforms().map_or(0, |platforms| platforms.len()));
}

pub fn load_cl3() {
    hide_platforms();
    once(|| cl3::platform::get_platform_ids().map_or(0, |platforms| platforms.len()));
}

pub fn callback_ours() {
    let context = context();
    repeated(|| {
        // SAFETY: no command waits for the event.
        let event = unsafe { context.create_user_event() }.unwrap();
        let note = |_: &_, _| HAS_BEEN_CALLED.store(true, Relaxed);
        event.set_callback(ExecutionStatus::COMPLETE, note).unwrap();
        event.set_user_status(ExecutionStatus::COMPLETE).unwrap();
        HAS_BEEN_CALLED.load(Relaxed)
    });
}

pub fn callback_opencl3() {
    extern "C" fn note(_: opencl3::types::cl_event, _: i32, _: *mut c_void) {
        HAS_BEEN_CALLED.store(true, Relaxed);
    }
    let context = peer_context();
    repeated(|| {
        let event = event::Event::new(event::create_user_event(context.get()).unwrap());
        event.set_callback(event::CL_COMPLETE, note, null_mut()).unwrap();
        event::set_user_event_status(event.get(), event::CL_COMPLETE).unwrap();
        HAS_BEEN_CALLED.load(Relaxed)
    });
}

pub fn properties_ours() {
    let context = context();
    repeated(|| {
        let list = SamplerPropertyList::new().addressing_mode(AddressingMode::REPEAT);
        let list = list.filter_mode(FilterMode::LINEAR);
        let sampler = context.create_sampler_with_properties(Some(&list)).unwrap();
        sampler.addressing_mode().unwrap().as_raw()
    });
}

pub fn properties_opencl3() {
    let context = peer_context();
    repeated(|| {
        let mode = sys::CL_SAMPLER_ADDRESSING_MODE;
        let list =
            [mode, sys::CL_ADDRESS_REPEAT, sys::CL_SAMPLER_FILTER_MODE, sys::CL_FILTER_LINEAR, 0];
        let sampler = Sampler::create_with_properties(&context, list.map(u64::from).as_ptr());
        cl3::sampler::get_sampler_info(sampler.as_ref().unwrap().get(), mode).unwrap().to_uint()
    });
}

pub fn argument_ours() {
    let program = cl::Program::from_source(&context(), SOURCE, "").unwrap();
    let mut kernel = program.create_kernel("saxpy").unwrap();
    // SAFETY: the first argument is a float.
    repeated(|| unsafe { kernel.set_arg(0, &2f32) }.unwrap());
}

pub fn argument_opencl3() {
    let program = Program::create_and_build_from_source(&peer_context(), SOURCE, "").unwrap();
    let kernel = Kernel::create(&program, "saxpy").unwrap();
    // SAFETY: the first argument is a float.
    repeated(|| unsafe { kernel.set_arg(0, &2f32) }.unwrap());
}

pub fn clone_ours() {
    let context = context();
    repeated(|| drop(context.clone()));
}

pub fn clone_bare() {
    type Count = unsafe extern "system" fn(sys::cl_context) -> i32;
    let context = context();
    // SAFETY: that is their type, and the context lives.
    unsafe {
        let [retain, release] =
            [Command::clRetainContext, Command::clReleaseContext].map(|c| bare::<Count>(c));
        repeated(|| {
            assert!(retain(context.as_raw()) | release(context.as_raw()) == sys::CL_SUCCESS)
        });
    }
}
