//! Finds out what was missing when an instance or a device could not be made.

use super::support::convert::{slice_at, text_at};
use super::sys::{self, Command, VkExtensionProperties, VkPhysicalDevice, VkResult};
use super::{Entry, Instance, Name, Next, SWITCHES, list_all};
use std::{ffi::c_void, ptr};

/// `what`, and those of `wanted` that are not `present`.
#[inline]
fn lacking(what: &str, wanted: &[Name<'_>], present: &[String]) -> String {
    let mut text = String::new();
    for name in wanted.iter().map(|name| name.as_c_str().to_string_lossy()) {
        if !present.iter().any(|it| *it == name) {
            text =
                if text.is_empty() { format!("{what} {name}") } else { format!("{text}, {name}") };
        }
    }
    text
}

/// Adds the names that `call` lists.
#[inline]
fn add_extensions(
    names: &mut Vec<String>,
    call: &dyn Fn(*mut u32, *mut VkExtensionProperties) -> VkResult,
) {
    for it in list_all::<u32, Vec<_>>(call).1 {
        // SAFETY: the driver ends each name.
        names.push(unsafe { text_at(it.extensionName.as_ptr()) });
    }
}

impl Entry {
    #[cold]
    #[inline]
    pub(super) fn missing(
        &self,
        status: VkResult,
        layers: &[Name<'_>],
        extensions: &[Name<'_>],
    ) -> String {
        let (table, mut present) = (&self.table, Vec::new());
        // SAFETY: each call has the room that it is told of, and the driver ends each name.
        unsafe {
            match status {
                sys::VK_ERROR_LAYER_NOT_PRESENT => {
                    let all = list_all::<u32, Vec<_>>(|count, all| {
                        table.vkEnumerateInstanceLayerProperties(count, all)
                    });
                    for layer in all.1 {
                        present.push(text_at(layer.layerName.as_ptr()));
                    }
                    lacking("the system lacks the layer", layers, &present)
                }
                sys::VK_ERROR_EXTENSION_NOT_PRESENT => {
                    for layer in layers.iter().map(|it| it.as_c_str().as_ptr()).chain([ptr::null()])
                    {
                        add_extensions(&mut present, &|count, all| {
                            table.vkEnumerateInstanceExtensionProperties(layer, count, all)
                        });
                    }
                    lacking("no driver or enabled layer has", extensions, &present)
                }
                sys::VK_ERROR_INCOMPATIBLE_DRIVER => {
                    format!("there is no driver for this version. {}", sys::INSTALL)
                }
                _ => String::new(),
            }
        }
    }
}

impl Instance {
    /// # Safety
    /// `gpu` is this instance's, and `info` is valid.
    #[cold]
    #[inline]
    pub(super) unsafe fn missing(
        &self,
        status: VkResult,
        gpu: VkPhysicalDevice,
        info: &sys::VkDeviceCreateInfo,
        extensions: &[Name<'_>],
    ) -> String {
        let mut present = Vec::new();
        // SAFETY: the caller's promise.
        unsafe {
            match status {
                sys::VK_ERROR_EXTENSION_NOT_PRESENT => {
                    add_extensions(&mut present, &|count, all| {
                        self.table.vkEnumerateDeviceExtensionProperties(
                            gpu,
                            ptr::null(),
                            count,
                            all,
                        )
                    });
                    lacking("the device lacks", extensions, &present)
                }
                sys::VK_ERROR_FEATURE_NOT_PRESENT => self.missing_features(gpu, info),
                _ => String::new(),
            }
        }
    }

    /// # Safety
    /// As for `missing`.
    #[inline]
    unsafe fn missing_features(
        &self,
        gpu: VkPhysicalDevice,
        info: &sys::VkDeviceCreateInfo,
    ) -> String {
        const HEADER: usize = size_of::<[usize; 2]>();
        let mut all = sys::VkPhysicalDeviceFeatures2 {
            sType: sys::VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
            ..Default::default()
        };
        let (mut core, mut missing) = (info.pEnabledFeatures.cast::<c_void>(), Vec::new());
        // SAFETY: the caller's promise. In each of these structs, all after the header is a truth value.
        unsafe {
            for (tag, node) in Next::from_raw(info.pNext).iter() {
                let row =
                    SWITCHES.iter().find(|row| row.0 == tag.as_raw() && row.1.contains("Features"));
                if tag.as_raw() == all.sType {
                    core = node.byte_add(HEADER);
                } else if let Some(row) =
                    row.filter(|_| self.table.has(Command::vkGetPhysicalDeviceFeatures2))
                {
                    // Zero, with room to spare, and aligned for a pointer.
                    let mut present = vec![0u64; HEADER + row.2.len()];
                    all.pNext = present.as_mut_ptr().cast();
                    all.pNext.cast::<u32>().write(row.0);
                    self.table.vkGetPhysicalDeviceFeatures2(gpu, &mut all);
                    compare(row, node.byte_add(HEADER), all.pNext.byte_add(HEADER), &mut missing);
                }
            }
            if let Some(row) = SWITCHES.iter().find(|row| row.1 == "VkPhysicalDeviceFeatures") {
                self.table.vkGetPhysicalDeviceFeatures(gpu, &mut all.features);
                compare(row, core, (&raw const all.features).cast(), &mut missing);
            }
        }
        if missing.is_empty() {
            String::new()
        } else {
            format!("the device lacks {}", missing.join(", "))
        }
    }
}

/// Adds the name of each switch of `row` that is on in `wanted` alone.
///
/// # Safety
/// Both are null, or point to a truth value for each.
#[inline]
unsafe fn compare(
    row: &(u32, &str, &str),
    wanted: *const c_void,
    present: *const c_void,
    missing: &mut Vec<String>,
) {
    let count = row.2.split(' ').count();
    // SAFETY: the caller's promise.
    let (wanted, present): (&[u32], &[u32]) =
        unsafe { (slice_at(wanted, count), slice_at(present, count)) };
    for (index, name) in row.2.split(' ').enumerate().take(wanted.len()) {
        if wanted[index] != 0 && present[index] == 0 {
            missing.push(format!("{}::{name}", row.1));
        }
    }
}
