//! Getters that return their answers.

use super::Gl;
use super::support::convert::text_in;
use super::support::{Flags, Group, Value};
use std::{ffi::c_char, mem::MaybeUninit, slice};

/// More numbers than any name gives that is no list. A matrix of doubles as bytes is the most.
const ROOM: usize = 128;

/// What a getter can return of the `N`s that the driver writes: the first as a number, a `bool` or
/// a constant; the first few as an array of such; or all as a `Vec`.
///
/// What the driver does not write, as after an error, is zero, or not in the `Vec`.
///
/// # Example
/// ```no_run
/// # use gpu_bindings::gl::{self, *};
/// # unsafe fn example(gl: &Gl) { unsafe {
/// let largest: i32 = gl.get_integer(GetPName::MAX_TEXTURE_SIZE);
/// let [x, y, width, height]: [i32; 4] = gl.get_integer(GetPName::VIEWPORT);
/// let formats: Vec<InternalFormat> = gl.get_integer(GetPName::COMPRESSED_TEXTURE_FORMATS);
/// # } }
/// ```
///
/// # Panics
/// A getter panics if the name is no member of its type, as nothing then tells how much the driver
/// would write. The form with a pointer takes any name.
pub trait Answer<N: Number>: Sized {
    /// How many numbers it is made from, unless that is all.
    #[doc(hidden)]
    const LEN: Option<usize>;
    #[doc(hidden)]
    fn of(numbers: &[N]) -> Self;
}

/// One value of an [`Answer`].
pub trait Item<N> {
    #[doc(hidden)]
    fn of(number: N) -> Self;
}

/// A type in which the driver answers.
pub trait Number: sealed::Sealed + Copy + Default + PartialEq {
    #[doc(hidden)]
    const ONE: Self;
    #[doc(hidden)]
    fn as_len(self) -> usize;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl sealed::Sealed for $number {}

        impl Number for $number {
            const ONE: Self = 1 as _;

            #[inline]
            fn as_len(self) -> usize {
                (self as i64).clamp(0, i32::MAX.into()) as usize
            }
        }
    )*};
}

numbers!(u8, i32, u32, i64, u64, f32, f64);

macro_rules! items {
    ($([$($generics:tt)*] $item:ty: |$number:ident: $from:ty| $value:expr;)*) => {$(
        impl<$($generics)*> Item<$from> for $item {
            #[inline]
            fn of($number: $from) -> Self {
                $value
            }
        }

        impl<$($generics)*> Answer<$from> for $item {
            const LEN: Option<usize> = Some(1);

            #[inline]
            fn of(numbers: &[$from]) -> Self {
                Item::of(numbers[0])
            }
        }
    )*};
}

items! {
    [] u8: |it: u8| it;
    [] bool: |it: u8| it != 0;
    [] i32: |it: i32| it;
    [] u32: |it: i32| it.cast_unsigned();
    [] bool: |it: i32| it != 0;
    [G: Group<Raw = u32>] Value<G>: |it: i32| Self(it.cast_unsigned());
    [G: Group<Raw = u32>] Flags<G>: |it: i32| Self(it.cast_unsigned());
    [] u32: |it: u32| it;
    [] bool: |it: u32| it != 0;
    [] i64: |it: i64| it;
    [] u64: |it: u64| it;
    [] f32: |it: f32| it;
    [] f64: |it: f64| it;
}

impl<N: Number, I: Item<N>, const LEN: usize> Answer<N> for [I; LEN] {
    const LEN: Option<usize> = Some(LEN);

    #[inline]
    fn of(numbers: &[N]) -> Self {
        std::array::from_fn(|index| I::of(numbers[index]))
    }
}

impl<N: Number, I: Item<N>> Answer<N> for Vec<I> {
    const LEN: Option<usize> = None;

    fn of(numbers: &[N]) -> Self {
        numbers.iter().map(|&number| I::of(number)).collect()
    }
}

/// Has `call` write a few numbers. It gets how many have room, and where.
#[inline]
pub(super) fn ask<N: Number, A: Answer<N>>(mut call: impl FnMut(usize, *mut N)) -> A {
    let Some(len @ ..=ROOM) = A::LEN else { return ask_on_heap(ROOM, &mut call) };
    let mut room = [MaybeUninit::<N>::uninit(); ROOM];
    room[..len].fill(MaybeUninit::new(N::default()));
    call(ROOM, room.as_mut_ptr().cast());
    // SAFETY: those were zero, and a driver writes only numbers.
    A::of(unsafe { slice::from_raw_parts(room.as_ptr().cast(), len) })
}

/// The same for what `name` asks, which may be a list.
///
/// # Safety
/// The context of `gl` is current.
#[inline]
#[track_caller]
pub(super) unsafe fn ask_for<G: Group<Raw = u32>, N: Number, A: Answer<N>>(
    gl: &Gl,
    name: Value<G>,
    mut call: impl FnMut(Value<G>, usize, *mut N),
) -> A {
    assert!(name.name().is_some(), "{name} is no {}: ask for it with a pointer", G::NAME);
    let Some(&(_, counter, times)) = G::LISTS.iter().find(|list| list.0 == name.0) else {
        return ask(|room, numbers| call(name, room, numbers));
    };
    let len = if size_of::<N>() == 1 {
        // A byte cannot hold the length, and a driver may give each item as its bytes.
        // SAFETY: the caller's promise; a length is one number.
        ask::<i32, i32>(|_, len| unsafe { gl.table.glGetIntegerv(counter, len) }).as_len() * 4
    } else {
        let mut len = [N::default(); ROOM];
        call(Value(counter), ROOM, len.as_mut_ptr());
        len[0].as_len()
    };
    ask_on_heap(len * usize::from(times) + ROOM, &mut |room, numbers| call(name, room, numbers))
}

fn ask_on_heap<N: Number, A: Answer<N>>(room: usize, call: &mut dyn FnMut(usize, *mut N)) -> A {
    let mut over = |filler| {
        let mut numbers = vec![filler; room.max(A::LEN.unwrap_or(0))];
        call(numbers.len(), numbers.as_mut_ptr());
        numbers
    };
    let mut numbers = over(N::default());
    if A::LEN.is_none() {
        // No getter says how many it wrote. The last may be like one filler, but not like both.
        let end = |numbers: &[N], filler| numbers.iter().rposition(|&it| it != filler);
        let last = end(&numbers, N::default()).max(end(&over(N::ONE), N::ONE));
        numbers.truncate(last.map_or(0, |last| last + 1));
    }
    A::of(&numbers)
}

/// Gives `call` more and more room, until it leaves some. It says how much it has filled.
#[inline]
pub(super) fn grow<N: Copy + Default>(mut call: impl FnMut(usize, *mut i32, *mut N)) -> Vec<N> {
    let mut items = vec![N::default(); 2 * ROOM];
    loop {
        let mut filled = 0;
        call(items.len(), &mut filled, items.as_mut_ptr());
        // Text is followed by a NUL that is not counted.
        if filled.as_len() + 1 < items.len() {
            items.truncate(filled.as_len());
            return items;
        }
        items.resize(items.len() * 4, N::default());
    }
}

#[inline]
pub(super) fn grow_text(mut call: impl FnMut(usize, *mut i32, *mut c_char)) -> String {
    text_in(&grow::<u8>(|room, filled, bytes| call(room, filled, bytes.cast())))
}
