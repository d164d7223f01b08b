//! What a flag or value type parses, it prints as text that parses the same.
#![no_main]

use gpu_bindings::cl::{DeviceType, Error, MemFlags};
use std::{fmt::Debug, fmt::Display, str::FromStr};

fn round_trip<T: FromStr<Err: Display> + Display + Debug + PartialEq>(text: &str) {
    match text.parse::<T>() {
        Ok(value) => assert_eq!(value.to_string().parse().ok(), Some(value)),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    round_trip::<MemFlags>(text);
    round_trip::<DeviceType>(text);
    round_trip::<Error>(text);
});
