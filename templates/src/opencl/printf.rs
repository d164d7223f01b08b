//! `cl_arm_printf`: a closure for what kernels print.

use super::support::convert::{count, start};
use super::sys::{self, Command};
use super::with_sub_devices;
use super::{CLOSURES, Context, ContextPropertyList, Device, PrintfCallback, Result};
use super::{enter, not_advertised, printf_callback, release_with_context};
use std::ffi::{c_char, c_void};

const EXTENSION: &str = "cl_arm_printf";

/// A context whose kernels print to `closure`.
///
/// # Errors
/// Beside those of `create_context`: if a device lacks `cl_arm_printf`.
#[doc(alias = "CL_PRINTF_CALLBACK_ARM")]
pub fn create_context_with_printf<F: PrintfCallback>(
    properties: Option<&ContextPropertyList>,
    devices: &[Device],
    closure: F,
) -> Result<Context> {
    let call = enter(Command::clCreateContext, &[&properties, &devices])?;
    call.may_block()?;
    for device in devices {
        if !device.has_extension(EXTENSION)? {
            return Err(not_advertised(EXTENSION));
        }
    }
    let trampoline = printf_callback::<F> as *const () as isize;
    let properties =
        properties.cloned().unwrap_or_default().with(sys::CL_PRINTF_CALLBACK_ARM, &[trampoline]);
    let closure = CLOSURES.repeating(closure);
    let mut status = 0;
    // SAFETY: the list is whole, and both callbacks take any `user_data`.
    unsafe {
        let context = call.clCreateContext(
            start(properties.as_raw()),
            count(devices.len()),
            start(devices),
            Some(ignore),
            closure.token(),
            &mut status,
        );
        call.check(status)?;
        Ok(release_with_context(with_sub_devices(Context::from_raw(context), devices), closure))
    }
}

/// The printf callback gets the context's `user_data`, which may only be given beside this one.
extern "system" fn ignore(_: *const c_char, _: *const c_void, _: usize, _: *mut c_void) {}
