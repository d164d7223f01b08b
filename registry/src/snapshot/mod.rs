//! The IR as text: JSON, one item a line, in a stable order, with types written as C.

mod field;
mod line;
mod read;
mod write;

pub(crate) use read::read;
pub use write::write;
