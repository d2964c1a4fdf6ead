//! Forecasts from many origins, set against what happened.

use std::ops::Range;

use serde::Serialize;

use super::naive;
use super::tally::{Entries, Score, Tally, Target};
use crate::data::{Data, Targets};
use crate::device::Device;
use crate::job::Cancel;
use crate::model::{Model, Predictions, Predictor, Request};
use crate::solve::Statistics;
use crate::{Cpu, Result};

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

impl Scores {
    /// One forecaster's, from the tallies per lead, then per node, then at high values.
    fn of(tallies: &[Tally], horizon: usize, forecaster: usize, quantiles: usize) -> Self {
        let mut all = Tally::default();
        tallies[..horizon].iter().for_each(|tally| all.merge(tally));
        let score = |tally: &Tally| tally.score(forecaster, quantiles);
        let mut by_lead: Vec<Score> = tallies.iter().map(score).collect();
        let high = by_lead.pop().expect("a tally of high values");
        Self { all: score(&all), by_node: by_lead.split_off(horizon), by_lead, high }
    }
}

/// Scores every window of `origins`. `period` is the seasonal baseline's, in steps; 0 for none.
pub fn evaluate(
    model: &Model,
    data: &Data,
    origins: Range<usize>,
    period: f64,
    job: (&Device, &Cancel),
) -> Result<Evaluation> {
    let (spec, seasonal) = (&model.spec, model.seasonal(data, origins.clone()));
    let predictor = Predictor::new(model, data, seasonal.as_ref(), job);
    let count = spec.horizon + spec.nodes + 1;

    let digest = |origins: &[usize], targets: Targets, predictions: Predictions| {
        let ridge = model.ridge.forecast(&predictor.windows, origins, &targets.requests);
        let [held, earlier] = naive::forecast(&predictor.windows, origins, &targets, period);
        let mut tallies = vec![Entries::default(); count];
        let (by_lead, rest) = tallies.split_at_mut(spec.horizon);
        let (at_high, by_node) = rest.split_last_mut().expect("a tally of high values");
        Cpu::current().vectorize(
            #[inline(always)]
            || {
                for (row, places) in Request::by_row(&targets.requests) {
                    let node = row / origins.len();
                    let high = model.scaling.readings.of(node).high.unwrap_or(f64::INFINITY);
                    for index in places {
                        let own = &predictions.values[index * spec.outputs()..][..spec.outputs()];
                        let (actual, forecasts) = (
                            targets.actual[index],
                            [own[0], held[index], earlier[index], ridge[index]],
                        );
                        let target = Target::new(actual, forecasts, &own[1..], &spec.quantiles);
                        by_lead[targets.requests[index].step()].add(&target);
                        by_node[node].add(&target);
                        if actual > high {
                            at_high.add(&target);
                        }
                    }
                }
            },
        );
        (tallies, predictions.statistics, origins.len())
    };

    let (mut totals, mut solver, mut solved) =
        (vec![Tally::default(); count], Statistics::default(), 0);
    predictor.hindcast(
        &origins.clone().collect::<Vec<_>>(),
        digest,
        |(tallies, statistics, windows)| {
            totals.iter_mut().zip(&tallies).for_each(|(total, own)| total.merge(&own.tally()));
            solver.add(statistics);
            solved += windows;
        },
    )?;
    let baseline = |index: usize| Scores::of(&totals, spec.horizon, index, 0);
    Ok(Evaluation {
        windows: origins.len(),
        model: Scores::of(&totals, spec.horizon, 0, spec.quantiles.len()),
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
    job: (&Device, &Cancel),
) -> Result<Hindcast> {
    let (seasonal, mut all) = (model.seasonal(data, origins.clone()), Hindcast::default());
    Predictor::new(model, data, seasonal.as_ref(), job).hindcast(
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
