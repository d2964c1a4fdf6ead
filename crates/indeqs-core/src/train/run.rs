//! The training loop.
//!
//! The first network may take the whole budget. If it levels off or overfits before that, what
//! is left trains more networks, each for about as long as was best, and their forecasts are averaged.
//!
//! What to do next follows from the [`State`] alone, and a step that fails leaves that as it was. So
//! a run continues exactly from wherever it was saved or stopped.

use std::time::Instant;

use super::batch::Batches;
use super::budget::Budget;
use super::learner::Learner;
use super::report::{Check, Report, Stopped};
use super::state::{Best, Later, Member, State};
use super::validate::Validation;
use super::{Trained, Watch};
use crate::device::Device;
use crate::{Error, Result};

/// A check comes when the updates have grown by this factor, or after a tenth of the budget.
const GROWTH: f64 = 1.2;
/// Between two checks, training sees at least this many times the windows that a check does.
const WINDOWS_PER_CHECKED: usize = 5;
/// A network is given up no sooner than this many updates after its best check.
const LEAST_PATIENCE: u64 = 300;
/// Where the last checks gained a smaller share of the error than this, an ensemble gains more.
const LEAST_GAIN: f64 = 0.005;
const PROGRESS_SECONDS: f64 = 0.1;
/// Checkpoints come no more often than keeps them to this many bytes a second.
const CHECKPOINT_RATE: f64 = 2e7;

struct Run<'a, 'w> {
    batches: &'a Batches<'a>,
    validation: &'a Validation<'a>,
    learner: &'a mut dyn Learner,
    watch: Watch<'w>,
    budget: Budget<'a>,
    state: State,
    /// When this process took the run up, and the run's seconds by then.
    clock: (Instant, f64),
    /// The updates whose outcomes have come in.
    observed: u64,
    /// The run's seconds at which the next report and the next checkpoint are due.
    due: (f64, f64),
}

/// A learner's state before its first update.
fn untrained(weights: Vec<f32>) -> Vec<f32> {
    [weights.repeat(2), vec![0.0; 2 * weights.len()]].concat()
}

/// The weights to keep, and how they came about. `started` is when the job began.
pub fn run<'a>(
    (batches, validation): (&'a Batches<'a>, &'a Validation<'a>),
    learner: &'a mut dyn Learner,
    mut watch: Watch,
    started: Instant,
) -> Result<Trained<Vec<f32>>> {
    let Batches { model, training, sizes, order, .. } = batches;
    let (ranks, horizon) = (batches.device.ranks, model.spec.horizon);
    let (mut state, optimiser) = match watch.resume.take() {
        Some(checkpoint) => {
            checkpoint.check(model.network.layout.size(), horizon)?;
            (checkpoint.state, checkpoint.optimiser)
        }
        None => (State::new(horizon), untrained(model.weights.clone())),
    };
    learner.set_state(optimiser);
    let replayed = ranks.all(learner.warm_up(state.progress.updates, &state.balance.weights))?;
    if state.progress.updates == 0 {
        [state.setup] = ranks.agree(Ok([ranks.if_first(started.elapsed().as_secs_f64())]))?;
        state.progress.seconds = state.setup;
    }
    let seconds = state.progress.seconds;
    let mut run = Run {
        batches,
        validation,
        learner,
        budget: Budget::new(training, order.origins.len() as f64 / sizes.batch as f64, state.setup),
        clock: (Instant::now(), seconds),
        observed: state.progress.updates,
        due: (seconds + PROGRESS_SECONDS, seconds + watch.checkpoint_seconds),
        watch,
        state,
    };
    // A GPU may be cancelled before it has told of a divergence.
    let ending = run.finish().or_else(|error| match error {
        Error::Cancelled {} => run.observe(true).and(Err(error)),
        _ => Err(error),
    });
    let (stopped, failure) = match ending {
        Ok(()) if run.state.progress.fraction < 1.0 => (Stopped::Early, None),
        Ok(()) => (Stopped::Finished, None),
        Err(Error::Cancelled {}) if run.state.progress.updates > 0 => (Stopped::Cancelled, None),
        Err(error) if error.is_divergence() && run.state.best.is_some() => {
            (Stopped::Diverged, Some(error))
        }
        Err(error) => return Err(error),
    };
    let checkpoint = (stopped == Stopped::Cancelled).then(|| run.checkpoint()).transpose()?;
    let model = if run.state.best.is_some() { run.state.weights.clone() } else { run.average()? };
    let (seconds, State { progress, statistics, history, .. }) = (run.seconds(), run.state);
    let report = Report {
        updates: progress.updates,
        epochs: progress.epochs,
        seconds,
        stopped,
        training_windows: order.origins.len(),
        validation_windows: validation.available,
        validation_mae: progress.best_validation_mae,
        gradient: sizes.gradient,
        replayed,
        solver: statistics.per(progress.updates as usize * sizes.batch),
        history,
    };
    Ok(Trained { model, report, failure, checkpoint })
}

impl Run<'_, '_> {
    fn seconds(&self) -> f64 {
        self.clock.1 + self.clock.0.elapsed().as_secs_f64()
    }

    fn finish(&mut self) -> Result<()> {
        while self.advance()? {
            if self.state.progress.seconds >= self.due.1 {
                let bytes = self.checkpoint()?;
                let values = 5 * self.batches.model.network.layout.size() + self.state.others.len();
                let pause =
                    self.watch.checkpoint_seconds.max(4.0 * values as f64 / CHECKPOINT_RATE);
                self.due.1 = self.state.progress.seconds + pause;
                (self.watch.on_checkpoint)(bytes);
            }
        }
        Ok(())
    }

    /// False at the end.
    fn advance(&mut self) -> Result<bool> {
        if self.state.later.is_none() { self.advance_first() } else { self.advance_others() }
    }

    /// Whether the first network's latest checks show that it overfits, or has levelled off.
    fn is_spent(&self) -> bool {
        let (State { checked, best, history, .. }, training) = (&self.state, self.batches.training);
        let Some(best) = best.as_ref().filter(|_| training.patience > 0) else { return false };
        let is_long_ago = |updates: u64| checked.updates >= updates + LEAST_PATIENCE;
        let overfits = best.checks_since >= training.patience && is_long_ago(best.progress.updates);
        let gained_little = |earlier: &Check| {
            let errors = earlier.validation_mae.zip(best.progress.validation_mae);
            is_long_ago(earlier.updates)
                && errors.is_some_and(|(then, least)| least > (1.0 - LEAST_GAIN) * then)
        };
        overfits
            || self.budget.suits_ensemble(checked.fraction)
                && history.iter().nth_back(training.patience).is_some_and(gained_little)
    }

    /// One step with the first network, until the budget or the patience runs out.
    fn advance_first(&mut self) -> Result<bool> {
        let State { progress, checked, best, .. } = &self.state;
        let gap = WINDOWS_PER_CHECKED * self.validation.origins.len() / self.batches.sizes.batch;
        let grown = progress.updates as f64 >= GROWTH * checked.updates as f64
            || progress.fraction >= checked.fraction + 0.1;
        let due =
            progress.fraction == 1.0 || grown && progress.updates >= checked.updates + gap as u64;
        if due && progress.updates > checked.updates {
            let weights = self.average()?;
            self.check(weights)?;
        } else if progress.fraction < 1.0 && !self.is_spent() {
            self.update()?;
        } else {
            let Some(best) = best else { return Ok(false) };
            let stretches = self.budget.share_out(progress.fraction, best.progress.fraction);
            (self.state.member, self.state.later) = (None, Some(Later { stretches, started: 0 }));
        }
        Ok(true)
    }

    /// One step in spending what is left on more members, which are kept if validation gains by it.
    fn advance_others(&mut self) -> Result<bool> {
        let State { progress, member, later, weights, others, .. } = &mut self.state;
        let Later { stretches, started } = later.as_mut().expect("the first has finished");
        match (&member, stretches.get(*started)) {
            (Some(member), _) if progress.fraction < member.stretch.end => self.update()?,
            (Some(_), _) => {
                let weights = self.average()?;
                self.state.others.extend(weights);
                self.state.member = None;
            }
            (None, Some(stretch)) => {
                *started += 1;
                if progress.fraction < stretch.end {
                    let Batches { model, training, .. } = self.batches;
                    let weights =
                        model.network.layout.initial_values(training.seed, *started as u64);
                    self.learner.set_state(untrained(weights));
                    *member = Some(Member { stretch: progress.fraction..stretch.end, steps: 0 });
                }
            }
            (None, None) if others.is_empty() => return Ok(false),
            (None, None) => {
                let all = [&weights[..], others].concat();
                return self.check(all).map(|()| false);
            }
        }
        Ok(true)
    }

    fn update(&mut self) -> Result<()> {
        let Batches { model, sizes, order, device: Device { ranks, .. }, cancel, .. } =
            self.batches;
        let (update, by_lead) = (self.state.progress.updates, &self.state.balance.weights);
        let targets = cancel.check().and_then(|()| self.learner.differentiate(update, by_lead));
        // All ranks follow the first one's clock.
        let own = targets.map(|targets| [targets as f64, ranks.if_first(self.seconds())]);
        let [targets, seconds] = ranks.agree(own)?;

        let State { progress, setup, member, later, .. } = &mut self.state;
        (progress.updates, progress.seconds) = (progress.updates + 1, seconds);
        let windows = (progress.updates as usize * sizes.batch) as f64;
        progress.epochs = windows / order.origins.len() as f64;
        progress.windows_per_second = windows / (seconds - *setup);
        // The time limit must leave room to check and calibrate. A forecast costs under half an update.
        let members = 1 + later.as_ref().map_or(0, |later| later.stretches.len());
        let passes = members * if model.spec.quantiles.is_empty() { 1 } else { 2 };
        let reserve =
            (passes * self.validation.origins.len()) as f64 / 2.0 / progress.windows_per_second;
        let before = progress.fraction;
        progress.fraction =
            self.budget.fraction(progress.updates, seconds - *setup, reserve).max(before);

        let member = member.as_mut().expect("a network in training");
        self.learner.apply(self.budget.rates(member, before..progress.fraction, targets))?;
        member.steps = member.steps.saturating_add(1);
        self.observe(false)?;
        if seconds >= self.due.0 && self.observed > 0 {
            self.report();
        }
        Ok(())
    }

    /// Takes in the outcomes that are ready or, if told to `wait`, all of them.
    fn observe(&mut self, wait: bool) -> Result<()> {
        while let Some(mut outcome) = self.learner.outcome(wait)? {
            outcome.share(self.batches.device.ranks, self.batches.model.spec.horizon);
            self.observed += 1;
            let loss = outcome.totals.loss / outcome.totals.targets() as f64;
            if !loss.is_finite() || !outcome.norm.is_finite() {
                return Err(Error::TrainingDiverged { update: self.observed });
            }
            let State { progress, balance, statistics, .. } = &mut self.state;
            if self.batches.training.balance {
                balance.observe(&outcome.totals.errors);
            }
            statistics.add(outcome.statistics);
            progress.loss += (loss - progress.loss) / self.observed.min(50) as f64;
        }
        Ok(())
    }

    /// The running average of the weights in training.
    fn average(&mut self) -> Result<Vec<f32>> {
        self.observe(true)?;
        let size = self.batches.model.network.layout.size();
        Ok(self.learner.state()?[size..2 * size].to_vec())
    }

    fn checkpoint(&mut self) -> Result<Vec<u8>> {
        self.observe(true)?;
        Ok(self.state.to_bytes(&self.learner.state()?, &self.watch.notes))
    }

    fn report(&mut self) {
        self.due.0 = self.state.progress.seconds + PROGRESS_SECONDS;
        (self.watch.on_progress)(self.state.progress.clone());
    }

    fn check(&mut self, weights: Vec<f32>) -> Result<()> {
        let error =
            self.validation.error(&weights, self.batches.cancel).map_err(|error| match error {
                Error::ForecastNotFinite { .. } => {
                    Error::TrainingDiverged { update: self.observed }
                }
                other => other,
            })?;
        let State { progress, checked, best, history, weights: kept, .. } = &mut self.state;
        progress.validation_mae = error;
        if error.is_some_and(|error| progress.best_validation_mae.is_none_or(|best| error < best)) {
            progress.best_validation_mae = error;
            *best = Some(Best { progress: progress.clone(), checks_since: 0 });
            *kept = weights;
        } else if let Some(best) = best {
            best.checks_since += 1;
        }
        *checked = progress.clone();
        let (updates, seconds, loss) = (progress.updates, progress.seconds, progress.loss);
        history.push(Check { updates, seconds, loss, validation_mae: error });
        self.report();
        Ok(())
    }
}
