//! Fused operations.
//!
//! Each has a portable definition in Burn operations, which Burn differentiates. That is the `f64`
//! path and the oracle for the SIMD path, which serves `f32` and brings its own backward pass.

mod combine;
mod contract;
mod dense;
mod host;
mod rule;
mod sparse;

pub use combine::{combine, multiply};
pub use contract::tanh_contract;
pub use dense::{Activation, Weight, dense};
pub use host::{Placement, read};
pub use rule::{attach, leaf, pull_back, renew};
pub use sparse::Sparse;

/// The tensors of this crate.
pub type Matrix = burn::tensor::Tensor<2>;
