//! Buffers on real drivers, with every argument that might make a driver go wrong.

use crate::setup::{DRIVERS, Setup, cases, invalid, on_each, refused};
use gpu_bindings::cl::{self, Buffer, ErrorKind, MapFlags, MemFlags, NoEvent, Rect};
use khronogen_tests::{Need, Test, paths, rng};

pub fn tests() -> impl IntoIterator<Item = Test> {
    let all = cases![
        data_goes_there_and_back,
        a_new_buffer_is_zero,
        sub_buffers_share_and_keep_their_parent,
        transfers_give_their_vec_back,
        a_mapping_is_a_slice,
        boxes_are_copied_as_a_model_says,
        flags_that_keep_a_pointer_are_refused,
        wrong_sizes_and_ranges_are_errors,
        memory_of_another_context_is_refused,
    ];
    let options = format!("--suppressions={}", paths::fixture("valgrind.supp").display());
    let under_valgrind = cases![no_memory_error]
        .map(|test| test.needs([Need::Valgrind]).env("VALGRIND_OPTS", &options));
    [on_each(&DRIVERS, all), on_each(&[Need::Pocl, Need::Oclgrind], under_valgrind)].concat()
}

/// One process for all, as valgrind takes long to load a driver.
fn no_memory_error() -> cl::Result<()> {
    data_goes_there_and_back()?;
    a_new_buffer_is_zero()?;
    sub_buffers_share_and_keep_their_parent()?;
    transfers_give_their_vec_back()?;
    boxes_are_copied_as_a_model_says()?;
    wrong_sizes_and_ranges_are_errors()?;
    crate::events::a_closure_runs_as_a_command()?;
    crate::images::every_format_and_kind_keeps_its_pixels()?;
    crate::images::regions_outside_an_image_are_refused()?;
    crate::events::an_event_outlives_its_queue()
}

fn data_goes_there_and_back() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (a, b) = (setup.buffer(&[1u32, 2, 3, 4, 5, 6])?, setup.buffer(&[0u32; 4])?);
    setup.queue.write_buffer(&a, 4, &[50, 60], &[])?;
    setup.queue.enqueue_fill_buffer(&a, &9, 1, 2, &[], NoEvent)?;
    setup.queue.enqueue_copy_buffer(&a, &b, 2, 1, 3, &[], NoEvent)?;
    assert_eq!((a.len()?, a.size()?, setup.read(&a)?), (6, 24, vec![1, 9, 9, 4, 50, 60]));
    assert_eq!(setup.read(&b)?, [0, 9, 4, 50]);
    // What does not make a whole element is left out.
    assert_eq!(setup.read(&b.cast::<[u32; 3]>())?, [[0, 9, 4]]);
    Ok(())
}

fn a_new_buffer_is_zero() -> cl::Result<()> {
    let setup = Setup::new()?;
    for flags in [MemFlags::READ_WRITE, MemFlags::ALLOC_HOST_PTR, MemFlags::empty()] {
        drop(setup.buffer(&[0xAAu8; 4096])?);
        assert_eq!(setup.read(&Buffer::<u8>::zeroed(&setup.context, flags, 4096)?)?, [0; 4096]);
        for len in [100, 300_001] {
            drop(setup.buffer(&vec![0xAAu8; len])?);
            assert!(setup.read(&setup.queue.zeroed_buffer::<u8>(flags, len)?)? == vec![0; len]);
        }
    }
    Ok(())
}

fn sub_buffers_share_and_keep_their_parent() -> cl::Result<()> {
    let setup = Setup::new()?;
    let whole = setup.buffer(&(0..1024u32).collect::<Vec<_>>())?;
    let part = whole.sub_buffer(MemFlags::empty(), 512..515)?;
    setup.queue.write_buffer(&part, 1, &[7], &[])?;
    assert_eq!(setup.read(&whole)?[511..516], [511, 512, 7, 514, 515]);
    assert!(setup.queue.write_buffer(&part, 2, &[0, 0], &[]).is_err());
    assert!(part.sub_buffer(MemFlags::empty(), 0..1).is_err());
    #[allow(clippy::reversed_empty_ranges)]
    for range in [0..1025, 512..0, 0..usize::MAX, usize::MAX..usize::MAX] {
        invalid(whole.sub_buffer(MemFlags::empty(), range), "is not a range of 1024 elements");
    }
    assert!(whole.sub_buffer(MemFlags::empty(), 0..0).is_err());
    // A misaligned one is either refused or right.
    match whole.sub_buffer(MemFlags::empty(), 1..3) {
        Ok(misaligned) => assert_eq!(setup.read(&misaligned)?, [1, 2]),
        Err(error) => assert_eq!(error.code(), Some(cl::Error::MISALIGNED_SUB_BUFFER_OFFSET)),
    }
    drop(whole);
    assert_eq!(setup.read(&part)?, [512, 7, 514]);
    Ok(())
}

fn transfers_give_their_vec_back() -> cl::Result<()> {
    let setup = Setup::new()?;
    let buffer = setup.buffer(&[0u16; 4])?;
    let write = setup.queue.start_write(&buffer, 1, vec![1, 2, 3], &[])?;
    let read = setup.queue.start_read(&buffer, 0, vec![9; 4], &[write.event().clone()])?;
    let (dropped, forgotten) = (vec![0; 4], vec![0; 4]);
    drop(setup.queue.start_read(&buffer, 0, dropped, &[])?);
    std::mem::forget(setup.queue.start_read(&buffer, 0, forgotten, &[])?);
    setup.queue.flush()?;
    drop(buffer);
    assert_eq!((read.wait()?, write.wait()?), (vec![0, 1, 2, 3], vec![1, 2, 3]));
    setup.queue.finish()
}

fn a_mapping_is_a_slice() -> cl::Result<()> {
    let setup = Setup::new()?;
    let buffer = setup.buffer(&[1u64, 2, 3, 4])?;
    // SAFETY: nothing else uses the buffer meanwhile.
    let mut mapping =
        unsafe { setup.queue.map_buffer(&buffer, MapFlags::READ | MapFlags::WRITE, 1..4, &[]) }?;
    mapping.reverse();
    mapping.unmap()?.wait()?;
    assert_eq!(setup.read(&buffer)?, [1, 4, 3, 2]);
    Ok(())
}

/// The indexes of a box's elements, if they are all below `len`.
fn indexes(rect: Rect, region: [usize; 3], len: usize) -> Option<Vec<usize>> {
    let or = |pitch: usize, default: u128| if pitch == 0 { default } else { pitch as u128 };
    let row = or(rect.row_pitch, region[0] as u128);
    let slice = or(rect.slice_pitch, row * region[1] as u128);
    let axis =
        |axis: usize| (0..region[axis]).map(move |step| rect.origin[axis] as u128 + step as u128);
    let mut all = Vec::new();
    for z in axis(2) {
        for y in axis(1) {
            all.extend(axis(0).map(|x| {
                z.saturating_mul(slice).saturating_add(y.saturating_mul(row)).saturating_add(x)
            }));
        }
    }
    all.into_iter().map(|index| usize::try_from(index).ok().filter(|&index| index < len)).collect()
}

fn boxes_are_copied_as_a_model_says() -> cl::Result<()> {
    const LEN: usize = 120;
    let setup = Setup::new()?;
    let numbers: Vec<u16> = (1..=LEN as u16).collect();
    let (source, mut rng, mut done) = (setup.buffer(&numbers)?, rng(), 0);
    for _ in 0..400 {
        let region = [(); 3].map(|()| if rng.u8(..30) == 0 { 0 } else { rng.usize(1..4) });
        let mut number = |usual: &[usize]| match rng.u8(..40) {
            0 => [usize::MAX, usize::MAX / 2 + 1, 1 << (usize::BITS - 2), 1 << (usize::BITS / 2)]
                [rng.usize(..4)],
            _ => usual[rng.usize(..usual.len())],
        };
        let [from, to] = [(); 2].map(|()| Rect {
            origin: [(); 3].map(|()| number(&[0, 1, 2])),
            row_pitch: number(&[0, 0, 2, 4, 6]),
            slice_pitch: number(&[0, 0, 24]),
        });
        let expected =
            indexes(from, region, LEN).zip(indexes(to, region, LEN)).map(|(from, to)| {
                let mut all = vec![0; LEN];
                from.into_iter().zip(to).for_each(|(from, to)| all[to] = numbers[from]);
                all
            });
        let (queue, mut read) = (&setup.queue, vec![0; LEN]);
        let (written, copied) = (setup.buffer(&read)?, setup.buffer(&read)?);
        let outcomes = [
            queue.read_buffer_rect(&source, from, &mut read, to, region, &[]).map(|()| read),
            queue
                .write_buffer_rect(&written, to, &numbers, from, region, &[])
                .and_then(|()| setup.read(&written)),
            queue
                .copy_buffer_rect(&source, from, &copied, to, region, &[], NoEvent)
                .and_then(|()| setup.read(&copied)),
        ];
        for found in outcomes.into_iter().flatten() {
            assert_eq!(Some(found), expected, "{region:?} from {from:?} to {to:?}");
            done += 1;
        }
    }
    assert!(done > 200, "only {done}");
    Ok(())
}

fn flags_that_keep_a_pointer_are_refused() -> cl::Result<()> {
    let setup = Setup::new()?;
    for flags in [MemFlags::USE_HOST_PTR, MemFlags::EXT_HOST_PTR_QCOM, MemFlags::from_raw(1 << 60)]
    {
        let words = format!("{flags} may let the driver keep a pointer");
        invalid(Buffer::from_slice(&setup.context, flags, &[0u8]), &words);
        invalid(Buffer::<u8>::zeroed(&setup.context, flags, 1), &words);
        invalid(setup.buffer(&[0u8])?.sub_buffer(flags, 0..1), &words);
        invalid(
            cl::Image::zeroed(
                &setup.context,
                flags,
                crate::images::RGBA8,
                cl::ImageDesc::new_1d(1),
            ),
            &words,
        );
    }
    Ok(())
}

fn wrong_sizes_and_ranges_are_errors() -> cl::Result<()> {
    let setup = Setup::new()?;
    let Setup { queue, context, .. } = &setup;
    invalid(setup.buffer::<u8>(&[]), "cannot be empty");
    invalid(setup.buffer(&[[0u8; 0]; 3]), "cannot be empty");
    invalid(
        Buffer::<u32>::zeroed(context, MemFlags::empty(), usize::MAX / 4 + 2),
        "more than memory",
    );

    let (buffer, other) = (setup.buffer(&[1u32, 2, 3, 4])?, setup.buffer(&[0u32; 4])?);
    let outside = "CL_INVALID_VALUE: 2 elements at 3 are not within a buffer of 4";
    refused(queue.read_buffer(&buffer, 3, &mut [0; 2], &[]), ErrorKind::Driver, outside);
    refused(queue.start_write(&buffer, 3, vec![0; 2], &[]), ErrorKind::Driver, outside);
    // Each of these wraps to a small number, once it is in bytes or added to another.
    for huge in
        [5, usize::MAX, usize::MAX / 4, usize::MAX / 4 + 1, usize::MAX / 8, usize::MAX / 8 + 1]
    {
        assert!(queue.read_buffer(&buffer, huge, &mut [0; 2], &[]).is_err());
        assert!(queue.write_buffer(&buffer, huge, &[0; 2], &[]).is_err());
        for (offset, len) in [(huge, 2), (2, huge), (huge, huge)] {
            assert!(queue.enqueue_fill_buffer(&buffer, &0, offset, len, &[], NoEvent).is_err());
            assert!(
                queue.enqueue_copy_buffer(&other, &buffer, 0, offset, len, &[], NoEvent).is_err()
            );
            assert!(
                queue.enqueue_copy_buffer(&buffer, &other, offset, 0, len, &[], NoEvent).is_err()
            );
        }
    }
    let overlapping = queue.enqueue_copy_buffer(&buffer, &buffer, 0, 1, 3, &[], NoEvent);
    assert_eq!(overlapping.unwrap_err().code(), Some(cl::Error::MEM_COPY_OVERLAP));
    let nothings = buffer.clone().cast::<[u8; 0]>();
    assert!(queue.enqueue_fill_buffer(&nothings, &[], 0, 9, &[], NoEvent).is_err());
    assert!(setup.read(&nothings)?.is_empty());
    // Drivers differ on whether nothing can be filled or copied.
    let _ = queue.enqueue_fill_buffer(&buffer, &0, 4, 0, &[], NoEvent);
    let _ = queue.enqueue_copy_buffer(&other, &buffer, 4, 4, 0, &[], NoEvent);
    assert_eq!(setup.read(&buffer)?, [1, 2, 3, 4]);
    Ok(())
}

fn memory_of_another_context_is_refused() -> cl::Result<()> {
    let (setup, other) = (Setup::new()?, Setup::new()?);
    let (ours, theirs) = (setup.buffer(&[1u8])?, other.buffer(&[2u8])?);
    invalid(setup.read(&theirs), "another context");
    invalid(
        setup.queue.enqueue_copy_buffer(&ours, &theirs, 0, 0, 1, &[], NoEvent),
        "another context",
    );
    let image = crate::images::small(&other)?;
    invalid(
        setup.queue.fill_image(&image, [0; 4], [0; 3], [1; 3], &[], NoEvent),
        "another context",
    );
    Ok(())
}
