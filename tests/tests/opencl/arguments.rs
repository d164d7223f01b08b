//! Kernel arguments are checked, and kept alive.

use crate::images::RGBA8;
use crate::setup::{Setup, cases, everywhere, failed, invalid};
use gpu_bindings::cl::{
    self, Error, Image, ImageDesc, Kernel, KernelArg, Local, MemFlags, NoEvent, sys,
};
use khronogen_tests::{Need, Test, running_on};
use std::sync::mpsc;

pub fn tests() -> impl IntoIterator<Item = Test> {
    everywhere(cases![
        what_does_not_fit_is_refused_by_name,
        what_fits_is_taken,
        a_linked_kernel_is_checked_too,
        a_launch_needs_every_argument,
        a_kernel_keeps_its_arguments,
        a_kernel_trades_one_buffer_for_another,
        a_kernel_keeps_only_the_last_of_buffers_that_take_turns,
        buffers_are_dropped_on_another_thread_while_they_are_traded,
    ])
}

const SOURCE: &str = "
    typedef struct { int a; float b; } Pair;
    kernel void every(global float4 *out, float by, uint3 v, local int *room, read_only image2d_t image,
                    sampler_t sampler, Pair pair, long wide, constant char *text) {}
    kernel void scale(global float *out, global const float *in, float by) { *out = *in * by; }";

fn set(kernel: &mut Kernel, name: &str, arg: &dyn KernelArg) -> cl::Result<()> {
    // SAFETY: no launch has a wrong argument.
    unsafe { kernel.set_arg_by_name(name, arg) }
}

fn launch(setup: &Setup, kernel: &Kernel) -> cl::Result<()> {
    // SAFETY: each buffer has the one element that `scale` uses.
    unsafe { setup.queue.enqueue_nd_range_kernel(kernel, None, &[1], None, &[], NoEvent) }
}

fn what_does_not_fit_is_refused_by_name() -> cl::Result<()> {
    let setup = Setup::new()?;
    let kernel = &mut setup.program(SOURCE)?.create_kernel("every")?;
    let (floats, integers) = (setup.buffer(&[0f32; 4])?, setup.buffer(&[0i32; 4])?);
    let volume =
        Image::zeroed(&setup.context, MemFlags::READ_ONLY, RGBA8, ImageDesc::new_3d(2, 2, 2))?;
    set(kernel, "by", &2f32)?;
    invalid(set(kernel, "by", &2), "argument 1 (`float by`) of `every`: it was given `i32`");
    let wrong: [(&str, &dyn KernelArg, &str); 15] = [
        ("by", &2f64, "given `f64`"),
        ("by", &[2f32; 2], "given `[f32; 2]`"),
        ("out", &8usize, "it takes a buffer, not a value"),
        ("out", &integers, "elements of `i32`"),
        ("out", &Local::<f32>::new(4), "not local memory"),
        ("out", &volume, "not an image"),
        ("out", &Setup::new()?.buffer(&[0f32])?, "another context"),
        ("v", &[1u32; 3], "given `[u32; 3]`"),
        ("v", &sys::cl_float4::default(), "cl_float4"),
        ("room", &integers, "it takes local memory, not a buffer"),
        ("room", &Local::<f32>::new(4), "elements of `f32`"),
        ("image", &floats, "it takes an image, not a buffer"),
        ("image", &volume, "CL_MEM_OBJECT_IMAGE3D"),
        ("sampler", &8usize, "it takes a sampler, not a value"),
        ("wide", &floats, "it takes a value, not a buffer"),
    ];
    wrong.into_iter().for_each(|(name, arg, words)| invalid(set(kernel, name, arg), words));
    invalid(set(kernel, "nothing", &1), "wide, text)` has no parameter `nothing`");
    // SAFETY: it is refused.
    failed(unsafe { kernel.set_arg(9, &1) }, Error::INVALID_ARG_INDEX);
    Ok(())
}

fn what_fits_is_taken() -> cl::Result<()> {
    let setup = Setup::new()?;
    let kernel = &mut setup.program(SOURCE)?.create_kernel("every")?;
    let (mode, filter) = (cl::AddressingMode::NONE, cl::FilterMode::NEAREST);
    let integers = setup.buffer(&[0i32; 4])?;
    let right: [(&str, &dyn KernelArg); 15] = [
        ("out", &cl::NoBuffer),
        ("out", &setup.buffer(&[sys::cl_float4::default()])?),
        ("out", &setup.buffer(&[0u8; 16])?),
        ("out", &*integers),
        ("out", integers.as_cast::<f32>()),
        ("by", &1f32),
        ("v", &[1u32; 4]),
        ("v", &sys::cl_uint3::default()),
        ("room", &Local::<i32>::new(4)),
        ("image", &crate::images::small(&setup)?),
        ("sampler", &cl::Sampler::new(&setup.context, false, mode, filter)?),
        ("pair", &[0u32; 2]),
        ("wide", &1i64),
        ("wide", &1isize),
        ("text", &setup.buffer(&[0i8])?),
    ];
    right.into_iter().try_for_each(|(name, arg)| set(kernel, name, arg))?;
    launch(&setup, kernel)?;
    setup.queue.finish()
}

fn a_linked_kernel_is_checked_too() -> cl::Result<()> {
    let context = Setup::new()?.context;
    let object = context.create_program_with_source(&[SOURCE])?;
    object.compile(&[], "", &[], &[])?;
    let mut kernel = context.link_program(&[], "", &[object])?.create_kernel("scale")?;
    // SAFETY: both are refused.
    unsafe {
        invalid(kernel.set_arg(0, &8usize), "not a value");
        if !running_on(Need::GpuOpenCl) {
            invalid(kernel.set_arg(2, &2), "`float by`");
        }
    }
    Ok(())
}

fn a_launch_needs_every_argument() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (mut kernel, buffer) =
        (setup.program(SOURCE)?.create_kernel("scale")?, setup.buffer(&[2f32])?);
    set(&mut kernel, "out", &buffer)?;
    set(&mut kernel, "by", &3f32)?;
    let error = launch(&setup, &kernel).unwrap_err();
    assert_eq!(error.code(), Some(Error::INVALID_KERNEL_ARGS));
    assert!(error.to_string().ends_with("in`) of `scale`: it is not set"), "{error}");

    // What C sets counts too.
    let (raw, size) = (buffer.as_raw(), size_of::<sys::cl_mem>());
    // SAFETY: the parameter takes this buffer, which outlives the launch.
    unsafe {
        cl::commands().unwrap().clSetKernelArg(kernel.as_raw(), 1, size, (&raw const raw).cast())
    };
    launch(&setup, &kernel)?;
    assert_eq!(setup.read(&buffer)?, [6.0]);
    Ok(())
}

fn a_kernel_keeps_its_arguments() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (mut kernel, out) =
        (setup.program(SOURCE)?.create_kernel("scale")?, setup.buffer(&[0f32])?);
    let (temporary, (report, reports)) = (setup.buffer(&[2f32])?, mpsc::channel());
    temporary.set_destructor_callback(move || report.send(()).unwrap())?;
    // SAFETY: these are its parameters.
    unsafe { kernel.set_args(&[&out, &temporary, &3f32]) }?;
    drop(temporary);
    // SAFETY: every argument was set by `set_args`.
    if let Ok(copy) = unsafe { kernel.duplicate() } {
        kernel = copy;
    }
    if let Ok(sizes) = setup.device.extension::<cl::KhrSuggestedLocalWorkSize>() {
        sizes.kernel_suggested_local_work_size(&setup.queue, &kernel, None, &[1], &mut [0])?;
    }
    launch(&setup, &kernel)?;
    assert_eq!(setup.read(&out)?, [6.0]);
    assert!(reports.try_recv().is_err());
    set(&mut kernel, "in", &out)?;
    drop((kernel, setup));
    crate::setup::next(&reports);
    Ok(())
}

fn a_kernel_trades_one_buffer_for_another() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (mut kernel, out) =
        (setup.program(SOURCE)?.create_kernel("scale")?, setup.buffer(&[0f32])?);
    let (first, (report, reports)) = (setup.buffer(&[2f32])?, mpsc::channel());
    first.set_destructor_callback(move || report.send(()).unwrap())?;
    // SAFETY: these are its parameters.
    unsafe { kernel.set_args(&[&out, &first, &3f32]) }?;
    invalid(set(&mut kernel, "in", &Setup::new()?.buffer(&[0f32])?), "another context");
    set(&mut kernel, "in", &setup.buffer(&[5f32])?)?;
    drop(first);
    crate::setup::next(&reports);
    launch(&setup, &kernel)?;
    assert_eq!(setup.read(&out)?, [15.0]);
    Ok(())
}

fn a_kernel_keeps_only_the_last_of_buffers_that_take_turns() -> cl::Result<()> {
    let (setup, (report, reports)) = (Setup::new()?, mpsc::channel());
    let (program, out) = (setup.program(SOURCE)?, setup.buffer(&[0f32])?);
    let [mut kernel, mut other] =
        [program.create_kernel("scale")?, program.create_kernel("scale")?];
    // From the second round on, new buffers may have the addresses of old ones.
    for round in 0..4u8 {
        let values = [1, 2, 3].map(|value| 10 * round + value);
        let [first, second, third] = values.map(|value| {
            let (buffer, report) = (setup.buffer(&[f32::from(value)]).unwrap(), report.clone());
            buffer.set_destructor_callback(move || _ = report.send(value)).unwrap();
            buffer
        });
        for buffer in [&first, &second, &third, &first, &third, &second] {
            // SAFETY: these are its parameters.
            unsafe { kernel.set_args(&[&out, buffer, &1f32]) }?;
        }
        if round > 0 {
            assert_eq!(crate::setup::next(&reports), values[1] - 10);
        }
        set(&mut other, "in", &first)?;
        drop((first, second, third));
        assert_eq!(crate::setup::next(&reports), values[2]);
        assert!(reports.try_recv().is_err());
        set(&mut other, "in", &out)?;
        assert_eq!(crate::setup::next(&reports), values[0]);
    }
    launch(&setup, &kernel)?;
    assert_eq!(setup.read(&out)?, [32.0]);
    drop((kernel, other, program, out, setup));
    assert_eq!(crate::setup::next(&reports), 32);
    Ok(())
}

fn buffers_are_dropped_on_another_thread_while_they_are_traded() -> cl::Result<()> {
    const ROUNDS: u16 = 300;
    let (setup, (report, reports)) = (Setup::new()?, mpsc::channel());
    let (mut kernel, out) =
        (setup.program(SOURCE)?.create_kernel("scale")?, setup.buffer(&[0f32])?);
    let (bin, to_drop) = mpsc::channel();
    let dropper = std::thread::spawn(move || to_drop.into_iter().for_each(drop));
    for round in 0..ROUNDS {
        let [old, new] = [-1.0, f32::from(round)].map(|value| setup.buffer(&[value]).unwrap());
        for buffer in [&new, &old] {
            let report = report.clone();
            buffer.set_destructor_callback(move || report.send(()).unwrap())?;
            // SAFETY: these are its parameters.
            unsafe { kernel.set_args(&[&out, buffer, &1f32]) }?;
        }
        bin.send(old).unwrap();
        // SAFETY: as above.
        unsafe { kernel.set_arg(1, &new) }?;
        bin.send(new).unwrap();
        launch(&setup, &kernel)?;
        assert_eq!(setup.read(&out)?, [f32::from(round)]);
    }
    drop(bin);
    dropper.join().unwrap();
    drop((kernel, out, setup));
    (0..2 * ROUNDS).for_each(|_| crate::setup::next(&reports));
    Ok(())
}
