//! CUDA's bindings beside NVIDIA's headers.

use crate::{
    apis::{self, GCC},
    assert_agrees,
    claim::Claim,
    gcc::Headers,
    subject::{Subject, Target, snapshot},
    testimony,
};
use khronogen::{Layers, Selection};
use khronogen_registry::{
    Spec,
    ir::{Condition, Registry},
};
use khronogen_tests::{
    Need::{CudaHeaders, CudaStub, Gcc, GlHeaders},
    Test, case, paths,
};
use std::collections::{BTreeMap, BTreeSet};

const PER_THREAD: &str = "CUDA_API_PER_THREAD_DEFAULT_STREAM";

/// The release whose symbols the driver of CUDA 13.0 has in full.
const OLDER_THAN_THE_DRIVER: &str = "12.9.79";

pub fn tests() -> Vec<Test> {
    let mut tests = vec![
        case!(cuda_agrees_as_checked_in),
        case!(a_change_of_symbol_is_caught),
        case!(a_real_driver_has_every_symbol).needs([CudaStub]),
    ];
    for revision in paths::revisions("cuda") {
        for (stream, defines) in [("legacy", vec![]), ("per-thread", vec![PER_THREAD.into()])] {
            let name = format!("{}-{stream}", revision.replace('.', "-"));
            let revision = revision.clone();
            let test = format!("cuda_agrees::{name}");
            tests.push(Test::new(test, move || agrees(&name, &revision, &defines)));
        }
    }
    // cudaGL.h includes GL/gl.h.
    tests.into_iter().map(|test| test.needs([CudaHeaders, Gcc, GlHeaders])).collect()
}

/// What the pinned headers say, as `compiler` reads them.
pub fn claims(compiler: &[&str]) -> Vec<Claim> {
    let headers = apis::cuda(compiler, &paths::pinned_spec("cuda"), &[]);
    testimony::claims(&headers, &snapshot("cuda").registry)
}

fn cuda_agrees_as_checked_in() {
    let headers = apis::cuda(GCC, &paths::pinned_spec("cuda"), &[]);
    assert_all_agrees(&Subject::checked_in("cuda", "cuda"), &headers, &snapshot("cuda").registry);
}

fn agrees(name: &str, revision: &str, defines: &[String]) {
    let path = paths::spec("cuda", revision);
    let spec = Spec::read(&path, defines).unwrap();
    let registry = spec.registry.clone();
    let subject =
        Subject::generate(&format!("cuda-{name}"), spec, Selection::default(), Layers::Typed);
    assert_all_agrees(&subject, &apis::cuda(GCC, &path, defines), &registry);
}

/// Unlike the system's Khronos headers, these are the spec itself: no name may be on one side only.
fn assert_all_agrees(subject: &Subject, headers: &Headers, registry: &Registry) {
    let claims = testimony::claims(headers, registry);
    let judged: BTreeSet<&str> =
        claims.iter().filter_map(|c| c.key.strip_prefix("value ")).collect();
    let constants = registry.constants.iter().filter(|c| c.condition != Some(Condition::WINDOWS));
    let unknown_to_gcc: Vec<_> =
        constants.map(|c| &*c.name).filter(|c| !judged.contains(c)).collect();
    assert!(unknown_to_gcc.is_empty(), "gcc has no constants {unknown_to_gcc:?}");

    let mut lost = headers.macros();
    lost.retain(|name| !judged.contains(&**name) && registry.command(name).is_none());
    lost.retain(|name| !registry.skipped.iter().any(|skipped| skipped.name == *name));
    assert!(lost.is_empty(), "the IR lacks the macros {lost:?}");

    assert_agrees(subject, &claims, Target::Host, 3000);
    assert_eq!(wrong_symbols(subject, headers, registry), [] as [String; 0]);
}

fn a_change_of_symbol_is_caught() {
    let mut spec = snapshot("cuda");
    let commands = &mut spec.registry.commands;
    commands.iter_mut().find(|command| command.name == "cuMemAlloc").unwrap().symbol = None;
    let registry = spec.registry.clone();
    let subject = Subject::generate("cuda-changed", spec, Selection::default(), Layers::Raw);
    let headers = apis::cuda(GCC, &paths::pinned_spec("cuda"), &[]);
    assert_eq!(
        wrong_symbols(&subject, &headers, &registry),
        ["cuMemAlloc loads cuMemAlloc, not cuMemAlloc_v2"]
    );
}

fn a_real_driver_has_every_symbol() {
    let exported = khronogen_tests::process::exports(&paths::cuda_stub());
    for defines in [vec![], vec![PER_THREAD.into()]] {
        let spec = Spec::read(&paths::spec("cuda", OLDER_THAN_THE_DRIVER), &defines).unwrap();
        let registry = spec.registry.clone();
        let subject = Subject::generate("cuda-driver", spec, Selection::default(), Layers::Raw);
        let mut symbols = symbols(&subject, &registry);
        assert!(symbols.len() > 450);
        symbols.retain(|_, symbol| !exported.contains(&**symbol));
        assert!(symbols.is_empty(), "the driver lacks {symbols:?}");
    }
}

fn wrong_symbols(subject: &Subject, headers: &Headers, registry: &Registry) -> Vec<String> {
    let ours = symbols(subject, registry);
    let theirs = headers.expand(ours.keys().map(String::as_str));
    let declared = headers.functions();
    let fault = |(name, symbol): (&String, &String)| match &theirs[name] {
        // With the per-thread stream C hides this symbol behind a `static inline` function.
        theirs if theirs == "cuGetProcAddress_v2_ptsz" && name == symbol => None,
        theirs if theirs != symbol => Some(format!("{name} loads {symbol}, not {theirs}")),
        _ if !declared.contains(symbol) => Some(format!("{symbol} is no external function")),
        _ => None,
    };
    ours.iter().filter_map(fault).collect()
}

/// The symbol that the compiled bindings load for each command of this system.
fn symbols(subject: &Subject, registry: &Registry) -> BTreeMap<String, String> {
    let commands = registry.commands.iter().filter(|c| c.condition != Some(Condition::WINDOWS));
    let list: String = commands.map(|c| format!("sys::Command::{},", c.name)).collect();
    let printed = subject.run(&format!(
        "for c in [{list}] {{ println!(\"{{}} {{}}\", c.name(), c.symbol().to_str().unwrap()) }}"
    ));
    let pairs = printed.lines().filter_map(|line| line.split_once(' '));
    pairs.map(|(name, symbol)| (name.into(), symbol.into())).collect()
}
