//! Flag and value types, with no driver loaded.

use gpu_bindings::cuda::{self, ContextFlags, Error, GlMapFlags, StreamWaitValueFlags};
use khronogen_tests::{Test, case};

pub fn tests() -> Vec<Test> {
    vec![
        case!(gl_map_flags_print),
        case!(errors_have_names),
        case!(fields_hold_one_alternative),
        case!(old_names_parse_and_do_not_print),
    ]
}

fn gl_map_flags_print() {
    let names = ["NONE", "READ_ONLY", "WRITE_DISCARD"]
        .map(|name| format!("CU_GL_MAP_RESOURCE_FLAGS_{name}"));
    let both = format!("{} | {}", names[1], names[2]);
    for (raw, text) in (0..).zip(names.iter().chain([&both])) {
        assert_eq!(GlMapFlags::from_raw(raw).to_string(), *text);
        assert_eq!(text.parse(), Ok(GlMapFlags::from_raw(raw)));
    }
}

fn errors_have_names() {
    assert_eq!(Error::from_raw(700).to_string(), "CUDA_ERROR_ILLEGAL_ADDRESS");
    assert_eq!(Error::from_raw(0).to_string(), "CUDA_SUCCESS");
    assert_eq!((Error::from_raw(12345).name(), Error::from_raw(12345).as_raw()), (None, 12345));
    assert!(Error::known().count() > 90);
}

fn fields_hold_one_alternative() {
    let flags = ContextFlags::SCHED_BLOCKING_SYNC | ContextFlags::MAP_HOST;
    assert_eq!(flags.to_string(), "CU_CTX_SCHED_BLOCKING_SYNC | CU_CTX_MAP_HOST");
    let wait = StreamWaitValueFlags::NOR | StreamWaitValueFlags::FLUSH;
    assert_eq!(wait.to_string(), "CU_STREAM_WAIT_VALUE_NOR | CU_STREAM_WAIT_VALUE_FLUSH");
    assert!(!wait.contains(StreamWaitValueFlags::EQ));
    // Alternatives, though C calls them flags; and bits, though C calls them a type.
    assert_eq!(cuda::MemAttachFlags::from_raw(3).to_string(), "3");
    assert_eq!(cuda::MemAllocationHandleType::from_raw(9).iter().count(), 2);
}

fn old_names_parse_and_do_not_print() {
    fn printed<T: std::str::FromStr<Err = cuda::ParseError> + ToString>(name: &str) -> String {
        name.parse::<T>().unwrap().to_string()
    }
    assert_eq!(printed::<ContextFlags>("CU_CTX_BLOCKING_SYNC"), "CU_CTX_SCHED_BLOCKING_SYNC");
    assert_eq!(printed::<cuda::ArrayFlags>("CUDA_ARRAY3D_2DARRAY"), "CUDA_ARRAY3D_LAYERED");
    assert_eq!(
        printed::<cuda::LaunchAttributeId>("CU_KERNEL_NODE_ATTRIBUTE_PRIORITY"),
        "CU_LAUNCH_ATTRIBUTE_PRIORITY"
    );
    for (old, new) in [
        ("MAXIMUM_TEXTURE2D_ARRAY_WIDTH", "MAXIMUM_TEXTURE2D_LAYERED_WIDTH"),
        ("REGISTERS_PER_BLOCK", "MAX_REGISTERS_PER_BLOCK"),
        ("VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED", "VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED"),
    ] {
        let [old, new] = [old, new].map(|name| format!("CU_DEVICE_ATTRIBUTE_{name}"));
        assert_eq!(printed::<cuda::DeviceAttribute>(&old), new);
    }
}
