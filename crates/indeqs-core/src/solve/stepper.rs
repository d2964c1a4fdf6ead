//! One Runge-Kutta step, for any tableau, and its dense output.

use super::{Equation, Moment, Schedule, State, Tableau};
use crate::ops::{Matrix, combine};

/// Fractions of an interval: the same for all windows, or one for each. A window whose `from` equals
/// its `to` sits the step out.
#[derive(Clone, Debug)]
pub struct Step {
    pub interval: usize,
    pub from: Vec<f64>,
    pub to: Vec<f64>,
}

impl Step {
    fn each(&self, value: impl Fn(f64, f64) -> f64) -> Vec<f64> {
        self.from.iter().zip(&self.to).map(|(&from, &to)| value(from, to)).collect()
    }
}

/// A step that has been computed but not yet taken.
pub struct Trial {
    step: Step,
    stages: Vec<State>,
    pub state: State,
}

pub struct Stepper<'a, E> {
    tableau: &'a Tableau,
    equation: &'a E,
    schedule: &'a Schedule,
    pub state: State,
    /// The field at `state`, if the last step left it behind.
    first: Option<State>,
    /// Per save of the schedule, the rows of the windows that have passed it; zero for the others.
    saved: Vec<Option<State>>,
}

impl<'a, E: Equation> Stepper<'a, E> {
    pub fn new(
        tableau: &'a Tableau,
        equation: &'a E,
        schedule: &'a Schedule,
        state: State,
    ) -> Self {
        Self {
            tableau,
            equation,
            schedule,
            state,
            first: None,
            saved: vec![None; schedule.saves.len()],
        }
    }

    /// Saves the state wherever the schedule asks for the start.
    pub fn save_start(&mut self) {
        let starts = self.schedule.saves.iter().take_while(|save| save.1 == 0.0).count();
        self.saved[..starts].fill(Some(self.state.clone()));
    }

    /// The state, and what has been saved.
    pub fn finish(self) -> (State, Vec<Option<State>>) {
        (self.state, self.saved)
    }

    /// Whether the next step's first stage is known already.
    pub fn has_first_stage(&self) -> bool {
        self.first.is_some()
    }

    /// How many parts of the state the field reads.
    fn coupled(&self) -> usize {
        self.state.len() - self.equation.integrals()
    }

    /// For the first `parts` parts, `kept` × the state + Σ `weight(stage, from, to)` × step length × stage.
    fn advance(
        &self,
        (step, stages): (&Step, &[State]),
        parts: usize,
        kept: &[f64],
        weight: impl Fn(usize, f64, f64) -> f64,
    ) -> State {
        let length = self.schedule.lengths[step.interval];
        let scaled = |stage| step.each(|from, to| weight(stage, from, to) * (to - from) * length);
        let weights: Vec<Vec<f64>> = (0..stages.len()).map(scaled).collect();
        let part = |part: usize| {
            let terms = stages.iter().zip(&weights).map(|(stage, own)| (&stage[part], &own[..]));
            combine(&[(&self.state[part], kept)].into_iter().chain(terms).collect::<Vec<_>>())
        };
        (0..parts).map(part).collect()
    }

    fn rate(&self, step: &Step, fraction: f64, state: &[Matrix]) -> State {
        let from = step.each(|from, to| (from + fraction * (to - from)).min(to));
        let to = if self.tableau.order == 1 { &step.to } else { &from };
        self.equation
            .rate(Moment { interval: step.interval, from: &from, to }, &state[..self.coupled()])
    }

    /// The state after `step`.
    fn end(&self, step: &Step, stages: &[State]) -> State {
        let weights = self.tableau.weights;
        self.advance((step, &stages[..weights.len()]), self.state.len(), &[1.0], |i, _, _| {
            weights[i]
        })
    }

    pub fn attempt(&mut self, step: Step) -> Trial {
        let first = self.first.take().unwrap_or_else(|| self.rate(&step, 0.0, &self.state));
        let mut stages = vec![first];
        for row in self.tableau.stages {
            let state = self.advance((&step, &stages), self.coupled(), &[1.0], |i, _, _| row[i]);
            stages.push(self.rate(&step, row.iter().sum(), &state));
        }
        let state = self.end(&step, &stages);
        Trial { step, stages, state }
    }

    /// Adds the stage at the step's end, which adaptive methods need for their error and output.
    fn complete(&self, trial: &mut Trial) {
        if trial.stages.len() < self.tableau.dense.len() {
            trial.stages.push(self.rate(&trial.step, 1.0, &trial.state));
        }
    }

    /// The estimated error of each coupled part.
    pub fn error(&self, trial: &mut Trial) -> State {
        self.complete(trial);
        let plain =
            |stage: &State| stage.iter().map(|part| part.clone().without_autodiff()).collect();
        let stages: Vec<State> = trial.stages.iter().map(plain).collect();
        self.advance((&trial.step, &stages), self.coupled(), &[0.0], |i, _, _| {
            self.tableau.error[i]
        })
    }

    /// Takes `step`, which is the trial's own, less the windows that were rejected.
    pub fn take(&mut self, step: &Step, mut trial: Trial) {
        let moved = step.each(|from, to| f64::from(from < to));
        if !moved.contains(&1.0) {
            self.first = Some(trial.stages.swap_remove(0));
            return;
        }
        let saves = &self.schedule.saves;
        let inside = saves.partition_point(|save| save.0 < step.interval)
            ..saves.partition_point(|save| save.0 <= step.interval);
        for save in inside.clone().filter(|&save| saves[save].1 < 1.0) {
            self.save_within(step, &mut trial, save);
        }
        self.state =
            if step.to == trial.step.to { trial.state } else { self.end(step, &trial.stages) };
        let at_knot = step.to.iter().all(|&to| to == 1.0);
        for save in inside.filter(|&save| at_knot && saves[save].1 == 1.0) {
            self.saved[save] = Some(self.state.clone());
        }
        if let Some(last) = trial.stages.get(self.tableau.weights.len())
            && (!at_knot || self.equation.is_continuous())
        {
            let stayed = step.each(|from, to| f64::from(from == to));
            let parts = last.iter().zip(&trial.stages[0]);
            self.first =
                Some(parts.map(|(new, old)| combine(&[(new, &moved), (old, &stayed)])).collect());
        }
    }

    /// Adds dense output for the windows whose step passes the save.
    fn save_within(&mut self, step: &Step, trial: &mut Trial, save: usize) {
        let time = self.schedule.saves[save].1;
        let passes = |from: f64, to: f64| from < time && time <= to;
        let kept = step.each(|from, to| f64::from(passes(from, to)));
        if !kept.contains(&1.0) {
            return;
        }
        self.complete(trial);
        let weight = |stage: usize, from: f64, to: f64| {
            let theta = if passes(from, to) { (time - from) / (to - from) } else { 0.0 };
            self.tableau.dense[stage].iter().rev().fold(0.0, |sum, term| (sum + term) * theta)
        };
        let mut state = self.advance((step, &trial.stages), self.state.len(), &kept, weight);
        for (part, others) in state.iter_mut().zip(self.saved[save].iter().flatten()) {
            *part = combine(&[(&*part, [1.0]), (others, [1.0])]);
        }
        self.saved[save] = Some(state);
    }
}
