//! Finds out what was missing when an instance or a device could not be made.
//!
//! Every program compiles this, so it keeps to plain loops: `str::contains` and `join` are much code.

use super::sys::{self, Command, VkPhysicalDevice, VkResult};
use super::{Entry, Instance, Name, Next, SWITCHES, blank_items, list_all};
use std::ffi::{CStr, c_char, c_void};
use std::{fmt::Display, fmt::Write, ptr};

/// Adds `item` to a list that starts with `what`.
#[inline]
fn add(list: &mut String, what: &str, item: &dyn Display) {
    let _ = if list.is_empty() { write!(list, "{what} {item}") } else { write!(list, ", {item}") };
}

/// Names that were asked for, less those that have been found.
struct Lacking<'a>(&'a [Name<'a>], Vec<u32>);

impl<'a> Lacking<'a> {
    #[inline]
    fn among(wanted: &'a [Name<'a>]) -> Self {
        Self(wanted, blank_items(wanted.len()))
    }

    /// # Safety
    /// `call` lists records of `size` bytes, each of which starts with a name.
    #[inline]
    unsafe fn strike(&mut self, size: usize, call: &dyn Fn(*mut u32, *mut c_void) -> VkResult) {
        let words = size as u32 / 4;
        let (_, records) = list_all::<u32, Vec<u32>>(&mut |count, all| {
            // SAFETY: it is `list_all`'s own count, which is of words here.
            let count = unsafe { &mut *count };
            *count /= words;
            let status = call(count, all.cast());
            *count *= words;
            status
        });
        for record in 0..records.len() / words as usize {
            let start: *const c_char = records[record * words as usize..].as_ptr().cast();
            for index in 0..self.0.len() {
                // SAFETY: the caller's promise.
                if self.0[index].as_c_str() == unsafe { CStr::from_ptr(start) } {
                    self.1[index] = 1;
                }
            }
        }
    }

    #[inline]
    fn listed(&self, what: &str) -> String {
        let mut list = String::new();
        for index in 0..self.0.len() {
            if self.1[index] == 0 {
                add(&mut list, what, &self.0[index].as_c_str().to_string_lossy());
            }
        }
        list
    }
}

const LAYER: usize = size_of::<sys::VkLayerProperties>();
const EXTENSION: usize = size_of::<sys::VkExtensionProperties>();

impl Entry {
    #[cold]
    #[inline]
    pub(super) fn missing(
        &self,
        status: VkResult,
        layers: &[Name<'_>],
        extensions: &[Name<'_>],
    ) -> String {
        let table = &self.table;
        // SAFETY: each call has the room that it is told of, and the driver ends each name.
        unsafe {
            match status {
                sys::VK_ERROR_LAYER_NOT_PRESENT => {
                    let mut lacking = Lacking::among(layers);
                    lacking.strike(LAYER, &|count, all| {
                        table.vkEnumerateInstanceLayerProperties(count, all.cast())
                    });
                    lacking.listed("the system lacks the layer")
                }
                sys::VK_ERROR_EXTENSION_NOT_PRESENT => {
                    let mut lacking = Lacking::among(extensions);
                    for index in 0..layers.len() + 1 {
                        let is_layer = index < layers.len();
                        let layer =
                            if is_layer { layers[index].as_c_str().as_ptr() } else { ptr::null() };
                        lacking.strike(EXTENSION, &|count, all| {
                            table.vkEnumerateInstanceExtensionProperties(layer, count, all.cast())
                        });
                    }
                    lacking.listed("no driver or enabled layer has")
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
        // SAFETY: the caller's promise.
        unsafe {
            match status {
                sys::VK_ERROR_EXTENSION_NOT_PRESENT => {
                    let mut lacking = Lacking::among(extensions);
                    lacking.strike(EXTENSION, &|count, all| {
                        let (table, all) = (&self.table, all.cast());
                        table.vkEnumerateDeviceExtensionProperties(gpu, ptr::null(), count, all)
                    });
                    lacking.listed("the device lacks")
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
        let (mut core, mut missing) = (info.pEnabledFeatures.cast::<c_void>(), String::new());
        let may_ask = self.table.has(Command::vkGetPhysicalDeviceFeatures2);
        // SAFETY: the caller's promise. In each of these structs, all after the header is a truth value.
        unsafe {
            for (tag, node) in Next::from_raw(info.pNext).iter() {
                let tag = tag.as_raw();
                if tag == all.sType {
                    core = node.byte_add(HEADER);
                }
                for row in SWITCHES {
                    if may_ask && row.0 == tag && row.1.starts_with("VkPhysicalDevice") {
                        // Zero, with room to spare, and aligned for a pointer.
                        let mut present = blank_items::<u64>(HEADER + row.2.len());
                        all.pNext = present.as_mut_ptr().cast();
                        all.pNext.cast::<u32>().write(tag);
                        self.table.vkGetPhysicalDeviceFeatures2(gpu, &mut all);
                        compare(
                            row,
                            node.byte_add(HEADER),
                            all.pNext.byte_add(HEADER),
                            &mut missing,
                        );
                    }
                }
            }
            for row in SWITCHES {
                if !core.is_null() && row.1 == "VkPhysicalDeviceFeatures" {
                    self.table.vkGetPhysicalDeviceFeatures(gpu, &mut all.features);
                    compare(row, core, (&raw const all.features).cast(), &mut missing);
                }
            }
        }
        missing
    }
}

/// Adds the name of each switch of `row` that is on in `wanted` alone.
///
/// # Safety
/// Both point to a truth value for each.
#[inline]
unsafe fn compare(
    &(_, owner, names): &(u32, &str, &str),
    wanted: *const c_void,
    present: *const c_void,
    missing: &mut String,
) {
    let (mut start, mut index) = (0, 0);
    for end in 1..names.len() + 1 {
        if end < names.len() && names.as_bytes()[end] != b' ' {
            continue;
        }
        // SAFETY: the caller's promise.
        let is_on = |all: *const c_void| unsafe { all.cast::<u32>().add(index).read() != 0 };
        if is_on(wanted) && !is_on(present) {
            add(missing, "the device lacks", &format_args!("{owner}::{}", &names[start..end]));
        }
        (start, index) = (end + 1, index + 1);
    }
}
