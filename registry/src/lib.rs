//! What an API is: the IR, the readers that produce it, and each API's data.

mod built_in;
mod c;
mod diagnostic;
mod equivalence;
mod header;
pub mod ir;
mod limits;
mod load;
mod merge;
pub mod overrides;
pub mod snapshot;
mod spec;
mod supplement;
mod validate;
mod xml;

pub use built_in::{BUILT_IN, BuiltIn};
pub use diagnostic::{Diagnostic, Place, Result, Source, nearest};
pub use equivalence::same_type;
pub use header::HeaderOptions;
pub use overrides::{Overrides, Unmatched};
pub use spec::Spec;
pub use supplement::Supplement;

use foldhash::{HashMap as Map, HashSet as Set};
