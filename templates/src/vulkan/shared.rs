//! Objects that other APIs can import, and the barriers by which they change hands.

use super::support::{ExportedBuffer, ExportedImage, ExportedSemaphore};
use super::{Buffer, CommandBuffer, Device, DeviceMemory, Image, ImageLayout, Semaphore, sys};
use std::ptr::null;

/// A buffer from an `Exporter`. Dropping it closes its descriptor, and destroys nothing.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct SharedBuffer {
    pub buffer: Buffer,
    pub memory: DeviceMemory,
    /// What the other APIs import.
    pub exported: ExportedBuffer,
}

/// As [`SharedBuffer`], for an image. The other APIs have it in the layout `GENERAL`.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct SharedImage {
    pub image: Image,
    pub memory: DeviceMemory,
    /// What the other APIs import.
    pub exported: ExportedImage,
}

/// As [`SharedBuffer`], for a semaphore.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct SharedSemaphore {
    pub semaphore: Semaphore,
    /// What the other APIs import.
    pub exported: ExportedSemaphore,
}

/// The way that memory goes, between the other APIs and the queues of this family.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HandOver {
    /// Recorded last before a semaphore is signalled.
    From(u32),
    /// Recorded first after one is waited for.
    To(u32),
}

const EVERYTHING: u32 = sys::VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

impl HandOver {
    /// The families and the accesses, before and after.
    #[inline]
    fn sides(self) -> ([u32; 2], [u32; 2]) {
        let (others, any) = (
            sys::VK_QUEUE_FAMILY_EXTERNAL,
            sys::VK_ACCESS_MEMORY_READ_BIT | sys::VK_ACCESS_MEMORY_WRITE_BIT,
        );
        match self {
            Self::From(family) => ([family, others], [any, 0]),
            Self::To(family) => ([others, family], [0, any]),
        }
    }
}

impl SharedBuffer {
    /// Records the barrier that gives it to the other APIs, or takes it back.
    ///
    /// # Safety
    /// The valid usage of `vkCmdPipelineBarrier`. Its sharing mode is `EXCLUSIVE`.
    #[inline]
    pub unsafe fn cmd_hand_over(&self, device: &Device, commands: CommandBuffer, way: HandOver) {
        let (families, accesses) = way.sides();
        let barrier = sys::VkBufferMemoryBarrier {
            sType: sys::VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
            pNext: null(),
            srcAccessMask: accesses[0],
            dstAccessMask: accesses[1],
            srcQueueFamilyIndex: families[0],
            dstQueueFamilyIndex: families[1],
            buffer: self.buffer.as_raw(),
            offset: 0,
            size: self.exported.size,
        };
        // SAFETY: the caller's promise.
        unsafe {
            device.table.vkCmdPipelineBarrier(
                commands.as_raw(),
                EVERYTHING,
                EVERYTHING,
                0,
                0,
                null(),
                1,
                &barrier,
                0,
                null(),
            )
        }
    }

    /// Destroys Vulkan's buffer and memory. What was imported lives on.
    ///
    /// # Safety
    /// It is of `device`, which has done with it.
    #[inline]
    pub unsafe fn destroy(self, device: &Device) {
        // SAFETY: the caller's promise.
        unsafe {
            device.table.vkDestroyBuffer(device.as_raw(), self.buffer.as_raw(), null());
            device.table.vkFreeMemory(device.as_raw(), self.memory.as_raw(), null());
        }
    }
}

impl SharedImage {
    /// As [`SharedBuffer::cmd_hand_over`]. `layout` is Vulkan's: the one that it has, or is to get.
    ///
    /// # Safety
    /// The same.
    #[inline]
    pub unsafe fn cmd_hand_over(
        &self,
        device: &Device,
        commands: CommandBuffer,
        way: HandOver,
        layout: ImageLayout,
    ) {
        let ((families, accesses), mut layouts) =
            (way.sides(), [layout.as_raw(), sys::VK_IMAGE_LAYOUT_GENERAL]);
        if let HandOver::To(_) = way {
            layouts.reverse();
        }
        let barrier = sys::VkImageMemoryBarrier {
            sType: sys::VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
            pNext: null(),
            srcAccessMask: accesses[0],
            dstAccessMask: accesses[1],
            oldLayout: layouts[0],
            newLayout: layouts[1],
            srcQueueFamilyIndex: families[0],
            dstQueueFamilyIndex: families[1],
            image: self.image.as_raw(),
            subresourceRange: sys::VkImageSubresourceRange {
                aspectMask: sys::VK_IMAGE_ASPECT_COLOR_BIT,
                levelCount: sys::VK_REMAINING_MIP_LEVELS,
                layerCount: sys::VK_REMAINING_ARRAY_LAYERS,
                ..Default::default()
            },
        };
        // SAFETY: the caller's promise.
        unsafe {
            device.table.vkCmdPipelineBarrier(
                commands.as_raw(),
                EVERYTHING,
                EVERYTHING,
                0,
                0,
                null(),
                0,
                null(),
                1,
                &barrier,
            )
        }
    }

    /// As [`SharedBuffer::destroy`].
    ///
    /// # Safety
    /// The same.
    #[inline]
    pub unsafe fn destroy(self, device: &Device) {
        // SAFETY: the caller's promise.
        unsafe {
            device.table.vkDestroyImage(device.as_raw(), self.image.as_raw(), null());
            device.table.vkFreeMemory(device.as_raw(), self.memory.as_raw(), null());
        }
    }
}

impl SharedSemaphore {
    /// As [`SharedBuffer::destroy`].
    ///
    /// # Safety
    /// The same.
    #[inline]
    pub unsafe fn destroy(self, device: &Device) {
        // SAFETY: the caller's promise.
        unsafe { device.table.vkDestroySemaphore(device.as_raw(), self.semaphore.as_raw(), null()) }
    }
}
