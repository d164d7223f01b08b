//! A type that can be read prints as text that reads back the same.
#![no_main]

use khronogen_registry::ir::Type;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(ty) = text.parse::<Type>() {
        assert_eq!(ty.to_string().parse(), Ok(ty));
    }
});
