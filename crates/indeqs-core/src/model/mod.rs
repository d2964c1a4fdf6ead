//! The network from a window to its forecasts, and a trained model around it.

mod context;
mod decoder;
mod file;
mod head;
mod network;
mod predict;
mod readout;

pub use file::FORMAT_VERSION;
pub use head::Dropout;
pub use network::Network;
pub use predict::{Predictions, Predictor, shard_size};
pub use readout::{Readout, Request};
use serde::Serialize;

use crate::data::{KeptCurves, Ranges, Scaling, Variable, history};
use crate::score::Ridge;
use crate::spec::Spec;

/// Everything that forecasting needs besides recent readings.
pub struct Model {
    pub spec: Spec,
    pub network: Network,
    pub scaling: Scaling,
    /// For each member of the ensemble, every parameter's values as the network's layout orders them.
    pub weights: Vec<f32>,
    /// What is added to each quantile, in scaled units: [horizon, quantiles].
    pub calibration: Vec<f32>,
    pub curves: Option<KeptCurves>,
    pub ridge: Ridge,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description<'a> {
    spec: &'a Spec,
    parameters: usize,
    members: usize,
    ranges: Ranges,
    past_ranges: Vec<Ranges>,
    future_ranges: Vec<Ranges>,
    history: usize,
}

impl Model {
    /// How many networks' forecasts are averaged.
    pub fn members(&self) -> usize {
        self.weights.len() / self.network.layout.size()
    }

    pub fn describe(&self) -> Description<'_> {
        Description {
            spec: &self.spec,
            parameters: self.weights.len(),
            members: self.members(),
            ranges: self.scaling.readings.ranges(),
            past_ranges: self.scaling.past.iter().map(Variable::ranges).collect(),
            future_ranges: self.scaling.future.iter().map(Variable::ranges).collect(),
            history: history(&self.spec, self.curves.as_ref()),
        }
    }
}
