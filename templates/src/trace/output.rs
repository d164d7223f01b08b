//! Where the lines go.

use super::settings::{Sink, settings};
use std::cell::Cell;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

thread_local! {
    pub(super) static IS_IN_SINK: Cell<bool> = const { Cell::new(false) };
}

/// How many lines standard error has had, and whether the last of them lacks its end.
static STANDARD_ERROR: Mutex<(u64, bool)> = Mutex::new((0, false));

/// The first half of a call's line.
pub(super) struct Head {
    pub text: String,
    /// Its number, if it is on standard error.
    pub number: Option<u64>,
}

/// It is written before the call, so that it outlasts a crash; and the name before `arguments` reads any pointer.
pub(super) fn start(name: &str, arguments: impl FnOnce() -> String) -> Head {
    let (start_sink, has_sink) = {
        let settings = settings();
        (settings.start_sink.clone(), settings.sink.is_some())
    };
    let mut head = Head { text: format!("{name}("), number: None };
    if has_sink {
        head.text += &arguments();
    } else {
        let _no_other_line = io::stderr().lock();
        head.number = Some(write(&head, ""));
        let arguments = arguments();
        write(&head, &arguments);
        head.text += &arguments;
    }
    start_sink.inspect(|sink| give(sink, &head.text));
    head
}

pub(super) fn finish(head: Head, tail: &str) {
    let sink = settings().sink.clone();
    if sink.is_none() || head.number.is_some() {
        write(&head, &format!("{tail}\n"));
    }
    sink.inspect(|sink| give(sink, &(head.text + tail)));
}

/// Goes on with a line. One that another comes into ends in ` …`, and is written again when it goes on.
fn write(head: &Head, more: &str) -> u64 {
    // In this order, since a program may make a call while it has the first.
    let mut standard_error = io::stderr().lock();
    let mut state = STANDARD_ERROR.lock().unwrap_or_else(PoisonError::into_inner);
    let (count, is_open) = &mut *state;
    let mut text = String::new();
    if !(*is_open && head.number == Some(*count)) {
        text.extend([if *is_open { " …\n" } else { "" }, &head.text]);
        *count += 1;
    }
    *is_open = !more.ends_with('\n');
    // A program must not fail for its trace.
    let _ = standard_error.write_all((text + more).as_bytes());
    *count
}

/// Nothing may unwind from between a driver's call and the code that takes its result in hand.
fn give(sink: &Sink, line: &str) {
    IS_IN_SINK.set(true);
    // Dropping the payload could panic again.
    let _ = catch_unwind(AssertUnwindSafe(|| sink(line))).map_err(std::mem::forget);
    IS_IN_SINK.set(false);
}
