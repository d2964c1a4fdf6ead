//! The end of a controlled field: a matrix per row, through tanh, times the control's slope.

use indeqs_kernels::{Contraction, Cpu, transpose};

use super::host::Cells;
use super::rule::attach_layer;
use super::{Matrix, Weight};

/// `out[r, i] = Σ_j tanh((input · weight[j] + bias[j])[r, i]) · control[r, j]`
///
/// `input` is [rows, width], `weight` is [channels × width, columns], `bias` is [channels, columns],
/// `control` is [rows, channels] and the result is [rows, columns].
pub fn tanh_contract(input: &Matrix, weight: &Weight, bias: &Matrix, control: &Matrix) -> Matrix {
    let ([rows, width], [channels, columns]) = (input.dims(), bias.dims());

    if !Cells::hold(input) {
        let weight = weight.matrix.clone().reshape([channels, width, columns]);
        let inner = input.clone().reshape([1, rows, width]).matmul(weight);
        let matrices = (inner + bias.clone().reshape([channels, 1, columns])).tanh();
        let control = control.clone().transpose().reshape([channels, rows, 1]);
        return (matrices * control).sum_dim(0).reshape([rows, columns]);
    }

    fn job([input, weight, bias, control]: &[Cells; 4], rows: usize) -> Contraction<'_> {
        Contraction { input, weight, bias, control, rows }
    }
    let parents = [input, &weight.matrix, bias, control];
    let (saved, transposed) = (parents.map(Cells::of), weight.transposed.clone());
    let output = Cells::wrap(Cpu::current().contract(job(&saved, rows)), columns);
    attach_layer(&parents, [Some(1), Some(2)], output, move |gradient, wanted, sums| {
        let job = job(&saved, rows);
        let transposed = transposed.get_or_init(|| transpose(job.weight, &[width], columns));
        let found = Cpu::current().contract_backward(
            job,
            transposed,
            &Cells::of(&gradient),
            (wanted[3], sums),
        );
        vec![
            Some(Cells::wrap(found.input, width)),
            Some(Cells::wrap(found.weight, columns)),
            Some(Cells::wrap(found.bias, columns)),
            found.control.map(|values| Cells::wrap(values, channels)),
        ]
    })
}
