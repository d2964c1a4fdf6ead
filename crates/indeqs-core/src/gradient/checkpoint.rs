//! Exact gradients from a few saved states, by taking the steps between them again.

use super::{Backward, Learnable};
use crate::Result;
use crate::ops::{Matrix, leaf, pull_back};
use crate::solve::{State, Step, Stepper, Tableau};

/// A recorded step holds about this many times the memory of a state.
const STATES_PER_STEP: usize = 16;

/// Every step of a solve, and the state before every `2^thinning`-th. Both the states and the steps
/// between two of them grow as the square root of the number of steps, which need not be known.
#[derive(Default)]
pub struct Checkpoints {
    steps: Vec<Step>,
    states: Vec<State>,
    thinning: u32,
}

impl Checkpoints {
    fn stride(&self) -> usize {
        1 << self.thinning
    }

    pub fn note(&mut self, step: &Step, state: &State) {
        if self.steps.len().is_multiple_of(self.stride()) {
            if self.states.len() == 2 * STATES_PER_STEP * self.stride() {
                self.states = self.states.drain(..).step_by(2).collect();
                self.thinning += 1;
            }
            self.states.push(state.clone());
        }
        self.steps.push(step.clone());
    }

    pub(super) fn gradients<E: Learnable>(self, problem: Backward<E>) -> Result<Vec<Matrix>> {
        let Backward { solver, equation, schedule, seeds } = problem;
        let tableau = Tableau::of(solver.spec.method);
        let (mut later, mut totals): (State, Vec<Matrix>) = (vec![], vec![]);
        let segments = self.steps.chunks(self.stride()).zip(self.states).enumerate();
        for (index, (steps, state)) in segments.rev() {
            solver.cancel.check()?;
            let (equation, learned) = equation.with_leaves();
            let start: State = state.iter().map(leaf).collect();
            let mut stepper = Stepper::new(tableau, &equation, &schedule, start.clone());
            if index == 0 {
                stepper.save_start();
            }
            for step in steps {
                let trial = stepper.attempt(step.clone());
                stepper.take(step, trial);
            }
            let (end, saved) = stepper.finish();
            let saved = saved.into_iter().zip(&seeds);
            let saved = saved
                .flat_map(|(state, seed)| state.into_iter().flatten().zip(seed.iter().cloned()));
            let outputs = end.into_iter().zip(later).chain(saved).collect();

            later = pull_back(outputs, &[start, learned].concat());
            let mut own = later.split_off(state.len());
            if !totals.is_empty() {
                own = own.into_iter().zip(totals).map(|(own, total)| own + total).collect();
            }
            totals = own;
        }
        Ok([later, totals].concat())
    }
}
