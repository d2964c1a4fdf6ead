//! Weighted sums of rows: the sparse product, the Runge-Kutta combination and the gate.

use std::mem::MaybeUninit;

use crate::Cpu;
use crate::blocks::{Output, THREAD_ROWS, for_blocks};

/// The values that one thread takes at a time.
const THREAD_CELLS: usize = 32 * THREAD_ROWS;

/// A matrix in compressed sparse rows.
#[derive(Clone, Copy)]
pub struct Sparse<'a> {
    /// Row `r` owns `entries[offsets[r]..offsets[r + 1]]`.
    pub offsets: &'a [usize],
    /// Column and weight.
    pub entries: &'a [(usize, f64)],
}

/// Writes `width` values to `output`: the sum of each term's first `width`, times its weight.
#[inline(always)]
unsafe fn weighted_sum<'a>(
    terms: impl Iterator<Item = (&'a [f32], f32)> + Clone,
    width: usize,
    output: *mut f32,
) {
    let mut column = 0;
    // Runs of a constant length are summed in registers, and written once.
    macro_rules! runs {
        ($($length:literal)*) => {$(
            for _ in 0..(width - column) / $length {
                let mut total = [0.0f32; $length];
                for (values, weight) in terms.clone() {
                    let values = &values[column..][..$length];
                    for lane in 0..$length {
                        total[lane] += weight * values[lane];
                    }
                }
                unsafe { output.add(column).cast::<[f32; $length]>().write(total) };
                column += $length;
            }
        )*};
    }
    runs!(64 16 4 1);
}

impl Cpu {
    /// `matrix` · `input`, where `input` has `width` columns.
    pub fn sparse_product(self, matrix: Sparse, input: &[f32], width: usize) -> Vec<f32> {
        let rows = matrix.offsets.len() - 1;
        let (output, size) = (Output::new(rows * width), THREAD_CELLS.div_ceil(width));
        for_blocks(rows, size, 2 * size, |_, block| {
            self.vectorize(
                #[inline(always)]
                || {
                    for row in block {
                        let entries = &matrix.entries[matrix.offsets[row]..matrix.offsets[row + 1]];
                        let terms = entries.iter().map(|&(c, w)| (&input[c * width..], w as f32));
                        // SAFETY: the row lies inside the output.
                        unsafe { weighted_sum(terms, width, output.at(row * width)) };
                    }
                },
            )
        });
        // SAFETY: the blocks cover every row.
        unsafe { output.finish() }
    }

    /// The weighted sum of `inputs`, which have `width` columns. `weights` is [sets, inputs], and row
    /// `r` uses set `r % sets`. An input with weight zero is not read, so it may be infinite.
    pub fn combine(self, inputs: &[&[f32]], weights: &[f32], width: usize) -> Vec<f32> {
        let (length, sets) = (inputs[0].len(), weights.len() / inputs.len());
        let width = if sets == 1 { THREAD_CELLS } else { width };
        let (output, size) = (Output::new(length), THREAD_CELLS.div_ceil(width));
        for_blocks(length.div_ceil(width), size, 2 * size, |_, block| {
            self.vectorize(
                #[inline(always)]
                || {
                    for row in block {
                        let (start, set) = (row * width, &weights[row % sets * inputs.len()..]);
                        let terms = inputs.iter().zip(set).filter(|(_, weight)| **weight != 0.0);
                        let terms = terms.map(|(input, &weight)| (&input[start..], weight));
                        // SAFETY: the row is cut off at the end of the output.
                        unsafe { weighted_sum(terms, width.min(length - start), output.at(start)) };
                    }
                },
            )
        });
        // SAFETY: the blocks cover every row.
        unsafe { output.finish() }
    }

    pub(crate) fn map_pairs(
        self,
        [left, right]: [&[f32]; 2],
        output: &mut [MaybeUninit<f32>],
        value: impl Fn(f32, f32) -> f32,
    ) {
        assert!(left.len() == output.len() && right.len() == output.len());
        self.vectorize(
            #[inline(always)]
            move || {
                for (cell, (&left, &right)) in output.iter_mut().zip(left.iter().zip(right)) {
                    cell.write(value(left, right));
                }
            },
        )
    }

    /// The product of each pair of values.
    pub fn multiply(self, left: &[f32], right: &[f32]) -> Vec<f32> {
        let output = Output::new(left.len());
        for_blocks(left.len(), THREAD_CELLS, 2 * THREAD_CELLS, |_, block| {
            // SAFETY: the block lies inside the output.
            let part = unsafe { output.part(block.clone()) };
            self.map_pairs([&left[block.clone()], &right[block]], part, |a, b| a * b);
        });
        // SAFETY: the blocks cover every value.
        unsafe { output.finish() }
    }
}
