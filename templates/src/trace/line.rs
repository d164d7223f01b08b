//! The text of a call. All reading of the caller's memory is here.

use super::super::{flags, group::name_of};
use super::signature::{Api, Count, Form, Item, Names, Shown, Signature};
use std::fmt::{self, Display, Formatter};
use std::time::Duration;

const MOST_ITEMS: usize = 4;
const MOST_BYTES: usize = 60;
/// Below this, many constants that have nothing in common share each value.
const DISTINCT: i64 = 0x200;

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

    /// `name(parameter: value, …)`
    pub fn head(self) -> String {
        written(|f| {
            write!(f, "{}(", self.signature.0)?;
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
            let codes = self
                .api
                .error_query
                .map_or(Shown::Is(Form::Uint), |it| self.api.commands[it.slot].2);
            errors.iter().try_for_each(|code| {
                f.write_str(", failed with ")?;
                self.value(f, codes, Place::of(code))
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
                Shown::Reads(Item(form, size), count) => {
                    let len = match count {
                        Count::Fixed(len) => len,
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
        let name = |names: &Names| {
            let others = self.api.values.iter().filter(|_| number >= DISTINCT);
            [names].iter().chain(others).find_map(|it| name_of(it.members, number))
        };
        match form {
            Form::NamedInt(names) | Form::NamedUint(names) if names.is_flags => {
                flags::print(number, names.members, names.fields, f)
            }
            Form::NamedInt(names) | Form::NamedUint(names) if name(names).is_some() => {
                f.write_str(name(names).unwrap_or_default())
            }
            Form::Int | Form::NamedInt(_) => write!(f, "{number}"),
            Form::Uint | Form::NamedUint(_) => write!(f, "{}", number.cast_unsigned()),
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
    // SAFETY: the caller's promise.
    let bytes = (0..len.unwrap_or(usize::MAX)).map(|index| unsafe { start.add(index).read() });
    let bytes = Vec::from_iter(bytes.take_while(|byte| *byte != 0).take(MOST_BYTES + 1));
    let text = String::from_utf8_lossy(&bytes);
    match text.char_indices().next_back().filter(|_| bytes.len() > MOST_BYTES) {
        Some((last, _)) => write!(f, "{:?}…", &text[..last]),
        None => write!(f, "{text:?}"),
    }
}
