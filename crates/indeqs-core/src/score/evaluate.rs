//! Forecasts from many origins, set against what happened.

use std::ops::Range;

use serde::Serialize;

use super::tally::{Outcome, Score, Tally};
use crate::Result;
use crate::data::{Data, Targets, Track};
use crate::job::Cancel;
use crate::model::{Model, Predictions, Predictor};
use crate::solve::Statistics;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluation {
    windows: usize,
    model: Scores,
    persistence: Scores,
    seasonal_naive: Option<Scores>,
    ridge: Scores,
    solver: Statistics,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Scores {
    all: Score,
    by_lead: Vec<Score>,
    by_node: Vec<Score>,
    high: Score,
}

/// One forecaster's tallies: per lead, then per node, then at high values.
#[derive(Clone)]
struct Tallies(Vec<Tally>);

impl Tallies {
    fn scores(&self, horizon: usize, quantiles: usize) -> Scores {
        let mut all = Tally::default();
        self.0[..horizon].iter().for_each(|tally| all.merge(tally));
        let mut by_lead: Vec<Score> = self.0.iter().map(|tally| tally.score(quantiles)).collect();
        let high = by_lead.pop().expect("a tally of high values");
        Scores { all: all.score(quantiles), by_node: by_lead.split_off(horizon), by_lead, high }
    }
}

/// The reading nearest to the same point of the latest period that is over by `origin`.
fn same_time_before(track: Track, origin: f64, time: f64, period: f64) -> Option<f64> {
    let wanted = time - ((time - origin) / period).ceil() * period;
    let distance = |reading: &(f64, f64)| (reading.0 - wanted).abs();
    let near = track.between(wanted - 1.0, (wanted + 1.0).min(origin)).readings();
    let nearest = near.min_by(|a, b| distance(a).total_cmp(&distance(b)));
    nearest.filter(|reading| distance(reading) <= 0.5).map(|reading| reading.1)
}

/// Scores every window of `origins`. `period` is the seasonal baseline's, in steps; 0 for none.
pub fn evaluate(
    model: &Model,
    data: &Data,
    origins: Range<usize>,
    period: f64,
    cancel: &Cancel,
) -> Result<Evaluation> {
    let (spec, seasonal) = (&model.spec, model.seasonal(data, origins.clone()));
    let predictor = Predictor::new(model, data, seasonal.as_ref(), cancel);
    let empty = || [(); 4].map(|()| Tallies(vec![Tally::default(); spec.horizon + spec.nodes + 1]));

    let digest = |origins: &[usize], targets: Targets, predictions: Predictions| {
        let mut tallies = empty();
        let ridge = model.ridge.forecast(&predictor.windows, origins, &targets.requests);
        let mut held = (usize::MAX, 0.0);
        for (index, request) in targets.requests.iter().enumerate() {
            let (node, origin) =
                (request.row / origins.len(), origins[request.row % origins.len()] as f64);
            let (track, scale) = (data.readings.track(node), model.scaling.readings.of(node));
            if held.0 != request.row {
                let latest = track.between(f64::NEG_INFINITY, origin).readings().next_back();
                held = (request.row, latest.map_or(scale.restore(0.0), |reading| reading.1));
            }
            let earlier = (period > 0.0)
                .then(|| same_time_before(track, origin, targets.times[index], period));
            let (actual, own) =
                (targets.actual[index], &predictions.values[index * spec.outputs()..]);
            let baseline = |forecast: f64| Outcome::new(actual, forecast, &[], &[]);
            let outcomes = [
                Outcome::new(actual, own[0], &own[1..spec.outputs()], &spec.quantiles),
                baseline(held.1),
                baseline(earlier.flatten().unwrap_or(held.1)),
                baseline(ridge[index]),
            ];
            for (Tallies(tallies), outcome) in tallies.iter_mut().zip(outcomes.map(Tally::from)) {
                tallies[request.lead.ceil() as usize - 1].merge(&outcome);
                tallies[spec.horizon + node].merge(&outcome);
                if scale.high.is_some_and(|high| actual > high) {
                    tallies[spec.horizon + spec.nodes].merge(&outcome);
                }
            }
        }
        (tallies, predictions.statistics, origins.len())
    };

    let (mut totals, mut solver, mut solved) = (empty(), Statistics::default(), 0);
    predictor.hindcast(
        &origins.clone().collect::<Vec<_>>(),
        digest,
        |(tallies, statistics, windows)| {
            for (total, own) in totals.iter_mut().zip(tallies) {
                total.0.iter_mut().zip(own.0).for_each(|(total, own)| total.merge(&own));
            }
            solver.add(statistics);
            solved += windows;
        },
    )?;
    let baseline = |index: usize| totals[index].scores(spec.horizon, 0);
    Ok(Evaluation {
        windows: origins.len(),
        model: totals[0].scores(spec.horizon, spec.quantiles.len()),
        persistence: baseline(1),
        seasonal_naive: (period > 0.0).then(|| baseline(2)),
        ridge: baseline(3),
        solver: solver.per(solved),
    })
}

/// The forecasts that [`evaluate`] scores: an entry per target, by origin, node and time.
#[derive(Default)]
pub struct Hindcast {
    pub origin: Vec<u32>,
    pub node: Vec<u32>,
    pub time: Vec<f64>,
    pub actual: Vec<f64>,
    /// [targets, outputs]
    pub values: Vec<f64>,
}

pub fn hindcast(
    model: &Model,
    data: &Data,
    origins: Range<usize>,
    cancel: &Cancel,
) -> Result<Hindcast> {
    let (seasonal, mut all) = (model.seasonal(data, origins.clone()), Hindcast::default());
    Predictor::new(model, data, seasonal.as_ref(), cancel).hindcast(
        &origins.collect::<Vec<_>>(),
        |origins, targets, predictions| (origins.to_vec(), targets, predictions.values),
        |(origins, targets, values)| {
            all.origin.extend(
                targets.requests.iter().map(|request| origins[request.row % origins.len()] as u32),
            );
            all.node.extend(
                targets.requests.iter().map(|request| (request.row / origins.len()) as u32),
            );
            all.time.extend(targets.times);
            all.actual.extend(targets.actual);
            all.values.extend(values);
        },
    )?;
    Ok(all)
}
