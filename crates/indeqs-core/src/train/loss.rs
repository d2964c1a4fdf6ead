//! The masked loss. Only targets that exist are ever requested, so nothing has to be masked out.

use crate::data::{Latest, Scaling, Targets};
use crate::model::Readout;
use crate::ops::{Matrix, Placement, multiply, read};
use crate::spec::{Loss, Spec};

/// What the quantiles together weigh, beside the point forecast.
const QUANTILE_WEIGHT: f64 = 0.5;

/// Per row, how much a scaled error counts. Scores are in the user's units, where the largest
/// gauges would drown the others out; this power of the scale's slope goes most of the way there.
/// It is taken at the last reading, since a weight that followed the target would bias the forecast.
pub fn row_weights(scaling: &Scaling, latest: &[Latest], typical: f64) -> Vec<f64> {
    let windows = latest.len() / scaling.readings.tracks.len();
    let weight = |(row, latest): (usize, &Latest)| {
        (scaling.readings.of(row / windows).slope(latest.value) / typical).powf(0.75)
    };
    latest.iter().enumerate().map(weight).collect()
}

/// The sum over the targets, [1, 1], and per step of the horizon the sum and number of the point
/// forecasts' errors. `predicted` is the readout's, [targets, outputs].
pub fn total(
    (spec, scaling, kind): (&Spec, &Scaling, Loss),
    predicted: Matrix,
    (targets, readout): (&Targets, &Readout),
    [weights, by_lead]: [&[f64]; 2],
) -> (Matrix, Vec<[f64; 2]>) {
    let (placement, outputs) = (Placement::of(&predicted), spec.outputs());
    let windows = weights.len() / spec.nodes;
    let cells = targets.actual.len() * outputs;
    let (mut wanted, mut weight) = (Vec::with_capacity(cells), Vec::with_capacity(cells));
    for ((request, &actual), base) in
        targets.requests.iter().zip(&targets.actual).zip(&readout.bases)
    {
        let scaled = scaling.readings.of(request.row / windows).apply(actual) - base;
        wanted.extend(std::iter::repeat_n(scaled, outputs));
        weight.extend(std::iter::repeat_n(weights[request.row] * by_lead[request.step()], outputs));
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
    let mut errors = vec![[0.0; 2]; spec.horizon];
    for (request, error) in
        targets.requests.iter().zip(read::<f32>(error).into_iter().step_by(outputs))
    {
        let [sum, count] = &mut errors[request.step()];
        (*sum, *count) = (*sum + f64::from(error.abs()) / by_lead[request.step()], *count + 1.0);
    }
    (sum, errors)
}
