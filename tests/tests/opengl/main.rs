//! The typed layers of OpenGL and its window systems.

mod contexts;
mod import;
mod values;
mod windows;

use gpu_bindings::{egl, gl::Gl};
use std::panic::{AssertUnwindSafe, catch_unwind};

khronogen_tests::suite![contexts::tests(), import::tests(), values::tests(), windows::tests()];

fn context() -> (egl::Headless, Gl) {
    let context = egl::Headless::new(4, 3).unwrap();
    // SAFETY: the context is current.
    (context, unsafe { Gl::load_with(egl::proc_address) }.unwrap())
}

fn panic_of<T>(call: impl FnOnce() -> T) -> String {
    let payload = catch_unwind(AssertUnwindSafe(call)).err().unwrap();
    *payload.downcast::<String>().unwrap()
}
