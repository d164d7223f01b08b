//! Launches with attributes: cooperative ones, clusters, priorities.

use super::sys::{self, Command};
use super::{AccessProperty, Buffer, ClusterSchedulingPolicy, Function, Grid, KernelArg};
use super::{LaunchAttributeId, LaunchMemSyncDomain, Result, Stream, driver, support::convert};
use std::{fmt, ptr};

/// One way in which a launch differs from a plain one. See [`Stream::launch_with`].
#[derive(Clone, Copy)]
#[repr(transparent)]
#[doc(alias = "CUlaunchAttribute")]
pub struct LaunchAttribute(sys::CUlaunchAttribute);

impl LaunchAttribute {
    /// All blocks run at once, so that the whole grid can synchronise.
    #[doc(alias = "cuLaunchCooperativeKernel")]
    #[inline]
    pub fn cooperative() -> Self {
        Self::new(LaunchAttributeId::COOPERATIVE, |value| value.cooperative = 1)
    }

    /// Blocks run in clusters of this many, in x, y and z, which must divide the grid's.
    #[inline]
    pub fn cluster([x, y, z]: [u32; 3]) -> Self {
        Self::new(LaunchAttributeId::CLUSTER_DIMENSION, |value| {
            (value.clusterDim.x, value.clusterDim.y, value.clusterDim.z) = (x, y, z);
        })
    }

    /// How a cluster's blocks are spread over the device.
    #[inline]
    pub fn cluster_scheduling(policy: ClusterSchedulingPolicy) -> Self {
        Self::new(LaunchAttributeId::CLUSTER_SCHEDULING_POLICY_PREFERENCE, |value| {
            value.clusterSchedulingPolicyPreference = policy.as_raw();
        })
    }

    /// A priority in place of the stream's. Lower numbers go first.
    #[inline]
    pub fn priority(priority: i32) -> Self {
        Self::new(LaunchAttributeId::PRIORITY, |value| value.priority = priority)
    }

    /// It may begin before the stream's last kernel has ended, and so must itself wait for that, with
    /// `griddepcontrol.wait`, before it touches memory.
    #[inline]
    pub fn programmatic_serialization() -> Self {
        Self::new(LaunchAttributeId::PROGRAMMATIC_STREAM_SERIALIZATION, |value| {
            value.programmaticStreamSerializationAllowed = 1;
        })
    }

    /// The domain whose writes its fences wait for.
    #[inline]
    pub fn mem_sync_domain(domain: LaunchMemSyncDomain) -> Self {
        Self::new(LaunchAttributeId::MEM_SYNC_DOMAIN, |value| value.memSyncDomain = domain.as_raw())
    }

    /// Asks the L2 cache to keep this part of `buffer`, from 0 to 1, and to let the rest stream by.
    #[inline]
    pub fn persisting<T>(buffer: &Buffer<T>, part: f32) -> Self {
        Self::new(LaunchAttributeId::ACCESS_POLICY_WINDOW, |value| {
            value.accessPolicyWindow = sys::CUaccessPolicyWindow {
                base_ptr: ptr::without_provenance_mut(buffer.span.address as usize),
                num_bytes: buffer.span.size,
                hitRatio: part,
                hitProp: AccessProperty::PERSISTING.as_raw(),
                missProp: AccessProperty::STREAMING.as_raw(),
            };
        })
    }

    /// Any other attribute, as in C.
    #[inline]
    pub const fn from_raw(raw: sys::CUlaunchAttribute) -> Self {
        Self(raw)
    }

    /// The C struct.
    #[inline]
    pub const fn as_raw(&self) -> sys::CUlaunchAttribute {
        self.0
    }

    fn new(id: LaunchAttributeId, set: impl FnOnce(&mut sys::CUlaunchAttributeValue)) -> Self {
        let mut raw = sys::CUlaunchAttribute { id: id.as_raw(), ..Default::default() };
        set(&mut raw.value);
        Self(raw)
    }
}

impl fmt::Debug for LaunchAttribute {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LaunchAttribute({})", LaunchAttributeId::from_raw(self.0.id))
    }
}

impl Stream {
    /// As [`launch`](Self::launch), with `attributes` such as [`LaunchAttribute::cooperative`].
    ///
    /// # Safety
    /// As for `launch`. The kernel is written for these attributes, and each handle and pointer in
    /// one from [`LaunchAttribute::from_raw`] is valid.
    #[doc(alias = "cuLaunchKernelEx")]
    #[inline]
    pub unsafe fn launch_with(
        &self,
        function: &Function,
        grid: Grid,
        attributes: &[LaunchAttribute],
        args: &[&dyn KernelArg],
    ) -> Result<()> {
        self.launch_by(Command::cuLaunchKernelEx, function, grid, args, &|work, params| {
            let mut config = sys::CUlaunchConfig {
                sharedMemBytes: grid.shared_bytes,
                hStream: work.stream(),
                attrs: convert::start(attributes),
                numAttrs: convert::count(attributes.len()),
                ..Default::default()
            };
            [config.gridDimX, config.gridDimY, config.gridDimZ] = grid.blocks;
            [config.blockDimX, config.blockDimY, config.blockDimZ] = grid.threads;
            let (raw, extra) = (function.as_raw(), ptr::null_mut());
            // SAFETY: the caller's promise. The driver copies the values before it returns.
            unsafe { driver!(work.scope, cuLaunchKernelEx(&config, raw, params, extra)) }
                .map_err(|error| error.about(&format!("{attributes:?}")))
        })
    }
}
