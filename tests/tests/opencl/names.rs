//! Flags, values and error codes: printing them, and reading them back.

use crate::setup::cases;
use gpu_bindings::cl::{self, DeviceType, Error, MemFlags, sys};
use khronogen_registry::{BUILT_IN, Source, Spec, ir::Registry};
use khronogen_tests::{Test, rng};
use std::{fmt::Debug, fmt::Display, str::FromStr};

pub fn tests() -> impl IntoIterator<Item = Test> {
    cases![
        flags_print_as_c_names,
        values_print_their_core_name_or_their_number,
        what_is_printed_parses_back,
        a_wrong_name_does_not_parse,
        every_error_code_has_its_name,
        sys_has_the_whole_registry,
        constants_are_in_the_groups_that_take_them,
        property_lists_are_laid_out_as_in_c,
    ]
}

fn registry() -> Registry {
    let built_in = BUILT_IN.iter().find(|api| api.name == "opencl").unwrap();
    Spec::parse(&Source::new("opencl", built_in.snapshot)).unwrap().registry
}

fn flags_print_as_c_names() {
    let printed = |bits| MemFlags::from_raw(bits).to_string();
    assert_eq!(printed(36), "CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR");
    assert_eq!(printed(4 | 1 << 63), "CL_MEM_READ_ONLY | 0x8000000000000000");
    assert_eq!(printed(0), "0");
    assert_eq!(printed(1 | 1 << 29), "CL_MEM_READ_WRITE | CL_MEM_EXT_HOST_PTR_QCOM");
    assert_eq!(DeviceType::ALL.to_string(), "CL_DEVICE_TYPE_ALL");
    assert_eq!(
        (DeviceType::GPU | DeviceType::CPU).to_string(),
        "CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU"
    );
    assert_eq!(cl::KernelArgTypeQualifier::empty().to_string(), "CL_KERNEL_ARG_TYPE_NONE");
    assert_eq!(cl::MemMigrationFlags::HOST_EXT.to_string(), "CL_MIGRATE_MEM_OBJECT_HOST");

    let flags: Vec<_> = MemFlags::from_raw(36 | 1 << 63).iter().collect();
    assert_eq!(flags, [MemFlags::READ_ONLY, MemFlags::COPY_HOST_PTR, MemFlags::from_raw(1 << 63)]);
    assert_eq!([size_of::<MemFlags>(), size_of::<cl::KernelArgTypeQualifier>()], [8, 8]);
}

fn values_print_their_core_name_or_their_number() {
    assert_eq!(Error::from_raw(-30).to_string(), "CL_INVALID_VALUE");
    assert_eq!(Error::from_raw(-9999).to_string(), "-9999");
    assert_eq!(cl::DeviceInfo::IL_VERSION_KHR.to_string(), "CL_DEVICE_IL_VERSION");
    assert_eq!(cl::ExecutionStatus::from_raw(-5).error(), Some(Error::OUT_OF_RESOURCES));
}

fn what_is_printed_parses_back() {
    fn round_trip<T: Display + Debug + PartialEq + FromStr<Err: Debug>>(value: T) {
        assert_eq!(value.to_string().parse::<T>().unwrap(), value);
    }
    let mut rng = rng();
    macro_rules! for_any_bits {
        ($($group:ident),*) => {$(
            cl::$group::known().for_each(round_trip);
            for _ in 0..2000 {
                // Named bits are low and few, so the patterns are made short and sparse too.
                let bits = (rng.u64(..) & [u64::MAX, rng.u64(..)][rng.usize(..2)]) >> rng.u32(..64);
                round_trip(cl::$group::from_raw(bits as _));
            }
        )*};
    }
    for_any_bits!(MemFlags, DeviceType, MapFlags, CommandQueueProperties, DeviceFpConfig);
    for_any_bits!(KernelArgTypeQualifier, SvmCapabilitiesKhr, DiagnosticVerboseLevelIntel);
    for_any_bits!(CommandQueueCapabilitiesIntel, Error, DeviceInfo, ContextProperties);
}

fn a_wrong_name_does_not_parse() {
    let error = "CL_MEM_READ_ONLY | CL_MAP_READ".parse::<MemFlags>().unwrap_err();
    assert_eq!(error.to_string(), "`CL_MAP_READ` is not a name or a number of MemFlags");
    assert!("".parse::<MemFlags>().is_err() && "0x1ffffffff".parse::<Error>().is_err());
}

fn every_error_code_has_its_name() {
    let registry = registry();
    let is_code = |constant: &&khronogen_registry::ir::Constant| {
        constant.block.as_ref().is_some_and(|block| block.name.starts_with("ErrorCodes"))
    };
    let codes: Vec<_> = registry.constants.iter().filter(is_code).collect();
    assert!(codes.len() >= 112, "{}", codes.len());
    for code in codes {
        let error: Error = code.name.parse().unwrap();
        assert_eq!(khronogen_registry::ir::Value::Int(error.as_raw().into()), code.value);
        assert!(error.name().is_some(), "{}", code.name);
    }
}

/// It also holds for a newer registry, so the figures of 3.1.1 are lower bounds.
fn sys_has_the_whole_registry() {
    let registry = registry();
    let commands: Vec<_> = sys::Command::all().map(sys::Command::name).collect();
    assert!(registry.commands.iter().all(|command| commands.contains(&command.name.as_str())));
    assert!(commands.len() >= 252);

    let source = crate::queries::generated("sys/constants");
    let emitted = |name: &str| source.contains(&format!("pub const {name}:"));
    let mut names: Vec<_> = registry.constants.iter().map(|constant| &constant.name).collect();
    names.dedup();
    assert_eq!(names.iter().find(|name| !emitted(name)), None);
    assert!(names.len() >= 1333);
    assert_eq!(sys::CL_MAKE_VERSION(3, 1, 2), cl::Version::new(3, 1, 2).as_raw());
}

fn constants_are_in_the_groups_that_take_them() {
    let groups = crate::queries::generated("groups");
    assert_eq!(groups.lines().find(|line| line.contains("LIST_END")), None);
    assert!("CL_CONTEXT_D3D11_DEVICE_KHR".parse::<cl::ContextProperties>().is_ok());
    assert!("CL_CONTEXT_D3D11_DEVICE_KHR".parse::<cl::ContextInfo>().is_err());
    assert!("CL_MEM_USE_HOST_PTR".parse::<cl::SvmMemFlags>().is_err());
}

fn property_lists_are_laid_out_as_in_c() {
    let counts = cl::PartitionPropertyList::new().by_counts(&[3, 1]);
    assert_eq!(counts.as_raw(), [sys::CL_DEVICE_PARTITION_BY_COUNTS, 3, 1, 0, 0]);
    let queue = cl::QueuePropertyList::new().size(1).family_intel(2).size(3);
    assert_eq!(queue.as_raw(), [0x418C, 2, 0x1094, 3, 0]);
}
