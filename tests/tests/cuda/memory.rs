//! The kinds of memory, and what can be done with each.

use crate::{Gate, add_twice, context, mock, named, refused, saxpy_in, stall, streams};
use gpu_bindings::cuda::{AddressRange, Buffer, Element, Managed, MemAllocationHandleType};
use gpu_bindings::cuda::{PhysicalMemory, Pinned, Stream};
use khronogen_tests::Test;
use std::fmt::Debug;

pub fn tests() -> Vec<Test> {
    mock::and_gpu(named![
        any_element_fills,
        a_slice_has_been_read_when_its_copy_returns,
        casts_check_size_and_address,
        parts_of_pinned_memory_are_copied,
        memory_passes_through_its_address,
        managed_memory_is_the_hosts_or_the_devices,
        a_range_grows_in_place,
        a_range_refuses_what_is_not_mapped,
    ])
}

fn any_element_fills() {
    fn check<T: Element + PartialEq + Debug>(stream: &Stream, value: T) {
        // From every address that its alignment allows, and with a byte on each side to watch.
        for (start, len) in [(1, 1), (2, 7), (4, 1000), (3, 0)] {
            let (start, size) = (start * align_of::<T>(), len * size_of::<T>());
            let bytes = stream.upload(&vec![0xEE_u8; start + size + 1]).unwrap();
            let part = bytes.slice(start..start + size).unwrap().cast::<T>().unwrap();
            stream.fill(&part, value).unwrap();
            assert_eq!(part.to_vec().unwrap(), vec![value; len]);
            let bytes = bytes.to_vec().unwrap();
            assert_eq!([bytes[start - 1], bytes[start + size]], [0xEE; 2]);
        }
    }
    let [stream] = streams(&context());
    check(&stream, 7u8);
    check(&stream, 0x0102u16);
    check(&stream, 1.5f32);
    check(&stream, -1i64);
    check(&stream, 0.1f64);
    check(&stream, [1u8, 2, 3]);
    check(&stream, [1u8, 2, 3, 4]);
    check(&stream, [1u16, 2, 1, 2]);
    check(&stream, [1.0f32, 2.0, 3.0, 4.0, 5.0]);
}

fn a_slice_has_been_read_when_its_copy_returns() {
    let context = context();
    let [stream] = streams(&context);
    for len in [1, 16 << 10, (16 << 10) + 1, 2 << 20] {
        let (mut plain, mut pinned) = (vec![0u32; len], Pinned::zeroed(&context, len).unwrap());
        for data in [&mut plain[..], &mut pinned[..]] {
            let buffer = stream.zeroed(len).unwrap();
            data.fill(1);
            stall(&stream);
            stream.write(&buffer, data).unwrap();
            data.fill(2);
            stream.read(&buffer, data).unwrap();
            assert!(data.iter().all(|&number| number == 1));
        }
    }
}

fn casts_check_size_and_address() {
    let context = context();
    let bytes = Buffer::from_slice(&context, &[1u8, 0, 0, 0, 2, 0, 0, 0]).unwrap();
    assert_eq!(bytes.cast::<u32>().unwrap().to_vec().unwrap(), [1, 2]);
    assert!(refused(bytes.cast::<[u8; 3]>()).ends_with("8 bytes are no whole number of `[u8; 3]`"));
    assert!(refused(bytes.slice(1..5).unwrap().cast::<u32>()).ends_with("not aligned for `u32`"));

    let mut host = Pinned::from_slice(&context, &[9u8, 1, 0, 0, 0]).unwrap();
    let unaligned = host.split_off(1).cast::<u32>().unwrap_err();
    host.unsplit(unaligned).unwrap();
    drop(host.split_off(4));
    assert_eq!(*host.cast::<u32>().unwrap(), [0x109]);
}

fn parts_of_pinned_memory_are_copied() {
    let context = context();
    let ([stream], buffer) = (streams(&context), Buffer::<u8>::zeroed(&context, 2).unwrap());
    let host = Pinned::from_slice(&context, &[1, 2, 3, 4, 5]).unwrap();
    let host = stream.start_write_range(&buffer, host, 3..).unwrap().wait().unwrap();
    let mut host = stream.start_read_range(&buffer, host, ..2).unwrap().wait().unwrap();
    assert_eq!(*host, [4, 5, 3, 4, 5]);

    let mut rest = host.split_off(2);
    let gate = Gate::on(&stream);
    stream.fill(&buffer, 8).unwrap();
    let read = stream.start_read(&buffer, host).unwrap();
    rest[0] = 7;
    gate.open();
    let mut host = rest.unsplit(read.wait().unwrap()).unwrap_err();
    host.unsplit(rest).unwrap();
    assert_eq!(*host, [8, 8, 7, 4, 5]);
    assert!(refused(stream.start_read_range(&buffer, host, 4..6)).ends_with("within 5 elements"));
}

fn memory_passes_through_its_address() {
    let context = context();
    let owner = context.owner();
    mock::KEEPS_CONTEXT.set(true);
    // SAFETY: each address is taken over once, as what it is.
    unsafe {
        let buffer = Buffer::from_slice(&context, &[1u8, 2]).unwrap();
        let (clone, address) = (buffer.clone(), buffer.into_raw());
        drop(clone);
        Buffer::from_slice(&context, &[8u8, 9]).unwrap();
        assert_eq!(Buffer::<u8>::from_raw(address, 2, &owner).to_vec().unwrap(), [1, 2]);

        let start = Pinned::from_slice(&context, &[3u8, 4]).unwrap().into_raw();
        context.synchronize().unwrap();
        let host = Pinned::from_raw(start, 2, &owner);
        assert_eq!((host.as_raw(), &*host), (start, &[3, 4][..]));

        let address = Managed::from_slice(&context, &[5u8]).unwrap().into_raw();
        assert_eq!(*Managed::<u8>::from_raw(address, 1, &owner).on_host().unwrap(), [5]);
    }
}

fn managed_memory_is_the_hosts_or_the_devices() {
    let context = context();
    let ([stream], saxpy) = (streams(&context), saxpy_in(&context));
    let (x, mut y) =
        (Managed::from_slice(&context, &[1.0; 3]).unwrap(), Managed::zeroed(&context, 3).unwrap());
    let recording = context.capture(|stream| stream.copy(&x, &y)).unwrap();
    let alias = y.slice(..).unwrap();
    stall(&stream);
    add_twice(&stream, &saxpy, &x, &y);

    let mut on_host = y.on_host().unwrap();
    on_host[0] += 5.0;
    for outcome in [stream.replay(&recording), alias.fill(0.0), alias.to_vec().map(drop)] {
        assert!(refused(outcome).ends_with("in use on the host"));
    }
    drop(on_host);
    assert_eq!(stream.download(&y).unwrap(), [7.0, 2.0, 2.0]);
    stream.replay(&recording).unwrap();
    assert_eq!(*y.on_host().unwrap(), [1.0; 3]);
}

fn a_range_grows_in_place() {
    let context = context();
    let ([stream], granule) = (streams(&context), PhysicalMemory::granularity(&context).unwrap());
    let mut range = AddressRange::reserve(&context, 3 * granule - 1).unwrap();
    assert_eq!((range.size(), range.grow(1).unwrap()), (3 * granule, granule));
    let first = range.view::<u8>(..granule).unwrap();
    stall(&stream);
    stream.fill(&first, 1).unwrap();
    assert_eq!(range.grow(granule + 1).unwrap(), 3 * granule);
    assert!(refused(range.grow(1)).contains("no "));
    let across = range.view::<u8>(granule - 1..granule + 1).unwrap();
    drop((range, first));
    assert_eq!(across.to_vec().unwrap(), [1, 0]);
    stall(&stream);
    stream.fill(&across, 2).unwrap();
}

fn a_range_refuses_what_is_not_mapped() {
    let context = context();
    let granule = PhysicalMemory::granularity(&context).unwrap();
    let part = || PhysicalMemory::new(&context, 1, MemAllocationHandleType::NONE).unwrap();
    let mut range = AddressRange::reserve(&context, 4 * granule).unwrap();
    range.map(2 * granule, part()).unwrap();
    range.map(0, part()).unwrap();
    refused(range.view::<u8>(..3 * granule));
    refused(range.map(2 * granule, part()));
    refused(range.map(usize::MAX, part()));
    refused(range.unmap(1));

    let view = range.view::<u32>(..8).unwrap();
    view.write(&[5, 6]).unwrap();
    assert!(refused(range.unmap(0)).ends_with("a view of the range is alive"));
    drop(view);
    let moved = range.unmap(0).unwrap();
    refused(range.view::<u32>(..8));
    range.map(granule, moved).unwrap();
    let view = range.view::<u32>(granule..3 * granule).unwrap();
    // The mock's bytes stay with their addresses.
    if !mock::is_loaded() {
        assert_eq!(view.slice(..3).unwrap().to_vec().unwrap(), [5, 6, 0]);
    }
}
