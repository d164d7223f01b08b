//! Compiling CUDA C++, which takes no GPU, and running the result, which does.

use gpu_bindings::cuda::{self, Buffer, Context, Grid, Stream};
use gpu_bindings::nvrtc::{self, Error, ErrorKind, Source};
use khronogen_tests::Need::{Gpu, Nvrtc, Nvrtc12};
use khronogen_tests::{case, compile, process, suite};

suite![
    case!(headers_options_and_names_reach_the_compiler).on_each([Nvrtc, Nvrtc12]),
    case!(a_gpu_gets_a_cubin_or_else_older_ptx).on_each([Nvrtc, Nvrtc12]),
    case!(a_failure_has_the_log).on_each([Nvrtc, Nvrtc12]),
    case!(odd_sources_compile_or_fail_plainly).on_each([Nvrtc, Nvrtc12]),
    case!(threads_compile_side_by_side).needs([Nvrtc]),
    case!(an_older_library_lacks_newer_commands).needs([Nvrtc12]),
    case!(a_missing_library_says_what_to_install),
    case!(a_module_runs_on_its_device).needs([Gpu]),
    case!(the_example_runs).needs([Gpu]),
];

const SCALE: &str = "#include \"gain.h\"
    namespace audio { __device__ int calls; }
    template <class T> __global__ void scale(T *x) { x[threadIdx.x] *= GAIN + MORE; audio::calls = 7; }";

fn scale(gain: u32) -> Source {
    let source = Source::new(SCALE).header("gain.h", format!("#define GAIN {gain}"));
    source.option("-DMORE=5").name_expression("scale<int>").name_expression("&audio::calls")
}

fn headers_options_and_names_reach_the_compiler() {
    let compiled = scale(12340).compile().unwrap();
    assert_eq!(compiled.lowered_name("scale<int>"), Some("_Z5scaleIiEvPT_"));
    assert_eq!(compiled.lowered_name("&audio::calls"), Some("_ZN5audio5callsE"));
    assert_eq!(compiled.lowered_name("scale<float>"), None);
    let ptx = compiled.ptx();
    assert!(
        ptx.contains(".entry _Z5scaleIiEvPT_") && ptx.contains("12345") && !ptx.contains('\0'),
        "{ptx}"
    );
}

fn a_gpu_gets_a_cubin_or_else_older_ptx() {
    let known = scale(1).compile_for(9, 0).unwrap();
    assert!(
        known.cubin().unwrap().starts_with(b"\x7fELF") && known.ptx().contains(".target sm_90")
    );
    let newest = nvrtc::architectures().unwrap().into_iter().max().unwrap();
    let future = scale(1).compile_for(99, 0).unwrap();
    assert!(future.cubin().is_none() && future.ptx().contains(&format!(".target sm_{newest}")));
    for option in ["-arch=compute_80", "--gpu-architecture=compute_80"] {
        assert!(scale(1).option(option).compile_for(9, 0).unwrap().ptx().contains(".target sm_80"));
    }
    assert_eq!(scale(1).compile_for(2, 0).unwrap_err().kind(), ErrorKind::Unsupported);
    assert!(
        scale(1).option("-dlto").compile_for(9, 0).unwrap_err().to_string().contains("neither PTX")
    );
}

fn a_failure_has_the_log() {
    let error =
        Source::new("\n__global__ void f() { nonsense; }").name("mine.cu").compile().unwrap_err();
    assert_eq!((error.command(), error.code()), ("nvrtcCompileProgram", Some(Error::COMPILATION)));
    let log = error.build_log().unwrap();
    assert!(log.contains("mine.cu(2)") && log.contains("nonsense"), "{log}");
    assert!(error.to_string().contains(log.trim_end()));
    let warned = Source::new("__global__ void f() { int unused; }").compile().unwrap();
    assert!(warned.log().contains("unused"), "{}", warned.log());
}

fn odd_sources_compile_or_fail_plainly() {
    for text in ["", "\u{feff}__global__ void f() {}\r\n", "// \u{e9}"] {
        Source::new(text).compile().unwrap();
    }
    assert_eq!(Source::new("a\0b").compile().unwrap_err().kind(), ErrorKind::InvalidArgument);
    let error = Source::new("").option("--nonsense").compile().unwrap_err();
    assert!(
        error.code() == Some(Error::INVALID_OPTION) && error.to_string().contains("--nonsense"),
        "{error}"
    );
    Source::new("").name_expression("absent<int>").compile().unwrap_err();
}

fn threads_compile_side_by_side() {
    std::thread::scope(|scope| {
        for gain in [10000, 20000, 30000, 40000] {
            scope.spawn(move || {
                assert!(scale(gain).compile().unwrap().ptx().contains(&(gain + 5).to_string()))
            });
        }
    });
}

fn an_older_library_lacks_newer_commands() {
    assert_eq!(nvrtc::version().unwrap().0, 12);
    let program = nvrtc::create_program("", "empty.cu", &[], &[]).unwrap();
    // SAFETY: the program has just been made.
    assert_eq!(unsafe { program.tile_ir_size() }.unwrap_err().kind(), ErrorKind::Unsupported);
}

fn a_missing_library_says_what_to_install() {
    match nvrtc::version() {
        // This machine has a toolkit.
        Ok((major, _)) => assert!(major >= 11),
        Err(error) => {
            let text = error.to_string();
            assert!(
                error.kind() == ErrorKind::NoLibrary && text.contains("Install the CUDA toolkit"),
                "{text}"
            );
        }
    }
}

fn a_module_runs_on_its_device() {
    let context = Context::new(&cuda::device(0).unwrap()).unwrap();
    std::thread::scope(|scope| {
        for gain in 1..5 {
            let context = &context;
            scope.spawn(move || {
                let (module, stream) =
                    (context.compile(scale(gain)).unwrap(), Stream::new(context).unwrap());
                let values = Buffer::from_slice(context, &[2u32; 32]).unwrap();
                let kernel = module.function("scale<int>").unwrap();
                // SAFETY: each of the 32 threads has an integer.
                unsafe { stream.launch(&kernel, Grid::covering(32, 32), &[&values]) }.unwrap();
                assert_eq!(values.to_vec().unwrap(), [2 * (gain + 5); 32]);
                assert_eq!(module.variable::<i32>("&audio::calls").unwrap().to_vec().unwrap(), [7]);
            });
        }
    });
    let error = context.compile("nonsense").unwrap_err();
    assert!(
        error.to_string().contains("NVRTC_ERROR_COMPILATION") && error.build_log().is_some(),
        "{error}"
    );
}

fn the_example_runs() {
    assert!(
        process::succeed(&mut compile::example("cuda_nvrtc")).contains("both kernels are right")
    );
}
