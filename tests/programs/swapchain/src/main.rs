//! Presents through a swapchain in a window from winit, and prints two pixels of what that then shows.

#[path = "../../window/src/shown.rs"]
mod shown;
#[path = "../../../../generated/examples/vulkan/mod.rs"]
#[rustfmt::skip]
mod with_a_queue;

use gpu_bindings::vk::{self, Extension, ImageLayout as Layout};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::{Window, WindowId};
use winit::{application::ApplicationHandler, dpi::PhysicalSize, event::WindowEvent};
use with_a_queue::{Gpu, Result, whole_image};

struct App(Option<Window>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let window = Window::default_attributes().with_inner_size(PhysicalSize::new(64, 64));
        self.0 = Some(events.create_window(window).unwrap());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(window) = self.0.take_if(|_| event == WindowEvent::RedrawRequested) {
            present(&window).unwrap();
            events.exit();
        }
    }
}

fn present(window: &Window) -> Result<()> {
    let (display, extensions) = (window.display_handle()?.as_raw(), [Extension::KHR_SWAPCHAIN]);
    let gpu = Gpu::with(
        &Extension::for_display(display)?,
        vk::DeviceCreateInfo::default().enabled_extension_names(&extensions),
    )?;
    let (instance, device) = (&gpu.instance, &gpu.device);
    // SAFETY: the window outlives its surface, and each step is waited for before the next.
    unsafe {
        let surface = instance.create_surface(display, window.window_handle()?.as_raw(), None)?;
        assert!(instance.get_physical_device_surface_support_khr(gpu.physical, 0, surface)?);
        let limits =
            instance.get_physical_device_surface_capabilities_khr(gpu.physical, surface)?;
        let format = instance.get_physical_device_surface_formats_khr(gpu.physical, surface)?[0];
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface)
            .min_image_count(limits.min_image_count)
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(limits.current_extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(limits.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(vk::PresentModeKHR::FIFO);
        let swapchain = device.create_swapchain_khr(&info, None)?;
        let fence = device.create_fence(&Default::default(), None)?;
        let index = device
            .acquire_next_image_khr(swapchain, u64::MAX, vk::Semaphore::NULL, fence)?
            .success()?;
        device.wait_for_fences(&[fence], true, u64::MAX)?.success()?;

        let image = device.get_swapchain_images_khr(swapchain)?[index as usize];
        let magenta = vk::ClearColorValue { float32: [1.0, 0.0, 1.0, 1.0] };
        gpu.run(|commands| {
            gpu.transition(commands, image, Layout::UNDEFINED, Layout::GENERAL);
            device.cmd_clear_color_image(
                commands,
                image,
                Layout::GENERAL,
                &magenta,
                &[whole_image()],
            );
            gpu.transition(commands, image, Layout::GENERAL, Layout::PRESENT_SRC_KHR);
        })?;
        device
            .queue_present_khr(
                gpu.queue,
                &vk::PresentInfoKHR::default().swapchains(&[swapchain], &[index]),
            )?
            .success()?;
        println!("{:06X?}", shown::shown_in(window));

        device.device_wait_idle()?;
        device.destroy_fence(fence, None);
        device.destroy_swapchain_khr(swapchain, None);
        instance.destroy_surface_khr(surface, None);
        gpu.destroy();
    }
    Ok(())
}

fn main() {
    EventLoop::new().unwrap().run_app(&mut App(None)).unwrap();
}
