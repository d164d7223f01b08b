use super::support::{Flags, Group, Value};

#[derive(PartialEq)]
enum Wait {}

impl super::support::seal::Sealed for Wait {}

/// Two bits hold one of four alternatives.
impl Group for Wait {
    type Raw = i32;
    const NAME: &str = "Wait";
    const MEMBERS: &[(i32, &str)] = &[
        (-1, "ALL"),
        (1, "EQ"),
        (2, "AND"),
        (3, "NOR"),
        (8, "FLUSH"),
        (8, "FLUSH_EXT"),
        (16, "LATE"),
        (24, "BOTH"),
    ];
    const FIELDS: &[i32] = &[3];
}

fn flags(raw: i32) -> Flags<Wait> {
    Flags::from_raw(raw)
}

#[test]
fn flags_print_names_then_unknown_bits() {
    let cases = [
        (0, "0"),
        (8, "FLUSH"),
        (24, "BOTH"),
        (-1, "ALL"),
        (11, "NOR | FLUSH"),
        (25, "EQ | FLUSH | LATE"),
        (4, "0x4"),
        (i32::MIN | 12, "FLUSH | 0x80000004"),
    ];
    for (raw, text) in cases {
        assert_eq!((flags(raw).to_string().as_str(), text.parse()), (text, Ok(flags(raw))));
    }
    assert_eq!(format!("{:>13}|", flags(9)), "   EQ | FLUSH|");
}

#[test]
fn any_bits_survive_printing() {
    for raw in (-300..300).chain((0..32).map(|bit| 0x5A5A_5A5A ^ (1 << bit))) {
        assert_eq!(flags(raw).to_string().parse(), Ok(flags(raw)));
        assert_eq!(flags(raw).iter().collect::<Flags<Wait>>(), flags(raw));
    }
}

#[test]
fn an_alternative_does_not_contain_another_with_fewer_bits() {
    assert!(
        flags(11).contains(flags(3))
            && flags(11).contains(flags(8))
            && flags(11).contains(flags(0))
    );
    assert!(!flags(11).contains(flags(1)) && !flags(11).contains(flags(24)));
    assert_eq!(flags(11).into_iter().collect::<Vec<_>>(), [flags(3), flags(8)]);
}

#[test]
fn set_operations_keep_unknown_bits() {
    let (a, b) = (flags(0x108), flags(0x18));
    assert_eq!(
        [a | b, a & b, a ^ b, a - b, a & !b].map(Flags::as_raw),
        [0x118, 8, 0x110, 0x100, 0x100]
    );
    let mut changed = a;
    changed.set(flags(8), false);
    changed |= flags(16);
    assert!(changed == flags(0x110) && changed.intersects(b) && !changed.is_empty());
}

#[test]
fn a_value_prints_its_first_name_or_its_number() {
    assert_eq!(
        [8, 9, -7].map(|raw| Value::<Wait>::from_raw(raw).to_string()),
        ["FLUSH", "9", "-7"]
    );
    assert_eq!(
        ["FLUSH_EXT", " 9", "0x10"].map(|text| text.parse::<Value<Wait>>().unwrap().as_raw()),
        [8, 9, 16]
    );
    assert_eq!(
        Value::<Wait>::known().map(Value::as_raw).collect::<Vec<_>>(),
        [-1, 1, 2, 3, 8, 16, 24]
    );
}

#[test]
fn what_is_no_name_and_no_number_is_an_error() {
    for text in ["", "EQ |", "eq", "0x", "0x100000000", "EQ FLUSH"] {
        assert!(text.parse::<Flags<Wait>>().is_err(), "{text:?}");
    }
    assert_eq!(
        "EQ | ODD".parse::<Flags<Wait>>().unwrap_err().to_string(),
        "`ODD` is not a name or a number of Wait"
    );
}

#[test]
fn flags_combine_in_a_const() {
    const LATE: Flags<Wait> = Flags::from_raw(16);
    const BOTH: Flags<Wait> = LATE.union(Flags::from_raw(i32::MIN | 3));
    const FACTS: [bool; 3] = [
        BOTH.contains(LATE),
        BOTH.contains(Flags::from_raw(1)),
        BOTH.intersection(Flags::empty()).is_empty(),
    ];
    assert_eq!(FACTS, [true, false, true]);
    assert_eq!((i32::from(BOTH), format!("{BOTH:#x}")), (i32::MIN | 19, "0x80000013".to_owned()));
}
