//! Which driver has which fault. No other file asks for a driver by name.
//!
//! These are the faults whose guards would cost the other drivers something. The rest of the guards
//! apply to every driver.

#[derive(Clone, Copy)]
pub(super) enum Fault {
    NotThreadSafe,
    /// A flush, or any call that waits, runs the whole queue there and then, whatever its order. It
    /// spins on a user event.
    RunsQueueInCall,
    /// It calls no callback for a compilation, nor for an event that has ended.
    OmitsCallbacks,
    /// It calls none for a build. That is Wine's library, over any driver.
    OmitsBuildCallback,
    /// It takes a word among a build's options for a file to compile.
    CompilesStrayWords,
    /// Asking it to describe parameters breaks a kernel that has none.
    ArgInfoBreaksEmptyKernels,
    /// A linked program's parameters are described only if the linker was asked too.
    LinkerDropsArgInfo,
    /// It crashes unless sub-buffers live as long as their buffer, and are released newest first.
    LosesSubBuffers,
    /// It fills the gaps between sub-buffers with its own, and uses those after the buffer is freed.
    FillsSubBufferGaps,
    /// It crashes on a sub-buffer in a copy of a box or of pixels.
    ShapedCopyOfSubBuffer,
    /// In a copy of a box within one buffer, it sees overlaps that are none.
    ImaginesOverlaps,
    /// It crashes on a copy or a fill of no bytes.
    EmptyRange,
    /// It looks for a queue's device among the context's roots, and crashes on a sub-device.
    ImageOnSubDevice,
}

/// A driver, as the set of its faults.
#[derive(Clone, Copy, Default)]
pub(super) struct Driver(u32);

impl Driver {
    pub(super) fn of_platform(name: &str) -> Self {
        use Fault::*;
        let faults: &[Fault] = match name {
            "Oclgrind" => &[NotThreadSafe, RunsQueueInCall, OmitsCallbacks, CompilesStrayWords],
            "Portable Computing Language" => &[
                LinkerDropsArgInfo,
                LosesSubBuffers,
                FillsSubBufferGaps,
                ShapedCopyOfSubBuffer,
                ImaginesOverlaps,
                ImageOnSubDevice,
            ],
            "NVIDIA CUDA" => &[ArgInfoBreaksEmptyKernels, LosesSubBuffers, EmptyRange],
            _ => &[],
        };
        let of_library = is_wine().then_some(&OmitsBuildCallback);
        Self(faults.iter().chain(of_library).fold(0, |all, &fault| all | 1 << fault as u32))
    }

    #[inline]
    pub(super) fn has(self, fault: Fault) -> bool {
        self.0 & 1 << fault as u32 != 0
    }
}

#[inline]
fn is_wine() -> bool {
    // SAFETY: every Windows process has this library already.
    let system = || unsafe { super::support::library::Library::open("", &["ntdll.dll"], "") };
    cfg!(windows) && system().is_ok_and(|it| !it.address(c"wine_get_version").is_null())
}
