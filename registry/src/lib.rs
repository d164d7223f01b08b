//! What an API is: the IR, the readers that produce it, and each API's data.

mod diagnostic;
pub mod ir;

pub use diagnostic::{Diagnostic, Place, Result, Source, nearest};
