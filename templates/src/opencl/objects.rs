//! Which platform an object is from. A driver that is given another driver's object reads it as
//! one of its own.

use super::sys::{self, Command};
use super::{
    CommandQueue, CommandQueueInfo, Context, ContextInfo, ContextProperties, ContextPropertyList,
};
use super::{
    Device, ErrorKind, Event, EventInfo, Held, Kernel, KernelInfo, Mem, MemInfo, Platform,
};
use super::{Program, ProgramInfo, Result, Sampler, SamplerInfo, refusal};
use std::{mem::ManuallyDrop, ptr};

/// An argument that has handles in it.
pub(super) trait Object {
    /// What it carries, if an extension made it.
    #[inline]
    fn held(&self) -> Option<&Held> {
        None
    }

    /// Adds the platform of each handle to `seen`.
    #[inline]
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        self.held().map_or(Ok(()), |held| held.platform().visit(seen))
    }

    /// Whether it may have several handles.
    #[inline]
    fn is_list(&self) -> bool {
        false
    }
}

/// The one platform of the handles of a call.
pub(super) struct Seen {
    command: Command,
    platform: Option<Platform>,
}

/// `None` if there are no handles; an error if they are from different platforms.
pub(super) fn common_platform(
    command: Command,
    objects: &[&dyn Object],
) -> Result<Option<Platform>> {
    let mut seen = Seen { command, platform: None };
    for object in objects {
        object.visit(&mut seen)?;
    }
    Ok(seen.platform)
}

impl Object for Platform {
    #[inline]
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        if *seen.platform.get_or_insert(*self) == *self {
            return Ok(());
        }
        Err(refusal(
            seen.command,
            ErrorKind::InvalidArgument,
            "its arguments are from different platforms".to_owned(),
        ))
    }
}

impl Object for Device {
    #[inline]
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        self.platform()?.visit(seen)
    }
}

impl Object for Context {
    #[inline]
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        // SAFETY: this is the answer's type; the context keeps its devices, and they are not released.
        unsafe {
            let devices: Vec<sys::cl_device_id> = self.info_as(ContextInfo::DEVICES)?;
            devices
                .first()
                .map_or(Ok(()), |&device| ManuallyDrop::new(Device::from_raw(device)).visit(seen))
        }
    }
}

macro_rules! in_a_context {
    ($($handle:ident: $info:ident),*) => {$(
        impl Object for $handle {
            #[inline]
            fn visit(&self, seen: &mut Seen) -> Result<()> {
                // SAFETY: this is the answer's type; the object keeps its context, and it is not released.
                unsafe { ManuallyDrop::new(Context::from_raw(self.info_as($info::CONTEXT)?)).visit(seen) }
            }
        }
    )*};
}

in_a_context!(CommandQueue: CommandQueueInfo, Mem: MemInfo, Program: ProgramInfo);
in_a_context!(Kernel: KernelInfo, Event: EventInfo, Sampler: SamplerInfo);

impl Object for ContextPropertyList {
    #[inline]
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        let Some(platform) = self.get(ContextProperties::PLATFORM) else { return Ok(()) };
        // SAFETY: the list took it as a platform, or by an `unsafe` call.
        unsafe { Platform::from_raw(ptr::with_exposed_provenance_mut(platform as usize)) }
            .visit(seen)
    }
}

impl<T: Object> Object for &T {
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        T::visit(self, seen)
    }
}

impl<T: Object> Object for Option<T> {
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        self.as_ref().map_or(Ok(()), |object| object.visit(seen))
    }
}

impl<T: Object> Object for &[T] {
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        for object in *self {
            object.visit(seen)?;
        }
        Ok(())
    }

    fn is_list(&self) -> bool {
        true
    }
}
