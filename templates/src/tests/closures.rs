use super::support::closures::Closures;
use std::{cell::Cell, sync::Arc};

thread_local!(static RUNNING: Cell<bool> = const { Cell::new(false) });

fn closures() -> &'static Closures {
    Box::leak(Box::new(Closures::new(&RUNNING)))
}

#[test]
fn a_closure_runs_once_and_its_token_finds_no_successor() {
    let (closures, mut seen) = (closures(), Vec::new());
    let first = closures.once(1u8);
    closures.run_once(first.token(), |value: u8| seen.push((value, RUNNING.get())));
    let second = closures.once(2u8);
    for token in [first.token(), std::ptr::null_mut(), std::ptr::without_provenance_mut(usize::MAX)]
    {
        closures.run_once(token, |value: u8| seen.push((value, false)));
    }
    drop(first);
    closures.run_once(second.token(), |value: u8| seen.push((value, true)));
    assert_eq!((seen, RUNNING.get()), (vec![(1, true), (2, true)], false));
}

#[test]
fn a_registration_drops_its_closure_unless_it_is_kept() {
    let (closures, capture) = (closures(), Arc::new(()));
    drop(closures.once(capture.clone()));
    assert_eq!(Arc::strong_count(&capture), 1);
    closures.once(capture.clone()).keep();
    assert_eq!(Arc::strong_count(&capture), 2);
}

#[test]
fn a_repeating_closure_outlives_a_call_that_unregisters_it() {
    let (closures, capture) = (closures(), Arc::new(()));
    let registration = closures.repeating(capture.clone());
    let mut during = 0;
    closures.run_repeating(registration.token(), |_: &Arc<()>| {
        drop(registration);
        during = Arc::strong_count(&capture);
    });
    assert_eq!((during, Arc::strong_count(&capture)), (2, 1));
}

#[test]
fn no_panic_gets_out_even_from_a_payload() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("in the payload's drop");
        }
    }
    let closures = closures();
    let registration = closures.once(());
    closures.run_once(registration.token(), |()| std::panic::panic_any(Bomb));
    assert!(!RUNNING.get());
}
