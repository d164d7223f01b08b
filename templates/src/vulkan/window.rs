//! Surfaces for the windows of winit, SDL and others, with the feature `raw-window-handle`.

#[cfg(feature = "raw-window-handle")]
mod with_the_feature {
    use super::super::support::{ErrorKind, convert::address};
    use super::super::sys::{self, Command};
    use super::super::{
        AllocationCallbacks, Call, CallError, Extension, Instance, Result, SurfaceKHR,
    };
    use raw_window_handle::{RawDisplayHandle as Display, RawWindowHandle as Window};
    use raw_window_handle::{
        Win32WindowHandle as Win32, XcbDisplayHandle as Xcb, XlibDisplayHandle as Xlib,
    };
    use std::{fmt::Debug, ptr};

    fn unsupported(handles: &dyn Debug) -> CallError {
        let explanation = format!("no surface can be made for {handles:?}");
        CallError::new("VK_KHR_surface", ErrorKind::Unsupported, None, explanation)
    }

    impl Extension {
        /// What an instance needs for surfaces on `display`.
        ///
        /// # Errors
        /// If it is none of X11, Wayland, Windows and Android.
        pub fn for_display(display: Display) -> Result<[Self; 2]> {
            let own = match display {
                Display::Android(_) => c"VK_KHR_android_surface",
                Display::Wayland(_) => c"VK_KHR_wayland_surface",
                Display::Windows(_) => c"VK_KHR_win32_surface",
                Display::Xcb(_) => c"VK_KHR_xcb_surface",
                Display::Xlib(_) => c"VK_KHR_xlib_surface",
                other => return Err(unsupported(&other)),
            };
            Ok([c"VK_KHR_surface", own].map(Self::new))
        }
    }

    impl Instance {
        /// Makes a surface for `window`.
        ///
        /// # Errors
        /// The driver's; or if the handles are not of one system that [`Extension::for_display`] knows.
        ///
        /// # Safety
        /// The instance has those extensions. The display and the window outlive the surface.
        pub unsafe fn create_surface(
            &self,
            display: Display,
            window: Window,
            allocator: Option<&AllocationCallbacks>,
        ) -> Result<SurfaceKHR> {
            let (mut surface, allocator) = (0, address(allocator));
            macro_rules! create {
                ($command:ident, $info:ident, $tag:ident, $($field:ident: $value:expr),*) => {{
                    let info = sys::$info { sType: sys::$tag, pNext: ptr::null(), flags: 0, $($field: $value),* };
                    // SAFETY: the caller's promise.
                    let status = unsafe { self.table.$command(self.as_raw(), &info, allocator, &mut surface) };
                    Call(Command::$command).check(status)?
                }};
            }
            match (display, window) {
                #[cfg(target_os = "android")]
                (_, Window::AndroidNdk(window)) => create!(
                    vkCreateAndroidSurfaceKHR, VkAndroidSurfaceCreateInfoKHR,
                    VK_STRUCTURE_TYPE_ANDROID_SURFACE_CREATE_INFO_KHR,
                    window: window.a_native_window.as_ptr().cast()
                ),
                #[cfg(unix)]
                (Display::Wayland(display), Window::Wayland(window)) => create!(
                    vkCreateWaylandSurfaceKHR, VkWaylandSurfaceCreateInfoKHR,
                    VK_STRUCTURE_TYPE_WAYLAND_SURFACE_CREATE_INFO_KHR,
                    display: display.display.as_ptr().cast(), surface: window.surface.as_ptr().cast()
                ),
                #[cfg(windows)]
                (_, Window::Win32(Win32 { hinstance: Some(module), hwnd, .. })) => create!(
                    vkCreateWin32SurfaceKHR, VkWin32SurfaceCreateInfoKHR,
                    VK_STRUCTURE_TYPE_WIN32_SURFACE_CREATE_INFO_KHR,
                    hinstance: module.get() as _, hwnd: hwnd.get() as _
                ),
                #[cfg(unix)]
                (Display::Xcb(Xcb { connection: Some(connection), .. }), Window::Xcb(window)) => {
                    create!(
                        vkCreateXcbSurfaceKHR, VkXcbSurfaceCreateInfoKHR,
                        VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
                        connection: connection.as_ptr().cast(), window: window.window.get()
                    )
                }
                #[cfg(unix)]
                (Display::Xlib(Xlib { display: Some(display), .. }), Window::Xlib(window)) => {
                    create!(
                        vkCreateXlibSurfaceKHR, VkXlibSurfaceCreateInfoKHR,
                        VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR,
                        dpy: display.as_ptr().cast(), window: window.window
                    )
                }
                other => return Err(unsupported(&other)),
            }
            Ok(SurfaceKHR::from_raw(surface))
        }
    }
}
