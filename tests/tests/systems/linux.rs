//! The tests of the mock drivers, on other kinds of Linux.

use khronogen_tests::foreign::Machine;
use khronogen_tests::{Need, Test, process};

pub fn tests() -> Vec<Test> {
    // Each file of tests, with a floor for how many of them run.
    let all = [
        (Machine::X86, &[("opencl", 18), ("vulkan", 12)][..]),
        (Machine::Arm, &[("opencl", 18), ("vulkan", 12), ("cuda", 40)]),
    ];
    let test = |(machine, files): (Machine, &'static [(&str, usize)])| {
        let run =
            move || files.iter().for_each(|(file, at_least)| passes(machine, file, *at_least));
        Test::new(format!("the_mocks_pass_on::{}", machine.triple()), run)
            .needs(machine.needs().iter().copied())
            .needs([Need::OpenClHeaders])
    };
    all.map(test).into()
}

fn passes(machine: Machine, file: &str, at_least: usize) {
    let printed =
        process::succeed(machine.cargo().args(["--package=khronogen-tests", "--test", file]));
    let passed = printed.lines().filter(|line| line.ends_with("... ok")).count();
    println!("{passed} tests of {file} passed on {}", machine.triple());
    assert!(passed >= at_least && printed.contains(" 0 ignored"), "{printed}");
}
