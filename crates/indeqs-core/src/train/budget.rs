//! How far a run has come, by updates or by the clock, and what follows from that.

use super::optimiser::Update;
use crate::spec::TrainingSpec;

pub struct Budget<'a> {
    training: &'a TrainingSpec,
    updates: f64,
    /// The seconds for the loop, once the set-up has had its share.
    seconds: f64,
}

impl<'a> Budget<'a> {
    pub fn new(training: &'a TrainingSpec, batches_per_epoch: f64, seconds_spent: f64) -> Self {
        let by_epochs =
            training.epochs.map_or(f64::INFINITY, |epochs| (epochs * batches_per_epoch).ceil());
        Self {
            training,
            updates: training.updates.map_or(by_epochs, |updates| by_epochs.min(updates as f64)),
            seconds: training.max_seconds.map_or(f64::INFINITY, |limit| limit - seconds_spent),
        }
    }

    /// The share that is done, up to 1. `reserve` seconds are kept for what follows the last update.
    pub fn fraction(&self, updates: u64, seconds: f64, reserve: f64) -> f64 {
        let available = (self.seconds - reserve).max(self.seconds / 2.0).max(f64::MIN_POSITIVE);
        (updates as f64 / self.updates).max(seconds / available).min(1.0)
    }

    /// The update that takes the run from one fraction to another.
    pub fn update(&self, from: f64, to: f64, targets: usize) -> Update {
        let TrainingSpec { learning_rate, warmup, averaging, .. } = *self.training;
        let middle = (from + to) / 2.0;
        let height =
            if middle < warmup { middle / warmup } else { (1.0 - middle) / (1.0 - warmup) };
        // Early on, the average reaches back over a share of what has passed, not of the whole run.
        let blend = (to - from) / averaging.min(to / 4.0);
        Update {
            scale: (targets as f64).recip(),
            learning_rate: learning_rate * height,
            blend: blend.min(1.0),
        }
    }
}
