use super::support::{Group, Keys, Properties, Value};

#[derive(PartialEq)]
enum Key {}

impl super::support::seal::Sealed for Key {}

impl Group for Key {
    type Raw = i32;
    const NAME: &str = "Key";
    const MEMBERS: &[(i32, &str)] = &[(1, "ONE")];
}

impl Keys for Key {
    const END: i32 = 9;
}

#[test]
fn a_key_given_again_has_its_last_value_and_a_value_is_never_a_key() {
    let list = Properties::<Key>::new()
        .with_list(1, [4, 5].into_iter())
        .with(2, &[1])
        .with(3, &[2])
        .with(1, &[6]);
    assert_eq!(list.as_raw(), [2, 1, 3, 2, 1, 6, 9]);
    assert_eq!([1, 2, 6].map(|key| list.get(Value::from_raw(key))), [Some(6), Some(1), None]);
    assert_eq!(format!("{list:?}"), "{2: 1, 3: 2, ONE: 6}");
}

#[test]
fn a_terminator_cannot_be_slipped_into_a_list() {
    let list = Properties::<Key>::new().with_list(1, [9, 2].into_iter());
    assert_eq!(
        (list.as_raw(), list.flaw().as_deref()),
        (&[9][..], Some("9 cannot be a value of ONE"))
    );
    assert_eq!(list.with_list(1, [2].into_iter()).flaw(), None);
}
