//! Programs that must not compile, each beside the nearest one that must.

use crate::setup::cases;
use khronogen_tests::{Test, misuse};

pub fn tests() -> impl IntoIterator<Item = Test> {
    cases![misuse_does_not_compile]
}

const PRELUDE: &str = "#![allow(unused)]
use gpu_bindings::cl::*;
fn sends<T: Send>() {}
fn shares<T: Sync>() {}
#[derive(Clone, Copy)] struct Padded(u8, u32);
";

const PARAMETERS: &str = "c: &Context, q: &CommandQueue, b: &Buffer<f32>, i: &Image, e: &Event, k: &Kernel, mut own: Kernel";

const CASES: &[(&str, &str)] = &[
    ("«shares|sends»::<Kernel>();", "E0277"),
    ("«shares|sends»::<CommandBufferKhr>();", "E0277"),
    ("let _ = <«Kernel|Program» as Clone>::clone;", "E0277"),
    ("unsafe { «k|own».set_arg(0, b) };", "E0596"),
    ("«|unsafe» { own.set_arg(0, b) };", "E0133"),
    ("unsafe { own.set_arg(0, «&\"text\"|&1u8») };", "E0277"),
    ("«|unsafe» { q.enqueue_nd_range_kernel(k, None, &[1], None, &[], NoEvent) };", "E0133"),
    ("«|unsafe» { q.enqueue_read_buffer(b, false, 0, &mut [0.0], &[], NoEvent) };", "E0133"),
    ("«|unsafe» { q.map_buffer(b, MapFlags::READ, 0..1, &[]) };", "E0133"),
    ("«|unsafe» { c.create_buffer::<u8>(MemFlags::empty(), 1, std::ptr::null_mut()) };", "E0133"),
    (
        "«|unsafe» { q.enqueue_fill_image(i, [0; 4].into(), &[0; 3], &[1; 3], &[], NoEvent) };",
        "E0133",
    ),
    ("«|unsafe» { ContextPropertyList::new().gl_context_khr(std::ptr::null_mut()) };", "E0133"),
    ("«|unsafe» { Event::from_raw(e.as_raw()) };", "E0133"),
    ("Buffer::<«bool|u8»>::zeroed(c, MemFlags::empty(), 1);", "E0599"),
    ("Buffer::<«Padded|[sys::cl_float4; 2]»>::zeroed(c, MemFlags::empty(), 1);", "E0599"),
    ("b.clone().cast::<«&'static u8|u8»>();", "E0277"),
    ("q.write_buffer(b, 0, &[«1u32|1f32»], &[]);", "E0308"),
    ("q.read_to_vec::<f32>(«i|b», &[]);", "E0308"),
    ("Buffer::<u8>::zeroed(c, «MapFlags::READ|MemFlags::READ_ONLY», 1);", "E0308"),
    ("let _: Event = q.enqueue_marker_with_wait_list(&[], «NoEvent|WithEvent»).unwrap();", "E0308"),
    (
        "let v = vec![0.0]; let t = q.start_read(b, 0, v, &[]); «v|t.unwrap().wait().unwrap()».len();",
        "E0382",
    ),
    (
        "let own = b.clone(); let m = unsafe { q.map_buffer(&own, MapFlags::READ, 0..1, &[]) }; drop(«own|m»);",
        "E0505",
    ),
    ("let n = 1; b.set_destructor_callback(«|move» || { println!(\"{n}\"); });", "E0373"),
    (
        "let n = std::«rc::Rc|sync::Arc»::new(1); b.set_destructor_callback(move || drop(n));",
        "E0277",
    ),
    (
        "let n = std::«cell::Cell|sync::Mutex»::new(1); create_context_with_callback(None, &[], move |_, _| { let _n = &n; });",
        "E0277",
    ),
    (
        "let (s, _) = std::sync::mpsc::channel(); e.set_callback(ExecutionStatus::COMPLETE, move |e, _| s.send(e«|.clone()»).unwrap());",
        "E0521",
    ),
];

fn misuse_does_not_compile() {
    misuse::assert_refused(PRELUDE, PARAMETERS, CASES);
}
