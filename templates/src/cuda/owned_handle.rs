//! Who keeps whom alive. CUDA counts no references, so each handle does.

use super::support::closures::Registration;
use super::sys::{self, Command};
use super::{ContextState, Device, EventState, Release, Timeline};
use super::{IN_CALLBACK, defer_call, lock, release_deferred};
use std::sync::{Arc, Mutex, OnceLock};
use std::{ffi::c_void, fmt};

/// What an object belongs to, and keeps alive. [`Context::owner`](super::Context::owner) gives one;
/// the default is for objects that are in no context.
#[derive(Clone, Default)]
pub struct Owner {
    pub(super) context: Option<OwnedHandle>,
    pub(super) device: Option<Device>,
    pub(super) parents: Vec<OwnedHandle>,
    /// How the object is given up, where that is not its type's way.
    release: Option<Release>,
    /// Whether the object is new, so that no other library has seen it.
    pub(super) is_maker: bool,
}

impl Owner {
    /// The first context and the first device that `objects` have.
    pub(super) fn of(objects: &[&dyn Object]) -> Self {
        let mut owner = Self::default();
        for object in objects {
            if let (None, Some(held)) = (&owner.context, object.owned()) {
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

    #[inline]
    pub(super) fn is_lending(&self) -> bool {
        matches!(self.release, Some(Release::Never))
    }

    pub(super) fn released_by(&self, command: Command) -> Self {
        self.released(Release::By(command))
    }

    pub(super) fn released(&self, release: Release) -> Self {
        Self { release: Some(release), ..self.clone() }
    }

    pub(super) fn keeping(&self, parent: &dyn Object) -> Self {
        let mut owner = self.clone();
        if let Some(parent) = parent.owned() {
            owner.parents.push(parent.clone());
        }
        owner
    }
}

/// A share in one of the driver's objects.
#[derive(Clone)]
pub(super) struct OwnedHandle(pub(super) Arc<Resource>);

/// One of the driver's objects. Dropping it gives it up, and only then its owner.
pub(super) struct Resource {
    pub(super) raw: *mut c_void,
    pub(super) release: Release,
    pub(super) known: Known,
    pub(super) owner: Owner,
    /// The closure that the driver may call while the object lives.
    pub(super) closure: Mutex<Option<Registration>>,
}

/// What we keep track of, by kind of object.
pub(super) enum Known {
    Nothing,
    Context(ContextState),
    Stream(Arc<Timeline>),
    Event(Mutex<EventState>),
    /// The functions that have been looked up, in the order of their names.
    Module(Mutex<Vec<(sys::CUfunction, Arc<Signature>)>>),
    /// Any object that is never given up, as a function is not.
    Function(OnceLock<Arc<Signature>>),
}

// SAFETY: CUDA may be called from any thread. A handle that must not be shared is not `Sync` by a
// field of its own.
unsafe impl Send for Resource {}
// SAFETY: as above.
unsafe impl Sync for Resource {}

impl Resource {
    #[inline]
    pub(super) fn new(raw: *mut c_void, release: Release, known: Known, owner: Owner) -> Self {
        Self { raw, release, known, owner, closure: Mutex::new(None) }
    }
}

impl OwnedHandle {
    /// # Safety
    /// `raw` is an object of `owner`. Unless that says otherwise, it is the caller's to give up,
    /// and `release` does so.
    pub(super) unsafe fn new(
        raw: *mut c_void,
        owner: &Owner,
        _retain: Option<Command>,
        release: Option<Command>,
    ) -> Self {
        let known = match release {
            Some(Command::cuCtxDestroy) => Known::Context(ContextState::new(raw.cast(), owner)),
            Some(Command::cuStreamDestroy) => Known::Stream(Timeline::of_stream(raw.cast(), owner)),
            Some(Command::cuEventDestroy) => Known::Event(Mutex::new(EventState::new(owner))),
            Some(Command::cuModuleUnload) => Known::Module(Mutex::new(Vec::new())),
            Some(_) => Known::Nothing,
            None => Known::Function(OnceLock::new()),
        };
        let release = match (owner.release, release) {
            (Some(release), _) => release,
            (None, Some(command)) => Release::By(command),
            (None, None) => Release::Never,
        };
        Self(Arc::new(Resource::new(raw, release, known, owner.clone())))
    }

    /// The handle, for code that may do anything with it from now on.
    pub(super) fn as_raw(&self) -> *mut c_void {
        match &self.0.known {
            Known::Stream(_) | Known::Event(_) if IN_CALLBACK.get() => {
                let object = self.clone();
                defer_call(move || _ = object.as_raw());
            }
            Known::Stream(timeline) => timeline.hand_out(),
            Known::Event(state) => lock(state).is_handed_out = true,
            _ => {}
        }
        self.0.raw
    }

    /// The handle, for a call whose effects we know.
    #[inline]
    pub(super) fn peek(&self) -> *mut c_void {
        self.0.raw
    }

    /// The share is leaked, so no clone gives the object up, and its context stays.
    #[inline]
    pub(super) fn into_raw(self) -> *mut c_void {
        if let Known::Context(state) = &self.0.known {
            state.outlive_us();
        }
        self.keep_context_for_good();
        std::mem::ManuallyDrop::new(self).as_raw()
    }

    /// For when something of its context is leaked. One that is only lent may end even so.
    #[inline]
    pub(super) fn keep_context_for_good(&self) {
        let is_lent = |context: &&Self| matches!(context.0.release, Release::Never);
        if let Some(context) = self.context().filter(is_lent).and_then(Self::context_state) {
            context.outlive_us();
        }
    }

    /// The context that it is, or is in.
    #[inline]
    pub(super) fn context(&self) -> Option<&Self> {
        match self.0.known {
            Known::Context(_) => Some(self),
            _ => self.0.owner.context.as_ref(),
        }
    }

    #[inline]
    pub(super) fn context_state(&self) -> Option<&ContextState> {
        if let Known::Context(state) = &self.context()?.0.known { Some(state) } else { None }
    }

    /// # Panics
    /// If it was taken over with an owner that has no context.
    #[inline]
    pub(super) fn home(&self) -> &super::Home {
        self.context_state().expect("the object has a context").home()
    }

    /// The raw handle of [`context`](Self::context), or null.
    #[inline]
    pub(super) fn raw_context(&self) -> sys::CUcontext {
        self.context().map_or(std::ptr::null_mut(), |context| context.peek().cast())
    }

    #[inline]
    pub(super) fn timeline(&self) -> Option<&Arc<Timeline>> {
        if let Known::Stream(timeline) = &self.0.known { Some(timeline) } else { None }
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
    if let Some(held) = object.owned() {
        held.keep_closure(closure);
    }
}

impl Drop for OwnedHandle {
    fn drop(&mut self) {
        release_deferred();
    }
}

impl PartialEq for OwnedHandle {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.raw == other.0.raw
    }
}

impl Eq for OwnedHandle {}

impl fmt::Debug for OwnedHandle {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.raw.fmt(f)
    }
}

/// An argument that may tell where a call is to run.
pub(super) trait Object {
    #[inline]
    fn owned(&self) -> Option<&OwnedHandle> {
        None
    }

    #[inline]
    fn device(&self) -> Option<Device> {
        None
    }
}

impl Object for OwnedHandle {
    #[inline]
    fn owned(&self) -> Option<&OwnedHandle> {
        Some(self)
    }
}

impl Object for Device {
    #[inline]
    fn device(&self) -> Option<Device> {
        Some(*self)
    }
}

impl<T: Object> Object for Option<&T> {
    fn owned(&self) -> Option<&OwnedHandle> {
        self.and_then(T::owned)
    }
}

// A command that takes a list has a receiver too.
impl<T> Object for &[T] {}

/// What is known of a kernel.
pub(super) struct Signature {
    /// Empty if it was not looked up by name.
    pub(super) name: String,
    /// The size of each parameter, once a launch has shown that there are no more.
    pub(super) sizes: OnceLock<Vec<usize>>,
}

impl Signature {
    #[inline]
    pub(super) fn new(name: String) -> Self {
        Self { name, sizes: OnceLock::new() }
    }
}
