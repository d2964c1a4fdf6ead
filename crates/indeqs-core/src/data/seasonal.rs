//! Seasonal curves: what each node read at the same time of day on earlier days.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::calendar::{DAY, weekday};
use super::{Data, Scaling};
use crate::spec::{Span, Spec};

/// Per curve: how many days it reads, and whether they are the same weekday or only the same kind
/// of day, working day or weekend. The first [`CONTROLS`] curves are channels of the control paths.
const RECIPES: [(usize, bool); CURVES] = [(4, true), (3, false), (4, true), (12, false)];
pub const CURVES: usize = 4;
pub const CONTROLS: usize = 3;
/// The curve that takes the nearest day's reading as it is, for patterns as sharp as a timetable's.
/// The others take the middle of their days' smoothed readings.
const SHARP: usize = 2;
/// In order: a curve, and the one that fills its gaps.
pub const STAND_INS: [(usize, usize); 3] = [(1, 3), (0, 1), (SHARP, 0)];
/// How many days the curves reach back, beyond those that the horizon rules out.
const DAYS: usize = 28;
/// A Gaussian of 1.5 steps.
const SMOOTHING: [f32; 9] = [0.0286, 0.1353, 0.4111, 0.8007, 1.0, 0.8007, 0.4111, 0.1353, 0.0286];
const RADIUS: usize = SMOOTHING.len() / 2;
/// The departure from the first curve is averaged over a day divided by each of these.
pub const DEPARTURES: [usize; 3] = [24, 8, 2];

/// The first day back whose smoothed values lie at or before every origin that could read them.
fn nearest_day(spec: &Spec, steps_per_day: usize) -> usize {
    (spec.horizon + RADIUS).div_ceil(steps_per_day)
}

/// How many steps a forecast reads when it can.
pub fn history(spec: &Spec, kept: Option<&KeptCurves>) -> usize {
    kept.map_or(spec.lookback, |kept| {
        let day = kept.week.steps_per_day as usize;
        (nearest_day(spec, day) + DAYS - 1) * day + spec.lookback.max(day / 2) + RADIUS
    })
}

/// The curves of every node over a stretch of knots, scaled. NaN where no earlier day has a reading.
pub struct Seasonal {
    steps_per_day: usize,
    knots: Range<usize>,
    /// Per node: each curve, then the readings' departure from the first, or 0; [CURVES + 1, knots].
    nodes: Vec<Vec<f32>>,
}

impl Seasonal {
    /// Early in training there are few earlier days, and a network that learns from such rough curves
    /// trusts them too little. So within the `training` spans, later days make up the number.
    pub fn new(
        spec: &Spec,
        scaling: &Scaling,
        data: &Data,
        origins: Range<usize>,
        training: &[Span],
    ) -> Self {
        let mut gaps: Vec<f64> =
            data.clock.windows(2).take(5).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_by(f64::total_cmp);
        let day = (DAY / gaps[gaps.len() / 2]).round() as usize;
        let knots = (origins.start + 1).saturating_sub(spec.lookback.max(day / 2))
            ..origins.end + spec.horizon;
        let sources =
            Sources::new(spec, &data.clock, day, knots.clone(), (origins.start, training));

        let of_node = |node: usize| {
            let (track, scale) = (data.readings.track(node), scaling.readings.of(node));
            // The latest reading in the step up to each knot: unlike interpolation, it never looks ahead.
            let gridded = |knots: Range<isize>| {
                if let Some(values) = track.on_grid(knots.start as f64, knots.len()) {
                    return values.iter().map(|&value| scale.apply(value) as f32).collect();
                }
                let mut values = vec![f32::NAN; knots.len()];
                for (time, value) in
                    track.between(knots.start as f64 - 1.0, knots.end as f64 - 1.0).readings()
                {
                    values[(time.ceil() as isize - knots.start) as usize] =
                        scale.apply(value) as f32;
                }
                values
            };
            let (mut sharp, mut smoothed) = (Vec::new(), Vec::new());
            for run in &sources.runs {
                let values =
                    gridded(run.start as isize - RADIUS as isize..(run.end + RADIUS) as isize);
                sharp.extend_from_slice(&values[RADIUS..][..run.len()]);
                smoothed.extend(values.array_windows().map(smooth));
            }
            let mut values: Vec<f32> = Vec::with_capacity((CURVES + 1) * knots.len());
            for (curve, days) in sources.days.chunks(knots.len()).enumerate() {
                let latest = |days: &Vec<u32>| {
                    let values = days.iter().map(|&day| sharp[day as usize]);
                    values
                        .rev()
                        .fold(f32::NAN, |older, value| if value.is_nan() { older } else { value })
                };
                let middle =
                    |days: &Vec<u32>| middle(days.iter().map(|&day| smoothed[day as usize]));
                values.extend(
                    days.iter()
                        .map(|days| if curve == SHARP { latest(days) } else { middle(days) }),
                );
            }
            for (index, reading) in
                gridded(knots.start as isize..knots.end as isize).into_iter().enumerate()
            {
                let departure = reading - values[index];
                values.push(if departure.is_nan() { 0.0 } else { departure });
            }
            values
        };
        let nodes = (0..spec.nodes).into_par_iter().map(of_node).collect();
        Self { steps_per_day: day, knots, nodes }
    }

    /// A curve at consecutive knots from `first`.
    pub fn curve(&self, node: usize, curve: usize, first: usize) -> &[f32] {
        &self.nodes[node][curve * self.knots.len()..][first - self.knots.start..self.knots.len()]
    }

    /// The mean departures of the readings up to `origin`. A missing reading, like the last
    /// `hidden` ones, departs by nothing.
    pub fn departures(&self, node: usize, origin: usize, hidden: usize) -> [f64; DEPARTURES.len()] {
        let all = &self.curve(node, CURVES, self.knots.start)[..=origin - self.knots.start];
        DEPARTURES.map(|parts| {
            let count = (self.steps_per_day / parts).max(1);
            let (from, to) = (all.len().saturating_sub(count), all.len().saturating_sub(hidden));
            f64::from(sum(&all[from..to.max(from)])) / count as f64
        })
    }

    /// The curves of the week up to the knot `last`.
    pub fn keep(&self, clock: &[f64], last: usize) -> KeptCurves {
        let week = Week { steps_per_day: self.steps_per_day as u32, until: clock[last] };
        let slots = week.slots();
        let mut values = vec![f32::NAN; self.nodes.len() * CURVES * slots];
        let first = (last + 1).saturating_sub(slots).max(self.knots.start);
        for (index, kept) in values.chunks_exact_mut(slots).enumerate() {
            let curve = self.curve(index / CURVES, index % CURVES, first);
            clock[first..=last]
                .iter()
                .zip(curve)
                .for_each(|(&time, &value)| kept[week.slot(time)] = value);
        }
        KeptCurves { week, values }
    }
}

/// In eight lanes, which the compiler can add at once.
fn sum(values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let lanes =
        chunks.iter().fold([0.0; 8], |sums, chunk| std::array::from_fn(|i| sums[i] + chunk[i]));
    lanes.iter().chain(rest).sum()
}

fn smooth(values: &[f32; SMOOTHING.len()]) -> f32 {
    let (mut sum, mut total) = (0.0, 0.0);
    for (value, weight) in values.iter().zip(SMOOTHING) {
        sum += if value.is_nan() { 0.0 } else { value * weight };
        total += if value.is_nan() { 0.0 } else { weight };
    }
    sum / total
}

/// The mean of the values that are present, less the two extremes if there are three or more. For
/// up to four values, that is the median.
fn middle(values: impl Iterator<Item = f32>) -> f32 {
    let (mut sum, mut count, mut least, mut greatest) =
        (0.0, 0.0, f32::INFINITY, f32::NEG_INFINITY);
    for value in values.filter(|value| !value.is_nan()) {
        (sum, count) = (sum + f64::from(value), count + 1.0);
        least = if value < least { value } else { least };
        greatest = if value > greatest { value } else { greatest };
    }
    let trimmed = (sum - f64::from(least) - f64::from(greatest)) / (count - 2.0);
    (if count < 3.0 { sum / count } else { trimmed }) as f32
}

/// Which earlier knots the curves read. It is the same for every node.
struct Sources {
    /// Those knots, as runs.
    runs: Vec<Range<usize>>,
    /// Per curve and knot, the places of its days among all the runs' knots.
    days: Vec<Vec<u32>>,
}

impl Sources {
    /// Before the window of `origin`, only the first curve is read, for the departures.
    fn new(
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
        let days_of = |knot: usize, (count, same_weekday): (usize, bool)| -> Vec<u32> {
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
            days.map(|back| -back)
                .chain(later)
                .filter(alike)
                .filter_map(same_time)
                .take(count)
                .collect()
        };
        let mut days: Vec<Vec<u32>> = vec![];
        for (curve, recipe) in RECIPES.into_iter().enumerate() {
            let read = |knot: usize| curve == 0 || knot + spec.lookback > origin;
            days.extend(
                knots.clone().map(|knot| if read(knot) { days_of(knot, recipe) } else { vec![] }),
            );
        }

        let mut read: Vec<u32> = days.concat();
        read.sort_unstable();
        read.dedup();
        days.iter_mut()
            .flatten()
            .for_each(|knot| *knot = read.partition_point(|&other| other < *knot) as u32);
        let runs = read
            .chunk_by(|a, b| a + 1 == *b)
            .map(|run| run[0] as usize..run[0] as usize + run.len());
        Self { runs: runs.collect(), days }
    }
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Week {
    steps_per_day: u32,
    /// The wall clock at the last knot that the model learned from.
    until: f64,
}

impl Week {
    fn slots(&self) -> usize {
        7 * self.steps_per_day as usize
    }

    fn slot(&self, clock: f64) -> usize {
        ((clock - self.until) / DAY * f64::from(self.steps_per_day))
            .round()
            .rem_euclid(self.slots() as f64) as usize
    }

    pub fn shape(&self, nodes: usize) -> [usize; 2] {
        [nodes * CURVES, self.slots()]
    }
}

/// The curves of the last week of training, for later forecasts that come with little history.
pub struct KeptCurves {
    pub week: Week,
    pub values: Vec<f32>,
}

impl KeptCurves {
    /// Whether a forecast from this wall-clock time may read them.
    pub fn precede(&self, clock: f64) -> bool {
        self.week.until <= clock
    }

    pub fn value(&self, node: usize, curve: usize, clock: f64) -> f32 {
        self.values[(node * CURVES + curve) * self.week.slots() + self.week.slot(clock)]
    }
}
