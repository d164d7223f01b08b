//! The readers on Khronos's registries and NVIDIA's headers.

use khronogen_registry::ir::{Condition, ProviderKind, Registry, TypeKind};
use khronogen_registry::{BUILT_IN, Spec, Supplement, snapshot};
use khronogen_tests::{Need, Test, case, paths, process, suite};
use std::{collections::BTreeSet, fs};

suite![
    BUILT_IN.iter().filter(|api| api.variant.is_none()).map(|api| {
        let need = if api.name == "cuda" { Need::CudaHeaders } else { Need::Specs };
        Test::new(format!("the_snapshot_is_the_pinned_spec::{}", api.name), || {
            let path = paths::pinned_spec(api.name);
            let mut spec = Spec::read(&path, &[]).unwrap();
            if api.name == "vulkan" {
                let video = path.with_file_name("video.xml");
                let more = Supplement::of(&video, Spec::read(&video, &[]).ok().as_ref());
                spec.absorb(&more.unwrap(), &video).unwrap();
            }
            spec.read_variants().unwrap();
            assert_eq!(spec.warnings, []);
            let fresh = snapshot::write(&spec.registry);
            for (fresh, kept) in fresh.lines().zip(api.snapshot.lines()) {
                assert_eq!(fresh, kept);
            }
        })
        .needs([need])
    }),
    case!(no_name_of_any_registry_is_lost).needs([Need::Specs]),
    case!(opencl_3_1_1_has_its_known_counts).needs([Need::Specs]),
    case!(cuda_symbols_are_those_of_a_real_driver).needs([
        Need::CudaHeaders,
        Need::CudaStub,
        Need::Gcc
    ]),
];

fn read(api: &str, revision: &str, defines: &[String]) -> Registry {
    Spec::read(&paths::spec(api, revision), defines).unwrap().registry
}

/// The names are found by searching the text, apart from the reader.
fn no_name_of_any_registry_is_lost() {
    for api in ["opencl", "gl", "egl"] {
        for revision in paths::revisions(api) {
            let registry = read(api, &revision, &[]);
            let file = fs::read_to_string(paths::spec(api, &revision)).unwrap();
            let text: String = file
                .split("<!--")
                .map(|part| part.split_once("-->").map_or(part, |it| it.1))
                .collect();
            let names = |element: &str, before: &str, after: char| -> BTreeSet<&str> {
                let name = |rest| str::split_once(rest, before)?.1.split(after).next();
                text.split(element).skip(1).filter_map(name).collect()
            };
            let commands = registry.commands.iter().map(|command| command.name.as_str());
            assert_eq!(commands.collect::<BTreeSet<_>>(), names("<proto", "<name>", '<'));
            let constants = names("<enum ", "name=\"", '"');
            assert!(constants.len() > 600);
            for name in constants {
                assert!(registry.constant(name).is_some(), "{name} of {api} {revision}");
            }
            let providers = registry.providers.iter().map(|provider| provider.name.as_str());
            let listed =
                &names("<feature ", "name=\"", '"') | &names("<extension ", "name=\"", '"');
            assert_eq!(providers.collect::<BTreeSet<_>>(), listed);
        }
    }
}

fn opencl_3_1_1_has_its_known_counts() {
    let registry = read("opencl", "v3.1.1", &[]);
    let in_blocks = registry.constants.iter().filter(|constant| constant.block.is_some());
    assert_eq!(in_blocks.map(|constant| &constant.name).collect::<BTreeSet<_>>().len(), 1333);
    assert_eq!((registry.commands.len(), registry.macros.len()), (252, 8));
    let structs = registry.types.iter().filter(|ty| matches!(ty.kind, TypeKind::Record(_)));
    assert_eq!(structs.count(), 18);
    let experimental = registry.providers.iter().filter(|provider| {
        matches!(&provider.kind, ProviderKind::Extension(extension) if extension.experimental)
    });
    assert_eq!(experimental.count(), 8);
    assert_eq!(registry.skipped, []);
}

fn cuda_symbols_are_those_of_a_real_driver() {
    let exported = process::exports(&paths::cuda_stub());
    for revision in paths::revisions("cuda") {
        for defines in [vec![], vec!["CUDA_API_PER_THREAD_DEFAULT_STREAM".into()]] {
            let commands = read("cuda", &revision, &defines).commands;
            assert!(commands.iter().filter(|command| !command.fallbacks.is_empty()).count() > 10);
            for command in commands.iter().filter(|it| it.condition != Some(Condition::WINDOWS)) {
                let symbol = command.symbol.as_ref().unwrap_or(&command.name);
                // The driver is that of CUDA 13.0.
                let is_there =
                    command.since.is_none_or(|since| (since.major, since.minor) <= (13, 0));
                for symbol in command.fallbacks.iter().chain([symbol]) {
                    assert_eq!(
                        exported.contains(symbol.as_str()),
                        is_there,
                        "{symbol} of {revision}"
                    );
                }
            }
        }
    }
}
