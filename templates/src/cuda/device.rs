//! Finding devices, and telling them apart.

use super::support::convert::text_in;
use super::{Device, DeviceAttribute, Result, device, device_count};

/// Every device, in the driver's order.
#[inline]
pub fn devices() -> Result<Vec<Device>> {
    let mut all = Vec::new();
    for ordinal in 0..device_count()? {
        all.push(device(ordinal)?);
    }
    Ok(all)
}

impl Device {
    /// Its name, such as `NVIDIA H100 80GB HBM3`.
    #[doc(alias = "cuDeviceGetName")]
    #[inline]
    pub fn name(&self) -> Result<String> {
        let mut name = [0; 256];
        self.name_into(&mut name)?;
        Ok(text_in(&name))
    }

    /// Its address, as `domain:bus:device.function`.
    #[inline]
    pub fn pci_bus_id(&self) -> Result<String> {
        let mut id = [0; 32];
        self.pci_bus_id_into(&mut id)?;
        Ok(text_in(&id))
    }

    /// The major and minor number of its compute capability.
    #[inline]
    pub fn capability(&self) -> Result<(i32, i32)> {
        let major = self.attribute(DeviceAttribute::COMPUTE_CAPABILITY_MAJOR)?;
        Ok((major, self.attribute(DeviceAttribute::COMPUTE_CAPABILITY_MINOR)?))
    }
}
