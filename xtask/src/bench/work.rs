//! The tables of work on a real driver. Each is printed by a program that times its own sides.

use super::machine::Machine;
use crate::process;
use anyhow::Result;
use khronogen_tests::Need;

/// A program of tests/bench, on one driver.
pub struct Table {
    /// What chooses it on the command line.
    pub name: &'static str,
    package: &'static str,
    driver: Need,
}

/// Every such table.
pub const TABLES: &[Table] = &[
    Table { name: "work-cuda", package: "cuda-work", driver: Need::Gpu },
    Table { name: "work-pocl", package: "opencl-work", driver: Need::Pocl },
    Table { name: "work-opencl-gpu", package: "opencl-work", driver: Need::GpuOpenCl },
    Table { name: "work-lavapipe", package: "vulkan-work", driver: Need::Lavapipe },
    Table { name: "work-vulkan-gpu", package: "vulkan-work", driver: Need::GpuVulkan },
    Table { name: "work-sharing", package: "sharing-work", driver: Need::GpuVulkan },
];

impl Table {
    /// The table as Markdown, or a line that says why there is none.
    pub fn measure(&self, machine: &Machine) -> Result<String> {
        machine.build(&machine.sources(), self.package)?;
        let program = machine.scratch("release").join(self.package);
        if !self.driver.is_met() {
            let (name, path) = (self.name, program.display());
            return Ok(format!(
                "\n{name} was not measured: there is no GPU. {path} prints it on a machine with one.\n"
            ));
        }
        let mut command = machine.command(&program);
        process::output(command.env_remove("VK_DRIVER_FILES").envs(self.driver.environment()))
    }
}
