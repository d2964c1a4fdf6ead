//! The two layers that every network here is made of.

use super::{Layout, Slot, Table};
use crate::ops::{Activation, Matrix, dense, tanh_contract};

/// `activation(x · weight + bias)`, with `weight` of shape [in, out].
#[derive(Clone, Copy)]
pub struct Linear {
    pub weight: Slot,
    pub bias: Option<Slot>,
    pub activation: Activation,
}

/// PyTorch's bound on a dense layer's first values.
fn usual_bound(inputs: usize) -> f64 {
    (inputs as f64).sqrt().recip()
}

impl Linear {
    pub fn new(layout: &mut Layout, name: &str, shape: [usize; 2], activation: Activation) -> Self {
        let weight = Self::unbiased(layout, name, shape).weight;
        let bias = layout.parameter(format!("{name}.bias"), [1, shape[1]], usual_bound(shape[0]));
        Self { weight, bias: Some(bias), activation }
    }

    /// A plain product.
    pub fn unbiased(layout: &mut Layout, name: &str, shape: [usize; 2]) -> Self {
        let weight = layout.parameter(format!("{name}.weight"), shape, usual_bound(shape[0]));
        Self { weight, bias: None, activation: Activation::Identity }
    }

    /// From `inputs` side by side, [rows, in] together, to [rows, out].
    pub fn apply<'a>(&self, table: &Table, inputs: impl IntoIterator<Item = &'a Matrix>) -> Matrix {
        self.apply_adding(table, inputs, None)
    }

    /// The same, with `addend` [rows, out] added before the activation.
    pub fn apply_adding<'a>(
        &self,
        table: &Table,
        inputs: impl IntoIterator<Item = &'a Matrix>,
        addend: Option<&Matrix>,
    ) -> Matrix {
        let (inputs, bias) = (Vec::from_iter(inputs), self.bias.map(|slot| table.matrix(slot)));
        dense(&inputs, &table[self.weight], bias, addend, self.activation)
    }
}

/// A dense layer and tanh that give each row an [out, channels] matrix, times a control's slope.
/// It is stored as one [in, out] layer per channel.
pub struct Controlled {
    weight: Slot,
    bias: Slot,
}

impl Controlled {
    pub fn new(
        layout: &mut Layout,
        name: &str,
        [inputs, outputs]: [usize; 2],
        channels: usize,
    ) -> Self {
        let bound = usual_bound(inputs);
        Self {
            weight: layout.parameter(format!("{name}.weight"), [channels * inputs, outputs], bound),
            bias: layout.parameter(format!("{name}.bias"), [channels, outputs], bound),
        }
    }

    /// From `input` [rows, in] and `slope` [rows, channels] to [rows, out].
    pub fn apply(&self, table: &Table, input: &Matrix, slope: &Matrix) -> Matrix {
        tanh_contract(input, &table[self.weight], table.matrix(self.bias), slope)
    }
}
