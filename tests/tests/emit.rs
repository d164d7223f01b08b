//! What the emitters make of small invented specs, as golden files that also compile.

use khronogen::{Bindings, Layers, Selection, Unit, generate};
use khronogen_registry::ir::{Param, Registry};
use khronogen_registry::overrides::HandleFacts;
use khronogen_registry::{BUILT_IN, Overrides, Source, Spec, Unmatched};
use khronogen_tests::{compile, golden, paths};
use std::collections::BTreeMap;

fn spec(fixture: &str) -> Spec {
    Spec::read(&paths::fixture(fixture), &[]).unwrap()
}

fn overrides(fixture: &str) -> Overrides {
    Overrides::parse(&Source::read(&paths::fixture(fixture)).unwrap(), Unmatched::Report).unwrap()
}

fn bindings(spec: Spec, overrides: Overrides, selection: Selection) -> Bindings {
    generate(&[Unit { selection, ..Unit::new(spec, overrides) }], Layers::Typed).unwrap()
}

/// As a crate, and as one file that is included below another crate's root.
#[track_caller]
fn assert_compiles(bindings: &Bindings, feature: &str) {
    let folder = tempfile::tempdir().unwrap();
    compile::write_files(folder.path(), bindings.source_files());
    let including = "pub mod nested { include!(\"all.rs\"); }".to_owned();
    compile::write_files(
        folder.path(),
        [("all.rs", bindings.single_file()), ("including.rs", including)],
    );
    for root in ["lib.rs", "including.rs"] {
        compile::check(&folder.path().join(root), &[feature])
            .unwrap_or_else(|error| panic!("{error}"));
    }
}

/// The files that the emitters wrote: all but the copies of templates.
fn emitted(bindings: &Bindings) -> BTreeMap<String, String> {
    let templates = golden::read_folder(&paths::workspace().join("templates/src"));
    let mut files = bindings.source_files();
    files.retain(|_, text| !templates.values().any(|template| text.ends_with(template)));
    files
}

fn notes(bindings: &Bindings) -> String {
    let warnings = bindings.warnings.iter().map(|warning| format!("{warning}\n"));
    warnings
        .chain(
            bindings
                .todo
                .iter()
                .map(|todo| format!("{:?} [{}] {}\n", todo.kind, todo.section, todo.line)),
        )
        .collect()
}

#[track_caller]
fn assert_golden(name: &str, bindings: &Bindings, feature: &str) {
    let files = emitted(bindings).into_iter().map(|(path, text)| format!("==> {path}\n{text}\n"));
    golden::assert_file(
        &format!("emit/{name}.txt"),
        &(files.collect::<String>() + "==> notes\n" + &notes(bindings)),
    );
    assert_compiles(bindings, feature);
}

#[test]
fn a_registry_like_cl_xml() {
    let bindings =
        bindings(spec("readers/compute.xml"), overrides("emit/compute.toml"), Selection::default());
    assert_golden("compute", &bindings, "kx");
}

#[test]
fn a_registry_like_gl_xml() {
    let bindings = bindings(
        spec("readers/graphics.xml"),
        overrides("emit/graphics.toml"),
        Selection::default(),
    );
    assert_golden("graphics", &bindings, "px");
}

#[test]
fn a_registry_like_vk_xml() {
    let bindings =
        bindings(spec("readers/rig.xml"), overrides("emit/rig.toml"), Selection::default());
    assert_golden("rig", &bindings, "rig");
}

#[test]
fn headers_like_cuda_h() {
    let spec = spec("readers/pumpGL.h");
    let api = spec.registry.api.clone();
    assert_golden("pump", &bindings(spec, overrides("emit/pump.toml"), Selection::default()), &api);
}

#[test]
fn a_registry_with_no_overrides_gives_sys_and_reports_what_lacks_a_type() {
    let bindings =
        bindings(spec("readers/graphics.xml"), Overrides::default(), Selection::default());
    let files = bindings.source_files();
    assert!(
        files["px/sys/types/other.rs"].contains("pub struct PXscreen"),
        "opaque behind a pointer"
    );
    assert!(files["px/left-out.txt"].contains("  PX_DONT_CARE\n"));
    assert!(notes(&bindings).contains("`PX_DONT_CARE` is left out"));
    assert!(files.keys().all(|path| !path.contains("groups")));
    assert_compiles(&bindings, "px");
}

#[test]
fn a_profile_removes_and_an_api_has_its_own_values() {
    let generated = |api: &str, profile: Option<&str>| {
        let selection = Selection {
            api: Some(api.into()),
            profile: profile.map(Into::into),
            ..Selection::default()
        };
        bindings(spec("readers/graphics.xml"), overrides("emit/graphics.toml"), selection)
            .single_file()
    };
    let (whole, core, embedded) =
        (generated("px", None), generated("px", Some("core")), generated("pxes", None));
    for name in ["fn pxPick", "const PX_BRUSH", "fn pxShare"] {
        assert!(whole.contains(name) && !core.contains(name), "{name}");
    }
    assert!(core.contains("const PX_FOREVER") && !embedded.contains("const PX_PEN:"));
    assert!(
        core.contains("PX_CURRENT: PXenum = 0x200;")
            && embedded.contains("PX_CURRENT: PXenum = 0x201;")
    );
}

/// OpenCL 1.0 with the invented extension, which uses OpenCL's types and templates.
fn opencl_with_acme() -> Bindings {
    let built_in = BUILT_IN.iter().find(|api| api.name == "opencl").unwrap();
    let mut opencl = Spec::parse(&Source::new("opencl", built_in.snapshot)).unwrap();
    let (registry, acme) = (&mut opencl.registry, spec("emit/acme.xml").registry);
    macro_rules! add {
        ($($list:ident)*) => {$(
            registry.$list.extend(acme.$list.into_iter().filter(|item| item.name.to_lowercase().contains("acme")));
            registry.$list.sort_by(|a, b| a.name.cmp(&b.name));
        )*};
    }
    add!(types constants commands providers);
    let mut facts =
        Overrides::parse(&Source::new("opencl", built_in.overrides), Unmatched::Ignore).unwrap();
    facts.extend(overrides("emit/acme.toml"));
    let selection = Selection {
        version: "1.0".parse().ok(),
        extensions: Some(vec!["cl_acme_*".into()]),
        ..Selection::default()
    };
    bindings(opencl, facts, selection)
}

#[test]
fn the_typed_layer_of_an_extension() {
    let bindings = opencl_with_acme();
    let is_acme = |text: &&str| text.to_lowercase().contains("acme");
    let mut golden = String::new();
    for (path, text) in emitted(&bindings) {
        if path.ends_with(".rs")
            && !["/sys/", "mod.rs", "providers.rs"].iter().any(|part| path.contains(part))
        {
            let items: Vec<_> = text.split("\n\n").filter(is_acme).collect();
            golden.extend(
                (!items.is_empty()).then(|| format!("==> {path}\n{}\n\n", items.join("\n\n"))),
            );
        }
    }
    golden += "==> notes\n";
    golden.extend(notes(&bindings).split_inclusive('\n').filter(is_acme));
    golden::assert_file("emit/acme.txt", &golden);
    assert_compiles(&bindings, "opencl");
}

/// Otherwise a changed spec could give a crate that does not compile.
#[test]
fn each_command_that_a_template_needs_has_its_parameters_on_record() {
    let mut missing = std::collections::BTreeSet::new();
    for api in BUILT_IN {
        let registry = Spec::parse(&Source::new(api.name, api.snapshot)).unwrap().registry;
        let facts =
            Overrides::parse(&Source::new(api.name, api.overrides), Unmatched::Ignore).unwrap();
        let templates = khronogen_templates::of_api(api.name);
        let needs = templates.all().flat_map(|template| template.needs());
        for command in needs.filter_map(|name| registry.command(name)) {
            // The generator checks the signature of one that counts references.
            let counts = |it: &HandleFacts| {
                it.retain.iter().chain(&it.release).any(|it| **it == command.name)
            };
            if facts.safe.get(&command.name).or(facts.relied_on.get(&command.name)).is_none()
                && !facts.handles.entries().iter().any(|entry| counts(&entry.facts))
            {
                missing.insert(format!(
                    "{}: [relied_on] {} = \"{}\"\n",
                    api.name,
                    command.name,
                    command.signature.declare_params()
                ));
            }
        }
    }
    assert!(missing.is_empty(), "\n{}", missing.into_iter().collect::<String>());
}

/// The notes for OpenCL after `edit`, with `own` overrides. Whatever they say, the crate compiles.
#[track_caller]
fn notes_after(own: &str, edit: impl FnOnce(&mut Registry)) -> String {
    let built_in = BUILT_IN.iter().find(|api| api.name == "opencl").unwrap();
    let mut spec = Spec::parse(&Source::new("opencl", built_in.snapshot)).unwrap();
    edit(&mut spec.registry);
    let parse =
        |text| Overrides::parse(&Source::new("overrides", text), Unmatched::Report).unwrap();
    let mut facts = parse(built_in.overrides);
    facts.extend(parse(own));
    let bindings =
        bindings(spec, facts, Selection { extensions: Some(Vec::new()), ..Selection::default() });
    let folder = tempfile::tempdir().unwrap();
    compile::write_files(folder.path(), bindings.source_files());
    compile::check(&folder.path().join("lib.rs"), &["opencl"])
        .unwrap_or_else(|error| panic!("{error}"));
    notes(&bindings)
}

fn params<'a>(registry: &'a mut Registry, command: &str) -> &'a mut Vec<Param> {
    &mut registry.commands.iter_mut().find(|item| item.name == command).unwrap().signature.params
}

#[test]
fn a_template_is_left_out_when_a_command_changes_under_it() {
    let notes = notes_after("", |registry| {
        params(registry, "clEnqueueReadBufferRect").remove(4);
        params(registry, "clCreateBuffer")[2].ty = "cl_ulong".parse().unwrap();
    });
    for part in [
        "`rect` helpers are left out",
        "`buffer` helpers are left out",
        "StaleOverride [relied_on] clEnqueueReadBufferRect",
    ] {
        assert!(notes.contains(part), "{part} in {notes}");
    }
}

#[test]
fn drop_never_calls_a_release_command_that_has_changed() {
    let notes = notes_after("", |registry| {
        params(registry, "clReleaseEvent")[0].ty = "cl_uint".parse().unwrap()
    });
    assert!(
        notes.contains(
            "typed commands are left out: they were written for another `clReleaseEvent`"
        ),
        "{notes}"
    );
}

#[test]
fn a_template_is_left_out_when_a_name_that_it_uses_goes() {
    let without = |name: &str| {
        notes_after("", |registry| registry.constants.retain(|item| item.name != name))
    };
    assert!(without("CL_MEM_COPY_HOST_PTR").contains("they use `CL_MEM_COPY_HOST_PTR`"));
    assert!(without("CL_PROGRAM_BUILD_LOG").contains("they use `CL_PROGRAM_BUILD_LOG`"));
    assert!(without("CL_BUFFER_CREATE_TYPE_REGION").contains("`sub_buffer` helpers are left out"));
}

#[test]
fn a_parameter_may_have_the_name_of_a_helper() {
    let notes = notes_after("", |registry| {
        let names = ["self", "count", "None", "size_of_val", "start", "mem", "call", "convert"];
        params(registry, "clEnqueueSVMMemcpyARM")
            .iter_mut()
            .zip(names)
            .for_each(|(param, name)| param.name = name.into());
    });
    assert!(!notes.contains("left out"), "{notes}");
}

#[test]
fn a_line_that_names_what_does_not_exist_is_reported() {
    let lines = [
        "[queries] CL_DEVICE_VENDOR_ID = \"cl_unit\"",
        "[params] \"clEnqueueCopyBuffer.size\" = { type = \"Bogus\" }",
        "[commands] clFlush = { on_error = \"nothing\" }",
        "[properties] CL_QUEUE_SIZE = \"uint\"",
    ];
    let notes = notes_after(&lines.join("\n").replace("] ", "]\n"), |_| {});
    let stale: Vec<_> =
        notes.lines().filter_map(|line| line.strip_prefix("StaleOverride ")).collect();
    assert!(
        stale.len() == lines.len() && lines.iter().all(|line| stale.contains(line)),
        "{stale:#?}"
    );
}

#[test]
fn every_command_finds_its_own_name() {
    macro_rules! check {
        ($($api:ident)*) => {$(
            let path = paths::workspace().join(concat!("generated/src/", stringify!($api), "/sys/names.rs"));
            let text = std::fs::read_to_string(path).unwrap();
            let variants = text.split_once("pub enum Command {").unwrap().1.split_once('}').unwrap().0;
            let names: Vec<_> = gpu_bindings::$api::sys::Command::all().map(|command| command.name()).collect();
            assert_eq!(names, variants.replace(',', "").split_whitespace().collect::<Vec<_>>());
        )*};
    }
    check!(cl cuda gl egl vk);
}
