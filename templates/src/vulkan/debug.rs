//! A closure for the messages of `VK_EXT_debug_utils`.

use super::support::closures::{Closures, Registration};
use super::support::convert::{slice_at, text_at};
use super::twin::raw_mut;
use super::{
    DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Types,
};
use super::{
    DebugUtilsMessengerCreateInfoEXT, DebugUtilsObjectNameInfoEXT, Handle, Kind, ObjectType,
    RawDebugCallback, raw_debug_callback, sys,
};
use std::{cell::Cell, fmt, mem::ManuallyDrop};

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

pub(super) static CLOSURES: Closures = Closures::new(&IN_CALLBACK);

/// What a layer or a driver has to say. It prints as its severity and its text.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DebugMessage {
    /// One bit.
    pub severity: Severity,
    /// What it is about.
    pub types: Types,
    /// The name of the rule, such as a `VUID-…`; or nothing.
    pub id: String,
    /// The number of that.
    pub id_number: i32,
    /// The message itself.
    pub text: String,
    /// The kind, the handle and the name of each object that it is about.
    pub objects: Vec<(ObjectType, u64, String)>,
    /// The labels that are open on the queue, then those on the command buffer.
    pub labels: Vec<String>,
}

impl fmt::Display for DebugMessage {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.severity.name().unwrap_or_default().trim_end_matches("_BIT_EXT");
        write!(f, "{}: {}", name.rsplit('_').next().unwrap_or_default(), self.text)
    }
}

/// A closure for messengers. It lives until [`end`](Self::end), or else for good, so that no message is
/// lost by a drop.
///
/// The closure runs on the thread of the call that a message is about, and must not call Vulkan.
/// A panic in it is reported as usual, and goes no further.
///
/// # Example
/// ```no_run
/// use gpu_bindings::vk;
/// # fn example(instance: &vk::Instance) -> vk::Result<()> {
/// let log = vk::DebugClosure::new(|message| eprintln!("{message}"));
/// // SAFETY: the instance has `VK_EXT_debug_utils`.
/// let messenger = unsafe { instance.create_debug_utils_messenger_ext(&log.create_info(), None)? };
/// # Ok(()) }
/// ```
pub struct DebugClosure {
    registration: ManuallyDrop<Registration>,
    function: sys::PFN_vkDebugUtilsMessengerCallbackEXT,
}

impl DebugClosure {
    /// Takes `closure` in.
    pub fn new(closure: impl Fn(DebugMessage) + Send + Sync + 'static) -> Self {
        Self::of_raw(move |severity, types, data: Option<&_>| {
            // SAFETY: the driver's pointers are valid during the call.
            data.inspect(|data| closure(unsafe { message(severity, types, data) }));
            false
        })
    }

    fn of_raw<F: RawDebugCallback>(closure: F) -> Self {
        Self {
            registration: ManuallyDrop::new(CLOSURES.repeating(closure)),
            function: Some(raw_debug_callback::<F>),
        }
    }

    /// For a messenger that gets warnings and errors of all types; its setters change that. In the
    /// chain of an `InstanceCreateInfo`, it covers making and destroying the instance.
    #[inline]
    pub fn create_info<'a>(&self) -> DebugUtilsMessengerCreateInfoEXT<'a> {
        let mut info = DebugUtilsMessengerCreateInfoEXT::default();
        // SAFETY: these are plain fields.
        let raw = unsafe { raw_mut(&mut info) };
        raw.messageSeverity = sys::VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT
            | sys::VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
        raw.messageType = sys::VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT
            | sys::VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT
            | sys::VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT;
        (raw.pfnUserCallback, raw.pUserData) = (self.function, self.registration.token());
        info
    }

    /// Drops the closure. The messages of its messengers then go nowhere.
    #[inline]
    pub fn end(self) {
        drop(ManuallyDrop::into_inner(self.registration));
    }
}

impl DebugUtilsObjectNameInfoEXT<'_> {
    /// Sets both `object_type` and `object_handle`.
    #[must_use]
    pub fn object<K: Kind>(self, object: Handle<K>) -> Self {
        self.object_type(Handle::<K>::TYPE).object_handle(object.to_bits())
    }
}

impl fmt::Debug for DebugClosure {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("DebugClosure")
    }
}

/// # Safety
/// The pointers in `data` are null or valid.
#[inline]
unsafe fn message(
    severity: Severity,
    types: Types,
    data: &sys::VkDebugUtilsMessengerCallbackDataEXT,
) -> DebugMessage {
    let (mut objects, mut labels) = (Vec::new(), Vec::new());
    // SAFETY: the caller's promise.
    unsafe {
        for it in slice_at::<_, sys::VkDebugUtilsObjectNameInfoEXT>(data.pObjects, data.objectCount)
        {
            objects.push((
                ObjectType::from_raw(it.objectType),
                it.objectHandle,
                text_at(it.pObjectName),
            ));
        }
        for (start, count) in
            [(data.pQueueLabels, data.queueLabelCount), (data.pCmdBufLabels, data.cmdBufLabelCount)]
        {
            for label in slice_at::<_, sys::VkDebugUtilsLabelEXT>(start, count) {
                labels.push(text_at(label.pLabelName));
            }
        }
        let (id, text) = (text_at(data.pMessageIdName), text_at(data.pMessage));
        DebugMessage { severity, types, id, id_number: data.messageIdNumber, text, objects, labels }
    }
}
