//! The mock's `cl_khr_gl_sharing`. It fails each call that the specification makes an error or
//! leaves undefined, and logs the others.

use super::icd::{Function, device_of};
use super::object::{Details, Handle, Items, Lent, Object, Out, give, made};
use super::{Vendor, queries, state};
use gpu_bindings::cl::sys::*;
use std::sync::{Arc, Mutex, atomic::Ordering::SeqCst};

/// The handle of a GL context that no device can share with.
pub const REMOTE: usize = 0xFA2;

/// Stands in for a kernel. It gets the GL name of the kernel's argument.
pub static KERNEL: Mutex<Option<fn(u32)>> = Mutex::new(None);

static ARGUMENT: Mutex<Option<Arc<Object>>> = Mutex::new(None);

pub fn functions() -> Vec<(&'static str, Function)> {
    vec![
        ("clGetGLContextInfoKHR", context_info as Function),
        ("clCreateFromGLBuffer", from_name::<CL_GL_OBJECT_BUFFER> as Function),
        ("clCreateFromGLRenderbuffer", from_name::<CL_GL_OBJECT_RENDERBUFFER> as Function),
        ("clCreateFromGLTexture", from_texture as Function),
        ("clGetGLObjectInfo", object_info as Function),
        ("clEnqueueAcquireGLObjects", hand_over::<true> as Function),
        ("clEnqueueReleaseGLObjects", hand_over::<false> as Function),
        ("clSetKernelArg", set_arg as Function),
        ("clEnqueueNDRangeKernel", launch as Function),
    ]
}

/// Whether the properties name a GL context. They may name one at most, and no key twice.
pub fn names_a_context(properties: &[(isize, isize)]) -> Result<bool, cl_int> {
    let count = |key| properties.iter().filter(|pair| pair.0 == key).count();
    if properties.iter().any(|pair| count(pair.0) > 1) {
        return Err(CL_INVALID_PROPERTY);
    }
    let displays = count(CL_EGL_DISPLAY_KHR) + count(CL_GLX_DISPLAY_KHR) + count(CL_WGL_HDC_KHR);
    match (count(CL_GL_CONTEXT_KHR), displays, count(CL_CGL_SHAREGROUP_KHR)) {
        (0, 0, 0) => return Ok(false),
        (1, 1, 0) | (0, 0, 1) => {}
        (1, 0, 0) | (0, 1, 0) => return Err(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR),
        _ => return Err(CL_INVALID_OPERATION),
    }
    let platform = Arc::as_ptr(device_of(Vendor::New).parent()).addr().cast_signed();
    let [(CL_CONTEXT_PLATFORM, first), handles @ ..] = properties else {
        return Err(CL_INVALID_PLATFORM);
    };
    assert_eq!(*first, platform);
    state().log.push(format!("{handles:x?}"));
    Ok(true)
}

extern "system" fn context_info(
    properties: Items<isize>,
    _: u32,
    room: usize,
    target: Items<u8>,
    size: Out<usize>,
) -> cl_int {
    let properties = properties.pairs();
    if names_a_context(&properties) != Ok(true) {
        return CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
    }
    let is_remote = properties.contains(&(CL_GL_CONTEXT_KHR, REMOTE.cast_signed()));
    let devices = if is_remote { Vec::new() } else { queries::address_of(device_of(Vendor::New)) };
    queries::answer(&devices, devices.len(), room, target, size)
}

fn share(context: Lent, flags: u64, kind: u32, name: u32) -> Result<Arc<Object>, cl_int> {
    let context = context.get();
    match flags {
        _ if !context.details.shares_with_gl => Err(CL_INVALID_CONTEXT),
        _ if name == 0 => Err(CL_INVALID_GL_OBJECT),
        CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY | CL_MEM_READ_WRITE => {
            Ok(context.child(Details { gl_object: Some((kind, name)), ..Details::default() }))
        }
        _ => Err(CL_INVALID_VALUE),
    }
}

extern "system" fn from_name<const KIND: u32>(
    context: Lent,
    flags: u64,
    name: u32,
    status: Out<cl_int>,
) -> Handle {
    made(share(context, flags, KIND, name), status)
}

extern "system" fn from_texture(
    context: Lent,
    flags: u64,
    target: u32,
    level: i32,
    name: u32,
    status: Out<cl_int>,
) -> Handle {
    state().log.push(format!("level {level} of {target:#x}"));
    made(share(context, flags, CL_GL_OBJECT_TEXTURE2D, name), status)
}

extern "system" fn object_info(mem: Lent, kind: Out<u32>, name: Out<u32>) -> cl_int {
    let Some(object) = mem.get().details.gl_object else { return CL_INVALID_GL_OBJECT };
    give(kind, object.0);
    give(name, object.1);
    CL_SUCCESS
}

extern "system" fn hand_over<const TO_CL: bool>(
    queue: Lent,
    count: u32,
    objects: Items<Lent>,
) -> cl_int {
    if (count == 0) != objects.0.is_null() {
        return CL_INVALID_VALUE;
    }
    if !queue.get().parent().details.shares_with_gl {
        return CL_INVALID_CONTEXT;
    }
    let mut names = Vec::new();
    for object in objects.read(count as usize).into_iter().map(Lent::get) {
        let Some((_, name)) = object.details.gl_object else { return CL_INVALID_GL_OBJECT };
        if object.details.is_acquired.swap(TO_CL, SeqCst) == TO_CL {
            return CL_INVALID_OPERATION;
        }
        names.push(name);
    }
    state().log.push(format!("{} {names:?}", if TO_CL { "acquire" } else { "release" }));
    CL_SUCCESS
}

extern "system" fn set_arg(_: Lent, _: u32, size: usize, mem: &Lent) -> cl_int {
    assert_eq!(size, size_of::<Lent>());
    *ARGUMENT.lock().unwrap() = Some(mem.get());
    CL_SUCCESS
}

extern "system" fn launch() -> cl_int {
    let Some(mem) = ARGUMENT.lock().unwrap().take() else { return CL_INVALID_KERNEL_ARGS };
    let (Some((_, name)), true) = (mem.details.gl_object, mem.details.is_acquired.load(SeqCst))
    else {
        return CL_INVALID_OPERATION;
    };
    state().log.push(format!("launch on {name}"));
    KERNEL.lock().unwrap().inspect(|kernel| kernel(name));
    CL_SUCCESS
}
