//! Parts of buffers.

use super::sys::{self, Command};
use super::{Buffer, BufferCreateType, Element, MemFlags, Result, enter, invalid, plain_flags};
use super::{Error, failure, key_of};
use std::ops::Range;

impl<T: Element> Buffer<T> {
    /// The elements in `range`, as a buffer that shares this one's memory and keeps it alive.
    /// Empty `flags` are inherited.
    ///
    /// # Errors
    /// Among others, if the start is not at a multiple of a device's `mem_base_addr_align` bits.
    #[doc(alias = "clCreateSubBuffer")]
    pub fn sub_buffer(&self, flags: MemFlags, range: Range<usize>) -> Result<Self> {
        let call = enter(Command::clCreateSubBuffer, &[self])?;
        plain_flags(call.command, flags)?;
        // NVIDIA's driver does not check it.
        if self.place().0 != key_of(self.as_raw()) {
            let explanation = "it is a sub-buffer itself";
            return Err(failure(call.command, Error::INVALID_MEM_OBJECT).explained(explanation));
        }
        let len = self.len()?;
        if range.start > range.end || range.end > len {
            return Err(invalid(
                call.command,
                format!("{range:?} is not a range of {len} elements"),
            ));
        }
        let part = (flags.as_raw(), call.bytes::<T>(range.start)?, call.bytes::<T>(range.len())?);
        self.part(part, &|(flags, origin, size)| {
            let (flags, region) =
                (MemFlags::from_raw(flags), sys::cl_buffer_region { origin, size });
            // SAFETY: a region is what this type of creation takes.
            unsafe {
                self.create_sub_buffer(flags, BufferCreateType::REGION, (&raw const region).cast())
            }
        })
    }
}
