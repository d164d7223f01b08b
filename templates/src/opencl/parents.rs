//! What each kind of object is made from.

use super::sys::Command;
use super::{CommandQueue, CommandQueueInfo, Context, Counter, Device, DeviceInfo};
use super::{ErrorKind, Event, EventInfo, Kernel, KernelInfo, Mem, MemInfo, Object, Program};
use super::{
    ProgramInfo, Result, Sampler, SamplerInfo, enter, keep_sub_devices, key_of, with_entry,
};
use std::ffi::c_void;

/// The object that `raw` keeps alive, and through it those before.
///
/// # Safety
/// `raw` is a valid object that `counter` counts.
pub(super) unsafe fn parent_of(
    counter: Counter,
    raw: *mut c_void,
) -> Option<(Counter, *mut c_void)> {
    let named = |counter: Counter, answer: Result<*mut c_void>| match answer {
        Ok(parent) if !parent.is_null() => Some((counter, parent)),
        _ => None,
    };
    // SAFETY: the caller's promise. Each of these queries answers with a handle.
    unsafe {
        let context = match counter {
            Device::COUNTER => {
                return named(counter, Device::lent(raw.cast()).info_as(DeviceInfo::PARENT_DEVICE));
            }
            Kernel::COUNTER => {
                let kernel = Kernel::lent(raw.cast());
                return named(Program::COUNTER, kernel.info_as(KernelInfo::PROGRAM));
            }
            Mem::COUNTER => {
                let mem = Mem::lent(raw.cast());
                match named(counter, mem.info_as(MemInfo::ASSOCIATED_MEMOBJECT)) {
                    None => mem.info_as(MemInfo::CONTEXT),
                    whole => return whole,
                }
            }
            Event::COUNTER => {
                let event = Event::lent(raw.cast());
                match named(CommandQueue::COUNTER, event.info_as(EventInfo::COMMAND_QUEUE)) {
                    // A queue that has no entry may be gone.
                    Some((queues, queue))
                        if with_entry(key_of(queue), |entry| entry.counter) == Some(queues) =>
                    {
                        return Some((queues, queue));
                    }
                    _ => event.info_as(EventInfo::CONTEXT),
                }
            }
            CommandQueue::COUNTER => {
                let queue = CommandQueue::lent(raw.cast());
                keep_sub_devices(queue.device().ok().as_slice());
                queue.info_as(CommandQueueInfo::CONTEXT)
            }
            Program::COUNTER => Program::lent(raw.cast()).info_as(ProgramInfo::CONTEXT),
            Sampler::COUNTER => Sampler::lent(raw.cast()).info_as(SamplerInfo::CONTEXT),
            _ => return None,
        };
        named(Context::COUNTER, context)
    }
}

/// Calls `command`, which is one of `counter`'s.
///
/// # Safety
/// `raw` is a valid object that `counter` counts, and a reference that is released is the caller's.
pub(super) unsafe fn count_reference(
    counter: Counter,
    command: Command,
    raw: *mut c_void,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let count = |object: &dyn Object| unsafe { count_on(object, command, raw) };
    // SAFETY: the caller's promise.
    unsafe {
        match counter {
            Device::COUNTER => count(&*Device::lent(raw.cast())),
            Context::COUNTER => count(&*Context::lent(raw.cast())),
            CommandQueue::COUNTER => count(&*CommandQueue::lent(raw.cast())),
            Mem::COUNTER => count(&*Mem::lent(raw.cast())),
            Program::COUNTER => count(&*Program::lent(raw.cast())),
            Kernel::COUNTER => count(&*Kernel::lent(raw.cast())),
            Event::COUNTER => count(&*Event::lent(raw.cast())),
            _ => count(&*Sampler::lent(raw.cast())),
        }
    }
}

/// # Safety
/// As for [`count_reference`]; and `object` is a handle of `raw`.
#[inline]
pub(super) unsafe fn count_on(
    object: &dyn Object,
    command: Command,
    raw: *mut c_void,
) -> Result<()> {
    match enter(command, &[object]) {
        // SAFETY: the caller's promise.
        Ok(call) => unsafe { call.count_reference(raw) },
        // Before OpenCL 1.2 devices are not counted.
        Err(error) if error.kind() == ErrorKind::Unsupported => Ok(()),
        Err(error) => Err(error),
    }
}
