//! The list of OpenGL's templates.

use crate::{ApiTemplates, Calls, declared::with_declarations, support, templates};

pub fn templates() -> ApiTemplates {
    let sys = Vec::new();
    let runtime = templates! {
        ".": context data debug;
    };
    let extras = templates! {
        ".": allocation logs named_allocation;
    };
    let [sys, runtime, extras] =
        with_declarations([sys, runtime, extras], include_str!("declared.txt"));
    ApiTemplates {
        introduction: include_str!("introduction.md"),

        sys,
        runtime,
        extras,
        support: vec![&support::CLOSURES, &support::CONVERT, &support::ELEMENT, &support::PROVIDER],
        calls: Calls::ThroughTableOf("Gl"),
        wrappers: &[("Sink<'_>", "void *"), ("Source<'_>", "const void *")],
        hooks: &["until hold_debug_closure(&Gl)"],
        ..ApiTemplates::default()
    }
}
