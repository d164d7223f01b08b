//! A C compiler judges the generated code.
//!
//! gcc reads an API's headers, and each thing that it says becomes a line of Rust that compiles
//! only if the generated `sys` module agrees. No program runs, so this works for any target.

mod apis;
mod claim;
mod cuda;
mod dwarf;
mod gcc;
mod gl;
mod headers;
mod known;
mod opencl;
mod platforms;
mod rust_types;
mod subject;
mod testimony;
mod vulkan;

use claim::Claim;
use known::Known;
use subject::{Subject, Target};
use wildmatch::WildMatch;

khronogen_tests::suite![
    opencl::tests(),
    cuda::tests(),
    gl::tests(),
    headers::tests(),
    platforms::tests(),
    vulkan::tests()
];

/// The claims that `known` doesn't excuse.
fn unexcused(mut claims: Vec<Claim>, known: Known) -> Vec<Claim> {
    let patterns: Vec<_> =
        known.iter().flat_map(|(_, keys)| *keys).map(|k| WildMatch::new(k)).collect();
    claims.retain(|claim| !patterns.iter().any(|pattern| pattern.matches(&claim.key)));
    claims
}

/// Asserts that rustc accepts the claims, and that they are `at_least` so many: headers that were
/// misread would yield too few to object to.
#[track_caller]
fn assert_agrees(subject: &Subject, claims: &[Claim], target: Target, at_least: usize) {
    let objections = subject.objections(claims, target);
    let keys: Vec<_> = objections.keys().collect();
    let first: String = objections.values().take(8).map(String::as_str).collect();
    assert!(keys.is_empty(), "{first}\nthe bindings differ from C in {keys:?}");
    assert!(claims.len() >= at_least, "only {} claims", claims.len());
}
