//! The mock's commands. They do no work: they make objects, and play with callbacks.

use super::icd::{Function, device_of};
use super::object::{Details, Handle, Items, Lent, Object, Out, give, made, release, retain};
use super::{Play, Vendor, external, gl, state};
use gpu_bindings::cl::sys::*;
use std::{ffi::c_char, ptr, sync::Arc};

pub fn functions() -> Vec<(&'static str, Function)> {
    vec![
        ("clCreateContext", context as Function),
        ("clCreateContextFromType", context_from_type as Function),
        ("clCreateCommandQueue", queue as Function),
        ("clCreateBuffer", with_three_arguments::<u64> as Function),
        ("clCreateBufferWithProperties", external::buffer as Function),
        ("clCreateProgramWithSource", with_three_arguments::<u32> as Function),
        ("clCreateKernel", kernel as Function),
        ("clBuildProgram", build as Function),
        ("clCompileProgram", compile as Function),
        ("clLinkProgram", link as Function),
        ("clEnqueueMarkerWithWaitList", marker as Function),
        ("clEnqueueBarrierWithWaitList", barrier as Function),
        ("clFinish", finish as Function),
        ("clFlush", flush as Function),
        ("clEnqueueFillImage", fill_image as Function),
        ("clSetEventCallback", event_callback as Function),
        ("clEnqueueNativeKernel", native_kernel as Function),
        ("clEnqueueSVMFree", svm_free as Function),
        ("clSetContextDestructorCallback", context_destructor as Function),
        ("clSetMemObjectDestructorCallback", destructor as Function),
        ("clSetProgramReleaseCallback", destructor as Function),
    ]
}

pub fn of_extension(name: &str) -> Function {
    match name {
        "clEnqueueSVMFreeARM" => svm_free as Function,
        "clSetMemObjectDestructorAPPLE" => destructor as Function,
        "clRetainSemaphoreKHR" => retain as Function,
        "clReleaseSemaphoreKHR" => release as Function,
        _ => external::of_extension(name).unwrap_or(ptr::null()),
    }
}

/// `user_data`, and the arguments that the mock ignores.
type Word = usize;
type Notify = Option<extern "system" fn(Handle, Word)>;
type OnError = Option<extern "system" fn(*const c_char, *const u8, usize, Word)>;

/// Calls back as the test's [`Play`] says, and gives the status to return.
fn play(
    object: &Arc<Object>,
    data: Word,
    call: impl Fn(Handle, Word) + Clone + Send + 'static,
) -> cl_int {
    let play = state().play.unwrap_or(Play { later: 1, ..Play::default() });
    let object = object.clone();
    let call = move || {
        let handle = if play.null_object { ptr::null() } else { Arc::as_ptr(&object) };
        call(handle, if play.null_user_data { 0 } else { data });
    };
    (0..play.now).for_each(|_| call());
    (0..play.later).for_each(|_| state().pending.push(Box::new(call.clone())));
    play.status
}

fn notify(object: &Arc<Object>, callback: Notify, data: Word) -> cl_int {
    callback.map_or(CL_SUCCESS, |callback| {
        play(object, data, move |object, data| callback(object, data))
    })
}

fn unless_failed(status: cl_int, object: Arc<Object>) -> Result<Arc<Object>, cl_int> {
    if status == CL_SUCCESS { Ok(object) } else { Err(status) }
}

fn new_context(
    device: &Arc<Object>,
    properties: Items<isize>,
    on_error: OnError,
    data: Word,
) -> Result<Arc<Object>, cl_int> {
    let properties = properties.pairs();
    let shares_with_gl = gl::names_a_context(&properties)?;
    let context = device.child(Details {
        shares_with_gl,
        has_callback: on_error.is_some(),
        ..Details::default()
    });
    let printf = properties.iter().find(|(key, _)| *key == CL_PRINTF_CALLBACK_ARM);
    // The calls that are put off do not keep the context, so that they can come after its end.
    let status = match (on_error, printf) {
        (None, _) if data != 0 => CL_INVALID_VALUE,
        (_, Some(&(_, printf))) => {
            // SAFETY: that is this property's type.
            let printf: extern "system" fn(*const u8, usize, usize, Word) =
                unsafe { std::mem::transmute(printf) };
            play(device, data, move |_, data| printf(b"printed, with no NUL".as_ptr(), 7, 1, data))
        }
        (Some(on_error), None) => play(device, data, move |_, data| {
            on_error(c"trouble".as_ptr(), [1, 2].as_ptr(), 2, data)
        }),
        (None, None) => CL_SUCCESS,
    };
    unless_failed(status, context)
}

extern "system" fn context(
    properties: Items<isize>,
    _: u32,
    device: &Lent,
    on_error: OnError,
    data: Word,
    status: Out<cl_int>,
) -> Handle {
    made(new_context(&device.get(), properties, on_error, data), status)
}

extern "system" fn context_from_type(
    properties: Items<isize>,
    _: u64,
    on_error: OnError,
    data: Word,
    status: Out<cl_int>,
) -> Handle {
    made(new_context(device_of(Vendor::New), properties, on_error, data), status)
}

extern "system" fn queue(
    context: Lent,
    _: Lent,
    queue_properties: u64,
    status: Out<cl_int>,
) -> Handle {
    made(Ok(context.get().child(Details { queue_properties, ..Details::default() })), status)
}

extern "system" fn with_three_arguments<First>(
    context: Lent,
    _: First,
    _: Word,
    _: Word,
    status: Out<cl_int>,
) -> Handle {
    made(Ok(context.get().child(Details::default())), status)
}

extern "system" fn kernel(program: Lent, _: Word, status: Out<cl_int>) -> Handle {
    made(Ok(program.get().parent().child(Details::default())), status)
}

extern "system" fn build(
    program: Lent,
    _: u32,
    _: Word,
    _: Word,
    callback: Notify,
    data: Word,
) -> cl_int {
    notify(&program.get(), callback, data)
}

extern "system" fn compile(
    program: Lent,
    _: u32,
    _: Word,
    _: Word,
    _: u32,
    _: Word,
    _: Word,
    callback: Notify,
    data: Word,
) -> cl_int {
    notify(&program.get(), callback, data)
}

/// A link that fails makes a program all the same, as the specification allows.
extern "system" fn link(
    context: Lent,
    _: u32,
    _: Word,
    _: Word,
    _: u32,
    _: Word,
    callback: Notify,
    data: Word,
    status: Out<cl_int>,
) -> Handle {
    let program = context.get().child(Details::default());
    give(status, notify(&program, callback, data));
    Arc::into_raw(program)
}

extern "system" fn marker(queue: Lent, _: u32, _: Word, event: Out<Handle>) -> cl_int {
    if event.is_some() {
        give(event, Arc::into_raw(queue.get().parent().child(Details::default())));
    }
    CL_SUCCESS
}

extern "system" fn barrier(queue: Lent, count: u32, list: Word, event: Out<Handle>) -> cl_int {
    state().log.push("barrier".to_owned());
    marker(queue, count, list, event)
}

extern "system" fn flush(queue: Lent) -> cl_int {
    state().flushed.push(Arc::as_ptr(&queue.get()).addr());
    CL_SUCCESS
}

/// It reads an origin as `cl_khr_mipmap_image` does.
extern "system" fn fill_image(_: Lent, _: Lent, _: Word, origin: Items<usize>) -> cl_int {
    state().log.push(format!("{:?}", origin.read(4)));
    CL_SUCCESS
}

extern "system" fn finish(_: Lent) -> cl_int {
    state().log.push("finish".to_owned());
    CL_SUCCESS
}

extern "system" fn event_callback(
    event: Lent,
    status: cl_int,
    callback: extern "system" fn(Handle, cl_int, Word),
    data: Word,
) -> cl_int {
    play(&event.get(), data, move |event, data| callback(event, status, data))
}

/// The block is copied to an odd address, and its first word is the `user_data` to play with.
extern "system" fn native_kernel(
    queue: Lent,
    callback: extern "system" fn(*mut u8),
    block: Items<Word>,
    size: usize,
) -> cl_int {
    let block = block.read(size / size_of::<Word>());
    play(&queue.get(), block[0], move |_, first| {
        let words = [first].into_iter().chain(block[1..].iter().copied());
        let mut copy: Vec<u8> = [0].into_iter().chain(words.flat_map(Word::to_ne_bytes)).collect();
        callback(copy[1..].as_mut_ptr());
    })
}

extern "system" fn svm_free(
    queue: Lent,
    count: u32,
    pointers: Items<Word>,
    callback: extern "system" fn(Handle, u32, *const Word, Word),
    data: Word,
) -> cl_int {
    let pointers = pointers.read(count as usize);
    play(&queue.get(), data, move |queue, data| callback(queue, count, pointers.as_ptr(), data))
}

extern "system" fn destructor(object: Lent, callback: Notify, data: Word) -> cl_int {
    destructor_of(&object.get(), callback, data)
}

fn destructor_of(object: &Arc<Object>, callback: Notify, data: Word) -> cl_int {
    let is_scripted = state().play.is_some();
    if is_scripted { notify(object, callback, data) } else { on_drop(object, callback, data) }
}

fn on_drop(object: &Object, callback: Notify, data: Word) -> cl_int {
    object
        .destructors
        .lock()
        .unwrap()
        .push(Box::new(move |object| callback.unwrap()(object, data)));
    CL_SUCCESS
}

/// A context with a closure of its own ends that through a destructor, which is left to work.
extern "system" fn context_destructor(context: Lent, callback: Notify, data: Word) -> cl_int {
    let context = context.get();
    if context.details.has_callback {
        on_drop(&context, callback, data)
    } else {
        destructor_of(&context, callback, data)
    }
}
