//! Ending a context's closure with the context.

use super::Context;
use super::support::closures::Registration;
use std::mem::ManuallyDrop;

/// Before OpenCL 3.0 nothing says when a context is gone, so the closure is leaked.
#[inline]
pub(super) fn release_with_context(context: Context, closure: Registration) -> Context {
    let closure = ManuallyDrop::new(closure);
    let _ = context.set_destructor_callback(move || drop(ManuallyDrop::into_inner(closure)));
    context
}
