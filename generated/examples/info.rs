//! Prints every query that each OpenCL platform and device answers.

use gpu_bindings::cl::{self, DeviceInfo, DeviceType, Error, PlatformInfo};
use std::fmt::Display;

fn main() -> cl::Result<()> {
    for (index, platform) in cl::platforms()?.into_iter().enumerate() {
        println!("Platform {index}");
        for query in PlatformInfo::known() {
            print(query, platform.info_text(query));
        }
        for (index, device) in
            platform.devices(DeviceType::ALL).unwrap_or_default().iter().enumerate()
        {
            println!("Device {index}");
            for query in DeviceInfo::known() {
                print(query, device.info_text(query));
            }
        }
    }
    Ok(())
}

fn print(query: impl Display, answer: cl::Result<String>) {
    match answer {
        Ok(answer) => println!("  {query:<56} {answer}"),
        // That is how a driver says that it does not know the query.
        Err(error) if error.code() == Some(Error::INVALID_VALUE) => {}
        Err(error) => println!("  {query:<56} ({error})"),
    }
}
