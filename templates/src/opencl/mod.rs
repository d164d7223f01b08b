//! The list of OpenCL's templates.

use crate::{ApiTemplates, declared::with_declarations, support, templates};

pub fn templates() -> ApiTemplates {
    let sys = templates! {
        "sys": vectors for_platform;
    };
    let runtime = templates! {
        ".": answer argument enqueue family hold kernel newborn parameter parents signal discovery entry
            event extension owned_handle installed memory objects program vector_elements version;
        "guards": builds faults gates optional regions sub_devices turn;
        "../per_api": call process;
    };
    let extras = templates! {
        ".": buffer context_closure duplicate future gl_current gl_sharing image image_transfer
            import link mapping native_kernel order own_queue printf queue_properties rect sub_buffer svm transfer
            unified usm;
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
        always: "clEnqueueFillBuffer clEnqueueMarkerWithWaitList",
        objects: &[
            "Buffer",
            "CommandQueue",
            "Context",
            "ContextPropertyList",
            "Device",
            "Event",
            "Image",
            "Kernel",
            "Mem",
            "Pipe",
            "Platform",
            "Program",
            "Sampler",
        ],
        wrappers: &[
            ("Buffer<T>", "cl_mem"),
            ("FillColor", "const void *"),
            ("Image", "cl_mem"),
            ("ImageDesc", "cl_image_desc"),
            ("Pipe", "cl_mem"),
            ("Version", "cl_uint"),
        ],
        hooks: &[
            "check all_arguments_set(&Kernel)",
            "check build_may_be_asked(&Program, &Device, ProgramBuildInfo)",
            "check has_executable(&Program)",
            "check is_from_il(&Program)",
            "check may_use_images(&CommandQueue)",
            "check no_zeros(&[size_t])",
            "check note_launch(&CommandQueue, &Kernel, Option<&[size_t]>, &[size_t], Option<&[size_t]>, &[Event])",
            "check note_task(&CommandQueue, &Kernel, &[Event])",
            "check plain_flags(MemFlags)",
            "check program_may_be_asked(&Program, ProgramInfo)",
            "check range_to_fill(&CommandQueue, &Buffer, &Element, size_t, size_t, &[Event])",
            "check ranges_apart(&CommandQueue, &Buffer, &Buffer, size_t, size_t, size_t, &[Event])",
            "check wait_for_gates_of_events(&[Event])",
            "check wait_for_gates_of_queue(&CommandQueue)",
            "on_error explain_no_platform()",
            "on_error with_build_log(&Program)",
            "on_error with_link_log(cl_program)",
            "on_made awaiting_build(Program)",
            "on_made new_kernel(Kernel)",
            "on_made new_kernels(Vec<Kernel>)",
            "on_made ours_alone(Event)",
            "on_made with_sub_devices(Context, &[Device])",
            "until release_with_context(Context)",
            "request EventRequest(Event)",
        ],
        infers_extensions: true,
        ..ApiTemplates::default()
    }
}
