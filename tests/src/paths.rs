//! Where the tests' inputs are.

use serde::{Deserialize, de::IgnoredAny};
use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

/// The root of the checkout.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("tests/ is in the workspace")
}

/// Cargo's target folder.
pub fn target() -> PathBuf {
    from_env("CARGO_TARGET_DIR").unwrap_or_else(|| workspace().join("target"))
}

/// The spec of `api` (`opencl`, `cuda`, …) that its snapshot was read from.
pub fn pinned_spec(api: &str) -> PathBuf {
    spec(api, &Pin::read(api).pinned)
}

/// The revisions of a spec that tests read: the pinned one, and older ones.
pub fn revisions(api: &str) -> Vec<String> {
    Pin::read(api).releases.into_keys().collect()
}

/// One of the [`revisions`] of a spec. For CUDA that is cudaGL.h, with cuda.h beside it.
pub fn spec(api: &str, revision: &str) -> PathBuf {
    let file = Pin::read(api).spec;
    let downloaded = target().join("specs").join(api).join(revision).join(&file);
    let given = specs().join(api);
    let places = [downloaded.clone(), given.join(revision).join(&file), given.join(&file)];
    places.into_iter().find(|place| place.is_file()).unwrap_or(downloaded)
}

/// OpenXR's registry.
pub fn xr_xml() -> PathBuf {
    pinned_spec("openxr")
}

/// The folder of the pin of `api`, within the checkout. No unit is made from OpenXR's registry.
pub fn pin_folder(api: &str) -> PathBuf {
    Path::new(if api == "openxr" { "tests/fixtures" } else { "registry" }).join(api)
}

/// The library of [`Need::CudaStub`](crate::Need::CudaStub).
pub fn cuda_stub() -> PathBuf {
    crate::Need::CudaStub.prefix().join("targets/x86_64-linux/lib/stubs/libcuda.so")
}

/// A file or folder below tests/fixtures.
pub fn fixture(name: &str) -> PathBuf {
    workspace().join("tests/fixtures").join(name)
}

/// Cargo runs each package's tests in another folder, so a relative path starts at the workspace.
fn from_env(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(|path| workspace().join(path))
}

fn specs() -> PathBuf {
    from_env("KHRONOGEN_SPECS").unwrap_or_else(|| target().join("specs"))
}

/// What tests need of registry/\<api>/pin.toml. Without a checkout it is empty, and no spec exists.
#[derive(Default, Deserialize)]
struct Pin {
    spec: String,
    pinned: String,
    releases: BTreeMap<String, IgnoredAny>,
}

impl Pin {
    fn read(api: &str) -> Self {
        let text = fs::read_to_string(workspace().join(pin_folder(api)).join("pin.toml"));
        text.map(|text| toml::from_str(&text).expect("a valid pin")).unwrap_or_default()
    }
}
