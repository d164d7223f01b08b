use super::support::convert::{
    CTexts, count, count_then_fill, counted_text_at, leading_version, start, text_in,
};
use super::support::{TextField, element::zeroed_vec};

#[test]
fn an_empty_slice_is_null() {
    assert!(start::<u8, u8>(&[]).is_null() && !start::<u8, u8>(&[1]).is_null());
}

#[test]
#[should_panic(expected = "a length of 256 is too large")]
fn a_count_is_never_cut_short() {
    count::<u8>(256);
}

#[test]
fn text_ends_at_a_nul_or_at_its_length() {
    assert_eq!(
        [text_in(b"ab\0cd"), text_in(b"ab"), text_in(b"a\xFF\0")],
        ["ab", "ab", "a\u{FFFD}"]
    );
    // SAFETY: the literal has these bytes, and a NUL.
    assert_eq!([2, -1].map(|len| unsafe { counted_text_at(c"abc".as_ptr(), len) }), ["ab", "abc"]);
    assert!(TextField(*b"ab\0x") == "ab" && TextField(*b"ab\0x") == TextField(*b"ab\0y"));
    assert!(CTexts::new(&["a", "b\0c"]).is_err());
}

#[test]
fn a_list_that_shrinks_or_grows_between_the_calls_has_only_what_was_written() {
    for (later, expected) in [(1, vec![7]), (5, vec![7, 7])] {
        let items = count_then_fill(|room: u32, items: *mut u8, total| {
            // SAFETY: `items` has `room` bytes, or is null with no room.
            unsafe {
                *total = if items.is_null() { 2 } else { later };
                (0..room.min(later)).for_each(|index| *items.add(index as usize) = 7);
            }
            Ok::<(), ()>(())
        });
        assert_eq!(items, Ok(expected));
    }
}

#[test]
fn zeroed_memory_that_cannot_be_had_is_no_abort() {
    assert_eq!((zeroed_vec::<u32>(2), zeroed_vec::<u32>(0)), (Some(vec![0, 0]), Some(vec![])));
    assert!(
        zeroed_vec::<u32>(usize::MAX).is_none() && zeroed_vec::<u8>(isize::MAX as usize).is_none()
    );
}

#[test]
fn a_version_is_read_from_the_start() {
    assert_eq!(
        ["4.60.1 x", "3.0", "x 3.0", "3."].map(leading_version),
        [Some((4, 60)), Some((3, 0)), None, None]
    );
}
