//! The list of EGL's templates.

use crate::{ApiTemplates, declared::with_declarations, support, templates};

pub fn templates() -> ApiTemplates {
    let sys = templates! {
        "sys": with_extensions;
    };
    let runtime = templates! {
        ".": entry;
        "../per_api": call process;
    };
    let extras = templates! {
        ".": headless;
    };
    let [sys, runtime, extras] =
        with_declarations([sys, runtime, extras], include_str!("declared.txt"));
    ApiTemplates {
        introduction: include_str!("introduction.md"),
        examples: include_str!("examples.md"),
        sys,
        runtime,
        extras,
        support: vec![&support::CONVERT, &support::ELEMENT, &support::ERROR, &support::PROVIDER],
        objects: &["DeviceExt", "Display"],
        infers_extensions: true,
        ..ApiTemplates::default()
    }
}
