//! A frame that another API fills and Vulkan then uses: in shared memory, and copied through the host.

mod producers;
#[path = "../../../../../generated/examples/vulkan/mod.rs"]
mod vulkan;

use gpu_bindings::vk::{self, BufferUsageFlags as Usage, HandOver};
use side_by_side::{figure, medians, timed};

fn main() -> vulkan::Result<()> {
    let info = vk::DeviceCreateInfo::default().enabled_extension_names(&vk::Extension::FOR_EXPORT);
    let gpu = vulkan::Gpu::with(&[], info)?;
    println!("\n{}. Microseconds for a frame; medians of interleaved batches.\n", gpu.name());
    println!("| from | size | shared | through the host | host / shared |\n|---|---|---|---|---|");
    for (api, import) in producers::ALL {
        for (size, len) in [("64 KiB", 1 << 14), ("64 MiB", 1 << 24)] {
            let [shared, copied] = measure(&gpu, import, len)?;
            let ratio = figure(copied / shared);
            println!("| {api} | {size} | {} | {} | {ratio} |", figure(shared), figure(copied));
        }
    }
    Ok(())
}

/// Both sides end when the host has the frame's last word from Vulkan's device-local buffer.
fn measure(gpu: &vulkan::Gpu, import: producers::Import, len: usize) -> vulkan::Result<[f64; 2]> {
    let (device, size, both) =
        (&gpu.device, 4 * len as u64, Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
    let last = [vk::BufferCopy::default().src_offset(size - 4).size(4)];
    let whole = [vk::BufferCopy::default().size(size)];
    // SAFETY: the producer has the shared buffer between the two semaphores, and the host waits before it reads.
    unsafe {
        let exporter = vk::Exporter::new(&gpu.instance, gpu.physical, device)?;
        let info = vk::BufferCreateInfo::default().size(size).usage(both);
        let (shared, own) = (exporter.buffer(&info)?, exporter.buffer(&info)?);
        let (free, filled) = (exporter.semaphore()?, exporter.semaphore()?);
        let producer = import(&shared.exported, [&free.exported, &filled.exported])?;
        let (mut staging, mut words) =
            (gpu.host_buffer(len, both)?, [gpu.host_buffer(1, both)?, gpu.host_buffer(1, both)?]);
        let give = |commands| shared.cmd_hand_over(device, commands, HandOver::From(gpu.family));
        gpu.finish(&[gpu.start(&[], &[free.semaphore], give)?])?;

        let ([shared_word, copied_word], mut frames) = (&mut words, [0, 0]);
        let [shared_frame, copied_frame] = &mut frames;
        let mut sharing = || {
            timed(1, || {
                *shared_frame += 1;
                producer.fill_shared(*shared_frame).unwrap();
                let use_it = |commands| {
                    shared.cmd_hand_over(device, commands, HandOver::To(gpu.family));
                    device.cmd_copy_buffer(commands, shared.buffer, shared_word.buffer, &last);
                    give(commands);
                };
                gpu.finish(&[gpu.start(&[filled.semaphore], &[free.semaphore], use_it).unwrap()])
                    .unwrap();
                vec![shared_word.words()[0] as f32]
            })
        };
        let mut copying = || {
            timed(1, || {
                *copied_frame += 1;
                producer.fill_and_read(*copied_frame, staging.words()).unwrap();
                let use_it = |commands| {
                    device.cmd_copy_buffer(commands, staging.buffer, own.buffer, &whole);
                    let written = [vk::MemoryBarrier::default()
                        .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
                        .dst_access_mask(vk::AccessFlags::TRANSFER_READ)];
                    let copies = vk::PipelineStageFlags::TRANSFER;
                    device.cmd_pipeline_barrier(
                        commands,
                        copies,
                        copies,
                        Default::default(),
                        &written,
                        &[],
                        &[],
                    );
                    device.cmd_copy_buffer(commands, own.buffer, copied_word.buffer, &last);
                };
                gpu.run(use_it).unwrap();
                vec![copied_word.words()[0] as f32]
            })
        };
        let times = medians("a frame", &mut [&mut sharing, &mut copying]);
        Ok([times[0], times[1]])
    }
}
