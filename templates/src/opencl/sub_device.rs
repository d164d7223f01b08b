//! Parts of devices.

use super::{Device, PartitionPropertyList, Result};

impl Device {
    /// Splits the device. If it is a sub-device itself, it is never destroyed afterwards, since a
    /// driver may not keep it alive for its own sub-devices.
    #[doc(alias = "clCreateSubDevices")]
    #[inline]
    pub fn create_sub_devices(&self, properties: &PartitionPropertyList) -> Result<Vec<Self>> {
        // SAFETY: a reference to this device is leaked below.
        let parts = unsafe { self.create_sub_devices_unchecked(properties) }?;
        std::mem::forget(self.clone());
        Ok(parts)
    }
}
