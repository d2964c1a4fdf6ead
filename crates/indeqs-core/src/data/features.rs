//! What the head reads of a row's window, beside the encoder's state.

use super::calendar;
use super::seasonal::{CONTROLS, CURVES, DEPARTURES};
use crate::spec::{DecoderKind, Spec};

/// The head sees the horizon as the means of at most this many equal stretches.
const STRETCHES: usize = 12;

/// The widths of a network's inputs.
pub struct Widths {
    /// The encoder's control: time, the reading, past covariates and seasonal controls.
    pub path: usize,
    /// A continuous decoder's control: time and, for `cde`, seasonal controls and future covariates.
    pub future: usize,
    pub calendar: usize,
    pub features: usize,
}

impl Widths {
    pub fn of(spec: &Spec) -> Self {
        let (model, stretches) = (&spec.model, spec.horizon.min(STRETCHES));
        let seasonal = usize::from(model.seasonal);
        let controlled = usize::from(model.decoder == DecoderKind::Cde);
        Self {
            path: 2 + spec.past_covariates + seasonal * CONTROLS,
            future: 1 + controlled * (seasonal * CONTROLS + spec.future_covariates),
            calendar: calendar::features(model, 0.0).len(),
            features: 1
                + (2 + spec.past_covariates) * model.lags
                + spec.future_covariates * stretches
                + seasonal * (CURVES * (2 + stretches) + DEPARTURES.len()),
        }
    }
}

/// The features of a shard, row after row. All values are scaled.
pub struct Features {
    pub values: Vec<f32>,
    pub lags: usize,
    /// Multiplies differences between readings.
    pub gain: f64,
}

impl Features {
    fn push(&mut self, values: impl IntoIterator<Item = f64>) {
        self.values.extend(values.into_iter().map(|value| value as f32));
    }

    /// The `feature` of the mean of each stretch of the horizon.
    fn stretches(&mut self, values: &[f64], feature: impl Fn(f64) -> f64) {
        if values.len() <= STRETCHES {
            return self.push(values.iter().copied().map(feature));
        }
        let start = |index: usize| index * values.len() / STRETCHES;
        self.push((0..STRETCHES).map(|index| {
            let stretch = &values[start(index)..start(index + 1)];
            feature(stretch.iter().sum::<f64>() / stretch.len() as f64)
        }));
    }

    /// The last reading, the lags' differences from it, and which lags were missing.
    pub fn readings(&mut self, filled: &[f64], observed: &[f64]) {
        let (first, last, gain) = (filled.len() - self.lags, filled[filled.len() - 1], self.gain);
        self.push([last]);
        self.push(filled[first..].iter().map(|value| (value - last) * gain));
        self.push(observed[first..].iter().map(|value| f64::from(value.is_nan())));
    }

    pub fn past(&mut self, filled: &[f64]) {
        self.push(filled[filled.len() - self.lags..].iter().copied());
    }

    /// A future covariate at each step of the horizon.
    pub fn future(&mut self, values: &[f64]) {
        self.stretches(values, |mean| mean);
    }

    /// A seasonal curve at the origin and then at each step of the horizon.
    pub fn curve(&mut self, values: &[f64], last: f64) {
        let gain = self.gain;
        self.push([(values[0] - last) * gain]);
        self.stretches(&values[1..], |mean| (mean - values[0]) * gain);
    }

    /// How far a curve lay from the window's readings; with no reading, a usual change.
    pub fn misfit(&mut self, curve: &[f64], observed: &[f64]) {
        let gaps = curve.iter().zip(observed).map(|(curve, reading)| (curve - reading).abs());
        let (sum, count) = gaps
            .filter(|gap| !gap.is_nan())
            .fold((0.0, 0.0), |(sum, count), gap| (sum + gap, count + 1.0));
        self.push([if count > 0.0 { (2.0 * self.gain * sum / count).sqrt() } else { 1.0 }]);
    }

    pub fn departures(&mut self, values: [f64; DEPARTURES.len()]) {
        self.push(values.map(|value| value * self.gain));
    }
}
