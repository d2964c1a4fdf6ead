//! Product, bias, addend and activation.

use std::sync::{Arc, OnceLock};

use burn::tensor::activation::relu;
pub use indeqs_kernels::Activation;
use indeqs_kernels::{Cpu, Dense, transpose};

use super::Matrix;
use super::host::Cells;
use super::rule::attach_layer;

/// A matrix that multiplies from the right. Its clones share the transpose that backward passes
/// need, so that is made once. `matrix` may be replaced only by the same values.
#[derive(Clone)]
pub struct Weight {
    pub matrix: Matrix,
    pub(super) transposed: Arc<OnceLock<Vec<f32>>>,
}

impl From<Matrix> for Weight {
    fn from(matrix: Matrix) -> Self {
        Self { matrix, transposed: Arc::default() }
    }
}

/// `activation([inputs…] · weight + bias + addend)`, without joining the inputs.
///
/// Inputs are [rows, their own width], `weight` is [groups × total width, columns], `bias` is
/// [groups, columns], and `addend` and the result are [rows, columns]. Each group serves an equal
/// run of rows.
pub fn dense(
    inputs: &[&Matrix],
    weight: &Weight,
    bias: Option<&Matrix>,
    addend: Option<&Matrix>,
    activation: Activation,
) -> Matrix {
    let widths: Vec<usize> = inputs.iter().map(|input| input.dims()[1]).collect();
    let (rows, depth) = (inputs[0].dims()[0], widths.iter().sum::<usize>());
    let [height, columns] = weight.matrix.dims();
    let groups = height / depth;

    if !Cells::hold(&weight.matrix) {
        let joined = Matrix::cat(inputs.iter().map(|&input| input.clone()).collect(), 1);
        let weight = weight.matrix.clone().reshape([groups, depth, columns]);
        let mut sum = joined.reshape([groups, rows / groups, depth]).matmul(weight);
        if let Some(bias) = bias {
            sum = sum + bias.clone().reshape([groups, 1, columns]);
        }
        let sum = addend.into_iter().fold(sum.reshape([rows, columns]), |a, b| a + b.clone());
        return match activation {
            Activation::Identity => sum,
            Activation::Relu => relu(sum),
            Activation::Tanh => sum.tanh(),
        };
    }

    let saved = Operands {
        inputs: inputs.iter().map(|input| Cells::of(input)).collect(),
        weight: Cells::of(&weight.matrix),
        bias: bias.map(Cells::of),
        sizes: [rows, columns, groups],
        activation,
    };
    let added = addend.map(Cells::of);
    let output =
        saved.with(|layer| Cpu::current().dense(Dense { addend: added.as_deref(), ..layer }));
    let output = Cells::wrap(output, columns);

    let activated = (activation != Activation::Identity).then(|| Cells::of(&output));
    let (transposed, has_addend) = (weight.transposed.clone(), addend.is_some());
    let parents = inputs.iter().copied().chain([&weight.matrix]).chain(bias).chain(addend);
    let places = [Some(inputs.len()), bias.map(|_| inputs.len() + 1)];
    attach_layer(&parents.collect::<Vec<_>>(), places, output, move |gradient, wanted, sums| {
        let wanted = &wanted[..widths.len()];
        let transposed: &[f32] = match wanted.contains(&true) {
            true => transposed.get_or_init(|| transpose(&saved.weight, &widths, columns)),
            false => &[],
        };
        let (output, cells) = (activated.as_deref().unwrap_or_default(), Cells::of(&gradient));
        let found = saved.with(|layer| {
            Cpu::current().dense_backward(layer, transposed, output, &cells, (wanted, sums))
        });
        let wrap = |values| Cells::wrap(values, columns);
        let inputs = found.inputs.into_iter().zip(&widths);
        let inputs = inputs.map(|(values, &width)| Some(Cells::wrap(values?, width)));
        let bias = saved.bias.is_some().then(|| wrap(found.bias));
        let addend = has_addend.then(|| found.inner.map_or(gradient, wrap));
        inputs.chain([wrap(found.weight)].into_iter().chain(bias).chain(addend).map(Some)).collect()
    })
}

/// What both passes read.
struct Operands {
    inputs: Vec<Cells>,
    weight: Cells,
    bias: Option<Cells>,
    sizes: [usize; 3],
    activation: Activation,
}

impl Operands {
    fn with<T>(&self, kernel: impl FnOnce(Dense) -> T) -> T {
        let [rows, columns, groups] = self.sizes;
        kernel(Dense {
            inputs: &self.inputs.iter().map(|input| &**input).collect::<Vec<_>>(),
            weight: &self.weight,
            bias: self.bias.as_deref(),
            addend: None,
            activation: self.activation,
            rows,
            columns,
            groups,
        })
    }
}
