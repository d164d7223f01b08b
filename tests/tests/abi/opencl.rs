//! OpenCL's bindings beside Khronos's C headers.

use crate::{
    apis::{self, GCC},
    assert_agrees,
    claim::{Claim, Number},
    known,
    subject::{Subject, Target, snapshot},
    testimony, unexcused,
};
use khronogen::{Layers, Selection};
use khronogen_registry::{
    Spec,
    ir::{Registry, Type, TypeKind, Value},
};
use khronogen_tests::{
    Need::{Gcc, NewOpenClHeaders, OpenClHeaders, Specs},
    Test, case, paths,
};

pub fn tests() -> Vec<Test> {
    let mut tests = vec![
        case!(opencl_agrees_with_the_systems_headers).needs([Gcc, OpenClHeaders]),
        case!(opencl_agrees_with_newer_headers).needs([Gcc, NewOpenClHeaders]),
        case!(a_change_to_the_spec_is_caught).needs([Gcc, OpenClHeaders]),
    ];
    let is_older =
        |revision: &String| paths::spec("opencl", revision) != paths::pinned_spec("opencl");
    tests.extend(paths::revisions("opencl").into_iter().filter(is_older).map(|revision| {
        Test::new(format!("opencl_compiles::{revision}"), move || compiles(&revision))
            .needs([Specs])
    }));
    tests
}

/// What the system's headers say, as `compiler` reads them.
pub fn claims(compiler: &[&str]) -> Vec<Claim> {
    let claims = testimony::claims(&apis::opencl(compiler), &snapshot("opencl").registry);
    unexcused(claims, known::OPENCL)
}

fn opencl_agrees_with_the_systems_headers() {
    assert_agrees(&Subject::checked_in("opencl", "opencl"), &claims(GCC), Target::Host, 1700);
}

fn opencl_agrees_with_newer_headers() {
    let folder = NewOpenClHeaders.prefix().join("include").display().to_string();
    let headers = apis::opencl(&["gcc", "-DCL_ENABLE_BETA_EXTENSIONS", "-I", &folder]);
    let claims =
        unexcused(testimony::claims(&headers, &snapshot("opencl").registry), known::NEWER_OPENCL);
    assert_agrees(&Subject::checked_in("opencl-newer", "opencl"), &claims, Target::Host, 1900);
}

fn a_change_to_the_spec_is_caught() {
    let mut spec = snapshot("opencl");
    let Registry { constants, commands, types, .. } = &mut spec.registry;
    let ty = |text: &str| text.parse::<Type>().unwrap();
    constants.iter_mut().find(|c| c.name == "CL_DEVICE_NAME").unwrap().value = Value::Int(0x102C);
    for (name, param, wrong) in [
        ("clSVMAlloc", 1, "cl_uint"),
        ("clFlush", 0, "cl_context"),
        ("clSetKernelArg", 3, "void *"),
        ("clSetEventCallback", 2, "void (*)(cl_event event, void *user_data)"),
    ] {
        commands.iter_mut().find(|c| c.name == name).unwrap().signature.params[param].ty =
            ty(wrong);
    }
    let region = types.iter_mut().find(|t| t.name == "cl_buffer_region").unwrap();
    let TypeKind::Record(region) = &mut region.kind else { panic!("it is a struct") };
    region.fields.iter_mut().for_each(|field| field.ty = ty("cl_uint"));

    let subject = Subject::generate("opencl-changed", spec, Selection::default(), Layers::Raw);
    let objections = subject.objections(&claims(GCC), Target::Host);
    assert_eq!(
        objections.keys().collect::<Vec<_>>(),
        [
            "align cl_buffer_region",
            "offset cl_buffer_region.size",
            "signature clFlush",
            "signature clSVMAlloc",
            "signature clSetEventCallback",
            "signature clSetKernelArg",
            "size cl_buffer_region",
            "type cl_buffer_region.origin",
            "type cl_buffer_region.size",
            "value CL_DEVICE_NAME",
        ]
    );
}

fn compiles(revision: &str) {
    let spec = Spec::read(&paths::spec("opencl", revision), &[]).unwrap();
    let name = format!("opencl-{}", revision.replace('.', "-"));
    let subject = Subject::generate(&name, spec, Selection::default(), Layers::Typed);
    let claims = [Claim::value("CL_DEVICE_NAME", Number::Integer(0x102B))];
    assert_agrees(&subject, &claims, Target::Host, 1);
}
