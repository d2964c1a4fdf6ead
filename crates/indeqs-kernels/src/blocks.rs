//! Fixed blocks of work, and the buffers that they fill.

use std::mem::MaybeUninit;
use std::ops::Range;

use rayon::prelude::*;

/// The rows that one thread takes at a time. Smaller jobs stay on the calling thread.
pub const THREAD_ROWS: usize = 2048;

/// The rows whose intermediate values stay in the first-level cache; a multiple of each tile height.
pub const CACHE_ROWS: usize = 96;

/// `range` in pieces of `size`.
pub fn pieces(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(size).map(move |start| start..end.min(start + size))
}

/// Calls `work` with the index and rows of each block of `size` rows; in parallel if `rows` exceeds
/// `serial`.
pub fn for_blocks(
    rows: usize,
    size: usize,
    serial: usize,
    work: impl Fn(usize, Range<usize>) + Sync,
) {
    let run = |block: usize| work(block, block * size..rows.min((block + 1) * size));
    let blocks = 0..rows.div_ceil(size);
    if rows > serial { blocks.into_par_iter().for_each(run) } else { blocks.for_each(run) }
}

/// Uninitialised memory that blocks fill, each in its own part.
pub struct Output {
    values: Vec<f32>,
    start: *mut f32,
    length: usize,
}

// SAFETY: threads write only to the disjoint parts that belong to their blocks.
unsafe impl Sync for Output {}

impl Output {
    pub fn new(length: usize) -> Self {
        let mut values = Vec::with_capacity(length);
        Self { start: values.as_mut_ptr(), values, length }
    }

    /// `values`, followed by zeros.
    pub fn padded(mut values: Vec<f32>, length: usize) -> Self {
        values.resize(length, 0.0);
        Self { start: values.as_mut_ptr(), values, length }
    }

    pub fn at(&self, index: usize) -> *mut f32 {
        self.start.wrapping_add(index)
    }

    /// # Safety
    /// `cells` lie inside the output, and nothing else touches them meanwhile.
    #[allow(clippy::mut_from_ref)]
    pub unsafe fn part(&self, cells: Range<usize>) -> &mut [MaybeUninit<f32>] {
        unsafe { std::slice::from_raw_parts_mut(self.at(cells.start).cast(), cells.len()) }
    }

    /// # Safety
    /// Every value has been written.
    pub unsafe fn finish(mut self) -> Vec<f32> {
        unsafe { self.values.set_len(self.length) };
        self.values
    }
}

/// Adds consecutive parts of `length` values, in order.
pub fn sum_parts(mut parts: Vec<f32>, length: usize) -> Vec<f32> {
    let (total, rest) = parts.split_at_mut(length);
    for part in rest.chunks_exact(length) {
        total.iter_mut().zip(part).for_each(|(total, value)| *total += value);
    }
    parts.truncate(length);
    parts.shrink_to_fit();
    parts
}
