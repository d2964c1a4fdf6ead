//! Element-wise operations: the Runge-Kutta combination, and the gate.

use indeqs_kernels::Cpu;

use super::host::Cells;
use super::{Matrix, Placement, attach};

/// The sum of matrices of one shape, each times its weight. A term has one weight, or one per
/// window, and row `r` belongs to window `r % windows`. A weight of zero hides even NaN.
pub fn combine<W: AsRef<[f64]>>(terms: &[(&Matrix, W)]) -> Matrix {
    let [rows, columns] = terms[0].0.dims();
    let used = terms.iter().map(|(matrix, weights)| (*matrix, weights.as_ref()));
    let used: Vec<_> = used.filter(|(_, weights)| weights.iter().any(|&w| w != 0.0)).collect();
    match used[..] {
        [] => return Placement::of(terms[0].0).zeros([rows, columns]),
        [(matrix, weights)] if weights.iter().all(|&w| w == 1.0) => return matrix.clone(),
        _ => {}
    }
    let varies = |weights: &[f64]| weights.iter().any(|&w| w != weights[0]);
    let windows = used.iter().find(|term| varies(term.1)).map_or(1, |term| term.1.len());
    let weight = |term: usize, window: usize| used[term].1[window % used[term].1.len()];

    if !Cells::hold(used[0].0) {
        let scaled = used.iter().enumerate().map(|(term, &(matrix, _))| {
            let weights: Vec<f64> = (0..rows).map(|row| weight(term, row % windows)).collect();
            let weights = Placement::of(matrix).matrix(&weights, 1).expand([rows, columns]);
            matrix.clone().mask_fill(weights.clone().equal_elem(0.0), 0.0) * weights
        });
        return scaled.reduce(|sum, term| sum + term).expect("a term");
    }

    let count = used.len();
    let weights: Vec<f32> =
        (0..windows * count).map(|i| weight(i % count, i / count) as f32).collect();
    let parents: Vec<&Matrix> = used.iter().map(|term| term.0).collect();
    let cells: Vec<Cells> = parents.iter().map(|matrix| Cells::of(matrix)).collect();
    let inputs: Vec<&[f32]> = cells.iter().map(|cells| &**cells).collect();
    let output = Cells::wrap(Cpu::current().combine(&inputs, &weights, columns), columns);
    attach(&parents, output, move |gradient, wanted| {
        let scaled = |term: usize| {
            let own: Vec<f64> = weights[term..].iter().step_by(count).map(|&w| w.into()).collect();
            combine(&[(&gradient, own)])
        };
        (0..count).map(|term| wanted[term].then(|| scaled(term))).collect()
    })
}

/// The product, value by value, of two matrices of one shape.
pub fn multiply(left: &Matrix, right: &Matrix) -> Matrix {
    if !Cells::hold(left) {
        return left.clone() * right.clone();
    }
    let columns = left.dims()[1];
    let times = move |a: &Cells, b: &Cells| Cells::wrap(Cpu::current().multiply(a, b), columns);
    let saved = [left, right].map(Cells::of);
    attach(&[left, right], times(&saved[0], &saved[1]), move |gradient, wanted| {
        (0..2).map(|i| wanted[i].then(|| times(&Cells::of(&gradient), &saved[1 - i]))).collect()
    })
}
