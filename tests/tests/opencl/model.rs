//! Random safe calls and drops, against a model of the bytes.
//!
//! Each call is valid by the model or not, and must succeed or fail accordingly.

use crate::images::RGBA8;
use crate::setup::{Setup, cases, everywhere};
use fastrand::Rng;
use gpu_bindings::cl::{self, Buffer, CommandQueue, Event, Image, ImageDesc, Kernel, MemFlags};
use gpu_bindings::cl::{NoEvent, Rect, Transfer, WithEvent};
use khronogen_tests::{Need, Test, running_on};
use std::any::Any;

pub fn tests() -> impl IntoIterator<Item = Test> {
    everywhere(cases![random_calls_agree_with_the_model])
}

/// A multiple of every driver's alignment for sub-buffers, in `u32`s.
const STEP: usize = 256;

/// A buffer or a part of one, and where it is in the model.
#[derive(Clone)]
struct View {
    buffer: Buffer<u32>,
    whole: usize,
    start: usize,
    len: usize,
}

/// It has no handle of its context or program: those are asked of what is left.
struct World {
    rng: Rng,
    queue: CommandQueue,
    kernel: Kernel,
    wholes: Vec<Vec<u32>>,
    views: Vec<View>,
    events: Vec<Event>,
    reads: Vec<(Transfer<u32>, Vec<u32>)>,
}

fn random_calls_agree_with_the_model() -> cl::Result<()> {
    let mut rng = khronogen_tests::rng();
    for _ in 0..6 {
        let mut device = Setup::new()?.device;
        let parts = device.create_sub_devices(&cl::PartitionPropertyList::new().equally(1));
        if let Some(part) = parts.ok().filter(|_| rng.bool()).and_then(|mut parts| parts.pop()) {
            device = part;
        }
        let setup = Setup::on(device)?;
        let source = "kernel void add(global uint *x, uint n) { x[get_global_id(0)] += n; }";
        let kernel = setup.program(source)?.create_kernel("add")?;
        let Setup { queue, context, device } = setup;
        drop((context, device));
        let (wholes, views, events, reads) = Default::default();
        let mut world = World { rng: rng.fork(), queue, kernel, wholes, views, events, reads };
        (0..600).try_for_each(|_| world.step())?;
        world.end()?;
    }
    Ok(())
}

/// The indexes in a box, in order; `None` if it is no box within `len`.
fn cells(rect: Rect, [width, height, depth]: [usize; 3], len: usize) -> Option<Vec<usize>> {
    let [column, row, slice] = rect.origin;
    let at = |index: usize| {
        let (x, y, z) = (index % width, index / width % height, index / width / height);
        column + x + (row + y) * rect.row_pitch + (slice + z) * rect.slice_pitch
    };
    let all: Vec<_> = (0..width * height * depth).map(at).collect();
    (*all.last()? < len).then_some(all)
}

#[track_caller]
fn agrees<T>(outcome: cl::Result<T>, is_valid: bool) -> Option<T> {
    assert_eq!(outcome.is_ok(), is_valid, "{:?}", outcome.as_ref().err());
    outcome.ok()
}

impl World {
    fn view(&mut self) -> View {
        self.views[self.rng.usize(..self.views.len())].clone()
    }

    fn model(&mut self, view: &View) -> &mut [u32] {
        &mut self.wholes[view.whole][view.start..][..view.len]
    }

    /// An offset, now and then one from which `len` elements are not all inside.
    fn offset(&mut self, view: &View, len: usize) -> (usize, bool) {
        let offset = self.rng.usize(..=view.len.saturating_sub(len) + view.len / 16);
        (offset, offset + len <= view.len)
    }

    fn rect(&mut self, [width, height, _]: [usize; 3]) -> Rect {
        let row_pitch = width + self.rng.usize(..4);
        let origin = [self.rng.usize(..4), self.rng.usize(..8), self.rng.usize(..3)];
        Rect { origin, row_pitch, slice_pitch: row_pitch * (height + self.rng.usize(..3)) }
    }

    /// Does in the model a copy of cells, if they are inside and apart.
    fn copy(&mut self, ends: [(&View, Option<Vec<usize>>); 2]) -> bool {
        let [(source, Some(from)), (target, Some(to))] = ends else { return false };
        let meets =
            |cell: &usize| to.iter().any(|other| source.start + cell == target.start + other);
        if source.whole == target.whole && from.iter().any(meets) {
            return false;
        }
        for (from, to) in from.iter().zip(&to) {
            self.model(target)[*to] = self.model(source)[*from];
        }
        true
    }

    fn step(&mut self) -> cl::Result<()> {
        if self.views.len() < 2 || self.rng.u8(..30) == 0 {
            let data: Vec<_> = (0..STEP * self.rng.usize(1..5)).map(|_| self.rng.u32(..)).collect();
            let buffer = Buffer::from_slice(&self.kernel.context()?, MemFlags::READ_WRITE, &data)?;
            self.views.push(View { buffer, whole: self.wholes.len(), start: 0, len: data.len() });
            self.wholes.push(data);
            return Ok(());
        }
        let (view, other, queue) = (self.view(), self.view(), self.queue.clone());
        let (buffer, len, value) = (&view.buffer, self.rng.usize(..200), self.rng.u32(..));
        let (offset, is_inside) = self.offset(&view, len);
        let waits: Vec<_> = self.events.iter().filter(|_| self.rng.u8(..8) == 0).cloned().collect();
        let region = [self.rng.usize(1..9), self.rng.usize(1..5), self.rng.usize(1..3)];
        let (from, to) = (self.rect(region), self.rect(region));
        // NVIDIA's driver refuses a box unless the whole of its last slice is inside.
        let is_near_the_end = |rect: Rect, view: &View| {
            let end = cells(rect, region, view.len).and_then(|cells| cells.last().copied());
            end.is_some_and(|end| end + rect.slice_pitch >= view.len)
        };
        if running_on(Need::GpuOpenCl)
            && [(from, &view), (to, &view), (to, &other)]
                .iter()
                .any(|end| is_near_the_end(end.0, end.1))
        {
            return Ok(());
        }
        let range = |start: usize, view: &View| {
            (start + len <= view.len).then(|| (start..start + len).collect())
        };
        match self.rng.u8(..15) {
            0 if view.len == self.wholes[view.whole].len()
                && buffer.associated_memobject()?.is_none() =>
            {
                let start = STEP * self.rng.usize(..view.len / STEP);
                let len = self.rng.usize(1..=view.len - start);
                let buffer = buffer.sub_buffer(MemFlags::empty(), start..start + len)?;
                self.views.push(View { buffer, start, len, ..view });
            }
            1 if self.views.len() > 4 => {
                drop(self.views.swap_remove(self.rng.usize(..self.views.len())))
            }
            2 => {
                let data = vec![value; len];
                let outcome = match self.rng.bool() {
                    true => queue.write_buffer(buffer, offset, &data, &waits),
                    false => queue.start_write(buffer, offset, data, &waits).map(drop),
                };
                agrees(outcome, is_inside)
                    .inspect(|()| self.model(&view)[offset..][..len].fill(value));
            }
            3 => assert_eq!(queue.read_to_vec(buffer, &waits)?, self.model(&view)),
            4 => {
                if let Some(read) =
                    agrees(queue.start_read(buffer, offset, vec![0; len], &waits), is_inside)
                {
                    let expected = self.model(&view)[offset..][..len].to_vec();
                    self.reads.push((read, expected));
                }
            }
            5 if len > 0 => {
                let filled =
                    queue.enqueue_fill_buffer(buffer, &value, offset, len, &waits, WithEvent);
                if let Some(event) = agrees(filled, is_inside) {
                    self.model(&view)[offset..][..len].fill(value);
                    self.events.push(event);
                }
            }
            6 if len > 0 => {
                let (start, _) = self.offset(&other, len);
                let is_valid =
                    self.copy([(&view, range(offset, &view)), (&other, range(start, &other))]);
                agrees(
                    queue.enqueue_copy_buffer(
                        buffer,
                        &other.buffer,
                        offset,
                        start,
                        len,
                        &waits,
                        NoEvent,
                    ),
                    is_valid,
                );
            }
            7 => {
                let is_valid = self.copy([
                    (&view, cells(from, region, view.len)),
                    (&other, cells(to, region, other.len)),
                ]);
                let copied = queue.copy_buffer_rect(
                    buffer,
                    from,
                    &other.buffer,
                    to,
                    region,
                    &waits,
                    WithEvent,
                );
                self.events.extend(agrees(copied, is_valid));
            }
            8 => {
                let (cells, mut data) =
                    (cells(from, region, view.len), vec![value; region.iter().product()]);
                let written =
                    queue.write_buffer_rect(buffer, from, &data, Rect::default(), region, &waits);
                agrees(written, cells.is_some());
                cells.iter().flatten().for_each(|cell| self.model(&view)[*cell] = value);
                let cells = self::cells(to, region, view.len);
                let read =
                    queue.read_buffer_rect(buffer, to, &mut data, Rect::default(), region, &[]);
                agrees(read, cells.is_some());
                for (cell, found) in cells.iter().flatten().zip(data) {
                    assert_eq!(found, self.model(&view)[*cell]);
                }
            }
            9 if is_inside && len > 0 && len <= other.len => {
                let desc = ImageDesc::new_2d(len, 1);
                let image = Image::zeroed(&buffer.context()?, MemFlags::READ_WRITE, RGBA8, desc)?;
                let all = [len, 1, 1];
                match queue
                    .copy_buffer_to_image(buffer, offset, &image, [0; 3], all, &waits, NoEvent)
                {
                    Err(error) if error.to_string().contains("on a sub-device") => {
                        assert!(
                            queue.fill_image(&image, [1u32; 4], [0; 3], all, &[], NoEvent).is_err()
                        );
                        assert!(queue.write_image(&image, [0; 3], [1; 3], &[1u32], &[]).is_err());
                        return Ok(());
                    }
                    outcome => outcome?,
                }
                queue.copy_image_to_buffer(&image, [0; 3], &other.buffer, 0, all, &[], NoEvent)?;
                let pixels = self.model(&view)[offset..][..len].to_vec();
                self.model(&other)[..len].copy_from_slice(&pixels);
            }
            10 => {
                // SAFETY: no buffer is empty, so there is an element for the work-item.
                unsafe {
                    self.kernel.set_args(&[buffer, &value])?;
                    queue.enqueue_nd_range_kernel(
                        &self.kernel,
                        None,
                        &[1],
                        None,
                        &waits,
                        NoEvent,
                    )?;
                }
                self.model(&view)[0] = self.model(&view)[0].wrapping_add(value);
            }
            11 => self.kernel = self.kernel.program()?.create_kernel("add")?,
            12 => {
                let marker = queue.enqueue_marker_with_wait_list(&[], WithEvent)?;
                self.queue =
                    CommandQueue::new(&marker.context()?, &queue.device()?, Default::default())?;
                self.queue.enqueue_barrier_with_wait_list(&[marker], NoEvent)?;
            }
            13 => self.events.retain(|_| self.rng.bool()),
            _ => {
                if let Some((read, expected)) = self.reads.pop() {
                    assert_eq!(read.wait()?, expected);
                }
            }
        }
        Ok(())
    }

    /// Reads everything back, and drops it in any order.
    fn end(mut self) -> cl::Result<()> {
        for view in self.views.clone() {
            assert_eq!(self.queue.read_to_vec(&view.buffer, &[])?, self.model(&view));
        }
        let mut all: Vec<Box<dyn Any>> = vec![Box::new(self.queue), Box::new(self.kernel)];
        all.extend(self.views.into_iter().map(|view| Box::new(view) as _));
        all.extend(self.events.into_iter().map(|event| Box::new(event) as _));
        all.extend(self.reads.into_iter().map(|read| Box::new(read) as _));
        self.rng.shuffle(&mut all);
        Ok(())
    }
}
