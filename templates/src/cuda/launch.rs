//! Launching kernels.

use super::sys::Command;
use super::{Access, Argument, Error, Function, KernelArg, Result, Stream, Work, driver};
use std::{ffi::c_void, ptr};

/// With up to this many arguments, a launch needs no heap.
const MOST_ON_STACK: usize = 63;

/// The threads of a launch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grid {
    /// How many blocks there are, in x, y and z.
    pub blocks: [u32; 3],
    /// How many threads each block has, in x, y and z.
    pub threads: [u32; 3],
    /// Each block's dynamic shared memory.
    pub shared_bytes: u32,
}

impl Grid {
    /// `blocks` of `threads`, with no dynamic shared memory.
    #[inline]
    pub const fn new(blocks: [u32; 3], threads: [u32; 3]) -> Self {
        Self { blocks, threads, shared_bytes: 0 }
    }

    /// Enough blocks of `threads`, in a row, to have a thread for each of `len` elements.
    ///
    /// # Panics
    /// If `threads` is zero.
    #[inline]
    pub fn covering(len: usize, threads: u32) -> Self {
        // The driver refuses the largest number, as it would a larger one.
        let blocks = u32::try_from(len.div_ceil(threads as usize)).unwrap_or(u32::MAX);
        Self::new([blocks, 1, 1], [threads, 1, 1])
    }
}

impl Stream {
    /// Enqueues a kernel: `stream.launch(&saxpy, grid, &[&2.0f32, &x, &y, &x.len()])`. A grid with
    /// no blocks does nothing.
    ///
    /// It runs after the copies and fills of its buffers, on whichever stream those are. From CUDA
    /// 12.4 on, a wrong number of arguments, or one of the wrong size, is an error.
    ///
    /// # Safety
    /// `args` are those that the kernel takes, and it stays within their bounds. Any other memory
    /// that it reaches lives until it has ended, as a buffer of the stream's context does whose
    /// address came from [`as_raw`](super::Buffer::as_raw). No kernel on another stream writes what it
    /// uses, or uses what it writes, meanwhile. It touches no host memory that Rust code is using, and
    /// a GL mapping only on the stream that mapped it. In a capture, this holds for every replay.
    #[doc(alias = "cuLaunchKernel")]
    #[inline]
    pub unsafe fn launch(
        &self,
        function: &Function,
        grid: Grid,
        args: &[&dyn KernelArg],
    ) -> Result<()> {
        let Grid { blocks: [x, y, z], threads: [tx, ty, tz], shared_bytes: shared } = grid;
        // SAFETY: the caller's promise. The driver copies the values before it returns.
        self.launch_by(Command::cuLaunchKernel, function, grid, args, &|work, params| unsafe {
            let (raw, on, extra) = (function.0.peek().cast(), work.stream(), ptr::null_mut());
            driver!(work.scope, cuLaunchKernel(raw, x, y, z, tx, ty, tz, shared, on, params, extra))
        })
    }

    /// All of a launch but the call, which gets the arguments' addresses.
    #[inline]
    pub(super) fn launch_by(
        &self,
        command: Command,
        function: &Function,
        grid: Grid,
        args: &[&dyn KernelArg],
        call: &dyn Fn(&Work, *mut *mut c_void) -> Result<()>,
    ) -> Result<()> {
        let work = self.timeline().begin(command)?;
        // A null after the last address makes the driver refuse a kernel that takes more.
        let (mut on_stack, mut on_heap);
        let (addresses, sizes): (&mut [*mut c_void], &mut [usize]) = if args.len() <= MOST_ON_STACK
        {
            on_stack = ([ptr::null_mut(); MOST_ON_STACK + 1], [0; MOST_ON_STACK]);
            (&mut on_stack.0, &mut on_stack.1[..args.len()])
        } else {
            on_heap = (vec![ptr::null_mut(); args.len() + 1], vec![0; args.len()]);
            (&mut on_heap.0, &mut on_heap.1)
        };
        for index in 0..args.len() {
            let Argument { size, address, memory, object } = args[index].argument();
            (sizes[index], addresses[index]) = (size, address.cast_mut());
            if let Some(span) = memory {
                work.touch(span, Access::Kernel).map_err(|error| {
                    error.about(&format!("`args[{index}]` of {}", function.describe()))
                })?;
            }
            if let Some(object) = object {
                work.keep(object);
            }
        }
        work.keep(&function.0);

        let (known, mut is_new) = (&function.signature().sizes, false);
        if let Some(expected) = known.get() {
            function.check_sizes(command, expected, sizes)?;
        } else if let Some(first) = function.param_sizes(&work.scope, sizes.len()) {
            if first != sizes {
                let all = function.param_sizes(&work.scope, usize::MAX);
                function.check_sizes(command, &all.unwrap_or(first), sizes)?;
            }
            is_new = true;
        }
        let Grid { blocks: blocks @ [x, y, z], threads, shared_bytes } = grid;
        if x == 0 || y == 0 || z == 0 {
            return Ok(());
        }
        let Err(error) = call(&work, addresses.as_mut_ptr()) else {
            if is_new {
                let _ = known.set(sizes.to_vec());
            }
            return Ok(());
        };
        if is_new
            && error.code() == Some(Error::INVALID_VALUE)
            && let Some(all) = function.param_sizes(&work.scope, usize::MAX)
        {
            function.check_sizes(command, &all, sizes)?;
        }
        Err(error.about(&format!(
            "{}, in {blocks:?} blocks of {threads:?} threads with {shared_bytes} shared bytes",
            function.describe()
        )))
    }
}
