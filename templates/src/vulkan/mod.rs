//! The list of Vulkan's templates.

use crate::{ApiTemplates, Calls, declared::with_declarations, support, templates};

/// What `window` uses, which is found by no compiler for one system.
const SURFACES: [&str; 5] = [
    "vkCreateAndroidSurfaceKHR",
    "vkCreateWaylandSurfaceKHR",
    "vkCreateWin32SurfaceKHR",
    "vkCreateXcbSurfaceKHR",
    "vkCreateXlibSurfaceKHR",
];

pub fn templates() -> ApiTemplates {
    let sys = templates! { "sys": loader; };
    let runtime = templates! {
        ".": entry instance device call chain enabled extension format handle missing scalars twin;
        "../per_api": offered;
    };
    let extras = templates! { ".": debug export extents layer_settings shared window; };
    let [sys, runtime, mut extras] =
        with_declarations([sys, runtime, extras], include_str!("declared.txt"));
    for window in extras.iter_mut().filter(|it| it.name == "window") {
        window.sys.extend(SURFACES);
        window.typed.push("VkSurfaceKHR");
    }
    for export in extras.iter_mut().filter(|it| it.name == "export") {
        export.sys.extend(["vkGetMemoryWin32HandleKHR", "vkGetSemaphoreWin32HandleKHR"]);
    }
    ApiTemplates {
        introduction: include_str!("introduction.md"),
        sys,
        runtime,
        extras,
        packages: &[("window", "raw-window-handle", "0.6")],
        support: vec![
            &support::CLOSURES,
            &support::CONVERT,
            &support::ELEMENT,
            &support::ERROR,
            &support::EXTERNAL,
            &support::PROVIDER,
        ],
        calls: Calls::ThroughLevels(&[
            ("Global", "Entry"),
            ("Instance", "Instance"),
            ("Device", "Device"),
        ]),
        wrappers: &[("Extension", "const char *")],
        ..ApiTemplates::default()
    }
}
