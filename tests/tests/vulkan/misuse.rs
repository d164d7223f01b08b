//! Programs that must not compile.

use khronogen_tests::{Test, case, misuse};

pub fn tests() -> Test {
    case!(misuse_does_not_compile)
}

const PRELUDE: &str = "#![allow(unused)]
#![deny(unused_must_use)]
use gpu_bindings::vk::*;
fn make<T: Default>() -> T { T::default() }
";

const PARAMETERS: &str =
    "d: &Device, i: &Instance, info: DeviceCreateInfo, mut f: PhysicalDeviceVulkan13Features";

const CASES: &[(&str, &str)] = &[
    ("let _ = «BufferCreateInfo|DeviceCreateInfo»::default().push_next(&mut f);", "E0277"),
    (
        "let _ = «PhysicalDeviceProperties2|PhysicalDeviceFeatures2»::default().push_next(&mut f);",
        "E0277",
    ),
    (
        "let mut g: PhysicalDeviceVulkan12Features = make(); let _ = «f|info».push_next(&mut g);",
        "E0599",
    ),
    ("let a = info.push_next(&mut f); let b = info.push_next(&mut f); drop(«a|b»);", "E0499"),
    ("let a = info.push_next(&mut f); f.maintenance4 = TRUE; drop(«a|f»);", "E0506"),
    ("let a = { let mut g = f; info.push_next(&mut «g|f») }; drop(a);", "E0597"),
    (
        "let (n, a); a = { let m = [1]; n = m; BufferCreateInfo::default().queue_family_indices(&«m|n») }; drop(a);",
        "E0597",
    ),
    (
        "let found = { let mut g = f; let a = info.push_next(&mut g); a.p_next.find::<PhysicalDeviceVulkan13Features>()«|.is_some()» }; drop(found);",
        "E0597",
    ),
    (
        "let mut g: PhysicalDeviceVulkan12Features = make(); let mut own: PhysicalDeviceFeatures2 = make(); { let mut gone = g; let mut a = own.push_next(&mut «gone|g»); own = a; } drop(own);",
        "E0597",
    ),
    ("«f|info».p_next.iter();", "E0599"),
    ("f.s_type = «info|f».s_type;", "E0308"),
    ("«|unsafe» { Next::from_raw(std::ptr::null()) };", "E0133"),
    ("«|unsafe» { d.destroy_buffer(make(), None) };", "E0133"),
    ("unsafe { d.destroy_buffer(«Image|Buffer»::NULL, None) };", "E0308"),
    (
        "let _ = BufferCreateInfo::default().usage(«ImageUsageFlags|BufferUsageFlags»::TRANSFER_DST);",
        "E0308",
    ),
    ("unsafe { «i|d».cmd_draw(make(), 0, 0, 0, 0) };", "E0599"),
    (
        "let _: u32 = unsafe { d.acquire_next_image_khr(make(), 0, make(), make()) }.unwrap()«|.success().unwrap()»;",
        "E0308",
    ),
    (
        "let n = std::«rc::Rc|sync::Arc»::new(1); let _ = DebugClosure::new(move |_| drop(n.clone()));",
        "E0277",
    ),
];

fn misuse_does_not_compile() {
    let prelude = PRELUDE.replace("#![deny(unused_must_use)]\n", "");
    misuse::assert_refused(&prelude, PARAMETERS, CASES);
    let ignored = "«|let _ =» unsafe { d.wait_for_fences(&[], true, 0) }.unwrap();";
    misuse::assert_refused(PRELUDE, PARAMETERS, &[(ignored, "must be used")]);
}
