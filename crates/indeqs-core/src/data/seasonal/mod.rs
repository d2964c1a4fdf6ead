//! Seasonal curves: what each node read at the same time of day on earlier days.

mod kept;
mod sources;

use std::ops::Range;

use rayon::prelude::*;

pub use self::kept::{KeptCurves, Week};
use self::sources::{Days, Sources};
use super::calendar::DAY;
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
    /// trusts them too little. So within the `training` spans, later days make up the number. After
    /// training, the `kept` curves do.
    pub fn new(
        spec: &Spec,
        scaling: &Scaling,
        data: &Data,
        origins: Range<usize>,
        (training, kept): (&[Span], Option<&KeptCurves>),
    ) -> Self {
        let mut gaps: Vec<f64> =
            data.clock.windows(2).take(5).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_by(f64::total_cmp);
        let day = (DAY / gaps[gaps.len() / 2]).round() as usize;
        let knots = (origins.start + 1).saturating_sub(spec.lookback.max(day / 2))
            ..origins.end + spec.horizon;
        let sources =
            Sources::new(spec, &data.clock, day, knots.clone(), (origins.start, training));
        let slots = kept.map_or(vec![], |kept| kept.slots(&data.clock[knots.clone()]));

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
                smoothed.extend(smooth(&values));
            }
            let mut values: Vec<f32> = Vec::with_capacity((CURVES + 1) * knots.len());
            for (curve, days) in sources.days.chunks(knots.len()).enumerate() {
                let latest = |days: &[u32]| {
                    let values = days.iter().map(|&day| sharp[day as usize]);
                    values
                        .rev()
                        .fold(f32::NAN, |older, value| if value.is_nan() { older } else { value })
                };
                let middle = |days: &[u32]| middle(days.iter().map(|&day| smoothed[day as usize]));
                let value = |(knot, Days { places, share }): (usize, &Days)| {
                    let (own, share) = match curve {
                        SHARP => (latest(places), 1.0),
                        _ => (middle(places), *share),
                    };
                    match (kept, slots.get(knot)) {
                        (Some(kept), Some(&Some(slot))) if share < 1.0 || own.is_nan() => {
                            blend(own, kept.value(node, curve, slot), share)
                        }
                        _ => own,
                    }
                };
                values.extend(days.iter().enumerate().map(value));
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
}

/// `share` of `own` and the rest of `kept`, or the one that is not NaN.
fn blend(own: f32, kept: f32, share: f32) -> f32 {
    let both = kept + share * (own - kept);
    if both.is_nan() { own.max(kept) } else { both }
}

/// In eight lanes, which the compiler can add at once.
fn sum(values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let lanes =
        chunks.iter().fold([0.0; 8], |sums, chunk| std::array::from_fn(|i| sums[i] + chunk[i]));
    lanes.iter().chain(rest).sum()
}

/// All but the `RADIUS` values at each end. One weight at a time, so that the compiler can vectorise.
fn smooth(values: &[f32]) -> impl Iterator<Item = f32> + use<> {
    let [mut sums, mut totals] = [(); 2].map(|()| vec![0.0; values.len() - 2 * RADIUS]);
    for (shift, weight) in SMOOTHING.into_iter().enumerate() {
        for ((sum, total), value) in sums.iter_mut().zip(&mut totals).zip(&values[shift..]) {
            *sum += if value.is_nan() { 0.0 } else { value * weight };
            *total += if value.is_nan() { 0.0 } else { weight };
        }
    }
    sums.into_iter().zip(totals).map(|(sum, total)| sum / total)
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
