//! Explicit Runge-Kutta integration from knot to knot.
//!
//! A time is an interval and a fraction of it, so no step can straddle a knot, a stage on a knot
//! knows which side it is on, and knots may be as close or as far from zero as they like.

mod controller;
mod integrate;
mod stepper;
mod tableau;

pub use integrate::{Integration, Statistics};
pub use stepper::{Step, Stepper};
pub use tableau::Tableau;

use crate::ops::Matrix;

/// The parts of a state. Row `r` of each belongs to window `r % windows`.
pub type State = Vec<Matrix>;

/// When a field is evaluated: fractions of one interval, the same for all windows or one for each.
/// `from` and `to` differ only for Euler's method, which is driven by the control's increment over
/// its step, since the derivative at the step's start would miss the last reading of a Hermite path.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub interval: usize,
    pub from: &'a [f64],
    pub to: &'a [f64],
}

pub trait Equation {
    /// The derivative of each part of the state, given the parts that are not integrals.
    fn rate(&self, at: Moment, state: &[Matrix]) -> State;

    /// How many of the state's last parts are plain integrals: nothing depends on them, and their
    /// error is not controlled.
    fn integrals(&self) -> usize {
        0
    }

    /// Whether the field is the same on both sides of a knot.
    fn is_continuous(&self) -> bool {
        false
    }
}

/// The times of a solve.
#[derive(Clone, Debug)]
pub struct Schedule {
    /// The length of each knot interval.
    pub lengths: Vec<f64>,
    /// Where the state is wanted, in order: an interval, and a fraction of it above 0 and up to 1.
    /// The start is interval 0, fraction 0.
    pub saves: Vec<(usize, f64)>,
    /// How many independent problems share the state's rows. Each has its own adaptive steps.
    pub windows: usize,
}

impl Schedule {
    /// Saves the state at the last knot.
    pub fn to_end(lengths: Vec<f64>, windows: usize) -> Self {
        Self { saves: vec![(lengths.len() - 1, 1.0)], lengths, windows }
    }

    /// Saves the state at increasing `times`, with a knot at every whole time from 0.
    pub fn at(times: &[f64], windows: usize) -> Self {
        let place = |&time: &f64| {
            let interval = (time.ceil() as usize).saturating_sub(1);
            (interval, time - interval as f64)
        };
        let saves: Vec<_> = times.iter().map(place).collect();
        Self { lengths: vec![1.0; saves.last().map_or(0, |save| save.0 + 1)], saves, windows }
    }

    /// The time since the first knot.
    pub fn time(&self, interval: usize, fraction: f64) -> f64 {
        self.lengths[..interval].iter().sum::<f64>() + fraction * self.lengths[interval]
    }
}
