//! Images on real drivers.

use crate::setup::{DRIVERS, Setup, cases, invalid, on_each};
use gpu_bindings::cl::{
    self, ChannelOrder, ChannelType, Image, ImageDesc, ImageFormat, MemFlags, NoEvent,
};
use khronogen_tests::{Need, Test, running_on};

pub const RGBA8: ImageFormat = ImageFormat::new(ChannelOrder::RGBA, ChannelType::UNSIGNED_INT8);

pub fn tests() -> impl IntoIterator<Item = Test> {
    let all = cases![
        every_format_and_kind_keeps_its_pixels,
        regions_are_filled_and_copied,
        regions_outside_an_image_are_refused,
        wrong_sizes_and_colours_are_refused,
    ];
    on_each(&DRIVERS, all)
}

pub fn small(setup: &Setup) -> cl::Result<Image> {
    Image::zeroed(&setup.context, MemFlags::READ_WRITE, RGBA8, ImageDesc::new_2d(4, 3))
}

fn kinds() -> [(ImageDesc, [usize; 3]); 5] {
    [
        (ImageDesc::new_1d(5), [5, 1, 1]),
        (ImageDesc::new_1d_array(5, 3), [5, 3, 1]),
        (ImageDesc::new_2d(5, 3), [5, 3, 1]),
        (ImageDesc::new_2d_array(5, 3, 2), [5, 3, 2]),
        (ImageDesc::new_3d(5, 3, 2), [5, 3, 2]),
    ]
}

fn read<T: cl::Element + Default>(setup: &Setup, image: &Image) -> cl::Result<Vec<T>> {
    let region = image.region()?;
    let len = region.iter().product::<usize>() * image.element_size()? / size_of::<T>();
    let mut pixels = vec![T::default(); len];
    setup.queue.read_image(image, [0; 3], region, &mut pixels, &[]).map(|()| pixels)
}

/// Each pair of an order and a type, valid or not, is either refused or right.
pub fn every_format_and_kind_keeps_its_pixels() -> cl::Result<()> {
    let (setup, mut made) = (Setup::new()?, 0);
    let formats = ChannelOrder::known()
        .flat_map(|order| ChannelType::known().map(move |of| ImageFormat::new(order, of)));
    for (format, (desc, region)) in formats.flat_map(|format| kinds().map(|kind| (format, kind))) {
        let size = format.pixel_size().unwrap_or(4);
        let mut bytes: Vec<u8> =
            (0..region.iter().product::<usize>() * size).map(|i| i as u8).collect();
        let Ok(image) =
            Image::from_slice(&setup.context, MemFlags::READ_WRITE, format, desc, &bytes)
        else {
            continue;
        };
        assert_eq!((image.region()?, image.element_size()?), (region, size), "{format}");
        let last = bytes.len() - size;
        bytes[last..].fill(0xEE);
        setup.queue.write_image(
            &image,
            region.map(|extent| extent - 1),
            [1; 3],
            &bytes[last..],
            &[],
        )?;
        assert_eq!(read::<u8>(&setup, &image)?, bytes, "{format} in {region:?}");
        made += 1;
    }
    assert!(made > 100, "only {made}");
    Ok(())
}

fn regions_are_filled_and_copied() -> cl::Result<()> {
    const RED: [u8; 4] = [255, 0, 0, 9];
    let setup = Setup::new()?;
    let queue = &setup.queue;
    for (desc, whole) in kinds() {
        let [a, b] = [(); 2]
            .map(|()| Image::zeroed(&setup.context, MemFlags::READ_WRITE, RGBA8, desc).unwrap());
        let (len, last) = (whole.iter().product::<usize>(), whole.map(|extent| extent - 1));
        let only = |index: usize| {
            (0..len).map(|at| if at == index { RED } else { [0; 4] }).collect::<Vec<_>>()
        };
        queue.fill_image(&a, RED.map(u32::from), last, [1; 3], &[], NoEvent)?;
        assert_eq!(read::<[u8; 4]>(&setup, &a)?, only(len - 1), "{whole:?}");
        queue.copy_image(&a, last, &b, [1, 0, 0], [1; 3], &[], NoEvent)?;
        assert_eq!(read::<[u8; 4]>(&setup, &b)?, only(1), "{whole:?}");

        let buffer = setup.buffer(&vec![[0u8; 4]; len + 1])?;
        match queue.copy_image_to_buffer(&b, [0; 3], &buffer, 1, whole, &[], NoEvent) {
            // NVIDIA's driver refuses it for an array of rows.
            Err(_)
                if running_on(Need::GpuOpenCl)
                    && b.mem_type()? == cl::MemObjectType::IMAGE1D_ARRAY =>
            {
                continue;
            }
            outcome => outcome?,
        }
        queue.copy_buffer_to_image(&buffer, 0, &a, [0; 3], whole, &[], NoEvent)?;
        assert_eq!(read::<[u8; 4]>(&setup, &a)?, only(2), "{whole:?}");
    }
    Ok(())
}

pub fn regions_outside_an_image_are_refused() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (queue, buffer) = (&setup.queue, setup.buffer(&[0u32; 64])?);
    for (desc, whole) in kinds() {
        let [a, b] = [(); 2]
            .map(|()| Image::zeroed(&setup.context, MemFlags::READ_WRITE, RGBA8, desc).unwrap());
        for (axis, far) in
            (0..3).flat_map(|axis| [whole[axis], 1 << 30, usize::MAX].map(|far| (axis, far)))
        {
            let (mut outside, one) = ([0; 3], [1; 3]);
            outside[axis] = far;
            let outcomes = [
                queue.read_image(&a, outside, one, &mut [0u32], &[]),
                queue.write_image(&a, outside, one, &[0u32], &[]),
                queue.fill_image(&a, [1; 4], outside, one, &[], NoEvent),
                queue.copy_image(&a, outside, &b, [0; 3], one, &[], NoEvent),
                queue.copy_image(&a, [0; 3], &b, outside, one, &[], NoEvent),
                queue.copy_image_to_buffer(&a, outside, &buffer, 0, one, &[], NoEvent),
                queue.copy_buffer_to_image(&buffer, 0, &a, outside, one, &[], NoEvent),
            ];
            outcomes.into_iter().for_each(|outcome| invalid(outcome, "is not within an image"));
        }
        for offset in [60, 64, usize::MAX / 4, usize::MAX] {
            invalid(
                queue.copy_image_to_buffer(&a, [0; 3], &buffer, offset, whole, &[], NoEvent),
                "the buffer has",
            );
            invalid(
                queue.copy_buffer_to_image(&buffer, offset, &a, [0; 3], whole, &[], NoEvent),
                "the buffer has",
            );
        }
    }
    Ok(())
}

fn wrong_sizes_and_colours_are_refused() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (queue, image) = (&setup.queue, small(&setup)?);
    let zeroed = |format, desc| Image::zeroed(&setup.context, MemFlags::READ_WRITE, format, desc);
    invalid(zeroed(RGBA8, ImageDesc::new_2d(4, 0)), "has no pixels");
    invalid(
        zeroed(RGBA8, ImageDesc::new_2d(1 << (usize::BITS / 2), 1 << (usize::BITS / 2))),
        "more than memory holds",
    );
    let planar = ImageFormat::new(ChannelOrder::NV12_INTEL, ChannelType::UNORM_INT8);
    invalid(zeroed(planar, ImageDesc::new_2d(4, 4)), "CL_NV12_INTEL/CL_UNORM_INT8 is not known");
    let absurd =
        zeroed(ImageFormat::new(ChannelOrder::SRGBA, ChannelType::FLOAT), ImageDesc::new_1d(1));
    assert_eq!(absurd.unwrap_err().code(), Some(cl::Error::IMAGE_FORMAT_NOT_SUPPORTED));

    let short = Image::from_slice(
        &setup.context,
        MemFlags::empty(),
        RGBA8,
        ImageDesc::new_1d(2),
        &[0u8; 7],
    );
    invalid(short, "the pixels take 8 bytes, and the slice has 7");
    invalid(queue.read_image(&image, [0; 3], [2, 1, 1], &mut [0u8; 7], &[]), "take 8 bytes");
    invalid(queue.write_image::<u8>(&image, [0; 3], [0, 1, 1], &[], &[]), "has no pixels");
    invalid(
        queue.fill_image(&image, [1.0; 4], [0; 3], [1; 3], &[], NoEvent),
        "filled with integers",
    );
    let floats =
        zeroed(ImageFormat::new(ChannelOrder::RGBA, ChannelType::FLOAT), ImageDesc::new_2d(4, 3))?;
    invalid(queue.fill_image(&floats, [1; 4], [0; 3], [1; 3], &[], NoEvent), "filled with floats");
    for (from, to) in [(&image, &floats), (&floats, &image)] {
        let mismatch = queue.copy_image(from, [0; 3], to, [0; 3], [4, 3, 1], &[], NoEvent);
        assert_eq!(mismatch.unwrap_err().code(), Some(cl::Error::IMAGE_FORMAT_MISMATCH));
    }
    Ok(())
}
