//! Vulkan's two layers, on real drivers and on a mock, and the registries of its family.

mod drivers;
mod examples;
mod family;
mod misuse;
mod mock;
mod programs;
mod rays;
#[cfg(target_pointer_width = "64")]
mod sharing;
mod structs;
#[path = "../../../generated/examples/vulkan/mod.rs"]
#[rustfmt::skip]
mod with_a_queue;

use khronogen_tests::{Need, Test};

/// It takes CUDA.
#[cfg(not(target_pointer_width = "64"))]
mod sharing {
    pub fn tests() -> Option<super::Test> {
        None
    }
}

khronogen_tests::suite![
    drivers::tests(),
    examples::tests(),
    family::tests(),
    misuse::tests(),
    programs::tests(),
    rays::tests(),
    sharing::tests(),
    mock::CASES.iter().map(|&(name, body)| Test::new(name, body).within("mock").portable()),
    structs::CASES.iter().map(|&(name, body)| Test::new(name, body).within("structs").portable()),
];

const LAVAPIPES: [Need; 2] = [Need::Lavapipe, Need::Lavapipe26];

/// On both lavapipes, where the validation layer must stay silent.
fn validated(test: Test) -> Vec<Test> {
    test.needs([Need::Validation]).on_each(LAVAPIPES)
}

/// The same, and on the GPU.
fn on_every_driver(test: Test) -> Vec<Test> {
    [validated(test.clone()), test.on_each([Need::GpuVulkan])].concat()
}
