//! The sparse product: graph mixing, repeating rows, and picking forecasts out for their targets.

use std::sync::{Arc, OnceLock};

use burn::tensor::{IndexingUpdateOp, Int, Tensor, TensorData};
use indeqs_kernels::Cpu;

use super::host::Cells;
use super::{Matrix, Placement, attach};

/// A constant matrix in compressed sparse rows. Clones are cheap.
#[derive(Clone)]
pub struct Sparse(Arc<Rows>);

struct Rows {
    columns: usize,
    offsets: Vec<usize>,
    entries: Vec<(usize, f64)>,
    transposed: OnceLock<Sparse>,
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
        Self(Arc::new(Rows { columns, offsets, entries: sorted, transposed: OnceLock::new() }))
    }

    /// The matrix whose product has `rows` rows, each a copy of row `source(row)` of `columns`.
    pub fn picking(shape: [usize; 2], source: impl Fn(usize) -> usize + Clone) -> Self {
        Self::new(shape, (0..shape[0]).map(move |row| (row, source(row), 1.0)))
    }

    fn rows(&self) -> usize {
        self.0.offsets.len() - 1
    }

    /// The columns and weights in one row.
    pub fn row(&self, row: usize) -> &[(usize, f64)] {
        &self.0.entries[self.0.offsets[row]..self.0.offsets[row + 1]]
    }

    fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> + Clone {
        (0..self.rows()).flat_map(|row| self.row(row).iter().map(move |&(c, w)| (row, c, w)))
    }

    fn transposed(&self) -> &Self {
        let entries = self.entries().map(|(row, column, weight)| (column, row, weight));
        self.0.transposed.get_or_init(|| Self::new([self.0.columns, self.rows()], entries))
    }

    /// `input` is [columns × windows, features], and the result is [rows × windows, features].
    pub fn times(&self, input: &Matrix) -> Matrix {
        let [height, features] = input.dims();
        let windows = height / self.0.columns;
        let width = windows * features;

        if !Cells::hold(input) {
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

        let matrix = indeqs_kernels::Sparse { offsets: &self.0.offsets, entries: &self.0.entries };
        let output = Cpu::current().sparse_product(matrix, &Cells::of(input), width);
        let this = self.clone();
        attach(&[input], Cells::wrap(output, features), move |gradient, _| {
            vec![Some(this.transposed().times(&gradient))]
        })
    }
}
