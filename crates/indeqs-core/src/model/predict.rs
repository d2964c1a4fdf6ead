//! Forecasts in the user's units.

use std::ops::Range;

use rayon::prelude::*;

use super::{Model, Readout, Request};
use crate::data::{Data, Seasonal, Targets, Windows};
use crate::device::Device;
use crate::gradient::Solver;
use crate::job::Cancel;
use crate::layer::Table;
use crate::ops::{Placement, combine, read};
use crate::solve::Statistics;
use crate::spec::{DecoderKind, Inner, Spec};
use crate::{Error, Result};

/// The rows of a shard that is forecast on a GPU: enough to fill it, and to spread the launches over.
const GPU_ROWS: usize = 1 << 15;

/// How many of a batch's windows make a shard whose matrices stay in cache, with at least `least`
/// shards. Their number is a power of two, so that it divides evenly among the usual numbers of cores.
pub fn shard_size(spec: &Spec, batch: usize, least: usize) -> usize {
    // Adaptive mixing reads a matrix per node. The larger that is, the more windows it takes to pay for.
    let wanted = if spec.model.inner == Inner::Adaptive { 32 * spec.model.width } else { 0 };
    let rows = wanted.clamp(768, 2048);
    let shards = batch.div_ceil((rows / spec.nodes).max(1)).max(least);
    batch.div_ceil(shards.next_power_of_two()).max(1)
}

pub struct Predictor<'a> {
    pub model: &'a Model,
    pub windows: Windows<'a>,
    /// One per member.
    tables: Vec<Table>,
    device: &'a Device,
    cancel: &'a Cancel,
}

/// Forecasts for some requests.
pub struct Predictions {
    /// [requests, outputs], scaled, before calibration.
    pub scaled: Vec<f64>,
    /// [requests, outputs], in the user's units.
    pub values: Vec<f64>,
    pub statistics: Statistics,
}

impl Model {
    /// The seasonal curves that forecasts from these origins read.
    pub fn seasonal(&self, data: &Data, origins: Range<usize>) -> Option<Seasonal> {
        self.spec.model.seasonal.then(|| {
            Seasonal::new(&self.spec, &self.scaling, data, origins, (&[], self.curves.as_ref()))
        })
    }
}

impl<'a> Predictor<'a> {
    pub fn new(
        model: &'a Model,
        data: &'a Data,
        seasonal: Option<&'a Seasonal>,
        job: (&'a Device, &'a Cancel),
    ) -> Self {
        Self::with_weights(model, &model.weights, (data, seasonal), job)
    }

    pub fn with_weights(
        model: &'a Model,
        weights: &[f32],
        (data, seasonal): (&'a Data, Option<&'a Seasonal>),
        (device, cancel): (&'a Device, &'a Cancel),
    ) -> Self {
        let (spec, scaling) = (&model.spec, &model.scaling);
        let (layout, _turn) = (&model.network.layout, device.turn());
        let table = |own: &[f32]| {
            let mut table = layout.upload(own, &Placement::cpu());
            device.receive(table.all());
            model.network.derive(table)
        };
        let tables = weights.chunks(layout.size()).map(table).collect();
        Self { model, windows: Windows { spec, scaling, data, seasonal }, tables, device, cancel }
    }

    /// Every node at each of `leads`, which increase: the requests run by node, then by lead.
    pub fn forecast(&self, origin: usize, leads: &[f64]) -> Result<Predictions> {
        let spec = &self.model.spec;
        let of_node = |row| leads.iter().map(move |&lead| Request { row, lead });
        let requests: Vec<_> = (0..spec.nodes).flat_map(of_node).collect();
        let saves = match spec.model.decoder {
            DecoderKind::Conv => Readout::covering(spec, &requests),
            _ => leads.to_vec(),
        };
        self.predict(&[origin], saves, &requests)
    }

    /// Forecasts every target of `origins`, shard by shard on all threads. What `digest` makes of
    /// each shard goes to `gather` in order.
    pub fn hindcast<T: Send>(
        &self,
        origins: &[usize],
        digest: impl Fn(&[usize], Targets, Predictions) -> T + Sync,
        mut gather: impl FnMut(T),
    ) -> Result<()> {
        let size = match self.device.is_gpu() {
            true => (GPU_ROWS / self.model.spec.nodes).max(1),
            false => shard_size(&self.model.spec, origins.len(), 2),
        };
        let shard = |origins: &[usize]| {
            let targets = self.windows.targets(origins);
            if targets.actual.is_empty() {
                return Ok(None);
            }
            let leads = Readout::covering(&self.model.spec, &targets.requests);
            let predictions = self.predict(origins, leads, &targets.requests)?;
            Ok(Some(digest(origins, targets, predictions)))
        };
        for round in origins
            .chunks(size * if self.device.is_gpu() { 1 } else { 16 } * rayon::current_num_threads())
        {
            let digests: Vec<Option<T>> =
                round.par_chunks(size).with_max_len(1).map(shard).collect::<Result<_>>()?;
            digests.into_iter().flatten().for_each(&mut gather);
        }
        Ok(())
    }

    fn predict(
        &self,
        origins: &[usize],
        leads: Vec<f64>,
        requests: &[Request],
    ) -> Result<Predictions> {
        let Model { spec, scaling, network, .. } = self.model;
        let reach = leads[leads.len() - 1].ceil() as usize;
        let (mut inputs, latest) = self.windows.inputs(origins, reach, &Placement::cpu(), None);
        let readout = Readout::new(spec, scaling, leads, (requests, 1), &latest);
        let turn = self.device.turn();
        self.device.receive(inputs.matrices().collect());
        let solver = Solver::new(spec.solver, self.cancel);
        let forecast = |table| network.forecast((table, &solver), &inputs, &readout.leads, &[]);
        // Several windows are a shard among others, which keep the threads busy already.
        let together = if origins.len() > 1 || turn.is_some() { self.tables.len() } else { 1 };
        let tables = self.tables.par_iter().with_min_len(together);
        let members: Vec<_> = tables.map(forecast).collect::<Result<_>>()?;
        let share = [(members.len() as f64).recip()];
        let outputs = combine(&members.iter().map(|member| (member, share)).collect::<Vec<_>>());

        let mut scaled = read::<f64>(readout.apply(&outputs))?;
        drop(turn);
        let width = spec.outputs();
        for (outputs, base) in scaled.chunks_exact_mut(width).zip(&readout.bases) {
            outputs.iter_mut().for_each(|output| *output += base);
        }
        let mut values = scaled.clone();
        if width > 1 {
            let forecasts = values.chunks_exact_mut(width).zip(requests);
            forecasts.for_each(|(outputs, request)| self.calibrate(outputs, request.step()));
        }
        for (row, places) in Request::by_row(requests) {
            let (node, cells) = (row / origins.len(), places.start * width..places.end * width);
            let (scale, own) = (scaling.readings.of(node), &mut values[cells.clone()]);
            let is_bounded = scale.is_non_negative() && !latest[row].negative;
            let floor = if is_bounded { 0.0 } else { f64::NEG_INFINITY };
            own.iter_mut().for_each(|value| *value = scale.restore(*value).max(floor));
            // The floor and the quantiles' order both hide NaN.
            if !are_finite(&scaled[cells]) || !are_finite(own) {
                return Err(Error::ForecastNotFinite {
                    node,
                    origin: origins[row % origins.len()],
                });
            }
        }
        Ok(Predictions { scaled, values, statistics: solver.outcome()? })
    }

    /// Shifts and orders one forecast's quantiles.
    fn calibrate(&self, outputs: &mut [f64], step: usize) {
        let Model { spec, calibration, .. } = self.model;
        let (point, quantiles) = outputs.split_first_mut().expect("a point forecast");
        let shifts = &calibration[step.min(spec.horizon - 1) * quantiles.len()..];
        for ((quantile, &level), &shift) in quantiles.iter_mut().zip(&spec.quantiles).zip(shifts) {
            let value = *quantile + f64::from(shift);
            *quantile = match level {
                ..0.5 => value.min(*point),
                0.5 => value,
                _ => value.max(*point),
            };
        }
        quantiles.sort_by(f64::total_cmp);
    }
}

fn are_finite(values: &[f64]) -> bool {
    values.iter().fold(true, |all, value| all & value.is_finite())
}
