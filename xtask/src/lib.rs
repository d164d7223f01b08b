//! What the maintainer's commands are made of.

pub mod origin;
pub mod pin;
pub mod process;
pub mod test;
pub mod workspace;
