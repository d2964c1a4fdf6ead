//! The gradient of one batch, shard by shard.

use rayon::prelude::*;

use super::loss;
use crate::Result;
use crate::data::{Blanking, Data, Seasonal, Windows};
use crate::gradient::Solver;
use crate::job::Cancel;
use crate::layer::Table;
use crate::model::{Dropout, Model, Readout, shard_size};
use crate::ops::{Matrix, Placement, pull_back, read};
use crate::random::{Purpose, Random, stream};
use crate::solve::{Statistics, Tableau};
use crate::spec::{DecoderKind, Gradient, SolverSpec, Spec, TrainingSpec};

/// Sums over some windows' targets.
pub struct Sums {
    pub loss: f64,
    pub targets: usize,
    /// Per step of the horizon, the sum and the number of the absolute errors.
    pub errors: Vec<[f64; 2]>,
    /// Of the loss, in the order of the model's weights.
    pub gradient: Vec<f32>,
    pub statistics: Statistics,
}

impl Sums {
    fn add(mut self, other: Self) -> Self {
        self.loss += other.loss;
        self.targets += other.targets;
        self.gradient.iter_mut().zip(other.gradient).for_each(|(total, value)| *total += value);
        let errors = self.errors.as_flattened_mut().iter_mut().zip(other.errors.as_flattened());
        errors.for_each(|(total, value)| *total += value);
        self.statistics.add(other.statistics);
        self
    }
}

pub struct Batches<'a> {
    pub model: &'a Model,
    pub training: &'a TrainingSpec,
    /// With the gradient method settled.
    pub solver: SolverSpec,
    windows: Windows<'a>,
    pub cancel: &'a Cancel,
    /// The mean slope of the nodes' scales.
    typical: f64,
}

/// About how many megabytes a shard's recorded steps hold.
fn recorded_megabytes(spec: &Spec, windows: usize) -> f64 {
    let (model, tableau) = (&spec.model, Tableau::of(spec.solver.method));
    let intervals =
        spec.lookback - 1 + if model.decoder == DecoderKind::Conv { 0 } else { spec.horizon };
    let steps = if tableau.is_adaptive() { 3 } else { spec.solver.substeps };
    let per_evaluation =
        (model.layers + model.hops + 6) * model.hidden.max(model.width) * size_of::<f32>();
    (intervals * steps * tableau.dense.len() * per_evaluation) as f64
        * (windows * spec.nodes) as f64
        / 1e6
}

impl<'a> Batches<'a> {
    pub fn new(
        model: &'a Model,
        (data, seasonal): (&'a Data, Option<&'a Seasonal>),
        training: &'a TrainingSpec,
        cancel: &'a Cancel,
    ) -> Self {
        let Model { spec, scaling, .. } = model;
        let mut solver = spec.solver;
        if solver.gradient == Gradient::Auto {
            let fits =
                recorded_megabytes(spec, shard_size(spec, training.batch_size, training.shards))
                    <= solver.memory;
            solver.gradient = if fits { Gradient::Direct } else { Gradient::Checkpoint };
        }
        let typical = scaling.readings.tracks.iter().map(|scale| scale.slope(0.0)).sum::<f64>()
            / spec.nodes as f64;
        let windows = Windows { spec, scaling, data, seasonal };
        Self { model, training, solver, windows, cancel, typical }
    }

    /// Every origin has a target. `by_lead` weighs the steps of the horizon. Shards are added in a
    /// fixed order.
    pub fn sums(
        &self,
        weights: &[f32],
        origins: &[usize],
        (update, by_lead): (u64, &[f64]),
    ) -> Result<Sums> {
        let table = self.model.network.layout.upload(weights, &Placement::cpu());
        let shard = |(shard, origins): (usize, &[usize])| {
            let mut random =
                stream(self.training.seed, Purpose::Shard { update, shard: shard as u64 });
            let (table, leaves) = table.with_leaves();
            let table = self.model.network.derive(table);
            self.shard((&table, &leaves), origins, by_lead, &mut random).inspect_err(|_| {
                // Burn frees an abandoned graph only in a backward pass that reaches it.
                pull_back(
                    leaves
                        .iter()
                        .map(|leaf| (leaf.clone(), leaf.clone().without_autodiff()))
                        .collect(),
                    &leaves,
                );
            })
        };
        let shards = origins
            .par_chunks(shard_size(&self.model.spec, origins.len(), self.training.shards))
            .enumerate();
        let sums: Vec<Sums> = shards.with_max_len(1).map(shard).collect::<Result<_>>()?;
        Ok(sums.into_iter().reduce(Sums::add).expect("a window in the batch"))
    }

    fn shard(
        &self,
        (table, leaves): (&Table, &[Matrix]),
        origins: &[usize],
        by_lead: &[f64],
        random: &mut Random,
    ) -> Result<Sums> {
        let (Model { spec, scaling, network, .. }, training) = (self.model, self.training);
        let placement = Placement::cpu();
        let blanking =
            (training.blanking > 0.0).then_some(Blanking { chance: training.blanking, random });
        let (inputs, latest) = self.windows.inputs(origins, spec.horizon, &placement, blanking);
        let targets = self.windows.targets(origins);
        let leads = Readout::covering(spec, &targets.requests);
        let readout = Readout::new(spec, scaling, leads, &targets.requests, &latest);

        let solver = Solver::new(self.solver, self.cancel);
        let dropout =
            (training.dropout > 0.0).then_some(Dropout { rate: training.dropout, random });
        let predicted =
            readout.apply(&network.forecast((table, &solver), &inputs, &readout.leads, dropout)?);
        let weights = loss::row_weights(scaling, &latest, self.typical);
        let (loss, errors) = loss::total(
            (spec, scaling, training.loss),
            predicted,
            (&targets, &readout),
            [&weights, by_lead],
        );

        let value = read::<f64>(loss.clone())[0];
        let mut gradient = Vec::with_capacity(network.layout.size());
        for part in pull_back(vec![(loss, placement.matrix(&[1.0], 1))], leaves) {
            gradient.extend(read::<f32>(part));
        }
        Ok(Sums {
            loss: value,
            targets: targets.actual.len(),
            errors,
            gradient,
            statistics: solver.outcome()?,
        })
    }
}
