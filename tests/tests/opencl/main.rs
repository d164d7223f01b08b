//! The OpenCL layers of gpu-bindings, on real drivers and on a mock.

mod arguments;
mod blur;
mod buffers;
mod callbacks;
mod events;
mod examples;
mod extensions;
mod faults;
mod gates;
mod gl_sharing;
mod handles;
mod images;
mod import;
mod loader;
mod misuse;
mod mock;
mod model;
mod names;
mod oddities;
mod programs;
mod queries;
mod reduction;
mod setup;
mod unified;

khronogen_tests::suite![
    arguments::tests(),
    blur::tests(),
    buffers::tests(),
    callbacks::tests(),
    events::tests(),
    examples::tests(),
    extensions::tests(),
    faults::tests(),
    gates::tests(),
    gl_sharing::tests(),
    handles::tests(),
    images::tests(),
    import::tests(),
    loader::tests(),
    misuse::tests(),
    model::tests(),
    names::tests(),
    oddities::tests(),
    programs::tests(),
    queries::tests(),
    reduction::tests(),
    unified::tests(),
];
