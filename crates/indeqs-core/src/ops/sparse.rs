//! The sparse product: graph mixing, repeating rows, and picking forecasts out for their targets.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use burn::tensor::{IndexingUpdateOp, Int, Tensor, TensorData};

use super::host::is_exact;
use super::routines::{Routines, on_device_of};
use super::{Matrix, Placement, attach};

/// A constant matrix in compressed sparse rows. Clones are cheap.
#[derive(Clone)]
pub struct Sparse(Arc<Rows>);

#[derive(Default)]
struct Rows {
    columns: usize,
    offsets: Vec<usize>,
    entries: Vec<(usize, f64)>,
    transposed: OnceLock<Sparse>,
    /// Its words on each GPU that has used it.
    #[cfg(feature = "gpu")]
    resident: Mutex<Vec<Matrix>>,
}

impl Sparse {
    /// From entries of row, column and weight, in any order.
    pub fn new(
        [rows, columns]: [usize; 2],
        entries: impl Iterator<Item = (usize, usize, f64)> + Clone,
    ) -> Self {
        let mut offsets = vec![0; rows + 1];
        entries.clone().for_each(|(row, ..)| offsets[row + 1] += 1);
        (0..rows).for_each(|row| offsets[row + 1] += offsets[row]);
        let (mut next, mut sorted) = (offsets.clone(), vec![(0, 0.0); offsets[rows]]);
        entries.for_each(|(row, column, weight)| {
            sorted[next[row]] = (column, weight);
            next[row] += 1;
        });
        Self::from_rows(columns, offsets, sorted)
    }

    /// Row `r` has the columns and weights in `entries[offsets[r]..offsets[r + 1]]`.
    pub fn from_rows(columns: usize, offsets: Vec<usize>, entries: Vec<(usize, f64)>) -> Self {
        Self(Arc::new(Rows { columns, offsets, entries, ..Rows::default() }))
    }

    /// The matrix whose product has `rows` rows, each a copy of row `source(row)` of `columns`.
    pub fn picking(shape: [usize; 2], source: impl Fn(usize) -> usize + Clone) -> Self {
        Self::new(shape, (0..shape[0]).map(move |row| (row, source(row), 1.0)))
    }

    pub fn rows(&self) -> usize {
        self.0.offsets.len() - 1
    }

    pub(super) fn slices(&self) -> indeqs_kernels::Sparse<'_> {
        indeqs_kernels::Sparse { offsets: &self.0.offsets, entries: &self.0.entries }
    }

    /// The columns and weights in one row.
    pub fn row(&self, row: usize) -> &[(usize, f64)] {
        &self.0.entries[self.0.offsets[row]..self.0.offsets[row + 1]]
    }

    fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> + Clone {
        (0..self.rows()).flat_map(|row| self.row(row).iter().map(move |&(c, w)| (row, c, w)))
    }

    pub fn transposed(&self) -> &Self {
        let entries = self.entries().map(|(row, column, weight)| (column, row, weight));
        self.0.transposed.get_or_init(|| Self::new([self.0.columns, self.rows()], entries))
    }

    /// `input` is [columns × windows, features], and the result is [rows × windows, features].
    pub fn times(&self, input: &Matrix) -> Matrix {
        let [height, features] = input.dims();
        let windows = height / self.0.columns;
        let width = windows * features;

        if is_exact(input) {
            let placement = Placement::of(input);
            // An entry of weight zero keeps the index lists from being empty.
            let entries = self.entries().chain([(0, 0, 0.0)]);
            let indices = |values: Vec<i64>| {
                let shape = [values.len()];
                Tensor::<1, Int>::from_data(TensorData::new(values, shape), &placement.device)
            };
            let rows = indices(entries.clone().map(|entry| entry.0 as i64).collect());
            let columns = indices(entries.clone().map(|entry| entry.1 as i64).collect());
            let weights = placement.matrix(&entries.map(|entry| entry.2).collect::<Vec<_>>(), 1);
            let terms = input.clone().reshape([self.0.columns, width]).select(0, columns) * weights;
            let sums = placement.zeros([self.rows(), width]);
            let sums = sums.select_assign(0, rows, terms, IndexingUpdateOp::Add);
            return sums.reshape([self.rows() * windows, features]);
        }

        fn fused<R: Routines>(
            matrix: &Sparse,
            input: &Matrix,
            width: usize,
            shape: [usize; 2],
        ) -> Matrix {
            R::sparse_product(matrix, input, width, shape)
        }
        let output =
            on_device_of!(input, fused(self, input, width, [self.rows() * windows, features]));
        let this = self.clone();
        attach(&[input], output, move |gradient, _| vec![Some(this.transposed().times(&gradient))])
    }
}

#[cfg(feature = "gpu")]
impl Sparse {
    /// The form that the GPU's kernel reads, with room for a multiple of `grain` entries.
    pub fn words(&self, grain: usize) -> Vec<f32> {
        let Rows { offsets, entries, .. } = &*self.0;
        let word = |index: usize| f32::from_bits(index as u32);
        let starts = offsets.iter().map(|offset| word(offsets.len() + 2 * offset));
        let pairs = entries.iter().flat_map(|&(column, weight)| [word(column), weight as f32]);
        let mut words: Vec<f32> = starts.chain(pairs).collect();
        words.resize(offsets.len() + 2 * entries.len().next_multiple_of(grain), 0.0);
        words
    }

    /// Takes [`Self::words`] that were uploaded together with something else.
    pub fn lodge(&self, words: Matrix) {
        self.0.resident.lock().expect("no panic under the lock").push(words);
    }

    /// Its words on `device`, which `upload` puts there once.
    pub(super) fn on(
        &self,
        device: &burn::tensor::Device,
        upload: impl FnOnce(Vec<f32>) -> Matrix,
    ) -> Matrix {
        let mut resident = self.0.resident.lock().expect("no panic under the lock");
        let found = resident.iter().find(|words| words.device() == *device).cloned();
        found.unwrap_or_else(|| resident.push_mut(upload(self.words(1))).clone())
    }
}

/// Copies rows in a pattern that follows from the shape alone, so that each is worked out once.
pub struct Picks {
    /// Which of `sources` a row copies, if each is to be copied `times` times.
    source: fn(row: usize, times: usize, sources: usize) -> usize,
    made: Mutex<HashMap<[usize; 2], Sparse>>,
}

impl Picks {
    /// a, a, b, b
    pub fn each() -> Self {
        Self { source: |row, times, _| row / times, made: Mutex::default() }
    }

    /// a, b, a, b
    pub fn whole() -> Self {
        Self { source: |row, _, sources| row % sources, made: Mutex::default() }
    }

    /// From [sources, features] to [rows, features].
    pub fn repeat(&self, input: &Matrix, rows: usize) -> Matrix {
        let shape @ [_, sources] = [rows, input.dims()[0]];
        let make = || Sparse::picking(shape, |row| (self.source)(row, rows / sources, sources));
        let made = || self.made.lock().expect("no panic under the lock");
        let picker = made().entry(shape).or_insert_with(make).clone();
        picker.times(input)
    }
}
