//! Queries: their types against Khronos's C++ header, and their sizes on real drivers.

use crate::setup::{DRIVERS, Setup, cases, invalid, on_each};
use gpu_bindings::cl::{self, MemFlags, WithEvent};
use khronogen_registry::ir::{Layout, Registry, Target, Type, TypeKind};
use khronogen_registry::{BUILT_IN, Source, Spec};
use khronogen_tests::{Need, Test, paths, running_on};
use std::{collections::HashMap, fs};

pub fn tests() -> impl IntoIterator<Item = Test> {
    [
        cases![every_query_has_a_method_of_its_type].map(|it| it.needs([Need::OpenClHpp])).into(),
        on_each(&DRIVERS, cases![every_answer_has_its_size, a_handle_in_an_answer_is_counted]),
    ]
    .concat()
}

/// The text of all the files in this folder of `cl`.
pub fn generated(folder: &str) -> String {
    let files = walkdir::WalkDir::new(paths::workspace().join("generated/src/cl").join(folder));
    files.into_iter().filter_map(|file| fs::read_to_string(file.unwrap().path()).ok()).collect()
}

/// The C type of each query's answer, from lines such as `F(cl_device_info, CL_DEVICE_NAME, string)`.
fn types_in_the_header() -> HashMap<String, String> {
    let header = fs::read_to_string("/usr/include/CL/opencl.hpp").unwrap();
    let row = |line: &str| {
        let (query, ty) = line.trim().strip_prefix("F(cl_")?.split_once(',')?.1.split_once(',')?;
        // Those are set, not asked for.
        if query.contains("EXEC_INFO") {
            return None;
        }
        Some((query.trim().to_owned(), c_type_of(ty.split(')').next()?.trim())))
    };
    header.lines().filter_map(row).collect()
}

fn c_type_of(cpp: &str) -> String {
    match cpp.strip_prefix("cl::").unwrap_or(cpp) {
        vector if vector.starts_with("vector<") => c_type_of(&vector[7..vector.len() - 1]) + "[]",
        "string" => "char[]".into(),
        "size_type" => "size_t".into(),
        "detail::size_t_array" => "size_t[3]".into(),
        "Device" => "cl_device_id".into(),
        "Memory" | "Buffer" => "cl_mem".into(),
        "CommandQueue" | "DeviceCommandQueue" => "cl_command_queue".into(),
        class @ ("Context" | "Program") => format!("cl_{}", class.to_lowercase()),
        other => other.into(),
    }
}

/// The size that the registry gives a type.
fn layout(registry: &Registry, ty: &Type) -> Option<Layout> {
    let named = |name: &str| match &registry.type_def(name)?.kind {
        TypeKind::Alias(ty) => layout(registry, ty),
        TypeKind::Record(record) => layout(registry, &Type::Record(record.clone().into())),
        _ => None,
    };
    Target::Linux64.layout_of(ty, &named)
}

/// What follows `start` in the item that has the alias `c_name`.
fn after<'a>(source: &'a str, c_name: &str, start: &str) -> Option<&'a str> {
    let (_, item) = source.split_once(&format!("#[doc(alias = \"{c_name}\")]"))?;
    Some(item.split_once(start)?.1)
}

fn rust_type(c_type: &str, source: &str) -> String {
    let plain = match c_type {
        "char[]" | "const char*" => "String",
        "cl_bool" => "bool",
        "cl_uchar" | "unsigned char" => "u8",
        "cl_int" => "i32",
        "cl_uint" | "cl_layer_api_version" => "u32",
        "cl_ulong" | "cl_semaphore_payload_khr" | "cl_mem_device_address_ext" => "u64",
        "size_t" => "usize",
        "cl_pipe_properties" => "isize",
        "void*" => "*mut c_void",
        "cl_version_khr" => "Version",
        "cl_name_version_khr" => "NameVersion",
        // A second owner would break these handles' rules, and these structs have no typed form.
        "cl_kernel"
        | "cl_command_buffer_khr"
        | "cl_dx9_surface_info_khr"
        | "cl_kernel_allocation_info_intel" => {
            return format!("sys::{c_type}");
        }
        _ => "",
    };
    match c_type.strip_suffix(']').and_then(|array| array.split_once('[')) {
        _ if !plain.is_empty() => plain.to_owned(),
        Some((item, "")) => format!("Vec<{}>", rust_type(item, source)),
        Some((item, len)) => {
            let len = len.replace("CL_UUID_SIZE", "16").replace("CL_LUID_SIZE", "8");
            format!("[{}; {len}]", rust_type(item, source))
        }
        None => {
            let item = after(source, c_type, "\npub ").unwrap_or_else(|| panic!("no {c_type}"));
            item.split([' ', '(']).nth(1).unwrap().to_owned()
        }
    }
}

fn every_query_has_a_method_of_its_type() {
    let (all, methods) = (generated(""), generated("queries") + &generated("program.rs"));
    let (types, mut wrong) = (types_in_the_header(), Vec::new());
    assert!(types.len() > 190);
    for (query, c_type) in &types {
        let expected = match query.as_str() {
            "CL_PROGRAM_BINARIES" => "Vec<Vec<u8>>".to_owned(),
            // The room that is given says how many dimensions are meant.
            "CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT" => "[usize; 3]".to_owned(),
            "CL_EVENT_COMMAND_EXECUTION_STATUS" => "ExecutionStatus".to_owned(),
            // The queue may be gone, so it cannot be retained.
            "CL_EVENT_COMMAND_QUEUE" => "*mut sys::_cl_command_queue".to_owned(),
            _ => rust_type(c_type, &all),
        };
        let returns = after(&methods, query, "-> Result<").unwrap_or_else(|| panic!("no {query}"));
        let found = returns.split_once("> {").unwrap().0;
        if found != expected && found != format!("Option<{expected}>") {
            wrong.push(format!("{query}: {found}, not {expected}"));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

fn every_answer_has_its_size() -> cl::Result<()> {
    let built_in = BUILT_IN.iter().find(|it| it.name == "opencl").unwrap();
    let registry = Spec::parse(&Source::new("snapshot.jsonl", built_in.snapshot)).unwrap().registry;
    let types = &built_in.overrides.parse::<toml::Table>().unwrap()["queries"];
    let (mut checked, mut misfits, mut refused) = (0, Vec::new(), Vec::new());
    let mut check = |query: String, bytes: cl::Result<Vec<u8>>| {
        let (Ok(bytes), Some(c_type)) = (bytes, types.get(&query).and_then(|it| it.as_str()))
        else {
            return;
        };
        let (item, len) = c_type
            .trim_end_matches('?')
            .split_once('[')
            .unwrap_or((c_type.trim_end_matches('?'), "1]"));
        // A group that has no typedef stands for one of the usual width.
        let size = layout(&registry, &item.parse().unwrap()).map_or(4, |it| it.size as usize);
        let is_right = match len {
            // PoCL answers with half of it, which is widened.
            _ if query == "CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES" => [4, 8].contains(&bytes.len()),
            "]" => bytes.len() % size == 0,
            len => bytes.len() == size * len.trim_end_matches(']').parse::<usize>().unwrap(),
        };
        misfits.extend((!is_right).then_some(query));
        checked += 1;
    };

    let setup = Setup::new()?;
    let Setup { queue, context, device } = &setup;
    let (platform, buffer, image) =
        (device.platform()?, setup.buffer(&[1u32])?, crate::images::small(&setup)?);
    let program = cl::Program::from_source(
        context,
        "kernel void k(global int *a) {}",
        "-cl-kernel-arg-info",
    )?;
    let kernel = program.create_kernel("k")?;
    let sampler =
        cl::Sampler::new(context, false, cl::AddressingMode::CLAMP, cl::FilterMode::NEAREST)?;
    let event = queue.enqueue_fill_buffer(&buffer, &2, 0, 1, &[], WithEvent)?;
    event.wait()?;
    macro_rules! each {
        ($($group:ident: $object:ident.$bytes:ident($($argument:expr)?) $($text:ident)?;)*) => {$(
            for query in cl::$group::known() {
                let bytes = $object.$bytes($($argument,)? query);
                $(if bytes.is_ok() && $object.$text(query).is_err() {
                    refused.push(query.to_string());
                })?
                check(query.to_string(), bytes);
            }
        )*};
    }
    each! {
        PlatformInfo: platform.info() info_text;
        DeviceInfo: device.info() info_text;
        ContextInfo: context.info() info_text;
        CommandQueueInfo: queue.info() info_text;
        MemInfo: buffer.info() info_text;
        ImageInfo: image.info() info_text;
        SamplerInfo: sampler.info() info_text;
        ProgramInfo: program.info() info_text;
        ProgramBuildInfo: program.build_info(device);
        KernelInfo: kernel.info() info_text;
        KernelArgInfo: kernel.arg_info(0);
        KernelWorkGroupInfo: kernel.work_group_info(device);
        EventInfo: event.info() info_text;
        ProfilingInfo: event.profiling_info() profiling_info_text;
    }
    // NVIDIA's driver answers the first with text, and the others with four bytes. Only a number is widened.
    let odd = [
        "CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR",
        "CL_QUEUE_DEVICE_DEFAULT",
        "CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE",
    ];
    if running_on(Need::GpuOpenCl) {
        assert_eq!(misfits, odd);
        assert_eq!(refused, odd[..2]);
        assert_eq!(program.build_global_variable_total_size(device)?, 0);
    } else {
        assert!(misfits.is_empty() && refused.is_empty(), "{misfits:?} {refused:?}");
    }
    assert!(checked > if running_on(Need::Oclgrind) { 130 } else { 170 }, "only {checked}");

    // As bytes, the driver would follow the zeros as pointers.
    invalid(program.info(cl::ProgramInfo::BINARIES), "use `binaries`");
    assert_eq!(
        device.info(cl::DeviceInfo::from_raw(0)).unwrap_err().code(),
        Some(cl::Error::INVALID_VALUE)
    );
    assert!(buffer.flags()?.contains(MemFlags::READ_WRITE));
    Ok(())
}

fn a_handle_in_an_answer_is_counted() -> cl::Result<()> {
    let setup = Setup::new()?;
    let before = setup.context.reference_count()?;
    let answer = setup.queue.context()?;
    assert_eq!((&answer, answer.reference_count()?), (&setup.context, before));
    assert_eq!(setup.device.parent_device()?, None);
    drop(setup);
    assert_eq!(answer.num_devices()?, 1);
    Ok(())
}
