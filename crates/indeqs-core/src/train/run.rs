//! The training loop.
//!
//! The first network may take the whole budget. If it starts to overfit before that, what is left
//! trains more networks, each for about as long as was best, and their forecasts are averaged.

use std::time::Instant;

use super::balance::Balance;
use super::batch::Batches;
use super::budget::{Budget, Stretch};
use super::optimiser::Optimiser;
use super::order::shuffled;
use super::report::{Check, Progress, Report, Stopped};
use super::validate::Validation;
use crate::solve::Statistics;
use crate::{Error, Result};

/// A check comes when the updates have grown by this factor, or after a tenth of the budget.
const GROWTH: f64 = 1.2;
/// Between two checks, training sees at least this many times the windows that a check does.
const WINDOWS_PER_CHECKED: usize = 5;
/// A network is given up no sooner than this many updates after its best check.
const LEAST_PATIENCE: u64 = 300;
const PROGRESS_SECONDS: f64 = 0.1;

/// One network in training.
struct Member {
    optimiser: Optimiser,
    stretch: Stretch,
}

/// The weights of the best check so far.
struct Best {
    weights: Vec<f32>,
    progress: Progress,
    checks_since: usize,
}

struct Run<'a> {
    batches: &'a Batches<'a>,
    validation: &'a Validation<'a>,
    order: Box<dyn Iterator<Item = usize> + 'a>,
    /// The windows in a batch, and in an epoch.
    sizes: (usize, usize),
    budget: Budget<'a>,
    balance: Balance,
    /// When the job began, and the seconds of its set-up.
    started: (Instant, f64),
    progress: Progress,
    on_progress: Box<dyn FnMut(Progress) + 'a>,
    reported: f64,
    statistics: Statistics,
    history: Vec<Check>,
    best: Option<Best>,
}

/// The weights to keep, and how they came about. `started` is when the job began.
pub fn run(
    batches: &Batches,
    validation: &Validation,
    origins: &[usize],
    started: Instant,
    on_progress: impl FnMut(Progress),
) -> Result<(Vec<f32>, Report)> {
    let (training, setup) = (batches.training, started.elapsed().as_secs_f64());
    let size = training.batch_size.min(origins.len());
    let mut run = Run {
        batches,
        validation,
        order: Box::new(shuffled(origins, training.seed)),
        sizes: (size, origins.len()),
        budget: Budget::new(training, origins.len() as f64 / size as f64, setup),
        balance: Balance::new(batches.model.spec.horizon),
        started: (started, setup),
        progress: Progress::default(),
        on_progress: Box::new(on_progress),
        reported: 0.0,
        statistics: Statistics::default(),
        history: vec![],
        best: None,
    };
    let mut first = Member {
        optimiser: Optimiser::new(&batches.model.network.layout, &batches.model.weights),
        stretch: 0.0..1.0,
    };
    let stopped = match run.train_first(&mut first).and_then(|_| run.train_others()) {
        Err(Error::Cancelled {}) if run.progress.updates > 0 => Stopped::Cancelled,
        Err(Error::ForecastNotFinite { .. }) => return Err(run.diverged()),
        Err(error) => return Err(error),
        Ok(()) if run.progress.fraction < 1.0 => Stopped::Early,
        Ok(()) => Stopped::Finished,
    };
    let Run { progress, best, history, statistics, .. } = run;
    let report = Report {
        updates: progress.updates,
        epochs: progress.epochs,
        seconds: started.elapsed().as_secs_f64(),
        stopped,
        training_windows: origins.len(),
        validation_windows: validation.available,
        validation_mae: progress.best_validation_mae,
        gradient: batches.solver.gradient,
        solver: statistics.per(progress.updates as usize * size),
        history,
    };
    Ok((best.map_or(first.optimiser.average, |best| best.weights), report))
}

impl Run<'_> {
    fn diverged(&self) -> Error {
        Error::TrainingDiverged { update: self.progress.updates + 1 }
    }

    /// Trains until the budget or the patience runs out.
    fn train_first(&mut self, member: &mut Member) -> Result<()> {
        let patience = self.batches.training.patience;
        let gap = WINDOWS_PER_CHECKED * self.validation.origins.len() / self.sizes.0;
        let mut last = Progress::default();
        while self.progress.fraction < 1.0 {
            self.update(member, 1)?;
            let Progress { updates, fraction, .. } = self.progress;
            let grown =
                updates as f64 >= GROWTH * last.updates as f64 || fraction >= last.fraction + 0.1;
            if fraction == 1.0 || grown && updates >= last.updates + gap as u64 {
                self.check(member.optimiser.average.clone())?;
                last = self.progress.clone();
            }
            let spent = |best: &Best| {
                best.checks_since >= patience
                    && last.updates >= best.progress.updates + LEAST_PATIENCE
            };
            if patience > 0 && self.best.as_ref().is_some_and(spent) {
                break;
            }
        }
        Ok(())
    }

    /// Spends what is left on more members, and keeps them if validation gains by it.
    fn train_others(&mut self) -> Result<()> {
        let Some(best) = &self.best else { return Ok(()) };
        let (training, layout) = (self.batches.training, &self.batches.model.network.layout);
        let stretches = self.budget.share_out(self.progress.fraction, best.progress.fraction);
        let (mut weights, members) = (best.weights.clone(), 1 + stretches.len());
        for (index, stretch) in (1..).zip(stretches) {
            if self.progress.fraction < stretch.end {
                let optimiser =
                    Optimiser::new(layout, &layout.initial_values(training.seed, index));
                let mut member = Member { optimiser, stretch: self.progress.fraction..stretch.end };
                while self.progress.fraction < stretch.end {
                    self.update(&mut member, members)?;
                }
                weights.extend(member.optimiser.average);
            }
        }
        if weights.len() > layout.size() { self.check(weights) } else { Ok(()) }
    }

    /// One batch. The time limit must leave room to check and calibrate `members` networks.
    fn update(&mut self, member: &mut Member, members: usize) -> Result<()> {
        let Batches { model, training, .. } = self.batches;
        let ((size, epoch), (started, setup)) = (self.sizes, self.started);
        let batch: Vec<usize> = self.order.by_ref().take(size).collect();
        let place = (self.progress.updates, &self.balance.weights[..]);
        let sums = self.batches.sums(&member.optimiser.weights, &batch, place)?;

        let (updates, seconds) = (self.progress.updates + 1, started.elapsed().as_secs_f64());
        let windows = (updates as usize * size) as f64;
        let windows_per_second = windows / (seconds - setup);
        // A forecast costs under half an update.
        let passes = members * if model.spec.quantiles.is_empty() { 1 } else { 2 };
        let reserve = (passes * self.validation.origins.len()) as f64 / 2.0 / windows_per_second;
        let before = self.progress.fraction;
        let fraction = self.budget.fraction(updates, seconds - setup, reserve).max(before);
        let update = self.budget.update(&member.stretch, before..fraction, member.optimiser.steps);
        let gradient = (&sums.gradient[..], sums.targets);
        if !sums.loss.is_finite() || !member.optimiser.step(training, gradient, update) {
            return Err(self.diverged());
        }
        if training.balance {
            self.balance.observe(&sums.errors);
        }
        self.statistics.add(sums.statistics);
        let loss = self.progress.loss
            + (sums.loss / sums.targets as f64 - self.progress.loss) / updates.min(50) as f64;
        let epochs = windows / epoch as f64;
        self.progress = Progress {
            updates,
            epochs,
            fraction,
            seconds,
            windows_per_second,
            loss,
            ..self.progress
        };
        if seconds >= self.reported + PROGRESS_SECONDS {
            self.report();
        }
        Ok(())
    }

    fn report(&mut self) {
        self.reported = self.progress.seconds;
        (self.on_progress)(self.progress.clone());
    }

    fn check(&mut self, weights: Vec<f32>) -> Result<()> {
        let error = self.validation.error(&weights, self.batches.cancel)?;
        let progress = &mut self.progress;
        progress.validation_mae = error;
        if error.is_some_and(|error| progress.best_validation_mae.is_none_or(|best| error < best)) {
            progress.best_validation_mae = error;
            self.best = Some(Best { weights, progress: progress.clone(), checks_since: 0 });
        } else if let Some(best) = &mut self.best {
            best.checks_since += 1;
        }
        let Progress { updates, seconds, loss, validation_mae, .. } = *progress;
        self.history.push(Check { updates, seconds, loss, validation_mae });
        self.report();
        Ok(())
    }
}
