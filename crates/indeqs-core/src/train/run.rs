//! The training loop.

use std::time::Instant;

use serde::Serialize;

use super::batch::Batches;
use super::budget::Budget;
use super::optimiser::Optimiser;
use super::order::shuffled;
use super::validate::Validation;
use crate::solve::Statistics;
use crate::spec::Gradient;
use crate::{Error, Result};

/// A run has at most this many validation checks, evenly spaced.
const CHECKS: f64 = 20.0;
/// Between two checks, training sees at least this many times the windows that a check does.
const WINDOWS_PER_CHECKED: usize = 5;
const PROGRESS_SECONDS: f64 = 0.1;

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    pub updates: u64,
    pub epochs: f64,
    pub fraction: f64,
    pub seconds: f64,
    pub windows_per_second: f64,
    pub loss: f64,
    pub validation_mae: Option<f64>,
    pub best_validation_mae: Option<f64>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stopped {
    Finished,
    Early,
    Cancelled,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    updates: u64,
    seconds: f64,
    loss: f64,
    validation_mae: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub updates: u64,
    pub epochs: f64,
    pub seconds: f64,
    pub stopped: Stopped,
    pub training_windows: usize,
    pub validation_windows: usize,
    pub validation_mae: Option<f64>,
    pub gradient: Gradient,
    pub solver: Statistics,
    pub history: Vec<Check>,
}

struct Run<'a> {
    batches: &'a Batches<'a>,
    validation: &'a Validation<'a>,
    optimiser: Optimiser,
    progress: Progress,
    statistics: Statistics,
    history: Vec<Check>,
    /// The weights of the best check, and its place in the history.
    best: Option<(Vec<f32>, usize)>,
}

/// The weights to keep, and how they came about. `started` is when the job began.
pub fn run(
    batches: &Batches,
    validation: &Validation,
    origins: &[usize],
    started: Instant,
    on_progress: impl FnMut(Progress),
) -> Result<(Vec<f32>, Report)> {
    let mut run = Run {
        batches,
        validation,
        optimiser: Optimiser::new(&batches.model.weights),
        progress: Progress::default(),
        statistics: Statistics::default(),
        history: vec![],
        best: None,
    };
    let stopped = match run.advance(origins, started, on_progress) {
        Err(Error::Cancelled {}) if run.progress.updates > 0 => Stopped::Cancelled,
        Err(Error::ForecastNotFinite { .. }) => return Err(run.diverged()),
        other => other?,
    };
    let Run { progress, optimiser, best, history, statistics, .. } = run;
    let report = Report {
        updates: progress.updates,
        epochs: progress.epochs,
        seconds: started.elapsed().as_secs_f64(),
        stopped,
        training_windows: origins.len(),
        validation_windows: validation.available,
        validation_mae: progress.best_validation_mae,
        gradient: batches.solver.gradient,
        solver: statistics.per((progress.epochs * origins.len() as f64).round() as usize),
        history,
    };
    Ok((best.map_or(optimiser.average, |best| best.0), report))
}

impl Run<'_> {
    fn diverged(&self) -> Error {
        Error::TrainingDiverged { update: self.progress.updates + 1 }
    }

    fn advance(
        &mut self,
        origins: &[usize],
        started: Instant,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<Stopped> {
        let (training, checked) = (self.batches.training, self.validation.origins.len());
        let size = training.batch_size.min(origins.len());
        let setup = started.elapsed().as_secs_f64();
        let budget = Budget::new(training, origins.len() as f64 / size as f64, setup);
        // The last check, and calibration, must fit into the time too. A forecast costs under half an update.
        let last_windows =
            (checked * if self.batches.model.spec.quantiles.is_empty() { 1 } else { 2 }) as f64
                / 2.0;
        let mut order = shuffled(origins, training.seed);
        let (mut reported, mut last_check) = (0.0, (0.0, 0));
        loop {
            let batch: Vec<usize> = order.by_ref().take(size).collect();
            let sums = self.batches.sums(&self.optimiser.weights, &batch, self.progress.updates)?;
            let (updates, seconds) = (self.progress.updates + 1, started.elapsed().as_secs_f64());
            let windows = updates as usize * size;
            let windows_per_second = windows as f64 / (seconds - setup);
            let fraction =
                budget.fraction(updates, seconds - setup, last_windows / windows_per_second);
            let fraction = fraction.max(self.progress.fraction);
            let update = budget.update(self.progress.fraction, fraction, sums.targets);
            let setting = (&self.batches.model.network.layout, training);
            if !sums.loss.is_finite() || !self.optimiser.step(setting, &sums.gradient, update) {
                return Err(self.diverged());
            }
            self.statistics.add(sums.statistics);
            let loss = self.progress.loss
                + (sums.loss / sums.targets as f64 - self.progress.loss) / updates.min(50) as f64;
            let epochs = windows as f64 / origins.len() as f64;
            self.progress = Progress {
                updates,
                epochs,
                fraction,
                seconds,
                windows_per_second,
                loss,
                ..self.progress
            };

            let mark = (fraction * CHECKS).floor();
            let due = fraction == 1.0
                || mark > last_check.0 && windows >= last_check.1 + WINDOWS_PER_CHECKED * checked;
            if due {
                last_check = (mark, windows);
                self.check()?;
            }
            if due || seconds >= reported + PROGRESS_SECONDS {
                reported = seconds;
                on_progress(self.progress.clone());
            }
            let since_best = self.best.as_ref().map_or(0, |best| self.history.len() - 1 - best.1);
            if fraction == 1.0 {
                return Ok(Stopped::Finished);
            } else if training.patience > 0 && since_best >= training.patience {
                return Ok(Stopped::Early);
            }
        }
    }

    fn check(&mut self) -> Result<()> {
        let error = self.validation.error(&self.optimiser.average, self.batches.cancel)?;
        let progress = &mut self.progress;
        progress.validation_mae = error;
        if error.is_some_and(|error| progress.best_validation_mae.is_none_or(|best| error < best)) {
            progress.best_validation_mae = error;
            self.best = Some((self.optimiser.average.clone(), self.history.len()));
        }
        let Progress { updates, seconds, loss, validation_mae, .. } = *progress;
        self.history.push(Check { updates, seconds, loss, validation_mae });
        Ok(())
    }
}
