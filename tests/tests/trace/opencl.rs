//! The lines, the settings and the summary, through OpenCL.

use crate::{assert_lines, lines_of};
use gpu_bindings::cl::{self, Buffer, CommandQueue, Context, Device, MemFlags, NoEvent, Program};
use gpu_bindings::trace;
use khronogen_tests::{Need, Test, case, process};
use std::{process::Output, ptr::null_mut, sync::mpsc, thread};

const THREADS: usize = 4;
const CALLS: usize = 200;

pub fn tests() -> Vec<Test> {
    let all = [
        case!(arguments_and_results_are_shown),
        case!(each_way_of_calling_shows),
        case!(a_callbacks_calls_show),
        case!(a_sink_may_panic_or_call),
        case!(a_call_may_be_made_while_standard_error_is_held).env("GPU_BINDINGS_TRACE", "clFlush"),
        case!(the_summary_adds_up_all_threads),
        Test::new("nothing_is_printed_unasked", query_on_threads)
            .judged_by(|output| assert_lines(&errors(output), &[])),
        Test::new("the_variable_chooses_and_each_call_has_a_whole_line", query_on_threads)
            .env("GPU_BINDINGS_TRACE", "clFlush, cl*Sampler*o")
            .judged_by(has_whole_lines),
    ];
    all.into_iter().flat_map(|test| test.on_each([Need::Pocl, Need::GpuOpenCl])).collect()
}

fn start() -> (Device, Context, CommandQueue) {
    let device = cl::devices(cl::DeviceType::ALL).unwrap().remove(0);
    let context = Context::new(&device).unwrap();
    let queue = CommandQueue::new(&context, &device, Default::default()).unwrap();
    (device, context, queue)
}

const SOURCE: &str =
    "// \"é\"\nkernel void twice(global int *x, int by) { x[get_global_id(0)] *= by; }";

fn arguments_and_results_are_shown() {
    let (_, context, queue) = start();
    let lines = lines_of("clCreateBuffer,clCreateProgram*,clCreateKernel,clEnqueueND*", || {
        let numbers = Buffer::from_slice(&context, MemFlags::READ_ONLY, &[0i32; 1024]).unwrap();
        let program = Program::from_source(&context, SOURCE, "").unwrap();
        program.create_kernel("thrice").unwrap_err();
        let mut kernel = program.create_kernel("twice").unwrap();
        // SAFETY: those are its parameters, and the buffer has an element for each work-item.
        unsafe {
            kernel.set_args(&[&numbers, &2]).unwrap();
            queue.enqueue_nd_range_kernel(&kernel, None, &[16, 1], None, &[], NoEvent).unwrap();
        }
        queue.finish().unwrap();
    });
    assert_lines(
        &lines,
        &[
            "clCreateBuffer(context: 0x*, flags: CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, size: 4096, host_ptr: 0x*, errcode_ret: 0x*) = 0x*, CL_SUCCESS, * µs",
            r#"clCreateProgramWithSource(context: 0x*, count: 1, strings: ["// \"é\"\nkernel void twice(global int ?x, int by) { x[get_glo"…], *"#,
            r#"clCreateKernel(program: 0x*, kernel_name: "thrice", errcode_ret: 0x*) = null, CL_INVALID_KERNEL_NAME, * µs"#,
            r#"clCreateKernel(program: 0x*, kernel_name: "twice", errcode_ret: 0x*) = 0x*, CL_SUCCESS, * µs"#,
            "clEnqueueNDRangeKernel(*, work_dim: 2, global_work_offset: null, global_work_size: [16, 1], *, event: null) = CL_SUCCESS, * µs",
        ],
    );
}

/// `sys`, the short way by which an argument is set again, and a drop.
fn each_way_of_calling_shows() {
    let (_, context, _queue) = start();
    let mut kernel =
        Program::from_source(&context, SOURCE, "").unwrap().create_kernel("twice").unwrap();
    // SAFETY: the parameter is an `int`, and the query writes one number.
    unsafe {
        kernel.set_arg(1, &2).unwrap();
        let lines = lines_of("clSetKernelArg,clReleaseKernel,clGetContextInfo", || {
            let (sys, mut size) = (cl::commands().unwrap(), 0);
            sys.clGetContextInfo(
                context.as_raw(),
                cl::sys::CL_CONTEXT_NUM_DEVICES,
                0,
                null_mut(),
                &mut size,
            );
            sys.clGetContextInfo(context.as_raw(), 7, 0, null_mut(), &mut size);
            kernel.set_arg(1, &3).unwrap();
            drop(kernel);
        });
        assert_lines(
            &lines,
            &[
                "clGetContextInfo(*param_name: CL_CONTEXT_NUM_DEVICES, *) = CL_SUCCESS, ?param_value_size_ret: 4, * µs",
                "clGetContextInfo(*param_name: 7, *) = CL_INVALID_VALUE, * µs",
                "clSetKernelArg(kernel: 0x*, arg_index: 1, arg_size: 4, arg_value: 0x*) = CL_SUCCESS, * µs",
                "clReleaseKernel(kernel: 0x*) = CL_SUCCESS, * µs",
            ],
        );
        assert!(!lines[1].contains("*param_value_size_ret"));
    }
}

fn a_callbacks_calls_show() {
    let (_, _context, queue) = start();
    let lines = lines_of("clGetEventInfo,clSetEventCallback", || {
        let (event, (sender, receiver)) =
            (queue.enqueue_marker_with_wait_list(&[], cl::WithEvent).unwrap(), mpsc::channel());
        event
            .set_callback(cl::ExecutionStatus::COMPLETE, move |event: &cl::Event, _| {
                sender.send(event.command_type()).unwrap()
            })
            .unwrap();
        queue.finish().unwrap();
        receiver.recv().unwrap().unwrap();
    });
    let count = |part| lines.iter().filter(|line| line.contains(part)).count();
    assert_eq!(
        [count("CL_EVENT_COMMAND_TYPE"), count("command_exec_callback_type: CL_COMPLETE")],
        [1, 1],
        "{lines:#?}"
    );
}

fn a_sink_may_panic_or_call() {
    let ((_, _context, queue), (sender, lines)) = (start(), mpsc::channel());
    let (starts, inner) = (sender.clone(), queue.clone());
    trace::set_start_sink(move |line| starts.send(line.to_owned()).unwrap());
    trace::set_sink(move |line| {
        inner.flush().unwrap();
        sender.send(line.to_owned()).unwrap();
        panic!("in the sink");
    });
    trace::print("clFlush");
    (0..2).for_each(|_| queue.flush().unwrap());
    // The sink now has the last handle, whose release is a call.
    drop(queue);
    trace::remove_sinks();
    let [head, whole] =
        ["clFlush(command_queue: 0x*)", "clFlush(command_queue: 0x*) = CL_SUCCESS, * µs"];
    assert_lines(&Vec::from_iter(lines), &[head, whole, head, whole]);
}

fn query_on_threads() {
    let (device, context, _) = start();
    thread::scope(|scope| {
        for _ in 0..THREADS {
            let queue = CommandQueue::new(&context, &device, Default::default()).unwrap();
            scope.spawn(move || {
                (0..CALLS).for_each(|_| queue.finish().and_then(|()| queue.flush()).unwrap())
            });
        }
    });
}

fn a_call_may_be_made_while_standard_error_is_held() {
    let (_, _context, queue) = start();
    thread::scope(|scope| {
        for holds in [false, true] {
            let queue = &queue;
            scope.spawn(move || {
                for _ in 0..2000 {
                    let _held = holds.then(|| std::io::stderr().lock());
                    queue.flush().unwrap();
                }
            });
        }
    });
}

fn the_summary_adds_up_all_threads() {
    trace::count("clFinish");
    let lines = lines_of("clFlush", query_on_threads);
    let summary = trace::summary();
    let mut totals = Vec::from_iter(summary.0.iter().map(|it| (it.command, it.calls as usize)));
    totals.sort();
    assert_eq!(
        (totals, lines.len()),
        (vec![("clFinish", THREADS * CALLS), ("clFlush", THREADS * CALLS)], THREADS * CALLS)
    );
    assert!(summary.0[0].time >= summary.0[1].time && !summary.0[1].time.is_zero());
    assert_lines(
        &Vec::from_iter(summary.to_string().lines()),
        &["*calls*total µs*each µs  command", "* 800 *  clF*", "* 800 *  clF*"],
    );
    assert_eq!((trace::take_summary(), trace::summary().0), (summary, Vec::new()));
}

fn errors(output: &Output) -> Vec<&str> {
    assert!(output.status.success(), "{}", process::describe(output));
    str::from_utf8(&output.stderr).unwrap().lines().collect()
}

fn has_whole_lines(output: &Output) {
    let (begun, whole): (Vec<_>, Vec<_>) =
        errors(output).into_iter().partition(|line| line.ends_with(" …"));
    assert_lines(&whole, &["clFlush(command_queue: 0x*) = CL_SUCCESS, * µs"; THREADS * CALLS]);
    assert!(whole.iter().chain(&begun).all(|line| line.matches("clFlush").count() == 1));
}
