//! The list of WGL's templates.

use crate::{ApiTemplates, Calls, declared::with_declarations, support, templates};

pub fn templates() -> ApiTemplates {
    let sys = Vec::new();
    let runtime = templates! {
        ".": loader;
        "../per_api": offered text;
    };
    let extras = templates! {
        ".": headless;
        "../per_api": context_error;
    };
    let [sys, runtime, extras] =
        with_declarations([sys, runtime, extras], include_str!("declared.txt"));
    ApiTemplates {
        introduction: include_str!("introduction.md"),
        sys,
        runtime,
        extras,
        support: vec![&support::CONVERT, &support::ELEMENT, &support::PROVIDER],
        calls: Calls::ThroughTableOf("Wgl"),
        give_way: true,
        infers_extensions: true,
        ..ApiTemplates::default()
    }
}
