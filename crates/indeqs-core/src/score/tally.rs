//! Running sums from which every score follows.

use serde::Serialize;

/// One target and what was forecast for it.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub actual: f64,
    pub forecast: f64,
    /// Whether the outermost quantiles hold the target, and the mean pinball loss; 0 if there are none.
    pub covered: f64,
    pub pinball: f64,
}

impl Outcome {
    pub fn new(actual: f64, forecast: f64, quantiles: &[f64], levels: &[f64]) -> Self {
        let covered = matches!(*quantiles, [low, .., high] if low <= actual && actual <= high);
        let loss = |(quantile, level): (&f64, &f64)| {
            (actual - quantile) * (level - f64::from(actual < *quantile))
        };
        let pinball =
            quantiles.iter().zip(levels).map(loss).sum::<f64>() / levels.len().max(1) as f64;
        Self { actual, forecast, covered: f64::from(covered), pinball }
    }
}

/// Means and central moments are merged by Chan's rule, which keeps its precision on readings near
/// 1e9 and gives exactly zero variance for readings that never change.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    count: f64,
    absolute: f64,
    squared: f64,
    relative: f64,
    nonzero: f64,
    covered: f64,
    pinball: f64,
    /// Of the targets and of the forecasts.
    means: [f64; 2],
    spreads: [f64; 2],
    joint: f64,
}

impl From<Outcome> for Tally {
    fn from(Outcome { actual, forecast, covered, pinball }: Outcome) -> Self {
        let error = (forecast - actual).abs();
        Self {
            count: 1.0,
            absolute: error,
            squared: error * error,
            relative: if actual == 0.0 { 0.0 } else { error / actual.abs() },
            nonzero: f64::from(actual != 0.0),
            covered,
            pinball,
            means: [actual, forecast],
            ..Self::default()
        }
    }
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

impl Tally {
    pub fn merge(&mut self, other: &Self) {
        if other.count == 0.0 {
            return;
        }
        let share = other.count / (self.count + other.count);
        let gaps = [0, 1].map(|i| other.means[i] - self.means[i]);
        for (i, gap) in gaps.into_iter().enumerate() {
            self.spreads[i] += other.spreads[i] + gap * gap * self.count * share;
            self.means[i] += gap * share;
        }
        self.joint += other.joint + gaps[0] * gaps[1] * self.count * share;
        self.count += other.count;
        self.absolute += other.absolute;
        self.squared += other.squared;
        self.relative += other.relative;
        self.nonzero += other.nonzero;
        self.covered += other.covered;
        self.pinball += other.pinball;
    }

    /// KGE is that of Gupta et al. (2009). A score that would divide by zero is None.
    pub fn score(&self, quantiles: usize) -> Score {
        let defined = |value: f64| value.is_finite().then_some(value);
        let mean = |sum: f64| defined(sum / self.count);
        let ([actual, forecast], [actual_mean, forecast_mean]) =
            (self.spreads.map(f64::sqrt), self.means);
        let ratios =
            [self.joint / (actual * forecast), forecast / actual, forecast_mean / actual_mean];
        Score {
            count: self.count as u64,
            mae: mean(self.absolute),
            rmse: mean(self.squared).map(f64::sqrt),
            bias: (self.count > 0.0).then_some(forecast_mean - actual_mean),
            mape: defined(100.0 * self.relative / self.nonzero),
            nse: defined(1.0 - self.squared / self.spreads[0]),
            kge: defined(
                1.0 - ratios.iter().map(|ratio| (ratio - 1.0).powi(2)).sum::<f64>().sqrt(),
            ),
            coverage: mean(self.covered).filter(|_| quantiles >= 2),
            pinball: mean(self.pinball).filter(|_| quantiles >= 1),
        }
    }
}
