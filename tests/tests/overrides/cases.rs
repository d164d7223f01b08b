//! Overrides that touch what templates use.

use crate::{attempt, check, line_at_fault};
use khronogen::Unit;
use khronogen_registry::BUILT_IN;
use khronogen_tests::{compile, paths, process};

/// `program` is the body of a function, with the module's items in scope.
#[track_caller]
fn compiled(unit: &str, overrides: &str, program: &str) -> Result<(), String> {
    let bindings = attempt(&mut Unit::built_in(unit).unwrap(), overrides).unwrap();
    let left_out = bindings.warnings.iter().find(|it| it.message().contains("left out"));
    assert!(left_out.is_none(), "{left_out:?}");
    let module = if unit == "opencl" { "cl" } else { unit };
    check(
        &bindings,
        unit,
        &format!("pub fn run() -> {module}::Result<()> {{ use {module}::*; {program} }}"),
    )
}

#[test]
fn what_templates_use_can_be_renamed() {
    let overrides = "[names]\nclFinish = 'drain'\ncl_context = 'Ctx'\nCL_MEM_READ_WRITE = 'RW'\n\
        CL_MEM_SIZE = 'bytes'\nclGetMemObjectInfo = 'ask'\ncl_mem_flags = 'Usage'";
    let program = "let device = &devices(DeviceType::ALL)?[0];
        let context: Ctx = Ctx::new(device)?;
        let queue = CommandQueue::new(&context, device, Default::default())?;
        Buffer::<u8>::zeroed(&context, Usage::RW, 1)?.bytes()?;
        queue.drain()";
    compiled("opencl", overrides, program).unwrap();
    let error = compiled("opencl", overrides, "Context::new(todo!())?; Ok(())").unwrap_err();
    assert!(error.contains("`Context`"), "{error}");
}

#[test]
fn a_type_can_take_a_name_of_the_prelude() {
    compiled(
        "egl",
        "names.EGLSurface = 'Future'",
        "let _: Option<self::egl::Future> = None; Ok(())",
    )
    .unwrap();
}

#[test]
fn a_number_can_be_spelled_in_another_way() {
    compiled("egl", "types.EGLint = 'int'", "Ok(())").unwrap();
}

#[test]
fn every_name_can_move_at_once() {
    for name in ["opencl", "cuda", "egl"] {
        let registry = Unit::built_in(name).unwrap().spec.registry;
        let types = registry
            .types
            .iter()
            .map(|it| &it.name)
            .chain(registry.providers.iter().map(|it| &it.name));
        let values = registry
            .commands
            .iter()
            .map(|it| &it.name)
            .chain(registry.constants.iter().map(|it| &it.name));
        let names = std::collections::BTreeSet::from_iter(types.chain(values));
        let lines = names.iter().zip(0..).map(|(name, index)| format!("{name:?} = 'N{index}'\n"));
        compiled(name, &format!("[names]\n{}", String::from_iter(lines)), "Ok(())").unwrap();
    }
}

#[test]
fn a_copy_of_the_built_in_overrides_changes_nothing() {
    for built_in in BUILT_IN.iter().filter(|it| it.variant.is_none()) {
        let mut unit = Unit::built_in(built_in.name).unwrap();
        let [copied, plain] =
            [built_in.overrides, ""].map(|it| attempt(&mut unit, it).unwrap().source_files());
        assert!(copied == plain, "{}", built_in.name);
    }
}

#[test]
fn the_error_is_at_the_line_at_fault() {
    let mut unit = Unit::built_in("opencl").unwrap();
    for (line, words) in [
        ("params.'clCreateBuffer.flags' = { raw = true }", "this changes `clCreateBuffer`"),
        ("types.VASurfaceID = 'struct { int a, a; }'", "each field needs a name of its own"),
        ("types.HANDLE = { rust = 'libloading::Library', version = '1' }", "cannot be added"),
        ("types.HANDLE = { rust = 'win::Handle', version = 'latest' }", "is not a version"),
        ("types.HANDLE = { rust = 'win::Handle', version = '1', package = 'w' }", "not the crate"),
        ("queries.CL_MEM_SIZE = 'cl_uint'", "this changes `CL_MEM_SIZE`"),
        ("names.clUnloadCompiler = 'devices'", "which is taken"),
        ("names.clGetHostTimer = 'visit'", "which is taken"),
        ("names.cl_sampler = 'Buffer'", "which is taken"),
        ("api.module = 'std'", "cannot have a module"),
    ] {
        let text = format!("names.clFinish = 'drain'\n{line}\nnames.clFlush = 'submit'");
        let error = attempt(&mut unit, &text).err().unwrap_or_else(|| panic!("{line} was taken"));
        assert!(line_at_fault(&error) == 2 && error.message().contains(words), "{error}");
    }
}

#[test]
fn a_guard_that_does_not_fit_leaves_the_command_unsafe() {
    let overrides =
        "params.'clSetProgramSpecializationConstant.program' = { check = 'plain_flags' }";
    let program = "let program: Program = todo!(); program.set_specialization_constant(0, &0u32)";
    compiled("opencl", "", program).unwrap();
    assert!(compiled("opencl", overrides, program).unwrap_err().contains("unsafe function"));
}

#[test]
fn a_hook_is_not_given_another_kind_of_handle() {
    compiled("cuda", "handles.CUcoredumpCallbackHandle = { held = false }", "Ok(())").unwrap();
}

#[test]
fn only_a_number_can_be_a_group() {
    let overrides = "groups.EGLGetBlobFuncANDROID = { type = 'EGLAttrib', list = 'Blobs' }";
    compiled("egl", overrides, "Ok(())").unwrap();
}

#[test]
fn one_of_several_successes_is_a_result() {
    let overrides =
        "commands.cuGraphUpload = { successes = ['CUDA_SUCCESS', 'CUDA_ERROR_NOT_READY'] }";
    let program = "let (graph, stream): (GraphExec, Stream) = todo!();
        let status: Error = unsafe { graph.upload(&stream) }?;
        Ok(status.result()?)";
    compiled("cuda", overrides, program).unwrap();
}

#[test]
fn a_type_can_come_from_a_rust_path() {
    let overrides = "types.VASurfaceID = { rust = 'std::num::NonZeroU32' }";
    compiled("opencl", overrides, "let _: sys::VASurfaceID = std::num::NonZeroU32::MIN; Ok(())")
        .unwrap();
    let overrides = "types.HANDLE = { rust = 'std::num::NonZeroUsize' }";
    let zeroed = compiled("opencl", overrides, "sys::cl_dx9_surface_info_khr::default(); Ok(())");
    assert!(zeroed.unwrap_err().contains("`default`"));
    let overrides =
        "types.VASurfaceID = { rust = 'lib_va::Id', version = '0.2', package = 'lib-va' }";
    let bindings = attempt(&mut Unit::built_in("opencl").unwrap(), overrides).unwrap();
    assert!(bindings.manifest("x").contains("\nlib-va = \"0.2\"\n"));
}

#[test]
fn templates_declare_what_the_compiler_finds() {
    process::succeed(compile::xtask().current_dir(paths::workspace()).args(["declare", "--check"]));
}
