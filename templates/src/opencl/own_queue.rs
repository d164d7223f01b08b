//! A context's queue for the bindings' own work.

use super::sys::Command;
use super::with_entry;
use super::{CommandQueue, Context, Result, count_reference, enter, invalid, key_of, raw_at};
use std::mem::ManuallyDrop;

impl Context {
    /// Runs `work` on that queue, and waits for it. `work` asks for no event.
    ///
    /// The queue is no handle: one would keep the context alive, which keeps it.
    #[inline]
    pub(super) fn on_own_queue(&self, work: &dyn Fn(&CommandQueue) -> Result<()>) -> Result<()> {
        enter(Command::clFinish, &[self])?.may_block()?;
        let queue = self.own_queue()?;
        work(&queue).and(queue.finish())
    }

    #[inline]
    fn own_queue(&self) -> Result<ManuallyDrop<CommandQueue>> {
        let (key, command) = (key_of(self.0), Command::clCreateCommandQueue);
        let mut queue = with_entry(key, |entry| entry.notes.own_queue).unwrap_or(0);
        if queue == 0 {
            let devices = self.devices()?;
            let device = devices.first().ok_or_else(|| invalid(command, "no device".to_owned()))?;
            let ours = key_of(CommandQueue::new(self, device, Default::default())?.into_raw());
            let keep = |entry: &mut super::Entry| {
                if entry.notes.own_queue == 0 {
                    entry.notes.own_queue = ours;
                }
                entry.notes.own_queue
            };
            queue = with_entry(key, keep).unwrap_or(ours);
            if queue != ours {
                let queues = CommandQueue::COUNTER;
                // SAFETY: another thread was first, so this reference is still ours.
                unsafe { count_reference(queues, queues.release, raw_at(ours)) }?;
            }
        }
        // SAFETY: it lives as long as the context.
        Ok(unsafe { CommandQueue::lent(raw_at(queue)) })
    }
}
