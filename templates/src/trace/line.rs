//! The text of a call. All reading of the caller's memory is here.

use super::super::{flags, group::name_of};
use super::signature::{Api, Count, Form, Item, Shown, Signature};
use std::fmt::{self, Display, Formatter};
use std::time::Duration;

const MOST_ITEMS: usize = 4;
const MOST_BYTES: usize = 60;
/// Below this, many constants that have nothing in common share each value.
const DISTINCT: u64 = 0x200;

/// Where a value is, and its size.
#[derive(Clone, Copy)]
pub(crate) struct Place(pub(super) *const u8, pub(super) usize);

impl Place {
    #[inline(always)]
    pub fn of<T>(value: *const T) -> Self {
        Self(value.cast(), size_of::<T>())
    }

    /// # Safety
    /// It can be read, and is a number or an address.
    pub(super) unsafe fn number(self, form: Form) -> Option<i64> {
        // SAFETY: the caller's promise.
        let bits: u64 = unsafe {
            match self.1 {
                1 => self.0.read().into(),
                2 => self.0.cast::<u16>().read_unaligned().into(),
                4 => self.0.cast::<u32>().read_unaligned().into(),
                8 => self.0.cast::<u64>().read_unaligned(),
                _ => return None,
            }
        };
        let spare = if matches!(form, Form::Int | Form::NamedInt(_)) { 64 - 8 * self.1 } else { 0 };
        Some((bits << spare).cast_signed() >> spare)
    }

    /// Null unless it is as large as a pointer.
    ///
    /// # Safety
    /// As for `number`.
    unsafe fn pointer(self) -> *const u8 {
        if self.1 != size_of::<usize>() {
            return std::ptr::null();
        }
        // SAFETY: the caller's promise.
        unsafe { self.0.cast::<*const u8>().read_unaligned() }
    }
}

/// A call whose arguments are those of its signature, and are as C requires.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub api: &'static Api,
    pub signature: &'static Signature,
    pub arguments: &'a [Place],
}

/// What a closure writes.
struct Written<F>(F);

impl<F: Fn(&mut Formatter<'_>) -> fmt::Result> Display for Written<F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0(f)
    }
}

fn written(write: impl Fn(&mut Formatter<'_>) -> fmt::Result) -> String {
    Written(write).to_string()
}

impl Line<'_> {
    fn params(self) -> impl Iterator<Item = (&'static str, Shown, Place)> {
        self.signature.1.iter().zip(self.arguments).map(|(param, place)| (param.0, param.1, *place))
    }

    /// `parameter: value, …)`
    pub fn arguments(self) -> String {
        written(|f| {
            for (index, (name, shown, place)) in self.params().enumerate() {
                write!(f, "{}{name}: ", if index == 0 { "" } else { ", " })?;
                // SAFETY: it is that argument.
                unsafe { self.value(f, shown, place) }?;
            }
            f.write_str(if self.signature.1.len() < self.arguments.len() { "…)" } else { ")" })
        })
    }

    /// ` = result, what was written, time`
    ///
    /// # Safety
    /// The call has returned `result`.
    pub unsafe fn tail(self, result: Place, time: Duration, errors: &[u32]) -> String {
        // SAFETY: the caller's promise. What `Writes` shows has been written if the call succeeded.
        written(|f| unsafe {
            f.write_str(" = ")?;
            self.value(f, self.signature.2, result)?;
            let has_succeeded = errors.is_empty()
                && match self.signature.2 {
                    Shown::Status(form) => result.number(form) == Some(0),
                    Shown::Is(form) => result.number(form) != Some(0),
                    _ => true,
                };
            for (name, shown, place) in self.params() {
                match shown {
                    Shown::Reports(item) if !place.pointer().is_null() => {
                        f.write_str(", ")?;
                        self.number(f, item.0, Place(place.pointer(), item.1))?;
                    }
                    Shown::Writes(item, count) if has_succeeded && !place.pointer().is_null() => {
                        write!(f, ", *{name}: ")?;
                        match count {
                            Count::Fixed(1) => {
                                self.number(f, item.0, Place(place.pointer(), item.1))
                            }
                            _ => self.value(f, Shown::Reads(item, count), place),
                        }?;
                    }
                    _ => {}
                }
            }
            let micros = time.as_secs_f64() * 1e6;
            write!(f, ", {micros:.*} µs", usize::from(micros < 9.95))?;
            f.write_str(if errors.is_empty() { "" } else { ", " })?;
            f.write_str(&self.failure(errors))
        })
    }

    /// `failed with CODE`, for each that the API's query gave.
    pub fn failure(self, errors: &[u32]) -> String {
        let codes =
            self.api.error_query.map_or(Shown::Is(Form::Uint), |it| self.api.commands[it.slot].2);
        written(|f| {
            errors.iter().enumerate().try_for_each(|(index, code)| {
                f.write_str(if index == 0 { "failed with " } else { " and " })?;
                // SAFETY: it is such a code.
                unsafe { self.value(f, codes, Place::of(code)) }
            })
        })
    }

    /// The argument at `index` as a length, unless it is negative.
    fn length(self, index: usize) -> Option<usize> {
        let Shown::Is(form) = self.signature.1[index].1 else { return Some(0) };
        // SAFETY: it is a number.
        let length = unsafe { self.arguments[index].number(form) }?;
        usize::try_from(length).ok()
    }

    /// # Safety
    /// `shown` describes what is at `place`.
    unsafe fn value(self, f: &mut Formatter<'_>, shown: Shown, place: Place) -> fmt::Result {
        // SAFETY: the caller's promise. Nothing is read behind null, or beyond a length.
        unsafe {
            let at = |place: Place, size: usize, index: usize| {
                Place(place.pointer().add(index * size), size)
            };
            match shown {
                Shown::Unseen => f.write_str(if place.1 == 0 { "void" } else { "…" }),
                Shown::Is(form) | Shown::Status(form) => self.number(f, form, place),
                _ if place.pointer().is_null() => f.write_str("null"),
                Shown::Writes(..) | Shown::Reports(_) => self.number(f, Form::Address, place),
                Shown::Text(length) => {
                    text(f, place.pointer(), length.and_then(|it| self.length(it)))
                }
                Shown::Texts(count, lengths) => {
                    list(f, self.length(count).unwrap_or(0), &|f, index| {
                        let lengths =
                            lengths.filter(|it| !self.arguments[it.0].pointer().is_null());
                        let length = lengths.and_then(|(of, item)| {
                            at(self.arguments[of], item.1, index).number(item.0)
                        });
                        text(
                            f,
                            at(place, size_of::<usize>(), index).pointer(),
                            length.and_then(|it| it.try_into().ok()),
                        )
                    })
                }
                Shown::Reads(_, Count::With(_, other))
                    if self.arguments[other].pointer().is_null() =>
                {
                    self.number(f, Form::Address, place)
                }
                Shown::Reads(Item(form, size), count) => {
                    let len = match count {
                        Count::Fixed(len) => len,
                        Count::With(index, _) => self.length(index).unwrap_or(0),
                        Count::By(index, factor) => {
                            self.length(index).unwrap_or(0).saturating_mul(factor)
                        }
                    };
                    list(f, len, &|f, index| self.number(f, form, at(place, size, index)))
                }
            }
        }
    }

    /// # Safety
    /// As for `Place::number`.
    unsafe fn number(self, f: &mut Formatter<'_>, form: Form, place: Place) -> fmt::Result {
        // SAFETY: the caller's promise.
        let Some(number) = (unsafe { place.number(form) }) else { return f.write_str("…") };
        match form {
            Form::NamedInt(names) | Form::NamedUint(names) if names.is_flags => {
                flags::print(number, names.members, names.fields, f)
            }
            Form::NamedInt(names) | Form::NamedUint(names) => {
                let is_distinct = number.cast_unsigned() >= DISTINCT;
                let plain = match form {
                    Form::NamedUint(_) if is_distinct => format!("{number:#x}"),
                    _ => number.to_string(),
                };
                // In another group, it may be that constant or only its number.
                let elsewhere = || {
                    self.api
                        .values
                        .iter()
                        .filter(|_| is_distinct)
                        .find_map(|it| name_of(it.members, number))
                };
                match name_of(names.members, number) {
                    Some(name) => f.write_str(name),
                    None => f.write_str(
                        &elsewhere().map_or(plain.clone(), |name| format!("{plain} ({name})")),
                    ),
                }
            }
            Form::Int => write!(f, "{number}"),
            Form::Uint => write!(f, "{}", number.cast_unsigned()),
            Form::Float if place.1 == 4 => write!(f, "{:?}", f32::from_bits(number as u32)),
            Form::Float => write!(f, "{:?}", f64::from_bits(number.cast_unsigned())),
            Form::Address if number == 0 => f.write_str("null"),
            Form::Address => write!(f, "{number:#x}"),
        }
    }
}

fn list(
    f: &mut Formatter<'_>,
    len: usize,
    item: &dyn Fn(&mut Formatter<'_>, usize) -> fmt::Result,
) -> fmt::Result {
    f.write_str("[")?;
    for index in 0..len.min(MOST_ITEMS) {
        f.write_str(if index == 0 { "" } else { ", " })?;
        item(f, index)?;
    }
    f.write_str(if len > MOST_ITEMS { ", …]" } else { "]" })
}

/// Quoted, and on one line.
///
/// # Safety
/// `start` is null, or can be read up to a NUL or to `len`.
unsafe fn text(f: &mut Formatter<'_>, start: *const u8, len: Option<usize>) -> fmt::Result {
    if start.is_null() {
        return f.write_str("null");
    }
    // To some commands, that means a string of any length.
    if len == Some(0) {
        return write!(f, "{start:p}");
    }
    // SAFETY: the caller's promise.
    let bytes = (0..len.unwrap_or(usize::MAX)).map(|index| unsafe { start.add(index).read() });
    let bytes = Vec::from_iter(bytes.take_while(|byte| *byte != 0).take(MOST_BYTES + 1));
    let text = String::from_utf8_lossy(&bytes);
    match text.char_indices().next_back().filter(|_| bytes.len() > MOST_BYTES) {
        Some((last, _)) => write!(f, "{:?}…", &text[..last]),
        None => write!(f, "{text:?}"),
    }
}
