//! What the maintainer's commands are made of.

pub mod bench;
pub mod declare;
pub mod diff;
pub mod groups;
pub mod origin;
pub mod pin;
pub mod process;
pub mod regen;
pub mod test;
pub mod workspace;
