//! AdamW with clipping, and the running average of its weights.
//!
//! All parameters are one flat list, so an update is one pass over it. Burn's optimiser makes a
//! dozen passes per parameter, on one thread, which would cost as much as a small batch.

use crate::layer::Layout;
use crate::spec::TrainingSpec;

/// PyTorch's constants.
const DECAYS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;

pub struct Optimiser {
    pub weights: Vec<f32>,
    pub average: Vec<f32>,
    moments: [Vec<f32>; 2],
    pub steps: i32,
}

/// The numbers that change from update to update.
pub struct Update {
    pub learning_rate: f64,
    /// The share of the new weights in the average.
    pub blend: f64,
}

impl Optimiser {
    pub fn new(weights: &[f32]) -> Self {
        let zeros = || vec![0.0; weights.len()];
        Self {
            weights: weights.to_vec(),
            average: weights.to_vec(),
            moments: [zeros(), zeros()],
            steps: 0,
        }
    }

    /// Follows a gradient that is a sum over `targets`. False, with nothing changed, if it is not finite.
    pub fn step(
        &mut self,
        (layout, training): (&Layout, &TrainingSpec),
        (gradient, targets): (&[f32], usize),
        update: Update,
    ) -> bool {
        let norm = f64::from(nalgebra::DVectorView::from(gradient).norm()) / targets as f64;
        if !norm.is_finite() {
            return false;
        }
        let scale = ((training.clip / norm).min(1.0) / targets as f64) as f32;
        self.steps = self.steps.saturating_add(1);
        let [first_bias, second_bias] = DECAYS.map(|decay| 1.0 - decay.powi(self.steps));
        let (rate, blend) = (update.learning_rate as f32, update.blend as f32);
        let (step, unbias) = (rate / first_bias, second_bias.recip());

        for parameter in &layout.parameters {
            let kept =
                if parameter.is_bias() { 1.0 } else { 1.0 - rate * training.weight_decay as f32 };
            let cells = || parameter.cells.clone();
            let [first, second] = self.moments.each_mut().map(|moment| &mut moment[cells()]);
            let (weights, average) = (&mut self.weights[cells()], &mut self.average[cells()]);
            let values = weights.iter_mut().zip(average).zip(first.iter_mut().zip(second));
            for (((weight, average), (first, second)), slope) in values.zip(&gradient[cells()]) {
                let slope = slope * scale;
                *first += (1.0 - DECAYS[0]) * (slope - *first);
                *second += (1.0 - DECAYS[1]) * (slope * slope - *second);
                *weight = kept * *weight - step * *first / ((*second * unbias).sqrt() + EPSILON);
                *average = (1.0 - blend) * *average + blend * *weight;
            }
        }
        true
    }
}
