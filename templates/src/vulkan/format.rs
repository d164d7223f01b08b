//! How the texels of each format lie in memory.

use super::{FORMATS, Format, ImageAspectFlags, sys};

/// A value; a block's bytes and texels; the packed bits; the class; the compression; the components,
/// as `name:bits:numeric:plane` with blanks between them; and each plane's divisors and format.
pub(super) type FormatRow =
    (u32, u8, [u8; 3], u8, &'static str, &'static str, &'static str, &'static [([u8; 2], u32)]);

/// What the registry says of a [`Format`].
#[derive(Clone, Copy)]
pub struct FormatInfo(&'static FormatRow);

/// One of the numbers in a texel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Component {
    /// `R`, `G`, `B`, `A`, `D` or `S`.
    pub name: char,
    /// `None` where it is compressed.
    pub bits: Option<u32>,
    /// What its bits mean: `UNORM`, `SRGB`, `SFLOAT` and so on.
    pub numeric: &'static str,
    /// The index of its plane, if the format has several.
    pub plane: Option<u32>,
}

/// One of the images that a format is split into.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plane {
    /// What the whole's width and height are divided by.
    pub divisors: [u32; 2],
    /// The format of this plane alone.
    pub format: Format,
}

impl Format {
    /// `None` for `UNDEFINED`, and for one that is newer than these bindings.
    #[inline]
    pub fn info(self) -> Option<FormatInfo> {
        let index = FORMATS.binary_search_by_key(&self.as_raw(), |row| row.0).ok()?;
        Some(FormatInfo(&FORMATS[index]))
    }
}

impl FormatInfo {
    /// The bytes in a block, which is one texel unless the format is compressed or subsampled.
    #[inline]
    pub fn block_size(self) -> u32 {
        self.0.1.into()
    }

    /// The width, height and depth of a block, in texels.
    #[inline]
    pub fn block_extent(self) -> [u32; 3] {
        self.0.2.map(u32::from)
    }

    /// The bits in the integers that its components are packed into.
    #[inline]
    pub fn packed_bits(self) -> Option<u32> {
        (self.0.3 != 0).then_some(self.0.3.into())
    }

    /// The name of its class. The formats of one class can be views of each other.
    #[inline]
    pub fn class(self) -> &'static str {
        self.0.4
    }

    /// The name of its scheme of compression, such as `BC`.
    #[inline]
    pub fn compression(self) -> Option<&'static str> {
        (!self.0.5.is_empty()).then_some(self.0.5)
    }

    /// In the order of its name.
    #[inline]
    pub fn components(self) -> impl Iterator<Item = Component> {
        self.0.6.split(' ').filter_map(|text| {
            let mut parts = text.split(':');
            Some(Component {
                name: parts.next()?.parse().ok()?,
                bits: parts.next()?.parse().ok(),
                numeric: parts.next()?,
                plane: parts.next()?.parse().ok(),
            })
        })
    }

    /// None if it has only one.
    #[inline]
    pub fn planes(self) -> impl ExactSizeIterator<Item = Plane> {
        self.0
            .7
            .iter()
            .map(|it| Plane { divisors: it.0.map(u32::from), format: Format::from_raw(it.1) })
    }

    /// Colour, or depth and stencil; and each plane.
    #[inline]
    pub fn aspects(self) -> ImageAspectFlags {
        // The planes' bits follow one another.
        let mut bits = ((1 << self.0.7.len().min(3)) - 1) * sys::VK_IMAGE_ASPECT_PLANE_0_BIT;
        for component in self.components() {
            bits |= match component.name {
                'D' => sys::VK_IMAGE_ASPECT_DEPTH_BIT,
                'S' => sys::VK_IMAGE_ASPECT_STENCIL_BIT,
                _ => sys::VK_IMAGE_ASPECT_COLOR_BIT,
            };
        }
        ImageAspectFlags::from_raw(bits)
    }
}

impl std::fmt::Debug for FormatInfo {
    #[inline]
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "FormatInfo({})", Format::from_raw(self.0.0))
    }
}
