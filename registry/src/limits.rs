//! What an input may not exceed. Each is far above any real spec; docs/inputs.md lists them.

/// Bytes in one file, and in a header with all that it includes.
pub const INPUT_BYTES: usize = 64 << 20;
/// Levels of anything that nests: elements, parentheses, declarators, records, macros, includes.
pub const NESTING: usize = 64;
/// Operands in one expression.
pub const OPERANDS: usize = 512;
/// Tokens of C in an input, and again those that includes and macros produce from them.
pub const TOKENS: usize = 1_000_000;
/// Bytes in one name.
pub const NAME_BYTES: usize = 255;
/// Bytes in one number: any `double` can be written out in full.
pub const NUMBER_BYTES: usize = 2047;
/// Bytes in one array, so that 32-bit targets can have it too.
pub const ARRAY_BYTES: u64 = i32::MAX as u64;
/// Parameters of one function or macro.
pub const PARAMETERS: usize = 127;
/// Commands that are aliases of one another, versions of one function, or values of one name.
pub const ALIASES: usize = 32;
/// Alternatives in an extension's `depends`, and names in each.
pub const DEPENDENCIES: usize = 64;
/// Words of one comment that are taken as hints at a group. Further ones are prose.
pub const GROUP_HINTS: usize = 8;
/// Warnings that are kept from one input.
pub const WARNINGS: usize = 100;
