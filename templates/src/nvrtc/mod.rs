//! The list of NVRTC's templates.

use crate::{ApiTemplates, declared::with_declarations, support, templates};

pub fn templates() -> ApiTemplates {
    let runtime = templates! {
        ".": entry compile;
        "../per_api": call process;
    };
    let [runtime] = with_declarations([runtime], include_str!("declared.txt"));
    ApiTemplates {
        introduction: include_str!("introduction.md"),
        runtime,
        support: vec![&support::CONVERT, &support::ELEMENT, &support::ERROR],
        ..ApiTemplates::default()
    }
}
