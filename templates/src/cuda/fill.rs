//! Setting every element of a buffer.

use super::sys::Command;
use super::{Access, Buffer, Element, Result, Span, Stream, Work, bytes_of, driver};

impl<T: Element> Buffer<T> {
    /// Waits for the streams that have used it, then sets each element to `value`. Whatever uses it
    /// next, on any stream, finds that.
    #[doc(alias = "cuMemsetD32")]
    pub fn fill(&self, value: T) -> Result<()> {
        self.span.fill(bytes_of(&[value]))
    }
}

impl Stream {
    /// Enqueues setting each element of `buffer`, which is in the stream's context, to `value`.
    #[doc(alias = "cuMemsetD32Async")]
    pub fn fill<T: Element>(&self, buffer: &Buffer<T>, value: T) -> Result<()> {
        let work = self.timeline().begin(Command::cuMemsetD8Async)?;
        work.touch_own("buffer", &buffer.span, Access::Write)?;
        work.fill(&buffer.span, bytes_of(&[value]))
    }
}

impl Span {
    #[inline]
    pub(super) fn fill(&self, pattern: &[u8]) -> Result<()> {
        self.change(Command::cuMemsetD8Async, &|work| work.fill(self, pattern))
    }
}

impl Work<'_> {
    /// Repeats `pattern` over `span`, which has been touched and holds a whole number of them.
    pub(super) fn fill(&self, span: &Span, pattern: &[u8]) -> Result<()> {
        let Span { address, size, .. } = *span;
        if size == 0 {
            return Ok(());
        }
        let fits = |width: usize| (address as usize | pattern.len()).is_multiple_of(width);
        for width in [1, 2, 4] {
            if fits(width) && pattern[width..] == pattern[..pattern.len() - width] {
                return self.set(address, &pattern[..width], size / width);
            }
        }
        // The driver has no wider units. One element is set a unit at a time, and then doubled.
        let width = if fits(4) { 4 } else { 1 };
        let mut filled = 0;
        while filled < pattern.len() {
            self.set(address + filled as u64, &pattern[filled..filled + width], 1)?;
            filled += width;
        }
        while filled < size {
            let (to, more) = (address + filled as u64, filled.min(size - filled));
            // SAFETY: the ranges are in the span, one after the other.
            unsafe { driver!(self.scope, cuMemcpyDtoDAsync(to, address, more, self.stream())) }?;
            filled += more;
        }
        Ok(())
    }

    fn set(&self, address: u64, unit: &[u8], count: usize) -> Result<()> {
        let (scope, stream) = (&self.scope, self.stream());
        // SAFETY: `fill` stays within its span, and aligns the units.
        unsafe {
            match *unit {
                [a, b, c, d] => {
                    let value = u32::from_ne_bytes([a, b, c, d]);
                    driver!(scope, cuMemsetD32Async(address, value, count, stream))
                }
                [a, b] => {
                    let value = u16::from_ne_bytes([a, b]);
                    driver!(scope, cuMemsetD16Async(address, value, count, stream))
                }
                _ => driver!(scope, cuMemsetD8Async(address, unit[0], count, stream)),
            }
        }
    }
}
