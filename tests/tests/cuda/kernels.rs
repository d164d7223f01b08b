//! Arguments, attributes, textures and surfaces, as real kernels see them.

use crate::{context, refused, stall, streams};
use gpu_bindings::cuda::{
    self, AddressMode, Array, ArrayFlags, Buffer, Element, Error, FilterMode,
};
use gpu_bindings::cuda::{
    Grid, KernelArg, LaunchAttribute, Module, Sampling, Stream, Surface, Texture,
};
use khronogen_tests::{Need, Test, case};

const ONE_THREAD: Grid = Grid::new([1; 3], [1; 3]);

/// It needs compute capability 9.0.
const CLUSTER_WIDTH: &str = "
.version 7.8
.target sm_90
.address_size 64
.visible .entry width(.param .u64 out) {
    .reg .u64 %out;
    .reg .u32 %width;
    ld.param.u64 %out, [out];
    mov.u32 %width, %cluster_nctaid.x;
    st.u32 [%out], %width;
    ret;
}";

pub fn tests() -> Vec<Test> {
    let all = [
        case!(a_kernel_takes_a_bool_and_a_null_pointer),
        case!(a_launch_may_be_cooperative),
        case!(blocks_run_in_clusters),
        case!(a_texture_keeps_and_follows_its_buffer),
        case!(a_texture_filters_an_array),
        case!(a_surface_writes_an_array),
        case!(unpooled_memory_has_an_ipc_handle),
    ];
    all.map(|test| test.needs([Need::Gpu])).into()
}

fn kernels() -> (Module, Stream) {
    let context = context();
    let [stream] = streams(&context);
    (context.load_ptx(include_str!("../../fixtures/cuda/kernels.ptx")).unwrap(), stream)
}

/// The two numbers that a kernel leaves in its first argument.
fn output<T: Element>(
    (module, stream): &(Module, Stream),
    name: &str,
    rest: &[&dyn KernelArg],
) -> Vec<T> {
    let out = stream.zeroed(2).unwrap();
    let args = [&[&out as &dyn KernelArg], rest].concat();
    // SAFETY: each test gives its kernel's parameters.
    unsafe { stream.launch(&module.function(name).unwrap(), ONE_THREAD, &args) }.unwrap();
    out.to_vec().unwrap()
}

fn a_kernel_takes_a_bool_and_a_null_pointer() {
    let kernels = kernels();
    let buffer = kernels.1.zeroed::<u8>(1).unwrap();
    assert_eq!(output::<u32>(&kernels, "options", &[&true, cuda::or_null(Some(&buffer))]), [1, 0]);
    assert_eq!(output::<u32>(&kernels, "options", &[&false, cuda::or_null::<u8>(None)]), [0, 1]);
}

fn a_launch_may_be_cooperative() {
    let (module, stream) = kernels();
    let (function, out) =
        (module.function("is_cooperative").unwrap(), stream.zeroed::<u32>(1).unwrap());
    let launch = |blocks, attributes: &[_]| {
        let grid = Grid::new([blocks, 1, 1], [1; 3]);
        // SAFETY: it takes one number to write.
        unsafe { stream.launch_with(&function, grid, attributes, &[&out]) }
            .and_then(|()| out.to_vec())
    };
    let others = [
        LaunchAttribute::priority(-1),
        LaunchAttribute::persisting(&out, 1.0),
        LaunchAttribute::mem_sync_domain(cuda::LaunchMemSyncDomain::DEFAULT),
    ];
    assert_eq!(launch(4, &others).unwrap(), [0]);
    assert_eq!(launch(4, &[LaunchAttribute::cooperative()]).unwrap(), [1]);
    let error = launch(1 << 20, &[LaunchAttribute::cooperative()]).unwrap_err();
    assert_eq!(error.code(), Some(Error::COOPERATIVE_LAUNCH_TOO_LARGE));
    assert!(error.to_string().contains("`is_cooperative`, in [1048576, 1, 1] blocks"), "{error}");
}

fn blocks_run_in_clusters() {
    let context = context();
    let width = context.load_ptx(CLUSTER_WIDTH).unwrap().function("width").unwrap();
    let ([stream], out) = (streams(&context), Buffer::<u32>::zeroed(&context, 1).unwrap());
    let spread = LaunchAttribute::cluster_scheduling(cuda::ClusterSchedulingPolicy::SPREAD);
    // SAFETY: it takes one number to write.
    let launch = |blocks| unsafe {
        let attributes = [LaunchAttribute::cluster([blocks, 1, 1]), spread];
        stream.launch_with(&width, Grid::new([8, 1, 1], [1; 3]), &attributes, &[&out])
    };
    launch(4).unwrap();
    assert_eq!(out.to_vec().unwrap(), [4]);
    assert!(launch(3).unwrap_err().to_string().contains("CLUSTER_DIMENSION"));
}

fn a_texture_keeps_and_follows_its_buffer() {
    let kernels = kernels();
    let [other] = streams(&context());
    let buffer = other.zeroed::<f32>(64).unwrap();
    let linear = Texture::over_buffer(&buffer, Sampling::default()).unwrap();
    let rows = Texture::over_rows(&buffer, 20, 32, Sampling::default()).unwrap();
    assert!(refused(Texture::over_rows(&buffer, 20, 48, Sampling::default())).contains("no rows"));
    assert_eq!(output::<f32>(&kernels, "fetch", &[&linear, &5])[0], 0.0);
    stall(&other);
    other.write(&buffer, &Vec::from_iter((0..64u8).map(f32::from))).unwrap();
    drop((buffer, other));
    assert_eq!(output::<f32>(&kernels, "fetch", &[&linear, &5])[0], 5.0);
    assert_eq!(output::<f32>(&kernels, "sample", &[&rows, &99f32, &1f32])[0], 32.0 + 19.0);
}

fn a_texture_filters_an_array() {
    let (kernels, context) = (kernels(), context());
    let new = |data: &[f32]| Array::from_slice(&context, [2, 2, 0], ArrayFlags::empty(), data);
    refused(new(&[0.0; 3]));
    let sampling = Sampling {
        filter: FilterMode::LINEAR,
        address: [AddressMode::BORDER; 3],
        border: [9.0; 4],
        ..Sampling::default()
    };
    let texture = Texture::over_array(&new(&[0.0, 1.0, 2.0, 5.0]).unwrap(), sampling).unwrap();
    assert_eq!(output::<f32>(&kernels, "sample", &[&texture, &1f32, &1f32])[0], 2.0);
    assert_eq!(output::<f32>(&kernels, "sample", &[&texture, &-5f32, &1f32])[0], 9.0);
}

fn a_surface_writes_an_array() {
    let ((module, stream), context) = (kernels(), context());
    let array =
        Array::from_slice(&context, [2, 2, 0], ArrayFlags::SURFACE_LDST, &[1u32, 2, 3, 4]).unwrap();
    // SAFETY: these are its parameters, and the array has that texel. All have been written.
    unsafe {
        let recording = context.capture(|stream| {
            stream.launch(
                &module.function("paint")?,
                ONE_THREAD,
                &[&Surface::over_array(&array)?, &7],
            )
        });
        context.synchronize().unwrap();
        stall(&stream);
        stream.replay(&recording.unwrap()).unwrap();
        assert_eq!(array.to_vec::<u32>().unwrap(), [1, 2, 3, 7]);
        refused(array.to_vec::<u8>());
    }
}

fn unpooled_memory_has_an_ipc_handle() {
    let context = context();
    let buffer = Buffer::<u8>::unpooled(&context, 3).unwrap();
    assert_eq!(buffer.to_vec().unwrap(), [0; 3]);
    // SAFETY: nobody opens it.
    unsafe { context.ipc_get_mem_handle(buffer.as_raw()) }.unwrap();
}
