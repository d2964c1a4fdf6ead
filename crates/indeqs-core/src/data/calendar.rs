//! Calendar features of a wall-clock time, in seconds since 1970-01-01T00:00.

use std::f64::consts::TAU;

use crate::spec::{Cycle, ModelSpec};

pub const DAY: f64 = 86_400.0;
/// The five-minute slots of a day.
const SLOTS: usize = 288;
const YEAR: f64 = 365.2425 * DAY;

/// From 0 for Monday to 6 for Sunday.
pub fn weekday(clock: f64) -> usize {
    ((clock / DAY).floor() + 3.0).rem_euclid(7.0) as usize
}

/// Harmonics of the day and of the year, and the weekday one-hot.
pub fn features(model: &ModelSpec, clock: f64) -> Vec<f64> {
    let harmonics = |period: f64, count: u32| {
        let angle = TAU * clock.rem_euclid(period) / period;
        (1..=count).map(move |k| angle * f64::from(k)).flat_map(|a| [libm::sin(a), libm::cos(a)])
    };
    let now = (clock.rem_euclid(DAY) * SLOTS as f64 / DAY) as usize;
    // A slot is seldom seen, so it is given the size of all the harmonics together.
    let slots = || (0..SLOTS).map(|slot| if slot == now { 4.0 } else { 0.0 });
    let of_cycle = |cycle: &Cycle| -> Vec<f64> {
        match cycle {
            Cycle::Day if model.learns_the_day() => harmonics(DAY, 8).chain(slots()).collect(),
            Cycle::Day => harmonics(DAY, 8).collect(),
            Cycle::Week => (0..7).map(|day| f64::from(day == weekday(clock))).collect(),
            Cycle::Year => harmonics(YEAR, 2).collect(),
        }
    };
    model.calendar.iter().flat_map(of_cycle).collect()
}
