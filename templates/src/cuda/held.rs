//! Who keeps whom alive. CUDA counts no references, so each handle does.

use super::support::closures::Registration;
use super::sys::Command;
use super::{Device, GraphNode, Release, UserObject, release_deferred};
use std::sync::{Arc, Mutex, OnceLock};
use std::{ffi::c_void, fmt};

/// What an object belongs to, and keeps alive. [`Context::owner`](super::Context::owner) gives one;
/// the default is for objects that are in no context.
#[derive(Clone, Default)]
pub struct Owner {
    pub(super) context: Option<Held>,
    pub(super) device: Option<Device>,
    pub(super) parents: Vec<Held>,
    /// How the object is given up, where that is not its type's way.
    release: Option<Release>,
}

impl Owner {
    /// The first context and the first device that `objects` have.
    pub(super) fn of(objects: &[&dyn Object]) -> Self {
        let mut owner = Self::default();
        for object in objects {
            if let (None, Some(held)) = (&owner.context, object.held()) {
                owner.context = held.context().cloned();
            }
            if owner.device.is_none() {
                owner.device = object.device();
            }
        }
        owner
    }

    /// The same owner, for an object that is only lent: dropping it gives nothing up.
    pub fn lending(&self) -> Self {
        self.released(Release::Never)
    }

    pub(super) fn released_by(&self, command: Command) -> Self {
        self.released(Release::By(command))
    }

    pub(super) fn released(&self, release: Release) -> Self {
        Self { release: Some(release), ..self.clone() }
    }

    pub(super) fn keeping(&self, parent: &dyn Object) -> Self {
        let mut owner = self.clone();
        if let Some(parent) = parent.held() {
            owner.parents.push(parent.clone());
        }
        owner
    }
}

/// A share in one of the driver's objects.
#[derive(Clone)]
pub(super) struct Held(pub(super) Arc<Resource>);

/// One of the driver's objects. Dropping it gives it up, and only then its owner.
pub(super) struct Resource {
    pub(super) raw: *mut c_void,
    pub(super) is_context: bool,
    pub(super) release: Release,
    pub(super) owner: Owner,
    /// The closure that the driver may call while the object lives.
    pub(super) closure: Mutex<Option<Registration>>,
    /// For a function, the size of each parameter, once the driver has told.
    pub(super) param_sizes: OnceLock<Vec<usize>>,
}

// SAFETY: CUDA may be called from any thread. A handle that must not be shared is not `Sync` by a
// field of its own.
unsafe impl Send for Resource {}
// SAFETY: as above.
unsafe impl Sync for Resource {}

impl Resource {
    pub(super) fn new(raw: *mut c_void, is_context: bool, release: Release, owner: Owner) -> Self {
        let (closure, param_sizes) = (Mutex::new(None), OnceLock::new());
        Self { raw, is_context, release, owner, closure, param_sizes }
    }
}

impl Held {
    /// # Safety
    /// `raw` is an object of `owner`. Unless that says otherwise, it is the caller's to give up,
    /// and `release` does so.
    pub(super) unsafe fn new(
        raw: *mut c_void,
        owner: &Owner,
        _retain: Option<Command>,
        release: Option<Command>,
    ) -> Self {
        let is_context = matches!(release, Some(Command::cuCtxDestroy));
        let release = match (owner.release, release) {
            (Some(release), _) => release,
            (None, Some(command)) => Release::By(command),
            (None, None) => Release::Never,
        };
        Self(Arc::new(Resource::new(raw, is_context, release, owner.clone())))
    }

    #[inline]
    pub(super) fn as_raw(&self) -> *mut c_void {
        self.0.raw
    }

    /// The share is leaked, so no clone gives the object up, and its context stays.
    #[inline]
    pub(super) fn into_raw(self) -> *mut c_void {
        std::mem::ManuallyDrop::new(self).0.raw
    }

    /// The context that it is, or is in.
    pub(super) fn context(&self) -> Option<&Self> {
        if self.0.is_context { Some(self) } else { self.0.owner.context.as_ref() }
    }

    fn keep_closure(&self, closure: Registration) {
        let earlier = self.0.closure.lock().map(|mut kept| kept.replace(closure));
        // Its captures are dropped with the lock released.
        drop(earlier);
    }
}

/// Ends `closure` once the object that was made with it is given up.
#[inline]
pub(super) fn until_dropped<H: Object>(made: H, closure: Registration) -> H {
    until_replaced(&made, closure);
    made
}

/// Ends `closure` when `object` gets another, or is given up.
#[inline]
pub(super) fn until_replaced(object: &dyn Object, closure: Registration) {
    if let Some(held) = object.held() {
        held.keep_closure(closure);
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        release_deferred();
    }
}

impl PartialEq for Held {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.raw == other.0.raw
    }
}

impl Eq for Held {}

impl fmt::Debug for Held {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.raw.fmt(f)
    }
}

/// An argument that may tell where a call is to run.
pub(super) trait Object {
    #[inline]
    fn held(&self) -> Option<&Held> {
        None
    }

    #[inline]
    fn device(&self) -> Option<Device> {
        None
    }
}

impl Object for Held {
    #[inline]
    fn held(&self) -> Option<&Held> {
        Some(self)
    }
}

impl Object for Device {
    #[inline]
    fn device(&self) -> Option<Device> {
        Some(*self)
    }
}

impl Object for GraphNode {}
impl Object for UserObject {}
// A command that takes a list has a receiver too.
impl<T> Object for &[T] {}
