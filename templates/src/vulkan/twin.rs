//! What all structs and unions have in common, and what their generated methods call.

use super::support::convert;
use std::{fmt, ptr};

/// A struct or union that has the layout of one in `sys`.
///
/// # Safety
/// It has, and zero is a value of each of its fields.
pub unsafe trait Twin: Copy {
    /// That one.
    type Raw: Copy;

    /// As it is in C.
    #[inline]
    fn as_raw(&self) -> &Self::Raw {
        // SAFETY: the two have one layout.
        unsafe { &*ptr::from_ref(self).cast() }
    }

    /// From C's.
    ///
    /// # Safety
    /// Each `sType` in it is right, and each chain is valid for the lifetime of the result.
    #[inline]
    unsafe fn from_raw(raw: Self::Raw) -> Self {
        // SAFETY: the two have one layout; the rest is the caller's promise.
        unsafe { *ptr::from_ref(&raw).cast() }
    }
}

/// # Safety
/// No tag and no link is written through it.
#[inline]
pub(super) unsafe fn raw_mut<T: Twin>(twin: &mut T) -> &mut T::Raw {
    // SAFETY: the two have one layout.
    unsafe { &mut *ptr::from_mut(twin).cast() }
}

/// Its tags are still to be set.
#[inline]
pub(super) fn zeroed<T: Twin>() -> T {
    // SAFETY: the trait's promise.
    unsafe { std::mem::zeroed() }
}

/// `names` has that of the struct, then one for each of `values`.
#[inline]
pub(super) fn debug(
    f: &mut fmt::Formatter<'_>,
    names: &str,
    values: &[&dyn fmt::Debug],
) -> fmt::Result {
    let mut names = names.split(' ');
    let mut all = f.debug_struct(names.next().unwrap_or_default());
    for value in values {
        all.field(names.next().unwrap_or_default(), value);
    }
    if values.is_empty() { all.finish_non_exhaustive() } else { all.finish() }
}

/// The first `len` of `items`, or all.
#[inline]
pub(super) fn first<T>(items: &[T], len: usize) -> &[T] {
    items.get(..len).unwrap_or(items)
}

/// Checks the length of `name`, if `count` is bound by another array.
#[inline]
#[track_caller]
pub(super) fn check_count(name: &str, len: usize, count: usize, is_bound: bool) {
    assert!(
        !is_bound || len == count,
        "`{name}` is for {len} items, and what shares its count for {count}"
    );
}

/// The count once an array that may be left out has `len` items. An empty one is left out, so takes
/// the count away only if that was its own.
#[inline]
#[track_caller]
pub(super) fn recount<N: TryFrom<usize>>(
    name: &str,
    len: usize,
    count: usize,
    is_bound: bool,
    is_input: bool,
    was_set: bool,
) -> N {
    if len == 0 && (is_bound || !was_set) {
        return convert::count(count);
    }
    check_count(name, len, count, is_bound || is_input && !was_set && count != 0);
    convert::count(len)
}
