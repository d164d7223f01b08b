//! The mock's objects. A handle is a counted reference, so valgrind sees a use after the last.

use super::{Vendor, state};
use gpu_bindings::cl::sys::{CL_SUCCESS, cl_int};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

static LIVE: AtomicUsize = AtomicUsize::new(0);

/// How many objects exist.
pub fn live() -> usize {
    LIVE.load(SeqCst)
}

pub type Handle = *const Object;

type Destructor = Box<dyn FnOnce(Handle) + Send>;

#[repr(C)]
pub struct Object {
    /// The loader finds the driver's functions through this.
    dispatch: usize,
    pub vendor: Vendor,
    /// A device's platform, a context's device, or anything else's context.
    pub parent: Option<Arc<Object>>,
    pub details: Details,
    pub destructors: Mutex<Vec<Destructor>>,
}

/// What only some kinds of object have.
#[derive(Default)]
pub struct Details {
    pub queue_properties: u64,
    pub has_callback: bool,
    pub shares_with_gl: bool,
    /// The type and the name of the GL object that it shares.
    pub gl_object: Option<(u32, u32)>,
    pub is_acquired: AtomicBool,
    pub _descriptor: Option<std::os::fd::OwnedFd>,
}

impl Object {
    pub fn new(
        dispatch: usize,
        vendor: Vendor,
        parent: Option<Arc<Self>>,
        details: Details,
    ) -> Arc<Self> {
        LIVE.fetch_add(1, SeqCst);
        Arc::new(Self { dispatch, vendor, parent, details, destructors: Mutex::default() })
    }

    pub fn child(self: &Arc<Self>, details: Details) -> Arc<Self> {
        Self::new(self.dispatch, self.vendor, Some(self.clone()), details)
    }

    pub fn parent(&self) -> &Arc<Self> {
        self.parent.as_ref().expect("it is no platform")
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        for destructor in std::mem::take(self.destructors.get_mut().unwrap()).into_iter().rev() {
            destructor(self);
        }
        LIVE.fetch_sub(1, SeqCst);
    }
}

/// A handle as an argument. The caller keeps its object alive during the call.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Lent(Handle);

impl Lent {
    /// A reference of the mock's own.
    pub fn get(self) -> Arc<Object> {
        // SAFETY: every handle is from `Arc::into_raw`, and that it is alive is what is tested.
        unsafe {
            Arc::increment_strong_count(self.0);
            Arc::from_raw(self.0)
        }
    }
}

pub extern "system" fn retain(object: Lent) -> cl_int {
    state().retains += 1;
    std::mem::forget(object.get());
    CL_SUCCESS
}

pub extern "system" fn release(object: Lent) -> cl_int {
    state().releases += 1;
    // SAFETY: as in `get`.
    unsafe { Arc::decrement_strong_count(object.0) };
    CL_SUCCESS
}

/// A pointer argument for a result that the caller may not want.
pub type Out<'a, T> = Option<&'a mut std::mem::MaybeUninit<T>>;

pub fn give<T>(out: Out<T>, value: T) {
    out.map(|out| out.write(value));
}

/// Ends a command that makes an object.
pub fn made(outcome: Result<Arc<Object>, cl_int>, status: Out<cl_int>) -> Handle {
    give(status, outcome.as_ref().err().copied().unwrap_or(CL_SUCCESS));
    outcome.map_or(std::ptr::null(), Arc::into_raw)
}

/// An array argument.
#[repr(transparent)]
pub struct Items<T>(pub *mut T);

impl<T: Copy> Items<T> {
    pub fn read(&self, len: usize) -> Vec<T> {
        // SAFETY: the caller gives as many as it says, which is what is tested.
        (0..len).map(|index| unsafe { self.0.add(index).read() }).collect()
    }

    /// Writes what there is room for, unless the array is null.
    pub fn write(&self, room: usize, items: &[T]) {
        if !self.0.is_null() {
            // SAFETY: as in `read`.
            unsafe { self.0.copy_from(items.as_ptr(), room.min(items.len())) };
        }
    }
}

impl<T: Copy + Default + PartialEq> Items<T> {
    /// The keys and values of a property list.
    pub fn pairs(&self) -> Vec<(T, T)> {
        let mut pairs = Vec::new();
        while !self.0.is_null() && self.read(2 * pairs.len() + 1).pop() != Some(T::default()) {
            let [.., key, value] = self.read(2 * pairs.len() + 2)[..] else { unreachable!() };
            pairs.push((key, value));
        }
        pairs
    }
}
