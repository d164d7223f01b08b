//! The end of a device's notifications.

use super::support::closures::Registration;
use super::{AsyncCallbackHandle, Release, Resource, Result, driver, until_dropped};
use std::sync::Arc;

/// As [`until_dropped`], for the one handle whose release takes its device too.
#[inline]
pub(super) fn until_unregistered(
    mut handle: AsyncCallbackHandle,
    closure: Registration,
) -> AsyncCallbackHandle {
    Arc::get_mut(&mut handle.0.0).expect("a new handle has one owner").release =
        Release::With(unregister);
    until_dropped(handle, closure)
}

/// # Safety
/// `handle` is a registration with its owner's device, and is not used afterwards.
#[inline]
unsafe fn unregister(handle: &Resource) -> Result<()> {
    let device = handle.owner.device.expect("a device has made it");
    let (device, raw) = (device.as_raw(), handle.raw.cast());
    // SAFETY: the caller's promise.
    unsafe { driver!(handle.scope()?, cuDeviceUnregisterAsyncNotification(device, raw)) }
}
