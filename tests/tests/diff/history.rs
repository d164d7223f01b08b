//! What changed between real releases.

use crate::{Entry, entries, report};
use khronogen_tests::{Need, Test, case, paths::spec};

pub fn tests() -> [Test; 4] {
    [
        case!(opencl_3_0_19_to_3_1_1).needs([Need::Specs]),
        case!(opencl_3_0_14_to_3_0_19).needs([Need::Specs]),
        case!(cuda_12_9_to_13_5).needs([Need::CudaHeaders]),
        case!(specs_equal_their_built_in_snapshots).needs([Need::Specs, Need::CudaHeaders]),
    ]
}

fn names<'a>(entries: &'a [Entry], kind: &str, change: &str) -> Vec<&'a str> {
    let chosen = entries.iter().filter(|entry| entry.kind == kind && entry.change == change);
    chosen.map(|entry| entry.name.as_str()).collect()
}

fn old_and_new<'a>(entries: &'a [Entry], name: &str) -> [&'a str; 2] {
    let entry = entries.iter().find(|entry| entry.name == name).unwrap();
    assert!(entry.breaking, "{entry:?}");
    [&entry.old, &entry.new].map(|side| side.as_deref().unwrap())
}

fn opencl_3_0_19_to_3_1_1() {
    let entries = entries(spec("opencl", "v3.0.19"), spec("opencl", "v3.1.1"));
    assert!(entries.iter().all(|entry| entry.api == "opencl"));
    assert_eq!(names(&entries, "command", "added").len(), 7);
    assert_eq!(names(&entries, "constant", "added").len(), 82);
    let removed = names(&entries, "constant", "removed");
    assert_eq!(removed.len(), 4);
    assert!(removed.contains(&"CL_COMMAND_BUFFER_STATE_PENDING_KHR"));
    assert_eq!(names(&entries, "version", "added"), ["CL_VERSION_3_1"]);
    assert_eq!(old_and_new(&entries, "cl_khr_command_buffer"), ["0.9.7", "0.9.8"]);
}

fn opencl_3_0_14_to_3_0_19() {
    let (old, new) = (spec("opencl", "v3.0.14"), spec("opencl", "v3.0.19"));
    let entries = entries(&old, &new);
    let changed = names(&entries, "command", "changed");
    assert_eq!(changed.len(), 10);
    assert!(changed.contains(&"clCommandFillBufferKHR"));
    assert_eq!(old_and_new(&entries, "CL_ME_SKIP_BLOCK_TYPE_8x8_INTEL"), ["1", "4"]);

    let which = "clCommandFillBufferKHR\n      parameter 3 added: const cl_command_properties_khr";
    assert!(report(&old, &new, "text").contains(which));
}

fn cuda_12_9_to_13_5() {
    let (old, new) = (spec("cuda", "12.9.79"), spec("cuda", "13.5.76"));
    let entries = entries(&old, &new);
    let [before, after] = old_and_new(&entries, "cuCtxCreate");
    assert!(before.contains("cuCtxCreate_v2(") && after.contains("cuCtxCreate_v4("));
    assert_eq!(report(&old, &new, "text").matches("  symbol: ").count(), 15);
}

fn specs_equal_their_built_in_snapshots() {
    for api in ["opencl", "cuda", "gl", "egl"] {
        assert_eq!(report(khronogen_tests::paths::pinned_spec(api), api, "json"), "[]\n", "{api}");
    }
}
