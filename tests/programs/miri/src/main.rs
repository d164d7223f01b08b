//! The Vulkan tests that need no driver, for Miri.

#[path = "../../../tests/vulkan/mock.rs"]
mod mock;
#[path = "../../../tests/vulkan/structs.rs"]
mod structs;

fn main() {
    for (name, body) in mock::CASES.iter().chain(structs::CASES) {
        body();
        println!("{name}");
    }
}
