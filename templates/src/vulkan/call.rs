//! How a call fails or succeeds, and the lists that it fills.

use super::Error;
use super::support::{self, ErrorKind};
use super::sys::{self, Command, VkResult};
use std::ptr;

/// A failed call: the command's name, and the driver's [`Error`] code or our reason to refuse.
pub type CallError = support::CallError<Error>;

/// The result of a call.
pub type Result<T, E = CallError> = std::result::Result<T, E>;

impl std::error::Error for Error {}

/// How a call went that can end in several ways without failing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use = "the call may have timed out, or done only a part"]
pub enum Outcome<T> {
    /// `VK_SUCCESS`.
    Success(T),
    /// `VK_SUBOPTIMAL_KHR`: it worked, and the swapchain is worth making anew.
    Suboptimal(T),
    /// `VK_TIMEOUT`.
    Timeout,
    /// `VK_NOT_READY`.
    NotReady,
    /// Another code that is no error, such as `VK_PIPELINE_COMPILE_REQUIRED`, with what was made.
    Other(Error, T),
}

/// Only an extension names it.
const SUBOPTIMAL: VkResult = 1_000_001_003;

impl<T> Outcome<T> {
    /// What the driver returned.
    pub fn code(&self) -> Error {
        Error::from_raw(match self {
            Self::Success(_) => sys::VK_SUCCESS,
            Self::Suboptimal(_) => SUBOPTIMAL,
            Self::Timeout => sys::VK_TIMEOUT,
            Self::NotReady => sys::VK_NOT_READY,
            Self::Other(code, _) => code.as_raw(),
        })
    }

    /// Whether that was `VK_SUCCESS`.
    pub fn is_success(&self) -> bool {
        matches!(self, Self::Success(_))
    }

    /// The value, for a program that expects nothing but `VK_SUCCESS`.
    ///
    /// # Errors
    /// Any other code. Handles that came with it are not destroyed.
    pub fn success(self) -> Result<T> {
        match self {
            Self::Success(value) => Ok(value),
            other => Err(other.code().into()),
        }
    }
}

/// A call of this command.
#[derive(Clone, Copy)]
pub(super) struct Call(pub Command);

impl Call {
    #[inline(always)]
    pub(super) fn check(self, status: VkResult) -> Result<()> {
        if status == sys::VK_SUCCESS { Ok(()) } else { Err(self.failure(status)) }
    }

    #[inline]
    pub(super) fn outcome<T>(self, status: VkResult, value: T) -> Result<Outcome<T>> {
        Ok(match status {
            sys::VK_SUCCESS => Outcome::Success(value),
            SUBOPTIMAL => Outcome::Suboptimal(value),
            sys::VK_TIMEOUT => Outcome::Timeout,
            sys::VK_NOT_READY => Outcome::NotReady,
            ..0 => return Err(self.failure(status)),
            _ => Outcome::Other(Error::from_raw(status), value),
        })
    }

    #[cold]
    pub(super) fn failure(self, status: VkResult) -> CallError {
        CallError::new(
            self.0.name(),
            ErrorKind::Driver,
            Some(Error::from_raw(status)),
            String::new(),
        )
    }
}

/// A `Vec`, or two that one count serves.
pub(super) trait Lists: Default {
    type Starts;
    const NULL: Self::Starts;

    /// Makes room for `len` items in each.
    fn room_for(&mut self, len: usize) -> Self::Starts;
    /// Keeps the first `len` items of that room.
    fn keep(&mut self, len: usize);
}

impl<T: Default + Copy> Lists for Vec<T> {
    type Starts = *mut T;
    const NULL: *mut T = ptr::null_mut();

    fn room_for(&mut self, len: usize) -> *mut T {
        *self = blank_items(len + if size_of::<T>() == 1 { ALIGNMENT } else { 0 });
        let start = padding(self);
        self.as_mut_ptr().wrapping_add(start)
    }

    fn keep(&mut self, len: usize) {
        if const { size_of::<T>() == 1 } {
            let start = padding(self);
            self.copy_within(start.., 0);
        }
        self.truncate(len);
    }
}

/// `vkGetShaderBinaryDataEXT` writes bytes only at a multiple of this.
const ALIGNMENT: usize = 16;

fn padding<T>(room: &[T]) -> usize {
    if const { size_of::<T>() == 1 } { room.as_ptr().addr().wrapping_neg() % ALIGNMENT } else { 0 }
}

impl<A: Lists, B: Lists> Lists for (A, B) {
    type Starts = (A::Starts, B::Starts);
    const NULL: Self::Starts = (A::NULL, B::NULL);

    fn room_for(&mut self, len: usize) -> Self::Starts {
        (self.0.room_for(len), self.1.room_for(len))
    }

    fn keep(&mut self, len: usize) {
        self.0.keep(len);
        self.1.keep(len);
    }
}

/// Asks how many items there are, then for the items, and again while there have come to be more.
pub(super) fn list_all<N, L>(call: &mut dyn FnMut(*mut N, L::Starts) -> VkResult) -> (VkResult, L)
where
    N: Copy + Default + TryInto<usize>,
    L: Lists,
{
    let (mut total, mut lists) = (N::default(), L::default());
    let len = |total: N| total.try_into().unwrap_or(0);
    loop {
        let status = call(&raw mut total, L::NULL);
        if status != sys::VK_SUCCESS || len(total) == 0 {
            return (status, L::default());
        }
        let starts = lists.room_for(len(total));
        let status = call(&raw mut total, starts);
        if status != sys::VK_INCOMPLETE {
            lists.keep(len(total));
            return (status, lists);
        }
    }
}

/// Room for `len` results.
pub(super) fn blank_items<T: Default + Copy>(len: usize) -> Vec<T> {
    if const { size_of::<T>() == 1 } {
        return vec![T::default(); len];
    }
    // Other lists are short, and a loop is much less to compile.
    let mut all = Vec::with_capacity(len);
    while all.len() < len {
        all.push(T::default());
    }
    all
}

/// Where each of `slices` starts.
pub(super) fn starts_of<T>(slices: &[&[T]]) -> Vec<*const T> {
    slices.iter().map(|slice| slice.as_ptr()).collect()
}
