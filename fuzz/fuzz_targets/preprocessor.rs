//! Headers: directives, macros and declarations.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| khronogen_fuzz::read(&format!("/**/{text}")));
