//! Has Vulkan call a closure.

use gpu_bindings::vk;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let log = vk::DebugClosure::new(|message| println!("heard {message}"));
    let extensions = [vk::Extension::EXT_DEBUG_UTILS];
    let info = vk::InstanceCreateInfo::default().enabled_extension_names(&extensions);
    // SAFETY: the instance has the extension.
    unsafe {
        let instance = vk::Entry::load()?.create_instance(&info, None)?;
        instance.create_debug_utils_messenger_ext(&log.create_info(), None)?;
        instance.submit_debug_utils_message_ext(
            vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
            vk::DebugUtilsMessageTypeFlagsEXT::GENERAL,
            &vk::DebugUtilsMessengerCallbackDataEXT::default().message(c"an echo"),
        );
    }
    Ok(())
}
