//! What a window shows.

use winit::window::Window;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

/// The colours near two corners, as the X server has them once the picture has arrived.
pub fn shown_in(window: &Window) -> [u32; 2] {
    let (server, id) = (x11rb::connect(None).unwrap().0, u64::from(window.id()) as u32);
    let pixel = |(x, y)| {
        let image =
            server.get_image(ImageFormat::Z_PIXMAP, id, x, y, 1, 1, u32::MAX).unwrap().reply();
        u32::from_le_bytes(image.unwrap().data.try_into().unwrap()) & 0xFF_FFFF
    };
    let mut looks = (0..500).map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        [(8, 56), (56, 8)].map(pixel)
    });
    looks.find(|colours| !colours.contains(&0)).unwrap_or_default()
}
