//! XML registries.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if text.starts_with('<') {
        khronogen_fuzz::read(text);
    }
});
