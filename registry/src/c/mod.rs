//! The part of C that API descriptions use. Headers, the C inside XML, and snapshots share it.

mod arithmetic;
mod attributes;
mod conditional;
mod declaration;
mod declarator;
mod defines;
mod enums;
mod error;
mod evaluate;
mod expansion;
mod expression;
mod lexer;
mod literal;
mod namespaces;
mod parser;
mod pragma;
mod predefined;
mod preprocessor;
mod print;
mod scope;
mod specifiers;
mod stand_ins;
mod system;
mod tagged;
mod target;
mod text;

pub use arithmetic::{Class, Operand};
pub use defines::{declare_macros, evaluate_value, expansions, renames};
pub use error::{Cause, Error, Result, Span, Warnings};
pub use evaluate::string;
pub use expansion::{Definition, Macros};
pub use lexer::{Kind, Token, is_identifier, lex};
pub use literal::{integer, number};
pub use parser::Parser;
pub use preprocessor::{Includes, Name, Preprocessor};
pub use scope::{Declared, Items, Scope};
pub use specifiers::can_name_type;
pub use system::system_type;
pub use target::Target;
pub use text::signature;

/// Owns the text of tokens that stand in no file, such as those made by `##`.
pub type Arena = typed_arena::Arena<u8>;
