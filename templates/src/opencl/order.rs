//! Order on a queue that may have none.

use super::{CommandQueue, CommandQueueProperties, NoEvent, Result};

/// Keeps an out-of-order queue's later commands after its earlier ones.
#[inline]
pub(super) fn keep_order(queue: &CommandQueue) -> Result<()> {
    if !queue.properties()?.contains(CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE) {
        return Ok(());
    }
    queue.enqueue_barrier_with_wait_list(&[], NoEvent)
}
