//! The typed layer from each release of the headers.

use khronogen_tests::{Need, Test, compile, paths, process};

/// What a program that is written for one release expects of any other.
const PROGRAM: &str = include_str!("../../../generated/examples/cuda_saxpy.rs");

pub fn tests() -> Vec<Test> {
    let test = |revision: String| {
        Test::new(format!("the_example_compiles_from_headers::{revision}"), move || {
            let folder = tempfile::tempdir().unwrap();
            let (spec, out) = (paths::spec("cuda", &revision), folder.path().join("bindings"));
            process::succeed(compile::khronogen().arg("generate").arg(spec).arg("--out").arg(&out));
            let root = out.join("src/lib.rs");
            compile::check(&root, &["cuda"]).unwrap_or_else(|errors| panic!("{errors}"));
            compile::library(&root, &["cuda"], folder.path());
            let source = format!("{PROGRAM}\npub use cuda::{{GlBuffer, Pinned, Transfer}};");
            compile::program("example", &source, folder.path())
                .unwrap_or_else(|errors| panic!("{errors}"));
        })
        .needs([Need::CudaHeaders])
    };
    // On a machine that has only this binary, there are no pins to read.
    let has_checkout = paths::workspace().exists();
    has_checkout.then(|| paths::revisions("cuda")).into_iter().flatten().map(test).collect()
}
