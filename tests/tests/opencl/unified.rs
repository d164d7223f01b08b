//! Shared virtual memory and Intel's unified shared memory.

use crate::setup::{Setup, cases, invalid, on_each};
use gpu_bindings::cl::{self, NoEvent, Unified, UsmPlace};
use khronogen_tests::{Need, Test};

pub fn tests() -> impl IntoIterator<Item = Test> {
    let with_svm = [Need::Pocl, Need::Pocl7, Need::Intel, Need::GpuOpenCl];
    [
        on_each(&with_svm, cases![svm_is_owned]),
        on_each(&[Need::Pocl7, Need::Intel], cases![usm_is_owned]),
    ]
    .concat()
}

/// Large enough to be unmapped when it is freed, and for a kernel to be still running then.
const LEN: usize = 16 << 20;

fn use_and_drop(
    setup: &Setup,
    allocate: impl Fn(usize) -> cl::Result<Unified<u32>>,
) -> cl::Result<()> {
    let (queue, memory) = (&setup.queue, allocate(5)?);
    queue.write_unified(&memory, 1, &[1, 2], &[])?;
    let source = "kernel void add(global uint *x, uint n) { x[get_global_id(0)] += n; }";
    let mut kernel = setup.program(source)?.create_kernel("add")?;
    // SAFETY: there is an element for each work-item, and the wrong argument is refused.
    unsafe {
        invalid(kernel.set_arg(0, &memory.clone().cast::<f32>()?), "elements of `f32`");
        kernel.set_args(&[&memory, &10u32])?;
        queue.enqueue_nd_range_kernel(&kernel, None, &[4], None, &[], NoEvent)?;
        for _ in 0..3 {
            kernel.set_arg(0, &allocate(LEN)?)?;
            queue.enqueue_nd_range_kernel(&kernel, None, &[LEN], None, &[], NoEvent)?;
        }
    }
    drop(kernel);
    assert_eq!(queue.read_unified_to_vec(&memory, &[])?, [10, 11, 12, 10, 0]);
    queue.read_unified(&memory, 5, &mut [], &[])?;
    invalid(queue.write_unified(&memory, 4, &[0; 2], &[]), "2 elements at 4 are not within 5");
    invalid(Setup::new()?.queue.read_unified_to_vec(&memory, &[]), "another context");
    invalid(allocate(0), "cannot be empty");
    assert_eq!(memory.cast::<u64>()?.len(), 2);
    Ok(())
}

fn svm_is_owned() -> cl::Result<()> {
    let setup = Setup::new()?;
    use_and_drop(&setup, |len| Unified::svm(&setup.context, cl::SvmMemFlags::READ_WRITE, len))
}

fn usm_is_owned() -> cl::Result<()> {
    let setup = Setup::new()?;
    for place in [UsmPlace::Host, UsmPlace::Device, UsmPlace::Shared] {
        use_and_drop(&setup, |len| Unified::usm(&setup.context, place, len))?;
    }
    let mut memory = Unified::<u8>::usm(&setup.context, UsmPlace::Host, 2)?;
    // SAFETY: it is the host's, and no command uses it.
    unsafe { memory.as_mut_slice()[1] = 4 };
    assert_eq!(setup.queue.read_unified_to_vec(&memory, &[])?, [0, 4]);
    Ok(())
}
