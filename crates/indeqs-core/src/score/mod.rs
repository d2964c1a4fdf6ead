//! Scoring a model beside simple baselines.

mod evaluate;
mod naive;
mod ridge;
mod tally;

pub use evaluate::{Evaluation, Hindcast, evaluate, hindcast};
pub use ridge::Ridge;
