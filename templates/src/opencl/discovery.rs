//! Finding platforms and devices, and making the objects that every program starts with.

use super::{CallError, CommandQueue, CommandQueueProperties, Context, Device, DeviceType, Error};
use super::{ErrorKind, Platform, Result, Version, create_context, platforms, refusal, sys};

/// `CL_PLATFORM_NOT_FOUND_KHR`, which a loader gives whatever extensions were selected here.
const NO_PLATFORM: Error = Error::from_raw(-1001);

/// The devices of this type on all platforms.
///
/// # Errors
/// If there is no library, no platform or no such device.
#[doc(alias = "clGetDeviceIDs")]
#[inline]
pub fn devices(device_type: DeviceType) -> Result<Vec<Device>> {
    let mut devices = Vec::new();
    for platform in platforms()? {
        match platform.devices(device_type) {
            Ok(mut found) => devices.append(&mut found),
            Err(error) if error.code() == Some(Error::DEVICE_NOT_FOUND) => {}
            Err(error) => return Err(error),
        }
    }
    if devices.is_empty() {
        let explanation = format!("no platform has a device of {device_type}");
        return Err(CallError::new(
            "clGetDeviceIDs",
            ErrorKind::Driver,
            Some(Error::DEVICE_NOT_FOUND),
            explanation,
        ));
    }
    Ok(devices)
}

#[inline]
pub(super) fn explain_no_platform(error: CallError, (): ()) -> CallError {
    if error.code() != Some(NO_PLATFORM) {
        return error;
    }
    error.explained("no OpenCL driver is installed. Install your GPU's, or PoCL for the CPU")
}

impl Platform {
    /// The version of OpenCL that the platform has: the numbers in its [`version`](Self::version).
    #[inline]
    pub fn api_version(&self) -> Result<Version> {
        let text = self.version()?;
        Version::reported_in(&text).ok_or_else(|| {
            refusal(
                sys::Command::clGetPlatformInfo,
                ErrorKind::BadAnswer,
                format!("`{text}` is not an OpenCL version"),
            )
        })
    }
}

impl Context {
    /// A context for one device. [`create_context`] takes several, and properties.
    #[inline]
    pub fn new(device: &Device) -> Result<Self> {
        create_context(None, std::slice::from_ref(device))
    }
}

impl CommandQueue {
    /// A queue on `device`, on any version of OpenCL.
    #[inline]
    pub fn new(
        context: &Context,
        device: &Device,
        properties: CommandQueueProperties,
    ) -> Result<Self> {
        context.create_command_queue(device, properties)
    }
}
