//! Setting a kernel's arguments, and keeping them alive.

use super::sys::{self, Command};
use super::{Addressed, ArgKind, CallError, CommandQueue, Error, Event, Given, Hold, Kernel};
use super::{KernelArg, Key, Parameter, Result, Sort, enter, failure, invalid, key_of, with_entry};
use std::{cell::Cell, ffi::c_void, fmt, hash, panic, ptr, sync::Arc};

/// What a kernel has been given.
pub(super) struct KernelState {
    slots: Vec<Slot>,
    /// Whether an argument may have been set in some other way.
    is_handed_out: Cell<bool>,
    /// Whether a launch has found every slot set.
    is_ready: Cell<bool>,
    has_unified: bool,
    /// Zero until it is first needed.
    context: Key,
}

type SetArg = unsafe extern "system" fn(sys::cl_kernel, u32, usize, *const c_void) -> sys::cl_int;

#[derive(Clone, Default)]
struct Slot {
    /// That of its argument, which has been found to fit. `None` if it is not set.
    sort: Option<&'static Sort>,
    object: Hold,
    unified: Option<Arc<dyn Addressed>>,
    /// That sort and the driver's function, if such an argument can be set with no more ado.
    direct: Option<(&'static Sort, SetArg)>,
}

impl KernelState {
    /// For a kernel that others may have had.
    #[inline]
    pub(super) fn new() -> Self {
        let (is_handed_out, is_ready) = (Cell::new(true), Cell::new(false));
        Self { slots: Vec::new(), is_handed_out, is_ready, has_unified: false, context: 0 }
    }

    #[inline]
    pub(super) const fn hand_out(&self) {
        self.is_handed_out.replace(true);
    }
}

// A kernel compares, hashes and prints as its handle does.
impl PartialEq for KernelState {
    #[inline]
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for KernelState {}

impl hash::Hash for KernelState {
    fn hash<H: hash::Hasher>(&self, _: &mut H) {}
}

impl fmt::Debug for KernelState {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl panic::UnwindSafe for KernelState {}

impl panic::RefUnwindSafe for KernelState {}

#[inline]
pub(super) fn new_kernel(mut kernel: Kernel) -> Kernel {
    kernel.1.slots = vec![Slot::default(); kernel.num_args().unwrap_or(0) as usize];
    kernel.1.is_handed_out.set(false);
    kernel
}

#[inline]
pub(super) fn new_kernels(kernels: Vec<Kernel>) -> Vec<Kernel> {
    kernels.into_iter().map(new_kernel).collect()
}

/// NVIDIA's driver crashes on a launch with an argument that is not set.
#[inline]
pub(super) fn all_arguments_set(command: Command, kernel: &Kernel) -> Result<()> {
    let state = &kernel.1;
    if state.is_ready.get() || state.is_handed_out.get() {
        return Ok(());
    }
    let Some(index) = state.slots.iter().position(|slot| slot.sort.is_none()) else {
        state.is_ready.set(true);
        return Ok(());
    };
    let error = failure(command, Error::INVALID_KERNEL_ARGS).explained("it is not set");
    Err(kernel.about(index as u32, error))
}

#[inline]
pub(super) fn note_task(
    _: Command,
    queue: &CommandQueue,
    kernel: &Kernel,
    _: &[Event],
) -> Result<()> {
    if kernel.1.has_unified {
        let unified = kernel.1.slots.iter().filter_map(|slot| slot.unified.as_ref());
        unified.for_each(|memory| memory.note_use(queue));
    }
    Ok(())
}

#[inline]
pub(super) fn note_launch(
    command: Command,
    queue: &CommandQueue,
    kernel: &Kernel,
    _offset: Option<&[usize]>,
    _global: &[usize],
    _local: Option<&[usize]>,
    wait_for: &[Event],
) -> Result<()> {
    note_task(command, queue, kernel, wait_for)
}

impl Kernel {
    /// Sets the parameter at `index`. The kernel keeps an object alive while that is its argument.
    ///
    /// # Errors
    /// If there is no such parameter, or it takes another kind, size or type of number, or the
    /// object is from another context. A buffer of `u8`, or a plain `Mem`, fits any pointer.
    ///
    /// # Safety
    /// `arg` is what the parameter takes where that cannot be checked: if the parameter's type is
    /// not one of OpenCL C's own, such as a struct or a typedef, or the driver does not describe it.
    #[doc(alias = "clSetKernelArg")]
    #[inline]
    pub unsafe fn set_arg<A: KernelArg + ?Sized>(&mut self, index: u32, arg: &A) -> Result<()> {
        let ((size, address), given) = (arg.size_and_address(), arg.given());
        let is_plain =
            matches!(given.sort.kind, ArgKind::Value | ArgKind::Local | ArgKind::Unknown);
        if let Some(slot) = self.1.slots.get(index as usize)
            && let Some((sort, set)) = slot.direct
            && ptr::eq(sort, given.sort)
            && given.unified.is_none()
            && may_go_past_the_table()
            && let claim = if is_plain { None } else { slot.object.claim_on(given.object) }
            && (is_plain || claim.is_some())
        {
            // SAFETY: the caller's promise, and `KernelArg`'s.
            let status = unsafe { set(self.0, index, size, address) };
            if status != 0 {
                return Err(self.refused(index, status));
            }
            if claim.is_some_and(|claim| !claim.point_at(given.object)) {
                self.1.slots[index as usize].object.take(given.object);
            }
            return Ok(());
        }
        // SAFETY: as above.
        unsafe { self.set_other(index, (size, address), given.sort, given.object, given.unified) }
    }

    /// As [`set_arg`](Self::set_arg), for the parameter called `name`.
    ///
    /// # Safety
    /// As for `set_arg`.
    pub unsafe fn set_arg_by_name<A: KernelArg + ?Sized>(
        &mut self,
        name: &str,
        arg: &A,
    ) -> Result<()> {
        let index = self.arg_index(name)?;
        // SAFETY: the caller's promise.
        unsafe { self.set_arg(index, arg) }
    }

    /// The index of the parameter called `name`, if the driver gives names.
    #[inline]
    pub fn arg_index(&self, name: &str) -> Result<u32> {
        let mut names = Vec::new();
        for index in 0..self.num_args()? {
            names.push(self.arg_name(index)?);
            if names[index as usize] == name {
                return Ok(index);
            }
        }
        let (kernel, names) = (self.function_name()?, names.join(", "));
        let explanation = format!("`{kernel}({names})` has no parameter `{name}`");
        Err(invalid(Command::clSetKernelArg, explanation))
    }

    /// Sets the parameters in order, from the first: `kernel.set_args(&[&2.0f32, &x, &y])`.
    ///
    /// # Safety
    /// As for [`set_arg`](Self::set_arg), for each.
    #[inline]
    pub unsafe fn set_args(&mut self, args: &[&dyn KernelArg]) -> Result<()> {
        for (index, &arg) in (0..).zip(args) {
            // SAFETY: the caller's promise.
            unsafe { self.set_arg(index, arg) }?;
        }
        Ok(())
    }

    /// # Safety
    /// As for `clSetKernelArg`.
    #[inline]
    unsafe fn pass(
        &self,
        index: u32,
        size: usize,
        address: *const c_void,
    ) -> Result<Option<SetArg>> {
        let call = enter(Command::clSetKernelArg, &[self])?;
        // SAFETY: the caller's promise; and that is the command's type.
        unsafe {
            call.check(call.clSetKernelArg(self.0, index, size, address))?;
            Ok(call.turn.is_none().then(|| call.function(call.command)))
        }
    }

    /// Sets an argument of another type than the last, or an object that is new to the parameter.
    /// It takes the parts of a [`Given`], so that the quick way need not put one in memory.
    ///
    /// # Safety
    /// As for [`set_arg`](Self::set_arg).
    #[cold]
    unsafe fn set_other(
        &mut self,
        index: u32,
        (size, address): (usize, *const c_void),
        sort: &'static Sort,
        object: Key,
        unified: Option<&Arc<dyn Addressed>>,
    ) -> Result<()> {
        let given = &Given { sort, object, unified };
        let last = self.1.slots.get(index as usize).and_then(|slot| slot.sort);
        let fits = |last: &Sort| last.kind == sort.kind && (last.element)() == (sort.element)();
        if sort.kind == ArgKind::Mem || !last.is_some_and(fits) {
            self.check_argument(index, size, given).map_err(|error| self.about(index, error))?;
        }
        let context_of = |key| with_entry(key, |entry| entry.context).unwrap_or(0);
        let context = match given.unified {
            Some(memory) => memory.context(),
            None if given.object == 0 => 0,
            None => context_of(given.object),
        };
        if context != 0 && self.1.context == 0 {
            self.1.context = context_of(key_of(self.0));
        }
        if context != 0 && self.1.context != 0 && context != self.1.context {
            let error = invalid(Command::clSetKernelArg, "it is from another context".to_owned());
            return Err(self.about(index, error));
        }
        let is_handed_out = self.1.is_handed_out.get();
        // SAFETY: the caller's promise; the slot is about to keep the memory.
        let outcome = unsafe {
            match given.unified {
                Some(memory) => memory.set_as_argument(self, index).map(|()| None),
                None => self.pass(index, size, address),
            }
        };
        self.1.is_handed_out.set(is_handed_out);
        let direct = outcome.map_err(|error| self.about(index, error))?;
        if self.1.slots.len() <= index as usize {
            self.1.slots.resize(index as usize + 1, Slot::default());
        }
        self.1.has_unified |= given.unified.is_some();
        let slot = &mut self.1.slots[index as usize];
        (slot.sort, slot.unified) = (Some(sort), unified.cloned());
        slot.direct = direct.map(|set| (sort, set));
        slot.object.take(given.object);
        Ok(())
    }

    #[cold]
    fn check_argument(&mut self, index: u32, size: usize, given: &Given) -> Result<()> {
        let command = Command::clSetKernelArg;
        if let Some(count) = self.num_args().ok().filter(|count| index >= *count) {
            let explanation = format!("the kernel has {count} parameters");
            return Err(failure(command, Error::INVALID_ARG_INDEX).explained(&explanation));
        }
        let mismatch = match Parameter::of(self, index) {
            Some(parameter) => parameter.mismatch(given, size),
            None => self.undescribed_mismatch(index, size, given.sort.kind),
        };
        mismatch.map_or(Ok(()), |explanation| Err(invalid(command, explanation)))
    }

    /// A driver that describes nothing still takes null for a pointer, and for nothing else. That
    /// tells a buffer from a number of a handle's size, which the driver itself cannot.
    fn undescribed_mismatch(&mut self, index: u32, size: usize, kind: ArgKind) -> Option<String> {
        if !matches!(kind, ArgKind::Value | ArgKind::Buffer) || size != size_of::<usize>() {
            return None;
        }
        // SAFETY: null is no object; and the slot counts as unset once the driver has taken it.
        let is_pointer = unsafe { self.pass(index, size, ptr::null()) }.is_ok();
        if let Some(slot) = self.1.slots.get_mut(index as usize).filter(|_| is_pointer) {
            *slot = Slot::default();
            self.1.is_ready.set(false);
        }
        let explanation =
            if is_pointer { "it takes a pointer, not a value" } else { "it takes no buffer" };
        (is_pointer != (kind == ArgKind::Buffer)).then(|| explanation.to_owned())
    }

    #[cold]
    fn refused(&self, index: u32, status: sys::cl_int) -> CallError {
        self.about(index, failure(Command::clSetKernelArg, Error::from_raw(status)))
    }

    /// Names the kernel and the parameter in `error`.
    #[cold]
    fn about(&self, index: u32, error: CallError) -> CallError {
        let is_there = self.num_args().is_ok_and(|count| index < count);
        let declared = is_there.then(|| Parameter::of(self, index)).flatten().map(|parameter| {
            format!(" (`{} {}`)", parameter.type_name, self.arg_name(index).unwrap_or_default())
        });
        let (declared, name) =
            (declared.unwrap_or_default(), self.function_name().unwrap_or_default());
        error.about(&format!("argument {index}{declared} of `{name}`"))
    }

    /// Gives this copy of `original` the same arguments to keep.
    #[inline]
    pub(super) fn inherit(&mut self, original: &Self) {
        self.1.slots.clone_from(&original.1.slots);
        self.1.has_unified = original.1.has_unified;
        self.1.is_handed_out.set(original.1.is_handed_out.get());
    }
}

#[inline(always)]
fn may_go_past_the_table() -> bool {
    #[cfg(feature = "trace")]
    return super::support::trace::settings::is_quiet();
    #[cfg(not(feature = "trace"))]
    true
}
