//! Constant expressions, as a value, as a formula and as a condition.
#![no_main]

const PRELUDE: &str = "typedef unsigned long T; enum E { A = -1, B }; struct S { char c; T t; };";

libfuzzer_sys::fuzz_target!(|text: &str| {
    khronogen_fuzz::read(&format!("{PRELUDE}\n#define VALUE {text}\n"));
    khronogen_fuzz::read(&format!("{PRELUDE}\n#define FORMULA(x) {text}\n"));
    khronogen_fuzz::read(&format!("{PRELUDE}\n#if {text}\n#endif\n"));
});
