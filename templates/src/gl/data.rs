//! Arguments that are not plain values: constants as numbers, and pointers that may be offsets.

use super::support::{Element, Group, Value};
use std::{ffi::c_void, marker::PhantomData, ptr};

/// What a command reads: the host's memory or, while a buffer is bound for that, an offset into it.
#[derive(Clone, Copy)]
pub struct Source<'a>(*const c_void, PhantomData<&'a [u8]>);

impl<'a> Source<'a> {
    /// No data: C's null.
    pub const NONE: Self = Self::offset(0);

    /// So many bytes into the bound buffer.
    #[inline]
    pub const fn offset(bytes: usize) -> Self {
        Self(ptr::without_provenance(bytes), PhantomData)
    }

    /// The host's memory. The command reads as much of it as its other arguments say.
    #[inline]
    pub const fn slice<T: Element>(data: &'a [T]) -> Self {
        Self(data.as_ptr().cast(), PhantomData)
    }

    /// The pointer that C gets.
    #[inline]
    pub const fn as_raw(self) -> *const c_void {
        self.0
    }
}

/// Where a command writes: the host's memory or, while a buffer is bound for that, an offset into it.
pub struct Sink<'a>(*mut c_void, PhantomData<&'a mut [u8]>);

impl<'a> Sink<'a> {
    /// So many bytes into the bound buffer.
    #[inline]
    pub const fn offset(bytes: usize) -> Self {
        Self(ptr::without_provenance_mut(bytes), PhantomData)
    }

    /// The host's memory. The command writes as much of it as its other arguments say.
    #[inline]
    pub const fn slice<T: Element>(data: &'a mut [T]) -> Self {
        Self(data.as_mut_ptr().cast(), PhantomData)
    }

    /// The pointer that C gets.
    #[inline]
    pub const fn as_raw(&self) -> *mut c_void {
        self.0
    }
}

/// What `tex_parameteri` and its kin take: a number, a `bool`, or a constant such as
/// `TextureWrapMode::REPEAT`.
pub trait Parameter: Copy {
    /// The number that C gets.
    fn as_raw(self) -> i32;
}

impl Parameter for i32 {
    #[inline]
    fn as_raw(self) -> i32 {
        self
    }
}

impl Parameter for bool {
    #[inline]
    fn as_raw(self) -> i32 {
        self.into()
    }
}

impl<G: Group<Raw = u32>> Parameter for Value<G> {
    #[inline]
    fn as_raw(self) -> i32 {
        self.as_i32()
    }
}
