//! What a kernel takes, as far as the driver tells.

use super::sys::{self, Command};
use super::{CallError, Error, Function, Known, Result, Scope, Signature, driver, invalid};
use std::sync::Arc;

impl Function {
    #[inline]
    pub(super) fn signature(&self) -> &Signature {
        let Known::Function(signature) = &self.0.0.known else { unreachable!("it is a function") };
        signature.get_or_init(|| Arc::new(Signature::new(String::new())))
    }

    /// The sizes of up to `most` parameters; `None` if the driver does not tell.
    ///
    /// Only a failure tells that there are no more, and `compute-sanitizer` reports each. So a launch
    /// asks for as many as it has arguments, and leaves it to the driver to miss any others.
    #[cold]
    #[inline]
    pub(super) fn param_sizes(&self, scope: &Scope, most: usize) -> Option<Vec<usize>> {
        let (raw, mut sizes): (sys::CUfunction, _) = (self.as_raw(), Vec::new());
        scope.table(Command::cuFuncGetParamInfo).ok()?;
        while sizes.len() < most {
            let (index, mut offset, mut size) = (sizes.len(), 0, 0);
            // SAFETY: it writes two numbers.
            match unsafe { driver!(scope, cuFuncGetParamInfo(raw, index, &mut offset, &mut size)) }
            {
                Ok(()) => sizes.push(size),
                Err(error) if error.code() == Some(Error::INVALID_VALUE) => break,
                Err(_) => return None,
            }
        }
        Some(sizes)
    }

    /// Checks the size of each argument against `expected`.
    #[inline]
    pub(super) fn check_sizes(
        &self,
        command: Command,
        expected: &[usize],
        found: &[usize],
    ) -> Result<()> {
        if expected == found { Ok(()) } else { Err(self.mismatch(command, expected, found)) }
    }

    #[cold]
    #[inline]
    fn mismatch(&self, command: Command, expected: &[usize], found: &[usize]) -> CallError {
        let mut problem = format!("{} arguments, but got {}", expected.len(), found.len());
        if expected.len() == found.len() {
            let mut index = 0;
            while expected[index] == found[index] {
                index += 1;
            }
            let (expected, found) = (expected[index], found[index]);
            problem = format!("{expected} bytes as `args[{index}]`, but got {found}");
        }
        invalid(command, format!("{} takes {problem}", self.describe()))
    }

    /// How errors name it.
    #[cold]
    #[inline]
    pub(super) fn describe(&self) -> String {
        match &self.signature().name {
            name if !name.is_empty() => format!("the kernel `{name}`"),
            _ => self.name().map_or("the kernel".to_owned(), |name| format!("the kernel `{name}`")),
        }
    }
}
