//! The OpenCL layers of gpu-bindings, on real drivers and on a mock.

mod blur;
mod buffers;
mod callbacks;
mod events;
mod examples;
mod extensions;
mod gl_sharing;
mod handles;
mod images;
mod loader;
mod misuse;
mod mock;
mod names;
mod oddities;
mod programs;
mod queries;
mod reduction;
mod setup;

khronogen_tests::suite![
    blur::tests(),
    buffers::tests(),
    callbacks::tests(),
    events::tests(),
    examples::tests(),
    extensions::tests(),
    gl_sharing::tests(),
    handles::tests(),
    images::tests(),
    loader::tests(),
    misuse::tests(),
    names::tests(),
    oddities::tests(),
    programs::tests(),
    queries::tests(),
    reduction::tests(),
];
