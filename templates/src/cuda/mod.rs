//! The list of CUDA's templates.

use crate::{ApiTemplates, declared::with_declarations, support, templates};

pub fn templates() -> ApiTemplates {
    let sys = Vec::new();
    let runtime = templates! {
        ".": argument buffer context copy device entry event fill owned_handle home memory pinned pool
            progress release scope stream timeline transfer work;
        "../per_api": call process;
    };
    let extras = templates! {
        ".": attributes compile future gl_sharing green host_node import launch launch_attribute listing
            managed module notification peer recording signature texel texture virtual_memory;
    };
    let [sys, runtime, extras] =
        with_declarations([sys, runtime, extras], include_str!("declared.txt"));
    ApiTemplates {
        introduction: include_str!("introduction.md"),
        examples: include_str!("examples.md"),
        sys,
        runtime,
        extras,
        support: vec![
            &support::CLOSURES,
            &support::CONVERT,
            &support::ELEMENT,
            &support::ERROR,
            &support::EXTERNAL,
            &support::PROVIDER,
            &support::TEXT_FIELD,
            &support::WATCHER,
        ],
        bridges: &[("compile", "nvrtc")],
        of_header: &[("gl_sharing", "cudaGL.h")],
        objects: &["Device"],
        hooks: &[
            "until until_dropped(CoredumpCallbackHandle)",
            "until until_dropped(LogsCallbackHandle)",
            "until until_replaced(&Stream)",
            "until until_unregistered(AsyncCallbackHandle)",
        ],
        ..ApiTemplates::default()
    }
}
