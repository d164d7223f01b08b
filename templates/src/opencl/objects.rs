//! Which platform and context an object is from. A driver that is given another driver's object
//! reads it as one of its own, and Oclgrind does so with another context's memory.

use super::sys::{self, Command};
use super::{
    CommandQueue, CommandQueueInfo, Context, ContextInfo, ContextProperties, ContextPropertyList,
};
use super::{Device, Event, EventInfo, Kernel, KernelInfo, Mem, MemInfo, OwnedHandle, Platform};
use super::{Driver, Fault, Key, key_of};
use super::{Program, ProgramInfo, Result, Sampler, SamplerInfo, installed, invalid};
use std::{ffi::c_void, ptr};

/// An argument that has handles in it.
pub(super) trait Object {
    /// What it carries, if an extension made it.
    #[inline]
    fn owned(&self) -> Option<&OwnedHandle> {
        None
    }

    /// Adds the platform of each handle to `seen`.
    #[inline]
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        self.owned().map_or(Ok(()), |held| held.platform().visit(seen))
    }

    /// Whether it may have several handles.
    #[inline]
    fn is_list(&self) -> bool {
        false
    }

    /// Whether it is a context's properties. A call with no other object may set a driver up.
    #[inline]
    fn is_properties(&self) -> bool {
        false
    }

    /// The address of its first handle, or zero.
    #[inline]
    fn first_key(&self) -> Key {
        self.owned().map_or(0, OwnedHandle::parent)
    }

    /// The events, if it is a list of them.
    #[inline]
    fn as_events(&self) -> &[Event] {
        &[]
    }

    #[inline]
    fn events_in(_: &[Self]) -> &[Event]
    where
        Self: Sized,
    {
        &[]
    }

    #[inline]
    fn as_queue(&self) -> Option<&CommandQueue> {
        None
    }

    #[inline]
    fn as_mem(&self) -> Option<&Mem> {
        None
    }
}

/// If `objects` start with a queue, checks that the memory objects among them are in its context.
/// Inlined, it leaves nothing of a call that has none.
#[inline]
pub(super) fn same_context(command: Command, objects: &[&dyn Object]) -> Result<()> {
    let Some(queue) = objects[0].as_queue() else { return Ok(()) };
    for object in &objects[1..] {
        if let Some(mem) = object.as_mem() {
            in_context_of(command, queue, mem)?;
        }
    }
    Ok(())
}

fn in_context_of(command: Command, queue: &CommandQueue, mem: &Mem) -> Result<()> {
    if mem.raw_context()? == queue.raw_context()? {
        return Ok(());
    }
    Err(invalid(command, "a memory object is from another context than the queue".to_owned()))
}

/// The one platform of the handles of a call.
pub(super) struct Seen {
    command: Command,
    platform: Option<Platform>,
    /// Whether a query may be made. If not, a handle whose table does not tell is passed over.
    may_ask: bool,
}

/// `None` if there are no handles; an error if they are from different platforms.
pub(super) fn common_platform(
    command: Command,
    objects: &[&dyn Object],
) -> Result<Option<Platform>> {
    let mut seen = Seen { command, platform: None, may_ask: true };
    for object in objects {
        object.visit(&mut seen)?;
    }
    Ok(seen.platform)
}

/// Whether the platform of `objects` is or may be `driver`. It makes no query.
pub(super) fn may_have(fault: Fault, objects: &[&dyn Object]) -> bool {
    let Some(installed) = installed().ok().filter(|installed| installed.has(fault)) else {
        return false;
    };
    let mut seen = Seen { command: Command::clGetPlatformInfo, platform: None, may_ask: false };
    for object in objects {
        let _ = object.visit(&mut seen);
    }
    let known = seen.platform.and_then(|platform| installed.known(platform));
    known.is_none_or(|known| known.driver.has(fault))
}

fn driver_of(object: &dyn Object) -> Driver {
    let platform = common_platform(Command::clGetPlatformInfo, &[object]).ok().flatten();
    let known = platform.and_then(|platform| installed().ok()?.known(platform));
    known.map_or(Driver::default(), |known| known.driver)
}

impl Context {
    #[inline]
    pub(super) fn driver(&self) -> Driver {
        driver_of(self)
    }
}

impl Seen {
    /// Adds the platform of `handle`, or else leaves that to `ask`.
    ///
    /// # Safety
    /// `handle` is a valid object of OpenCL's core.
    unsafe fn add(
        &mut self,
        handle: *mut c_void,
        ask: &dyn Fn(&mut Self) -> Result<()>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        match unsafe { installed()?.platform_of(handle) } {
            Some(platform) => platform.visit(self),
            None if self.may_ask => ask(self),
            None => Ok(()),
        }
    }
}

impl Object for Platform {
    #[inline]
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        if *seen.platform.get_or_insert(*self) == *self {
            return Ok(());
        }
        Err(invalid(seen.command, "its arguments are from different platforms".to_owned()))
    }
}

impl Object for Device {
    #[inline]
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        // SAFETY: it is valid while it is borrowed.
        unsafe { seen.add(self.as_raw().cast(), &|seen| self.platform()?.visit(seen)) }
    }
}

impl Object for Context {
    #[inline]
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        // SAFETY: this is the answer's type; the context keeps its devices, which are not released.
        unsafe {
            seen.add(self.as_raw().cast(), &|seen| {
                let devices: Vec<sys::cl_device_id> = self.info_as(ContextInfo::DEVICES)?;
                let Some(&device) = devices.first() else { return Ok(()) };
                Device::lent(device).visit(seen)
            })
        }
    }

    #[inline]
    fn first_key(&self) -> Key {
        key_of(self.0)
    }
}

macro_rules! in_a_context {
    ($($handle:ident: $info:ident $(, $as_itself:ident)? $(+ $events_in:ident)?;)*) => {$(
        impl $handle {
            #[inline]
            fn raw_context(&self) -> Result<sys::cl_context> {
                // SAFETY: this is the answer's type.
                unsafe { self.info_as($info::CONTEXT) }
            }

            #[inline]
            #[allow(dead_code, reason = "no fault is about a sampler")]
            pub(super) fn driver(&self) -> Driver {
                driver_of(self)
            }
        }

        impl Object for $handle {
            #[inline]
            fn visit(&self, seen: &mut Seen) -> Result<()> {
                // SAFETY: the object keeps its context, which is not released.
                unsafe {
                    seen.add(self.0.cast(), &|seen| {
                        Context::lent(self.raw_context()?).visit(seen)
                    })
                }
            }

            #[inline]
            fn first_key(&self) -> Key {
                key_of(self.0)
            }

            $(#[inline]
            fn $events_in(events: &[Self]) -> &[Event] {
                events
            })?

            $(#[inline]
            fn $as_itself(&self) -> Option<&Self> {
                Some(self)
            })?
        }
    )*};
}

in_a_context! {
    CommandQueue: CommandQueueInfo, as_queue;
    Mem: MemInfo, as_mem;
    Program: ProgramInfo;
    Kernel: KernelInfo;
    Event: EventInfo + events_in;
    Sampler: SamplerInfo;
}

impl Object for ContextPropertyList {
    #[inline]
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        let Some(platform) = self.get(ContextProperties::PLATFORM) else { return Ok(()) };
        // SAFETY: the list took it as a platform, or by an `unsafe` call.
        unsafe { Platform::from_raw(ptr::with_exposed_provenance_mut(platform as usize)) }
            .visit(seen)
    }

    #[inline]
    fn is_properties(&self) -> bool {
        true
    }
}

impl<T: Object> Object for &T {
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        T::visit(self, seen)
    }

    fn is_properties(&self) -> bool {
        T::is_properties(self)
    }
}

impl<T: Object> Object for Option<T> {
    fn visit(&self, seen: &mut Seen) -> Result<()> {
        self.as_ref().map_or(Ok(()), |object| object.visit(seen))
    }

    fn is_properties(&self) -> bool {
        self.as_ref().is_none_or(T::is_properties)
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

    fn first_key(&self) -> Key {
        self.first().map_or(0, T::first_key)
    }

    fn as_events(&self) -> &[Event] {
        T::events_in(self)
    }
}
