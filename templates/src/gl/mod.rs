//! The list of OpenGL's templates.

use crate::{ApiTemplates, Calls, declared::with_declarations, support, templates};

pub fn templates() -> ApiTemplates {
    let sys = Vec::new();
    let runtime = templates! {
        ".": answer context data debug extensions;
        "../per_api": offered text;
    };
    let extras = templates! {
        ".": allocation import logs named_allocation precision program_binary uniform_facts;
        "uniforms": uniform uniform_3 uniform_double program_uniform program_uniform_double;
    };
    let [sys, runtime, extras] =
        with_declarations([sys, runtime, extras], include_str!("declared.txt"));
    ApiTemplates {
        introduction: include_str!("introduction.md"),

        sys,
        runtime,
        extras,
        support: vec![
            &support::CLOSURES,
            &support::CONVERT,
            &support::ELEMENT,
            &support::EXTERNAL,
            &support::PROVIDER,
        ],
        calls: Calls::ThroughTableOf("Gl"),
        wrappers: &[
            ("impl Parameter", "i32"),
            ("Sink<'_>", "void *"),
            ("Source<'_>", "const void *"),
        ],
        hooks: &["until hold_debug_closure(&Gl)"],
        infers_extensions: true,
        ..ApiTemplates::default()
    }
}
