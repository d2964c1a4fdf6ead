//! How far a run has come, by updates or by the clock, and what follows from that.

use std::ops::Range;

use indeqs_kernels::AdamW;

use super::state::Member;
use crate::spec::TrainingSpec;

/// However long the run, the learning rate has reached its peak after this many updates.
const LONGEST_WARMUP: f64 = 200.0;
/// A later member trains for this many times as long as was best for the first. More members gain
/// more than longer ones do.
const LENGTHS: Range<f64> = 0.6..1.3;

/// A part of the run, in fractions of its budget.
pub type Stretch = Range<f64>;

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

    /// Whether a few more members, each about as long as `spent`, would use up what is left.
    pub fn suits_ensemble(&self, spent: f64) -> bool {
        self.training.members > 1 && (0.1..0.5).contains(&spent)
    }

    /// The stretches of the later members, once `spent` is gone and the first was at its `best`.
    pub fn share_out(&self, spent: f64, best: f64) -> Vec<Stretch> {
        let room = (1.0 - spent) / (LENGTHS.start * best);
        // One short member is worth a try where the time would otherwise go unused.
        let count = (room as usize).max(usize::from(room >= 0.5)).min(self.training.members - 1);
        let end = (spent + count as f64 * LENGTHS.end * best).min(1.0);
        let mark = |index: usize| end - (end - spent) * (count - index) as f64 / count as f64;
        (0..count).map(|index| mark(index)..mark(index + 1)).collect()
    }

    /// The update that takes a member through `part` of its stretch, by a sum over `targets`.
    pub fn rates(&self, Member { stretch, steps }: &Member, part: Stretch, targets: f64) -> AdamW {
        let TrainingSpec { learning_rate, warmup, averaging, clip, weight_decay, .. } =
            *self.training;
        let [from, to] = [part.start, part.end]
            .map(|fraction| ((fraction - stretch.start) / (stretch.end - stretch.start)).min(1.0));
        let middle = (from + to) / 2.0;
        let rising = (middle / warmup).max(f64::from(*steps) / LONGEST_WARMUP);
        // Early on, the average reaches back over a share of what has passed, not of the whole run.
        // It moves on even while a time limit's fraction stands still.
        let blend = ((to - from) / averaging.min(to / 4.0)).max((f64::from(*steps) + 1.0).recip());
        let rate = learning_rate * rising.min((1.0 - middle) / (1.0 - warmup)).min(1.0);
        let biases = AdamW::DECAYS.map(|decay| 1.0 - decay.powi(steps.saturating_add(1)));
        AdamW {
            clip: clip as f32,
            per_target: (targets as f32).recip(),
            step: rate as f32 / biases[0],
            unbias: biases[1].recip(),
            shrunk: (1.0 - rate * weight_decay) as f32,
            blend: blend.min(1.0) as f32,
        }
    }
}
