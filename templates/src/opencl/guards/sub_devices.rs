//! What PoCL does with sub-devices.

use super::sys::Command;
use super::{CommandQueue, Context, Device, ErrorKind, Fault, Result, refusal};

fn is_part(device: &Device) -> bool {
    matches!(device.parent_device(), Ok(Some(_)))
}

/// A sub-device that has had a context or a queue is never destroyed. PoCL takes no reference to it,
/// and its threads use it even after they have said that the context is gone.
pub(super) fn keep_sub_devices(devices: &[Device]) {
    for device in devices.iter().filter(|device| is_part(device)) {
        std::mem::forget(device.clone());
    }
}

/// A context cannot be asked for them later: PoCL names their root.
#[inline]
pub(super) fn with_sub_devices(context: Context, devices: &[Device]) -> Context {
    keep_sub_devices(devices);
    context
}

#[inline]
pub(super) fn may_use_images(command: Command, queue: &CommandQueue) -> Result<()> {
    if queue.driver().has(Fault::ImageOnSubDevice) && is_part(&queue.device()?) {
        let explanation = "this driver cannot work with an image on a sub-device".to_owned();
        return Err(refusal(command, ErrorKind::Unsupported, explanation));
    }
    Ok(())
}
