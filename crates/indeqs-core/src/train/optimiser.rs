//! AdamW with clipping, and the running average of its weights.
//!
//! All parameters are one flat list, so an update is one pass over it. Burn's optimiser makes a
//! dozen passes per parameter, on one thread, which would cost as much as a small batch.

use rayon::prelude::*;

use crate::layer::Layout;
use crate::spec::TrainingSpec;

/// PyTorch's constants.
const DECAYS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;
/// The values that one thread takes at a time.
const PIECE: usize = 8192;

pub struct Optimiser {
    pub weights: Vec<f32>,
    pub average: Vec<f32>,
    moments: [Vec<f32>; 2],
    /// Per value, whether weight decay applies. It does not to biases.
    decays: Vec<bool>,
    pub steps: i32,
}

/// The numbers that change from update to update.
pub struct Update {
    pub learning_rate: f64,
    /// The share of the new weights in the average.
    pub blend: f64,
}

impl Optimiser {
    pub fn new(layout: &Layout, weights: &[f32]) -> Self {
        let zeros = || vec![0.0; weights.len()];
        Self {
            weights: weights.to_vec(),
            average: weights.to_vec(),
            moments: [zeros(), zeros()],
            decays: layout
                .parameters
                .iter()
                .flat_map(|p| vec![!p.is_bias(); p.cells.len()])
                .collect(),
            steps: 0,
        }
    }

    /// Follows a gradient that is a sum over `targets`. False, with nothing changed, if it is not finite.
    pub fn step(
        &mut self,
        training: &TrainingSpec,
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

        let shrunk = 1.0 - rate * training.weight_decay as f32;
        let [first, second] = &mut self.moments;
        let [weights, average, first, second] =
            [&mut self.weights, &mut self.average, first, second]
                .map(|values| values.par_chunks_mut(PIECE));
        let pieces = (
            weights,
            average,
            first,
            second,
            gradient.par_chunks(PIECE),
            self.decays.par_chunks(PIECE),
        );
        pieces.into_par_iter().for_each(
            move |(weights, average, first, second, gradient, decays)| {
                let values = weights.iter_mut().zip(average).zip(first.iter_mut().zip(second));
                for (((weight, average), (first, second)), (slope, &decays)) in
                    values.zip(gradient.iter().zip(decays))
                {
                    let (slope, kept) = (slope * scale, if decays { shrunk } else { 1.0 });
                    *first += (1.0 - DECAYS[0]) * (slope - *first);
                    *second += (1.0 - DECAYS[1]) * (slope * slope - *second);
                    *weight =
                        kept * *weight - step * *first / ((*second * unbias).sqrt() + EPSILON);
                    *average = (1.0 - blend) * *average + blend * *weight;
                }
            },
        );
        true
    }
}
