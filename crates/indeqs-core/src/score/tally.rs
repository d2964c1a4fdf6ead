//! Running sums from which every score follows.

use serde::Serialize;

/// The model, persistence, the seasonal baseline and the ridge regression.
const FORECASTERS: usize = 4;

type Each = [f64; FORECASTERS];

/// Means and central moments are merged by Chan's rule, which keeps its precision on readings near
/// 1e9 and gives exactly zero variance for readings that never change.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    count: f64,
    nonzero: f64,
    /// The targets that the model's outermost quantiles hold, and its mean pinball losses.
    covered: f64,
    pinball: f64,
    /// Of the targets.
    mean: f64,
    spread: f64,
    absolute: Each,
    squared: Each,
    relative: Each,
    /// Of the forecasts.
    means: Each,
    spreads: Each,
    joint: Each,
}

#[derive(Serialize)]
pub struct Score {
    count: u64,
    mae: Option<f64>,
    rmse: Option<f64>,
    bias: Option<f64>,
    mape: Option<f64>,
    nse: Option<f64>,
    kge: Option<f64>,
    coverage: Option<f64>,
    pinball: Option<f64>,
}

/// One target, and each forecaster's error at it.
pub struct Target {
    actual: f64,
    forecasts: Each,
    absolute: Each,
    inverse: f64,
    covered: f64,
    pinball: f64,
}

impl Target {
    /// `quantiles` are the model's, at `levels`.
    #[inline(always)]
    pub fn new(actual: f64, forecasts: Each, quantiles: &[f64], levels: &[f64]) -> Self {
        let covered = matches!(*quantiles, [low, .., high] if low <= actual && actual <= high);
        let loss = |(quantile, level): (&f64, &f64)| {
            (actual - quantile) * (level - f64::from(actual < *quantile)) / levels.len() as f64
        };
        Self {
            actual,
            forecasts,
            absolute: forecasts.map(|forecast| (forecast - actual).abs()),
            inverse: if actual == 0.0 { 0.0 } else { actual.abs().recip() },
            covered: f64::from(covered),
            pinball: quantiles.iter().zip(levels).map(loss).sum(),
        }
    }
}

/// A shard's tally while it is filled. Its moments are about its first target, which takes no division.
#[derive(Clone, Copy, Default)]
pub struct Entries {
    /// With sums of differences from the first in the place of means.
    sums: Tally,
    first: (f64, Each),
}

impl Entries {
    #[inline(always)]
    pub fn add(&mut self, target: &Target) {
        let sums = &mut self.sums;
        if sums.count == 0.0 {
            self.first = (target.actual, target.forecasts);
        }
        let gap = target.actual - self.first.0;
        for i in 0..FORECASTERS {
            let (own, error) = (target.forecasts[i] - self.first.1[i], target.absolute[i]);
            sums.means[i] += own;
            sums.spreads[i] += own * own;
            sums.joint[i] += own * gap;
            sums.absolute[i] += error;
            sums.squared[i] += error * error;
            sums.relative[i] += error * target.inverse;
        }
        sums.mean += gap;
        sums.spread += gap * gap;
        sums.count += 1.0;
        sums.nonzero += f64::from(target.actual != 0.0);
        sums.covered += target.covered;
        sums.pinball += target.pinball;
    }

    pub fn tally(&self) -> Tally {
        let (mut tally, share) = (self.sums, self.sums.count.recip());
        for i in 0..FORECASTERS {
            tally.spreads[i] -= tally.means[i] * tally.means[i] * share;
            tally.joint[i] -= tally.means[i] * tally.mean * share;
            tally.means[i] = self.first.1[i] + tally.means[i] * share;
        }
        tally.spread -= tally.mean * tally.mean * share;
        tally.mean = self.first.0 + tally.mean * share;
        tally
    }
}

impl Tally {
    pub fn merge(&mut self, other: &Self) {
        if other.count == 0.0 {
            return;
        }
        let share = other.count / (self.count + other.count);
        let (gap, weight) = (other.mean - self.mean, self.count * share);
        for i in 0..FORECASTERS {
            let own = other.means[i] - self.means[i];
            self.means[i] += own * share;
            self.spreads[i] += other.spreads[i] + own * own * weight;
            self.joint[i] += other.joint[i] + own * gap * weight;
            self.absolute[i] += other.absolute[i];
            self.squared[i] += other.squared[i];
            self.relative[i] += other.relative[i];
        }
        self.mean += gap * share;
        self.spread += other.spread + gap * gap * weight;
        self.count += other.count;
        self.nonzero += other.nonzero;
        self.covered += other.covered;
        self.pinball += other.pinball;
    }

    /// The scores of forecaster `i`. KGE is that of Gupta et al. (2009). A score that would divide
    /// by zero is None.
    pub fn score(&self, i: usize, quantiles: usize) -> Score {
        let defined = |value: f64| value.is_finite().then_some(value);
        let mean = |sum: f64| defined(sum / self.count);
        let (actual, forecast) = (self.spread.sqrt(), self.spreads[i].sqrt());
        let ratios =
            [self.joint[i] / (actual * forecast), forecast / actual, self.means[i] / self.mean];
        Score {
            count: self.count as u64,
            mae: mean(self.absolute[i]),
            rmse: mean(self.squared[i]).map(f64::sqrt),
            bias: (self.count > 0.0).then_some(self.means[i] - self.mean),
            mape: defined(100.0 * self.relative[i] / self.nonzero),
            nse: defined(1.0 - self.squared[i] / self.spread),
            kge: defined(
                1.0 - ratios.iter().map(|ratio| (ratio - 1.0).powi(2)).sum::<f64>().sqrt(),
            ),
            coverage: mean(self.covered).filter(|_| quantiles >= 2),
            pinball: mean(self.pinball).filter(|_| quantiles >= 1),
        }
    }
}
