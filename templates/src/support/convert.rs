//! Rust's slices and strings to C's pointers and counts, and back.

use std::ffi::{CStr, CString, NulError, c_char};
use std::ptr;

/// Where `items` start; null if there are none, as drivers want beside a count of zero.
#[inline]
pub(crate) fn start<T, C>(items: &[T]) -> *mut C {
    if items.is_empty() { ptr::null_mut() } else { items.as_ptr().cast_mut().cast() }
}

/// As [`start`], for the driver to write to.
#[inline]
pub(crate) fn start_mut<T, C>(items: &mut [T]) -> *mut C {
    if items.is_empty() { ptr::null_mut() } else { items.as_mut_ptr().cast() }
}

/// The address of `item`, or null.
#[inline]
pub(crate) fn address<T, C>(item: Option<&T>) -> *mut C {
    match item {
        Some(item) => ptr::from_ref(item).cast_mut().cast(),
        None => ptr::null_mut(),
    }
}

/// As [`address`], for the driver to write to.
#[inline]
pub(crate) fn address_mut<T, C>(item: Option<&mut T>) -> *mut C {
    match item {
        Some(item) => ptr::from_mut(item).cast(),
        None => ptr::null_mut(),
    }
}

/// `len` as the C type of a count.
///
/// # Panics
/// If it does not fit: cut short, it would silently drop the rest.
#[inline]
#[track_caller]
pub(crate) fn count<C: TryFrom<usize>>(len: usize) -> C {
    match C::try_from(len) {
        Ok(count) => count,
        Err(_) => panic!("a length of {len} is too large for the driver"),
    }
}

/// A string with a NUL after it, or no string.
pub(crate) struct CText(Option<CString>);

impl CText {
    pub(crate) const NULL: Self = Self(None);

    #[inline]
    pub(crate) fn new(text: &str) -> Result<Self, NulError> {
        CString::new(text).map(|text| Self(Some(text)))
    }

    #[inline]
    pub(crate) fn as_ptr<C>(&self) -> *const C {
        self.0.as_ref().map_or(ptr::null(), |text| text.as_ptr().cast())
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |text| text.count_bytes())
    }
}

/// An array of pointers to strings, each with a NUL after it.
pub(crate) struct CTexts {
    pointers: Vec<*const c_char>,
    _texts: Vec<CText>,
}

impl CTexts {
    #[inline]
    pub(crate) fn new(list: &[&str]) -> Result<Self, NulError> {
        let mut texts = Vec::new();
        let mut pointers = Vec::new();
        for text in list {
            texts.push(CText::new(text)?);
            pointers.push(texts[pointers.len()].as_ptr());
        }
        Ok(Self { pointers, _texts: texts })
    }

    #[inline]
    pub(crate) fn as_ptr<C>(&self) -> *mut C {
        start(&self.pointers)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.pointers.len()
    }
}

/// `bytes` as text, up to the first NUL.
#[inline]
pub(crate) fn text_in(bytes: &[u8]) -> String {
    // Nearly always it is ASCII with one NUL after it, which one pass without branches can tell.
    if let [text @ .., 0] = bytes {
        let mut high_bits = 0;
        for &byte in text {
            high_bits |= byte | byte.wrapping_sub(1);
        }
        if high_bits < 0x80 {
            // SAFETY: each byte is from 1 to 127.
            return unsafe { str::from_utf8_unchecked(text) }.to_owned();
        }
    }
    any_text_in(bytes)
}

fn any_text_in(bytes: &[u8]) -> String {
    let bytes =
        if let Ok(text) = CStr::from_bytes_until_nul(bytes) { text.to_bytes() } else { bytes };
    String::from_utf8_lossy(bytes).into_owned()
}

/// A copy of the C string at `text`; empty if that is null.
///
/// # Safety
/// `text` is null or points to bytes that end in a NUL.
#[inline]
pub(crate) unsafe fn text_at<C>(text: *const C) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    text_in(unsafe { CStr::from_ptr(text.cast()) }.to_bytes_with_nul())
}

/// A copy of the `len` bytes at `text`, or up to its NUL if `len` is negative.
///
/// # Safety
/// `text` is null or points to such bytes.
#[inline]
pub(crate) unsafe fn counted_text_at<C>(text: *const C, len: impl TryInto<usize>) -> String {
    // SAFETY: the caller's promise.
    unsafe { len.try_into().map_or_else(|_| text_at(text), |len| text_in(slice_at(text, len))) }
}

/// The `len` items at `start`; none if that is null or `len` is negative.
///
/// # Safety
/// Otherwise `start` points to `len` values of `T` that do not change during `'a`.
#[inline]
pub(crate) unsafe fn slice_at<'a, C, T>(start: *const C, len: impl TryInto<usize>) -> &'a [T] {
    match len.try_into() {
        // SAFETY: the caller's promise.
        Ok(len) if !start.is_null() => unsafe { std::slice::from_raw_parts(start.cast(), len) },
        _ => &[],
    }
}

/// `items`, and zeros after them.
#[inline]
pub(crate) fn padded<T: Copy + Default, const N: usize>(items: &[T]) -> [T; N] {
    let mut all = [T::default(); N];
    all[..items.len()].copy_from_slice(items);
    all
}

/// What `lift` makes of each of the driver's values.
pub(crate) fn lift_all<C, T>(raw: Vec<C>, mut lift: impl FnMut(C) -> T) -> Vec<T> {
    // A loop is much less to compile than `collect`.
    let mut all = Vec::with_capacity(raw.len());
    for item in raw {
        all.push(lift(item));
    }
    all
}

/// Asks how many items there are, then for the items. `call` takes room, array and total.
pub(crate) fn count_then_fill<N, T, E>(
    mut call: impl FnMut(N, *mut T, *mut N) -> Result<(), E>,
) -> Result<Vec<T>, E>
where
    N: Copy + Default + TryInto<usize>,
    T: Copy + Default,
{
    let mut total = N::default();
    call(total, ptr::null_mut(), &mut total)?;
    let mut items = vec![T::default(); total.try_into().unwrap_or(0)];
    if !items.is_empty() {
        call(total, items.as_mut_ptr(), &mut total)?;
        items.truncate(total.try_into().unwrap_or(0));
    }
    Ok(items)
}

/// The `major.minor` that `text` begins with.
#[inline]
pub(crate) fn leading_version(text: &str) -> Option<(u32, u32)> {
    let (mut numbers, mut part, mut digits) = ([0u32; 2], 0, 0);
    for &byte in text.as_bytes() {
        match byte {
            b'0'..=b'9' if digits < 9 => {
                (numbers[part], digits) = (numbers[part] * 10 + u32::from(byte - b'0'), digits + 1)
            }
            b'.' if part == 0 && digits > 0 => (part, digits) = (1, 0),
            _ => break,
        }
    }
    if part == 1 && digits > 0 { Some((numbers[0], numbers[1])) } else { None }
}
