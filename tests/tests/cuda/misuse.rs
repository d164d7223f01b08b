//! Programs that must not compile.

use khronogen_tests::{Test, compile, process};

const START: &str = "
#![allow(unused)]
use gpu_bindings::cuda::*;
fn shared(_: impl Sync) {}
fn sent(_: impl Send) {}
fn check(
    context: Context, stream: Stream, function: Function, buffer: Buffer<f32>, mut host: Pinned<f32>,
    graph: Graph, mut gl: GlBuffer<f32>, image: GlImage,
) -> Result<()> {";

/// A name, a misuse, and the compiler's code for it.
#[rustfmt::skip]
const MISUSES: &[(&str, &str, &str)] = &[
    ("host_memory_during_a_copy", "let copy = stream.start_read(&buffer, host)?; host[0] = 1.0;", "E0382"),
    ("a_slice_across_a_copy", "let view = &host[..]; let copy = stream.start_read(&buffer, host)?; let first = view[0];", "E0505"),
    ("a_second_owner_of_host_memory", "let twin: Pinned<f32> = Clone::clone(&host);", "E0277"),
    ("another_element_type", "buffer.write(&[1u8])?;", "E0308"),
    ("elements_with_invalid_values", "Buffer::<bool>::zeroed(&context, 1)?;", "E0599"),
    ("elements_with_references", "Pinned::from_slice(&context, &[&1u8])?;", "E0277"),
    ("a_launch_without_unsafe", "stream.launch(&function, Grid::covering(1, 1), &[])?;", "E0133"),
    ("host_memory_as_an_argument", "unsafe { stream.launch(&function, Grid::covering(1, 1), &[&vec![1.0f32]]) }?;", "E0277"),
    ("a_closure_that_borrows", "let local = 1; stream.launch_host_func(|| { let seen = &local; })?;", "E0373"),
    ("a_closure_that_is_not_send", "let local = std::rc::Rc::new(1); stream.launch_host_func(|| drop(local))?;", "E0277"),
    ("a_reset_without_unsafe", "context.device()?.reset_primary_context()?;", "E0133"),
    ("a_free_without_unsafe", "context.mem_free(buffer.as_raw())?;", "E0133"),
    ("flags_of_another_call", "context.create_stream(EventFlags::DISABLE_TIMING)?;", "E0308"),
    ("a_graph_on_two_threads", "shared(graph);", "E0277"),
    ("a_gl_buffer_on_another_thread", "sent(gl);", "E0277"),
    ("a_gl_image_on_another_thread", "sent(image);", "E0277"),
    ("two_mappings", "let first = gl.map(&stream)?; let second = gl.map(&stream)?; first.unmap()?;", "E0499"),
    ("a_mapping_after_its_buffer", "let mapping = gl.map(&stream)?; drop(gl); mapping.unmap()?;", "E0505"),
];

const PROPER_USE: &str = "
    host = stream.start_read(&buffer, host)?.wait()?;
    host[0] = 1.0;
    gl.map(&stream)?.unmap()?;
    shared((&context, &stream, &function, &buffer, &host));
    sent((context, stream, function, buffer, host, graph));";

pub fn tests() -> Vec<Test> {
    let refusal = |&(name, body, code): &'static (&str, &str, &str)| {
        Test::new(format!("compile_fail::{name}"), move || {
            let errors = check(body).unwrap_err();
            assert!(errors.contains(&format!("error[{code}]")), "{errors}");
        })
    };
    let control = Test::new("compile_fail::proper_use_compiles", || check(PROPER_USE).unwrap());
    MISUSES.iter().map(refusal).chain(control).collect()
}

fn check(body: &str) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    compile::write_files(folder.path(), [("lib.rs", format!("{START} {body} Ok(()) }}"))]);
    let mut rustc = compile::rustc_with_workspace(&folder.path().join("lib.rs"), folder.path());
    process::attempt(rustc.args(["--crate-type=lib", "--emit=metadata"])).map(drop)
}
