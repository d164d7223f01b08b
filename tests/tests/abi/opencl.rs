//! OpenCL's bindings beside Khronos's C headers.

use crate::{
    apis::{self, GCC},
    assert_agrees,
    claim::{Claim, FieldPath, Number},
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
    Need::{Facts, Gcc, OpenClHeaders, Specs},
    Test, case, paths,
};
use std::fs;

pub fn tests() -> Vec<Test> {
    let mut tests = vec![
        case!(opencl_agrees_with_the_systems_headers).needs([Gcc, OpenClHeaders]),
        case!(opencl_agrees_with_the_table_from_newer_headers).needs([Facts]),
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

fn opencl_agrees_with_the_table_from_newer_headers() {
    let table = fs::read_to_string(paths::facts("opencl-abi-x86_64-linux.tsv")).unwrap();
    let claim = |row: &str| match row.split('\t').collect::<Vec<_>>()[..] {
        ["constant", name, value] => {
            let real = |_| Number::Real(value.parse().unwrap());
            Claim::value(name, value.parse().map_or_else(real, Number::Integer))
        }
        ["size", name, bytes] => Claim::size(name, bytes.parse().unwrap()),
        ["align", name, bytes] => Claim::align(name, bytes.parse().unwrap()),
        ["offset", path, bytes] => {
            let (record, field) = path.split_once('.').unwrap();
            Claim::offset(&FieldPath::new(record).join(field), bytes.parse().unwrap())
        }
        _ => panic!("an unknown row: {row}"),
    };
    let claims = unexcused(table.lines().skip(1).map(claim).collect(), known::OPENCL_TABLE);
    assert_agrees(&Subject::checked_in("opencl-table", "opencl"), &claims, Target::Host, 1600);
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
