//! Which earlier knots the curves read. It is the same for every node.

use std::ops::Range;

use super::{DAYS, RADIUS, RECIPES, nearest_day};
use crate::data::calendar::{DAY, weekday};
use crate::spec::{Span, Spec};

pub struct Sources {
    /// Those knots, as runs.
    pub runs: Vec<Range<usize>>,
    /// Per curve and knot.
    pub days: Vec<Days>,
}

#[derive(Default)]
pub struct Days {
    /// Among all the runs' knots.
    pub places: Vec<u32>,
    /// Of the days that a long history would have given.
    pub share: f32,
}

impl Sources {
    /// Before the window of `origin`, only the first curve is read, for the departures.
    pub fn new(
        spec: &Spec,
        clock: &[f64],
        day: usize,
        knots: Range<usize>,
        (origin, training): (usize, &[Span]),
    ) -> Self {
        let nearest = nearest_day(spec, day);
        let trains = |knots: Range<usize>| {
            training.iter().any(|&(from, to)| from <= knots.start && knots.end < to)
        };
        let days_of = |knot: usize, (count, same_weekday): (usize, bool)| {
            let today = weekday(clock[knot]);
            let alike = |offset: &isize| match same_weekday {
                true => offset % 7 == 0,
                false => (today as isize + offset).rem_euclid(7) as usize / 5 == today / 5,
            };
            let same_time = |offset: isize| {
                let guess = knot.checked_add_signed(offset * day as isize)?;
                // After a clock change, the same time of day lies an hour to one side.
                let slip = (clock[knot] - clock.get(guess)?) / DAY + offset as f64;
                let found = guess.checked_add_signed((slip * day as f64).round() as isize)?;
                let usable = match offset {
                    ..0 => found + RADIUS + spec.horizon <= knot,
                    _ => {
                        knot + spec.lookback + spec.horizon + RADIUS <= found
                            && trains(found - RADIUS..found + RADIUS)
                    }
                };
                usable.then_some(found as u32)
            };
            let days = nearest as isize..(nearest + DAYS) as isize;
            let later = days.clone().filter(|_| trains(knot..knot));
            let earlier = days.map(|back| -back);
            let wanted = earlier.clone().filter(alike).take(count).count();
            let places: Vec<u32> =
                earlier.chain(later).filter(alike).filter_map(same_time).take(count).collect();
            Days { share: places.len() as f32 / wanted as f32, places }
        };
        let mut days = vec![];
        for (curve, recipe) in RECIPES.into_iter().enumerate() {
            let read = |knot: usize| curve == 0 || knot + spec.lookback > origin;
            days.extend(
                knots
                    .clone()
                    .map(|knot| if read(knot) { days_of(knot, recipe) } else { Days::default() }),
            );
        }

        let mut read: Vec<u32> = days.iter().flat_map(|days| &days.places).copied().collect();
        read.sort_unstable();
        read.dedup();
        days.iter_mut()
            .flat_map(|days| &mut days.places)
            .for_each(|knot| *knot = read.partition_point(|&other| other < *knot) as u32);
        let runs = read
            .chunk_by(|a, b| a + 1 == *b)
            .map(|run| run[0] as usize..run[0] as usize + run.len());
        Self { runs: runs.collect(), days }
    }
}
