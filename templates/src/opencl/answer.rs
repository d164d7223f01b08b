//! Reading the answer to a `clGet*Info` query.
//!
//! The driver always writes into zeroed memory, and the size that it reports is always checked.

use super::support::convert::{text_at, text_in};
use super::support::{Flags, Group, Value};
use super::sys::{self, Command};
use super::{Call, CallError, ErrorKind, Result, invalid, refusal};
use std::ffi::{c_char, c_void};
use std::{fmt::Debug, mem::MaybeUninit, ptr};

/// Calls the driver with the room, the place for the answer, and the place for its size.
pub(crate) trait Ask: Fn(usize, *mut c_void, *mut usize) -> sys::cl_int {}

impl<F: Fn(usize, *mut c_void, *mut usize) -> sys::cl_int> Ask for F {}

/// The Rust type of a whole answer.
pub(crate) trait Answer: Sized + Debug {
    /// # Safety
    /// The answer to `query` is of this type, and `ask` writes no more than it has room for.
    unsafe fn read(call: &Call, query: u32, ask: impl Ask) -> Result<Self>;

    #[inline]
    fn into_text(self) -> String {
        format!("{self:?}")
    }
}

/// One value in an answer.
pub(crate) trait Item: Sized + Debug {
    /// What the driver writes.
    type Raw: Data;

    /// A value of our own: a handle is counted, and a null one is `None`.
    ///
    /// # Safety
    /// `raw` is a driver's answer, of this type.
    unsafe fn admit(raw: Self::Raw) -> Result<Option<Self>>;

    #[inline]
    fn text(&self) -> String {
        format!("{self:?}")
    }
}

/// An item that owns nothing.
///
/// # Safety
/// It is laid out as in C, and any bytes are a value of it.
pub(crate) unsafe trait Data: Copy + Debug {
    /// For an integer, whether it is signed. A driver may answer with a narrower one.
    const SIGNED: Option<bool> = None;

    #[inline]
    fn text(&self) -> String {
        format!("{self:?}")
    }
}

impl<T: Data> Item for T {
    type Raw = T;

    #[inline]
    unsafe fn admit(raw: T) -> Result<Option<T>> {
        Ok(Some(raw))
    }

    #[inline]
    fn text(&self) -> String {
        Data::text(self)
    }
}

macro_rules! data {
    ($([$($generics:tt)*] $data:ty = $signed:expr;)*) => {$(
        // SAFETY: it is made of integers or addresses alone.
        unsafe impl<$($generics)*> Data for $data {
            const SIGNED: Option<bool> = $signed;
        }
    )*};
}

data! {
    [] u8 = Some(false);
    [] u16 = Some(false);
    [] u32 = Some(false);
    [] u64 = Some(false);
    [] usize = Some(false);
    [] i8 = Some(true);
    [] i16 = Some(true);
    [] i32 = Some(true);
    [] i64 = Some(true);
    [] isize = Some(true);
    [] f32 = None;
    [] f64 = None;
    [T] *mut T = None;
    [T] *const T = None;
    [G: Group<Raw: Data>] Flags<G> = Some(false);
    [G: Group<Raw: Data>] Value<G> = <G::Raw as Data>::SIGNED;
}

// SAFETY: its items are data.
unsafe impl<T: Data, const N: usize> Data for [T; N] {
    #[inline]
    fn text(&self) -> String {
        list_text(self)
    }
}

impl<T: Item> Answer for T {
    #[inline]
    fn into_text(self) -> String {
        self.text()
    }

    #[inline]
    unsafe fn read(call: &Call, query: u32, ask: impl Ask) -> Result<Self> {
        // SAFETY: the caller's promise.
        match unsafe { Option::read(call, query, ask) } {
            Ok(Some(item)) => Ok(item),
            Ok(None) => Err(null_handle(call.command)),
            Err(error) => Err(error),
        }
    }
}

impl<T: Item> Answer for Option<T> {
    #[inline]
    unsafe fn read(call: &Call, _: u32, ask: impl Ask) -> Result<Self> {
        let (mut item, mut size) = (MaybeUninit::<T::Raw>::zeroed(), 0);
        let room = size_of::<T::Raw>();
        call.check(ask(room, item.as_mut_ptr().cast(), &mut size))?;
        if size != room {
            // That is how a driver says that no device has a GL context.
            if size == 0 {
                return Ok(None);
            }
            // SAFETY: every byte was zeroed or written.
            let bytes = unsafe { std::slice::from_raw_parts_mut(item.as_mut_ptr().cast(), room) };
            widen(call.command, bytes, size, T::Raw::SIGNED)?;
        }
        // SAFETY: any bytes are a raw item, and the rest is the caller's promise.
        unsafe { T::admit(item.assume_init()) }
    }

    #[inline]
    fn into_text(self) -> String {
        self.map_or_else(|| "none".to_owned(), |item| item.text())
    }
}

/// Turns the integer in the first `size` of `bytes` into one that fills them.
#[cold]
fn widen(command: Command, bytes: &mut [u8], size: usize, signed: Option<bool>) -> Result<()> {
    let (Some(signed), true) = (signed, size.is_power_of_two() && size < bytes.len()) else {
        return Err(wrong_size(command, size, "", bytes.len()));
    };
    let top = bytes[if cfg!(target_endian = "big") { 0 } else { size - 1 }];
    bytes[size..].fill(if signed && top >= 0x80 { 0xFF } else { 0 });
    #[cfg(target_endian = "big")]
    bytes.rotate_left(size);
    Ok(())
}

impl Answer for bool {
    #[inline]
    unsafe fn read(call: &Call, query: u32, ask: impl Ask) -> Result<Self> {
        // SAFETY: a `cl_bool` is a `u32`.
        unsafe { u32::read(call, query, ask) }.map(|value| value != 0)
    }
}

impl<T: Item> Answer for Vec<T> {
    unsafe fn read(call: &Call, query: u32, ask: impl Ask) -> Result<Self> {
        let item_size = size_of::<T::Raw>();
        let room = size_of_answer(call, query, item_size, &ask)?;
        let mut raw = Vec::<T::Raw>::new();
        if raw.try_reserve_exact(room / item_size).is_err() {
            return Err(too_large(call.command, room));
        }
        // SAFETY: `raw` has the room, and any bytes are raw items.
        unsafe {
            let size = fill(call, raw.as_mut_ptr().cast(), room, item_size, &ask)?;
            raw.set_len(size / item_size);
        }
        let mut all = Vec::with_capacity(raw.len());
        for item in raw {
            // SAFETY: the caller's promise.
            let Some(item) = unsafe { T::admit(item) }? else {
                return Err(null_handle(call.command));
            };
            all.push(item);
        }
        Ok(all)
    }

    #[inline]
    fn into_text(self) -> String {
        list_text(&self)
    }
}

fn size_of_answer(call: &Call, query: u32, item_size: usize, ask: &dyn Ask) -> Result<usize> {
    if call.command == Command::clGetProgramInfo && query == sys::CL_PROGRAM_BINARIES {
        let explanation = "this query writes through pointers: use `binaries`".to_owned();
        return Err(invalid(call.command, explanation));
    }
    let mut size = 0;
    call.check(ask(0, ptr::null_mut(), &mut size))?;
    if size % item_size != 0 {
        return Err(wrong_size(call.command, size, "a multiple of ", item_size));
    }
    Ok(size)
}

/// Returns how many bytes the answer has, which may be fewer than when it was measured.
///
/// # Safety
/// `target` has `room` bytes.
unsafe fn fill(
    call: &Call,
    target: *mut u8,
    room: usize,
    item_size: usize,
    ask: &dyn Ask,
) -> Result<usize> {
    let mut size = 0;
    if room > 0 {
        // SAFETY: the caller's promise.
        unsafe { target.write_bytes(0, room) };
        call.check(ask(room, target.cast(), &mut size))?;
    }
    if size > room || size % item_size != 0 {
        Err(wrong_size(call.command, size, "", room))
    } else {
        Ok(size)
    }
}

impl Answer for String {
    #[inline]
    unsafe fn read(call: &Call, query: u32, ask: impl Ask) -> Result<Self> {
        // Most strings are short, and take one call this way.
        let (mut short, mut size) = ([0; 128], 0);
        if ask(short.len(), short.as_mut_ptr().cast(), &mut size) == 0 && size <= short.len() {
            return Ok(text_in(&short[..size]));
        }
        // SAFETY: the caller's promise.
        unsafe { Vec::read(call, query, ask) }.map(|bytes: Vec<u8>| text_in(&bytes))
    }

    #[inline]
    fn into_text(self) -> String {
        self
    }
}

impl Answer for Vec<String> {
    unsafe fn read(call: &Call, query: u32, ask: impl Ask) -> Result<Self> {
        // SAFETY: the answer is pointers to strings that the driver keeps.
        unsafe {
            Ok(Vec::<*const c_char>::read(call, query, ask)?
                .into_iter()
                .map(|text| text_at(text))
                .collect())
        }
    }

    #[inline]
    fn into_text(self) -> String {
        self.join(" ")
    }
}

/// Items as clinfo prints a list.
fn list_text<T: Item>(items: &[T]) -> String {
    items.iter().map(T::text).collect::<Vec<_>>().join(" ")
}

pub(super) fn show<A: Answer>(answer: Result<A>) -> Result<String> {
    answer.map(A::into_text)
}

#[cold]
fn wrong_size(command: Command, size: usize, how: &str, expected: usize) -> CallError {
    refusal(
        command,
        ErrorKind::BadAnswer,
        format!("the answer has {size} bytes, not {how}{expected}"),
    )
}

#[cold]
fn too_large(command: Command, size: usize) -> CallError {
    refusal(command, ErrorKind::BadAnswer, format!("the host has no memory for {size} bytes"))
}

#[cold]
fn null_handle(command: Command) -> CallError {
    refusal(command, ErrorKind::BadAnswer, "the answer is empty, or a null handle".to_owned())
}
