//! The masked loss. Only targets that exist are ever requested, so nothing has to be masked out.

use crate::data::{Latest, Scaling, Targets};
use crate::model::Readout;
use crate::ops::{Matrix, Placement, multiply};
use crate::spec::{Loss, Spec};

/// What the quantiles together weigh, beside the point forecast.
const QUANTILE_WEIGHT: f64 = 0.5;

/// Per row, how much a scaled error counts. Scores are in the user's units, where the largest
/// gauges would drown the others out; the square root of the scale's slope lies halfway there.
/// It is taken at the last reading, since a weight that followed the target would bias the forecast.
pub fn row_weights(scaling: &Scaling, latest: &[Latest], typical: f64) -> Vec<f64> {
    let windows = latest.len() / scaling.readings.tracks.len();
    let power: f64 = std::env::var("X_POWER").map_or(0.5, |v| v.parse().unwrap());
    let weight = |(row, latest): (usize, &Latest)| {
        (scaling.readings.of(row / windows).slope(latest.value) / typical).powf(power)
    };
    latest.iter().enumerate().map(weight).collect()
}

/// The sum over the targets, [1, 1]. `predicted` is the readout's, [targets, outputs].
pub fn total(
    (spec, scaling, kind): (&Spec, &Scaling, Loss),
    predicted: Matrix,
    (targets, readout): (&Targets, &Readout),
    weights: &[f64],
) -> Matrix {
    let (placement, outputs) = (Placement::of(&predicted), spec.outputs());
    let windows = weights.len() / spec.nodes;
    let cells = targets.actual.len() * outputs;
    let (mut wanted, mut weight) = (Vec::with_capacity(cells), Vec::with_capacity(cells));
    for ((request, &actual), base) in
        targets.requests.iter().zip(&targets.actual).zip(&readout.bases)
    {
        let scaled = scaling.readings.of(request.row / windows).apply(actual) - base;
        wanted.extend(std::iter::repeat_n(scaled, outputs));
        weight.extend(std::iter::repeat_n(weights[request.row], outputs));
    }
    let error = multiply(
        &(placement.matrix(&wanted, outputs) - predicted),
        &placement.matrix(&weight, outputs),
    );

    // Twice the pinball loss at level q is |e| + (2q - 1)·e, which at the median is the absolute error.
    let share = QUANTILE_WEIGHT / spec.quantiles.len() as f64;
    let by_output = |values: Matrix, point: f64, of_level: &dyn Fn(f64) -> f64| {
        let factors =
            [point].into_iter().chain(spec.quantiles.iter().map(|&level| share * of_level(level)));
        (values.sum_dim(0) * placement.matrix(&factors.collect::<Vec<_>>(), outputs)).sum_dim(1)
    };
    let mut sum = by_output(error.clone().abs(), f64::from(kind == Loss::Mae), &|_| 1.0);
    if outputs > 1 {
        sum = sum + by_output(error.clone(), 0.0, &|level| 2.0 * level - 1.0);
    }
    if kind == Loss::Mse {
        sum = sum + by_output(multiply(&error, &error), 1.0, &|_| 0.0);
    }
    sum
}
