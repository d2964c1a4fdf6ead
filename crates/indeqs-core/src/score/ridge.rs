//! A ridge vector autoregression: the baseline that shows whether the neural model earns its keep.
//!
//! It works in scaled units, and predicts each node's change at every lead from the latest readings
//! and covariates of all nodes or, on a larger graph, of the node and its neighbours.

use std::ops::Range;

use indeqs_kernels::{Activation, Cpu, Dense};
use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::Result;
use crate::data::{Knots, Series, Variable, Windows, spread};
use crate::graph::Graph;
use crate::job::Cancel;
use crate::model::Request;
use crate::path::fill_linearly;
use crate::spec::Spec;

/// Up to this many features, every node reads every other.
const MOST_FEATURES: usize = 1024;
const MOST_NEIGHBOURS: usize = 8;
/// Fewer lags are read where there would be more coefficients than this.
const MOST_COEFFICIENTS: usize = 1 << 23;
const MOST_LAGS: usize = 14;
const COVARIATE_LAGS: usize = 4;
/// Per training window. Validation chooses among them.
const PENALTIES: [f64; 4] = [1e-3, 1e-4, 1e-2, 1e-1];

/// Nodes that are forecast from the same features.
struct Group {
    inputs: Vec<usize>,
    outputs: Range<usize>,
}

pub struct Ridge {
    pub lags: usize,
    /// Per group, [outputs × horizon, features].
    pub coefficients: Vec<f32>,
    groups: Vec<Group>,
    horizon: usize,
    /// How many knots of each past and each future covariate are read.
    knots: [usize; 2],
    /// Features per input node.
    block: usize,
}

impl Ridge {
    /// A regression that has yet to be given its coefficients.
    pub fn new(spec: &Spec, lags: usize) -> Self {
        let knots = [lags.min(COVARIATE_LAGS), lags.min(spec.horizon)];
        let block = lags + spec.past_covariates * knots[0] + spec.future_covariates * knots[1];
        let graph = Graph::new(spec);
        let neighbourhood = |node: usize| {
            let mut inputs = vec![node];
            for &(other, _) in graph.along.row(node).iter().chain(graph.against.row(node)) {
                if inputs.len() <= MOST_NEIGHBOURS && !inputs.contains(&other) {
                    inputs.push(other);
                }
            }
            Group { inputs, outputs: node..node + 1 }
        };
        let groups = match spec.nodes * block <= MOST_FEATURES {
            true => vec![Group { inputs: (0..spec.nodes).collect(), outputs: 0..spec.nodes }],
            false => (0..spec.nodes).map(neighbourhood).collect(),
        };
        Self { lags, coefficients: vec![], groups, horizon: spec.horizon, knots, block }
    }

    fn features(&self, group: &Group) -> usize {
        1 + group.inputs.len() * self.block
    }

    pub fn shape(&self) -> [usize; 2] {
        [
            self.horizon,
            self.groups.iter().map(|group| group.outputs.len() * self.features(group)).sum(),
        ]
    }

    /// Writes one node's features, which start with its lags.
    fn read(
        &self,
        (windows, knots): (&Windows, &mut Knots),
        node: usize,
        origin: usize,
        block: &mut [f64],
    ) {
        let Windows { data, scaling, .. } = windows;
        let (lags, mut rest) = block.split_at_mut(self.lags);
        data.readings.track(node).at_knots((origin + 1 - self.lags) as f64, lags);
        knots.scale(node, scaling.readings.of(node), lags);
        fill_linearly(lags, |knot| knot as f64);

        let mut add = |series: &Series, variable: &Variable, first: usize, count: usize| {
            let own = rest.split_off_mut(..count).expect("room in the block");
            variable.of(node).at_knots(series.known_at(node, origin as f64), first, own);
            fill_linearly(own, |knot| knot as f64);
        };
        let [past, future] = self.knots;
        data.past.iter().zip(&scaling.past).for_each(|(s, v)| add(s, v, origin + 1 - past, past));
        data.future.iter().zip(&scaling.future).for_each(|(s, v)| add(s, v, origin + 1, future));
    }

    /// A group's features and changes, with a column per origin. Gaps in targets are interpolated.
    fn samples(&self, windows: &Windows, group: &Group, origins: &[usize]) -> [DMatrix<f64>; 2] {
        let (mut features, mut changes, mut path) = (vec![], vec![], vec![0.0; 1 + self.horizon]);
        let mut knots = Knots::default();
        for &origin in origins {
            let start = features.len();
            features.resize(start + self.features(group), 1.0);
            for (&node, block) in group.inputs.iter().zip(features[start..].chunks_mut(self.block))
            {
                self.read((windows, &mut knots), node, origin, block);
            }
            for (index, node) in group.outputs.clone().enumerate() {
                let scale = windows.scaling.readings.of(node);
                scale.at_knots(windows.data.readings.track(node), origin + 1, &mut path[1..]);
                path[0] = features[start + index * self.block + self.lags - 1];
                fill_linearly(&mut path, |knot| knot as f64);
                changes.extend(path[1..].iter().map(|value| value - path[0]));
            }
        }
        let outputs = group.outputs.len() * self.horizon;
        [(self.features(group), features), (outputs, changes)]
            .map(|(rows, values)| DMatrix::from_vec(rows, origins.len(), values))
    }

    pub fn fit(
        windows: &Windows,
        [train, validation]: [&[usize]; 2],
        cancel: &Cancel,
    ) -> Result<Self> {
        let spec = windows.spec;
        let mut ridge = Self::new(spec, spec.lookback.min(MOST_LAGS));
        while ridge.lags > 1 && ridge.shape().iter().product::<usize>() > MOST_COEFFICIENTS {
            ridge = Self::new(spec, ridge.lags / 2);
        }
        let most = (400_000 / spec.nodes).clamp(200, 8000);
        let (train, validation) = (spread(train, most), spread(validation, most / 4));
        let fit_group = |group: &Group| {
            cancel.check()?;
            let [features, changes] = ridge.samples(windows, group, &train);
            let [held_features, held_changes] = ridge.samples(windows, group, &validation);
            let transposed = features.transpose();
            let (gram, cross) = (&features * &transposed, (changes * transposed).transpose());
            let solve = |penalty: f64| {
                let identity = DMatrix::identity(gram.nrows(), gram.nrows());
                let solution =
                    (&gram + identity * (penalty * train.len() as f64)).cholesky()?.solve(&cross);
                Some((
                    (solution.transpose() * &held_features - &held_changes).abs().sum(),
                    solution,
                ))
            };
            // A thread that waited here would start on another group, and hold the samples of both.
            let together = if ridge.groups.len() > 1 { PENALTIES.len() } else { 1 };
            let solutions: Vec<_> =
                PENALTIES.into_par_iter().with_min_len(together).filter_map(solve).collect();
            let best = solutions.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
            let best = best.map_or(cross * 0.0, |best| best.1);
            Ok(best.iter().map(|&coefficient| coefficient as f32).collect())
        };
        ridge.coefficients =
            ridge.groups.par_iter().map(fit_group).collect::<Result<Vec<Vec<f32>>>>()?.concat();
        Ok(ridge)
    }

    /// Each request's forecast, in the user's units. Between steps it lies on a straight line.
    pub fn forecast(&self, windows: &Windows, origins: &[usize], requests: &[Request]) -> Vec<f64> {
        // Features are [features, windows], so that a group takes all its windows in one product.
        let (count, size) = (origins.len(), self.block * origins.len());
        let (mut blocks, mut last) = (vec![0.0; windows.spec.nodes * size], vec![]);
        let (mut knots, mut own) = (Knots::default(), vec![0.0; self.block]);
        for (node, block) in blocks.chunks_exact_mut(size).enumerate() {
            for (window, &origin) in origins.iter().enumerate() {
                self.read((windows, &mut knots), node, origin, &mut own);
                let cells = block[window..].iter_mut().step_by(count).zip(&own);
                cells.for_each(|(cell, &feature)| *cell = feature as f32);
                last.push(own[self.lags - 1]);
            }
        }
        let (mut changes, mut coefficients, mut features) =
            (vec![], &self.coefficients[..], vec![]);
        for group in &self.groups {
            features.clear();
            group.inputs.iter().for_each(|node| features.extend(&blocks[node * size..][..size]));
            features.resize(features.len() + count, 1.0);
            let rows = group.outputs.len() * self.horizon;
            changes.extend(
                Cpu::current().dense(Dense {
                    inputs: &[coefficients
                        .split_off(..rows * self.features(group))
                        .expect("its coefficients")],
                    weight: &features,
                    bias: None,
                    addend: None,
                    activation: Activation::Identity,
                    rows,
                    columns: count,
                    groups: 1,
                }),
            );
        }
        let mut forecasts = Vec::with_capacity(requests.len());
        for (row, places) in Request::by_row(requests) {
            let (node, window) = (row / count, row % count);
            let scale = windows.scaling.readings.of(node);
            let change =
                |step: usize| f64::from(changes[(node * self.horizon + step) * count + window]);
            forecasts.extend(requests[places].iter().map(|request| {
                let step = request.step();
                let before = step.checked_sub(1).map_or(0.0, change);
                let share = request.lead - f64::from(step as u32);
                scale.restore(last[row] + before + share * (change(step) - before))
            }));
        }
        forecasts
    }
}
