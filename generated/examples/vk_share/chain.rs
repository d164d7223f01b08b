//! Vulkan's part: it makes the buffer and a semaphore for each hand-over, and starts and ends a round.

#[path = "stages.rs"]
mod stages;

use super::vulkan::{Gpu, HostBuffer, Result};
use gpu_bindings::vk::{self, BufferUsageFlags as Usage, HandOver};
use stages::{LEN, Stage};

pub struct Chain<'g> {
    gpu: &'g Gpu,
    /// `LEN` numbers, then as many pixels.
    shared: vk::SharedBuffer,
    /// One before each stage, and one after the last.
    semaphores: Vec<vk::SharedSemaphore>,
    stages: Vec<(&'static str, Box<dyn Stage>)>,
    result: HostBuffer,
}

impl<'g> Chain<'g> {
    pub fn new(gpu: &'g Gpu) -> Result<Self> {
        let info = vk::BufferCreateInfo::default()
            .size(8 * LEN as u64)
            .usage(Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        // SAFETY: each stage uses the buffer between its two semaphores.
        unsafe {
            let exporter = vk::Exporter::new(&gpu.instance, gpu.physical, &gpu.device)?;
            let (shared, mut semaphores, mut stages) =
                (exporter.buffer(&info)?, vec![exporter.semaphore()?], Vec::new());
            for (name, import) in stages::ALL {
                let (before, after) = (&semaphores[stages.len()], exporter.semaphore()?);
                match import(&shared.exported, [&before.exported, &after.exported]) {
                    Ok(stage) => {
                        stages.push((name, stage));
                        semaphores.push(after);
                    }
                    Err(error) => {
                        println!("skipped {name}: {error}");
                        after.destroy(&gpu.device);
                    }
                }
            }
            Ok(Self {
                gpu,
                shared,
                semaphores,
                stages,
                result: gpu.host_buffer(2 * LEN, Usage::TRANSFER_DST)?,
            })
        }
    }

    pub fn names(&self) -> Vec<&'static str> {
        ["Vulkan"].into_iter().chain(self.stages.iter().map(|it| it.0)).collect()
    }

    /// Fills the buffer with `seed`, has each stage do its part, and checks what comes back.
    pub fn round(&mut self, seed: u32) -> Result<()> {
        let Self { gpu, shared, semaphores, stages, result } = self;
        let (device, [first, last]) =
            (&gpu.device, [0, stages.len()].map(|it| [semaphores[it].semaphore]));
        let whole = [vk::BufferCopy::default().size(shared.exported.size)];
        // SAFETY: each wait is submitted after its signal, and the host waits before it reads.
        let found = unsafe {
            let fill = gpu.start(&[], &first, |commands| {
                device.cmd_fill_buffer(commands, shared.buffer, 0, vk::WHOLE_SIZE, seed);
                shared.cmd_hand_over(device, commands, HandOver::From(gpu.family));
            })?;
            stages.iter_mut().try_for_each(|it| it.1.submit())?;
            let read = gpu.start(&last, &[], |commands| {
                shared.cmd_hand_over(device, commands, HandOver::To(gpu.family));
                device.cmd_copy_buffer(commands, shared.buffer, result.buffer, &whole);
            })?;
            gpu.finish(&[fill, read])?;
            result.words()
        };
        for index in 0..LEN {
            let expected =
                stages.iter().fold([seed; 2], |pair, it| it.1.expect(index as u32, pair));
            let found = [found[index], found[LEN + index]];
            if found != expected {
                return Err(
                    format!("number and pixel {index} are {found:?}, not {expected:?}").into()
                );
            }
        }
        Ok(())
    }

    pub fn destroy(self) {
        drop(self.stages);
        // SAFETY: each round has been waited for.
        unsafe {
            self.semaphores.into_iter().for_each(|it| it.destroy(&self.gpu.device));
            self.shared.destroy(&self.gpu.device);
            self.result.destroy(self.gpu);
        }
    }
}
