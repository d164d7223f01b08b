//! Queues from a property list.

use super::sys::Command;
use super::{CommandQueue, CommandQueueProperties, Context, Device, ErrorKind, QueueProperties};
use super::{QueuePropertyList, Result, refusal};

impl CommandQueue {
    /// A queue with any `properties`, from OpenCL 2.0 on. [`new`](Self::new) works on any version.
    #[inline]
    pub fn with_properties(
        context: &Context,
        device: &Device,
        properties: &QueuePropertyList,
    ) -> Result<Self> {
        let flags = properties.get(QueueProperties::PROPERTIES).unwrap_or(0);
        if CommandQueueProperties::from_raw(flags).contains(CommandQueueProperties::ON_DEVICE)
            && device.max_on_device_queues().unwrap_or(0) == 0
        {
            let explanation = "the device has no queues of its own".to_owned();
            return Err(refusal(
                Command::clCreateCommandQueueWithProperties,
                ErrorKind::Unsupported,
                explanation,
            ));
        }
        // SAFETY: the device has the kind of queue that is asked for.
        unsafe { context.create_command_queue_with_properties(device, Some(properties)) }
    }
}
