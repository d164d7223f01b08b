//! Every command that takes a callback, against every way in which drivers call back.

use crate::mock::{self, Play, Vendor, call_back, state};
use crate::setup::{Setup, cases, next, refused};
use gpu_bindings::cl::{self, ErrorKind, ExecutionStatus, NoEvent, WithEvent, sys};
use khronogen_tests::Test;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::{ptr, thread};

pub fn tests() -> impl IntoIterator<Item = Test> {
    let checked = cases![
        a_closure_runs_once_at_most_and_is_dropped_once,
        a_repeating_closure_lives_as_long_as_its_context,
        closures_get_typed_arguments,
        a_destructors_closure_runs_as_its_object_goes,
        a_panic_never_reaches_the_driver,
    ];
    checked
        .map(mock::under_valgrind)
        .into_iter()
        .chain(cases![callbacks_from_eight_threads_run_once].map(mock::mocked))
}

/// How often a closure ran, and how often it was dropped.
#[derive(Default)]
struct Tally([AtomicUsize; 2]);

/// What a closure captures, to be counted.
struct Probe {
    tally: Arc<Tally>,
    panics: bool,
}

impl Tally {
    fn with_probe(panics: bool) -> (Arc<Self>, Probe) {
        let tally = Arc::<Self>::default();
        (tally.clone(), Probe { tally, panics })
    }

    fn get(&self) -> [usize; 2] {
        self.0.each_ref().map(|count| count.load(SeqCst))
    }
}

impl Probe {
    fn run(&self) {
        self.tally.0[0].fetch_add(1, SeqCst);
        assert!(!self.panics, "on purpose");
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        self.tally.0[1].fetch_add(1, SeqCst);
    }
}

type OneShot = fn(&Setup, Probe) -> cl::Result<()>;

#[allow(deprecated)]
const ONE_SHOTS: [(&str, OneShot); 11] = [
    ("clBuildProgram", |on, probe| {
        on.program("")?.build_with_callback(&[], "", move |_| probe.run())
    }),
    ("clCompileProgram", |on, probe| {
        on.program("")?.compile_with_callback(&[], "", &[], &[], move |_| probe.run())
    }),
    ("clLinkProgram", |on, probe| {
        on.context.link_program_with_callback(&[], "", &[], move |_| probe.run()).map(drop)
    }),
    ("clSetEventCallback", |on, probe| {
        let event = on.queue.enqueue_marker_with_wait_list(&[], WithEvent)?;
        event.set_callback(ExecutionStatus::COMPLETE, move |_, _| probe.run())
    }),
    ("clEnqueueNativeKernel", |on, probe| {
        on.queue.enqueue_closure(&[], NoEvent, move || probe.run())
    }),
    ("clEnqueueSVMFree", |on, probe| {
        // SAFETY: there is no pointer.
        unsafe {
            on.queue.enqueue_svm_free_with_callback::<u8, _, _>(&[], &[], NoEvent, move |_, _| {
                probe.run()
            })
        }
    }),
    ("clEnqueueSVMFreeARM", |on, probe| {
        let svm = on.device.extension::<cl::ArmSharedVirtualMemory>()?;
        // SAFETY: there is no pointer.
        unsafe {
            svm.enqueue_svm_free_with_callback::<u8, _, _>(
                &on.queue,
                &[],
                &[],
                NoEvent,
                move |_, _| probe.run(),
            )
        }
    }),
    ("clSetContextDestructorCallback", |on, probe| {
        cl::Context::new(&on.device)?.set_destructor_callback(move || probe.run())
    }),
    ("clSetMemObjectDestructorCallback", |on, probe| {
        on.buffer(&[0u8])?.set_destructor_callback(move || probe.run())
    }),
    ("clSetMemObjectDestructorAPPLE", |on, probe| {
        let apple = on.device.extension::<cl::AppleSetMemObjectDestructor>()?;
        apple.set_mem_object_destructor(&on.buffer(&[0u8])?.into(), move || probe.run())
    }),
    ("clSetProgramReleaseCallback", |on, probe| {
        on.program("")?.set_release_callback(move || probe.run())
    }),
];

type Repeating = fn(&cl::Device, Probe) -> cl::Result<cl::Context>;

const REPEATING: [Repeating; 3] = [
    |device, probe| {
        cl::create_context_with_callback(None, std::slice::from_ref(device), move |_, _| {
            probe.run()
        })
    },
    |device, probe| {
        let properties = cl::ContextPropertyList::new().platform(device.platform()?);
        cl::create_context_from_type_with_callback(
            Some(&properties),
            cl::DeviceType::CPU,
            move |_, _| probe.run(),
        )
    },
    |device, probe| {
        cl::create_context_with_printf(None, std::slice::from_ref(device), move |_, _| probe.run())
    },
];

const FAILURE: sys::cl_int = sys::CL_BUILD_PROGRAM_FAILURE;

fn play(now: usize, later: usize, status: sys::cl_int) -> Play {
    Play { now, later, status, ..Play::default() }
}

fn a_closure_runs_once_at_most_and_is_dropped_once() -> cl::Result<()> {
    // The runs and drops when the call has returned, and when the driver has nothing left to do.
    let rows = [
        (play(1, 0, 0), [1, 1], [1, 1]),
        (play(0, 1, 0), [0, 0], [1, 1]),
        (play(2, 2, 0), [1, 1], [1, 1]),
        (play(1, 0, FAILURE), [1, 1], [1, 1]),
        (play(0, 0, FAILURE), [0, 1], [0, 1]),
        (play(0, 1, FAILURE), [0, 1], [0, 1]),
        (play(0, 0, 0), [0, 0], [0, 0]),
        (Play { null_user_data: true, ..play(1, 1, 0) }, [0, 0], [0, 0]),
    ];
    let setup = mock::setup(Vendor::New)?;
    for (command, call) in ONE_SHOTS {
        for (play, on_return, at_last) in rows {
            let objects = mock::live();
            state().play = Some(play);
            let (tally, probe) = Tally::with_probe(false);
            let failed = call(&setup, probe)
                .err()
                .map(|error| (error.command(), error.code().unwrap().as_raw()));
            assert_eq!(failed, (play.status != 0).then_some((command, play.status)));
            assert_eq!(tally.get(), on_return, "{command}, {play:?}");

            // A late call must not find the closure that has taken this one's place.
            state().play = Some(Play::default());
            let (newcomer, probe) = Tally::with_probe(false);
            call(&setup, probe)?;
            call_back();
            assert_eq!((tally.get(), newcomer.get()), (at_last, [0, 0]), "{command}, {play:?}");
            // A closure that still waits keeps the event or the program that it is to be given.
            let keeps =
                ["clBuildProgram", "clCompileProgram", "clSetEventCallback"].contains(&command);
            let waiting = if keeps { 2 - at_last[1] } else { 0 };
            assert_eq!(mock::live(), objects + waiting, "{command}, {play:?}");
        }
    }
    Ok(())
}

fn a_repeating_closure_lives_as_long_as_its_context() -> cl::Result<()> {
    let (new, old) = (mock::device(Vendor::New)?, mock::device(Vendor::Old)?);
    for create in REPEATING {
        let start = |play| {
            state().play = Some(play);
            let (tally, probe) = Tally::with_probe(false);
            (create(&new, probe), tally)
        };
        let (context, tally) = start(play(1, 2, 0));
        call_back();
        assert_eq!(tally.get(), [3, 0]);
        drop(context?);
        assert_eq!(tally.get(), [3, 1]);

        let (context, tally) = start(play(0, 1, 0));
        drop(context?);
        call_back();
        assert_eq!(tally.get(), [0, 1], "a call after the context's end");

        let (context, tally) = start(play(1, 1, sys::CL_OUT_OF_RESOURCES));
        call_back();
        assert_eq!((context.is_err(), tally.get()), (true, [1, 1]));

        let (context, tally) = start(Play { null_user_data: true, ..play(1, 0, 0) });
        drop(context?);
        assert_eq!(tally.get(), [0, 1]);
    }
    // OpenCL 1.2 does not say when a context is gone, so the closure must stay.
    state().play = Some(play(0, 1, 0));
    let (tally, probe) = Tally::with_probe(false);
    drop(REPEATING[0](&old, probe)?);
    call_back();
    assert_eq!(tally.get(), [1, 0]);
    refused(
        REPEATING[2](&old, Tally::with_probe(false).1),
        ErrorKind::Unsupported,
        "cl_arm_printf",
    );
    Ok(())
}

fn closures_get_typed_arguments() -> cl::Result<()> {
    let setup = mock::setup(Vendor::New)?;
    let devices = std::slice::from_ref(&setup.device);
    let (sender, reports) = mpsc::channel();
    let reporter = || {
        let sender = sender.clone();
        move |arguments: &dyn std::fmt::Debug| sender.send(format!("{arguments:?}")).unwrap()
    };
    state().play = Some(play(1, 0, 0));

    let report = reporter();
    cl::create_context_with_callback(None, devices, move |message, bytes| {
        report(&(message, bytes))
    })?;
    assert_eq!(next(&reports), r#"("trouble", [1, 2])"#);
    let report = reporter();
    cl::create_context_with_printf(None, devices, move |text, is_whole| report(&(text, is_whole)))?;
    assert_eq!(next(&reports), r#"("printed", true)"#);

    let (report, event) = (reporter(), setup.queue.enqueue_marker_with_wait_list(&[], WithEvent)?);
    event.set_callback(ExecutionStatus::RUNNING, move |event, status| report(&(event, status)))?;
    assert_eq!(next(&reports), format!("({event:?}, CL_RUNNING)"));

    let (report, pointers) = (reporter(), [16, 32].map(ptr::without_provenance_mut::<u8>));
    // SAFETY: the mock follows no pointer.
    unsafe {
        setup.queue.enqueue_svm_free_with_callback(&pointers, &[], NoEvent, move |queue, all| {
            report(&(queue, all))
        })
    }?;
    assert_eq!(next(&reports), format!("({:?}, [0x10, 0x20])", setup.queue));

    let report = reporter();
    let linked =
        setup.context.link_program_with_callback(&[], "", &[], move |program| report(&program))?;
    assert_eq!(next(&reports), format!("Some({linked:?})"));
    state().play = Some(Play { null_object: true, ..play(1, 0, FAILURE) });
    let report = reporter();
    assert!(
        setup
            .context
            .link_program_with_callback(&[], "", &[], move |program| report(&program))
            .is_err()
    );
    assert_eq!(next(&reports), "None");
    // A closure that must have an object does not run without one.
    let (tally, probe) = Tally::with_probe(false);
    assert!(linked.build_with_callback(&[], "", move |_| probe.run()).is_err());
    assert_eq!(tally.get(), [0, 1]);
    Ok(())
}

fn a_destructors_closure_runs_as_its_object_goes() -> cl::Result<()> {
    let (setup, (tally, probe)) = (mock::setup(Vendor::New)?, Tally::with_probe(false));
    let (outer, inner) = (setup.buffer(&[0u8])?, setup.buffer(&[0u8])?);
    // One closure ends another, and registers a third, which must not deadlock.
    outer.set_destructor_callback(move || {
        inner.set_destructor_callback(move || probe.run()).unwrap()
    })?;
    let clone = outer.clone();
    drop(outer);
    assert_eq!(tally.get(), [0, 0]);
    drop(clone);
    assert_eq!(tally.get(), [1, 1]);
    setup.queue.finish()
}

fn a_panic_never_reaches_the_driver() -> cl::Result<()> {
    let setup = mock::setup(Vendor::New)?;
    std::panic::set_hook(Box::new(|_| {}));
    let mut tallies = Vec::new();
    for play in [play(1, 0, 0), play(0, 1, 0)] {
        state().play = Some(play);
        let mut probe = || {
            let (tally, probe) = Tally::with_probe(true);
            tallies.push(tally);
            probe
        };
        ONE_SHOTS.iter().try_for_each(|(_, call)| call(&setup, probe()))?;
        let contexts = REPEATING.map(|create| create(&setup.device, probe()));
        call_back();
        drop(contexts);
    }
    drop(std::panic::take_hook());
    assert!(tallies.iter().all(|tally| tally.get() == [1, 1]));
    // The thread no longer counts as inside a callback.
    setup.queue.finish()
}

/// Counts the bytes that Rust code holds.
struct Counting;

static HELD: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.fetch_add(layout.size(), SeqCst);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), SeqCst);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(start, layout) }
    }
}

/// Registers 100,000 callbacks, in rounds. `drive` makes the driver call those that it has.
pub fn from_eight_threads(setup: &Setup, drive: fn()) -> cl::Result<()> {
    const ROUNDS: usize = 50;
    const EACH: usize = 250;
    let register = || {
        let queue = cl::CommandQueue::new(&setup.context, &setup.device, Default::default())?;
        let (sender, reports) = mpsc::channel();
        for index in 0..EACH {
            let (sender, event) =
                (sender.clone(), queue.enqueue_marker_with_wait_list(&[], WithEvent)?);
            event
                .set_callback(ExecutionStatus::COMPLETE, move |_, _| sender.send(index).unwrap())?;
        }
        drop(sender);
        queue.finish()?;
        drive();
        // This ends when every closure has been dropped.
        let mut ran: Vec<_> = reports.iter().collect();
        ran.sort_unstable();
        assert!(ran.into_iter().eq(0..EACH));
        Ok::<_, cl::CallError>(())
    };
    let before = HELD.load(SeqCst);
    for _ in 0..ROUNDS {
        thread::scope(|scope| {
            [(); 8]
                .map(|()| scope.spawn(register))
                .into_iter()
                .try_for_each(|thread| thread.join().unwrap())
        })?;
    }
    // The slots of one round are kept for the next. Eight bytes for each callback would be more.
    let grown = HELD.load(SeqCst).saturating_sub(before);
    assert!(grown < 200_000, "{grown} bytes more are held");
    Ok(())
}

fn callbacks_from_eight_threads_run_once() -> cl::Result<()> {
    from_eight_threads(&mock::setup(Vendor::New)?, call_back)
}
