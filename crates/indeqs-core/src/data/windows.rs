//! A shard of windows as a network's inputs, and their targets.

use rand::RngExt;

use super::features::{Features, Widths};
use super::seasonal::{CONTROLS, CURVES, STAND_INS};
use super::{Data, Knots, Scaling, Seasonal, calendar};
use crate::model::Request;
use crate::ops::{Matrix, Placement};
use crate::path::{Control, ControlBuilder, Spline, fill_linearly};
use crate::random::Random;
use crate::spec::{DecoderKind, Field, PathKind, Spec};

/// How far before an empty window its last reading may lie.
const SEARCHED_LOOKBACKS: usize = 24;

/// What a network reads. Row `r` is node `r / windows` in window `r % windows`.
pub struct Inputs {
    pub windows: usize,
    /// The length of each of the encoder's intervals.
    pub lengths: Vec<f64>,
    /// X at the first knot, [rows, channels].
    pub start: Matrix,
    pub control: Control,
    /// For a continuous decoder.
    pub future: Option<Control>,
    /// For a head, [rows, features].
    pub features: Option<Matrix>,
    /// [windows, calendar features]
    pub calendar: Option<Matrix>,
    /// [nodes, attributes]
    pub attributes: Option<Matrix>,
}

impl Inputs {
    pub fn matrices(&mut self) -> impl Iterator<Item = &mut Matrix> {
        let future = self.future.as_mut().map(|control| &mut control.coefficients);
        let optional = [&mut self.features, &mut self.calendar, &mut self.attributes];
        let always = [&mut self.start, &mut self.control.coefficients];
        always.into_iter().chain(future).chain(optional.into_iter().flatten())
    }
}

/// What a row's forecast starts from.
pub struct Latest {
    /// The path's last value, scaled.
    pub value: f64,
    /// Whether the window holds a negative reading.
    pub negative: bool,
}

/// The readings within a horizon after each origin: by window, then node, then time.
pub struct Targets {
    pub requests: Vec<Request>,
    pub times: Vec<f64>,
    pub actual: Vec<f64>,
}

/// Hides a random node's latest readings, in training, as an outage would.
pub struct Blanking<'a> {
    pub chance: f64,
    /// One per window.
    pub randoms: &'a mut [Random],
}

#[derive(Clone, Copy)]
pub struct Windows<'a> {
    pub spec: &'a Spec,
    pub scaling: &'a Scaling,
    pub data: &'a Data,
    pub seasonal: Option<&'a Seasonal>,
}

impl Windows<'_> {
    pub fn targets(&self, origins: &[usize]) -> Targets {
        let usual = origins.len() * self.spec.nodes * self.spec.horizon;
        let [mut times, mut actual] = [(); 2].map(|()| Vec::with_capacity(usual));
        let mut requests = Vec::with_capacity(usual);
        for (window, origin) in origins.iter().map(|&origin| origin as f64).enumerate() {
            for node in 0..self.spec.nodes {
                let ahead = self
                    .data
                    .readings
                    .track(node)
                    .between(origin, origin + self.spec.horizon as f64);
                for (time, value) in ahead.readings() {
                    requests
                        .push(Request { row: node * origins.len() + window, lead: time - origin });
                    times.push(time);
                    actual.push(value);
                }
            }
        }
        Targets { requests, times, actual }
    }

    /// The inputs for forecasts up to `reach` steps ahead, and each row's last value.
    pub fn inputs(
        &self,
        origins: &[usize],
        reach: usize,
        placement: &Placement,
        mut blanking: Option<Blanking>,
    ) -> (Inputs, Vec<Latest>) {
        let (spec, widths) = (self.spec, Widths::of(self.spec));
        let rows = spec.nodes * origins.len();
        let mut shard = Shard::new(*self, &widths, rows, reach.max(spec.horizon));
        let row = |row: usize| {
            let hidden = blanking.as_mut().and_then(|Blanking { chance, randoms }| {
                let random = &mut randoms[row % origins.len()];
                random.random_bool(*chance).then(|| random.random_range(1..=spec.lookback * 3 / 2))
            });
            shard.add(row, row / origins.len(), origins[row % origins.len()], hidden.unwrap_or(0))
        };
        let latest = (0..rows).map(row).collect();

        let calendar = || {
            let of_origin =
                |&origin: &usize| calendar::features(&spec.model, self.data.clock[origin]);
            placement
                .matrix(&origins.iter().flat_map(of_origin).collect::<Vec<_>>(), widths.calendar)
        };
        let attributes = spec.attributes.len();
        let inputs = Inputs {
            windows: origins.len(),
            lengths: vec![1.0; spec.lookback - 1],
            start: placement.matrix(&shard.start, widths.path),
            control: shard.control.upload(placement),
            future: (spec.model.decoder != DecoderKind::Conv)
                .then(|| shard.future.upload(placement)),
            features: (spec.model.head > 0)
                .then(|| placement.matrix(&shard.features.values, widths.features)),
            calendar: (widths.calendar > 0).then(calendar),
            attributes: (attributes > 0)
                .then(|| placement.matrix(&self.scaling.attributes, attributes)),
        };
        (inputs, latest)
    }

    /// The seasonal curves from the window's first knot to its horizon, [CURVES, knots]. A curve with
    /// no earlier day takes another curve, else NaN.
    fn curves(
        &self,
        seasonal: &Seasonal,
        node: usize,
        origin: usize,
        curves: &mut [Vec<f64>; CURVES],
    ) {
        for (curve, values) in curves.iter_mut().enumerate() {
            let found = seasonal.curve(node, curve, origin + 1 - self.spec.lookback);
            values.iter_mut().zip(found).for_each(|(value, &found)| *value = found.into());
        }
        for (curve, stand_in) in STAND_INS {
            let [values, others] = curves.get_disjoint_mut([curve, stand_in]).expect("two curves");
            for (value, other) in values.iter_mut().zip(others) {
                *value = if value.is_nan() { *other } else { *value };
            }
        }
    }
}

/// A shard's inputs while they are gathered, row by row.
struct Shard<'a> {
    windows: Windows<'a>,
    start: Vec<f64>,
    control: ControlBuilder,
    future: ControlBuilder,
    features: Features,
    spline: Spline,
    readings: Knots,
    knots: Vec<f64>,
    /// The row's readings, scaled.
    observed: Vec<f64>,
    ahead: Vec<f64>,
    curves: [Vec<f64>; CURVES],
}

impl<'a> Shard<'a> {
    fn new(windows: Windows<'a>, widths: &Widths, rows: usize, reach: usize) -> Self {
        let Spec { lookback, horizon, model, .. } = windows.spec;
        // A whole window's time then weighs about as much as a few usual changes.
        let time_rate = |steps: usize| (3.0 / steps as f64).min(1.0);
        let encoder_rate = if model.field == Field::Gated { time_rate(*lookback) } else { 1.0 };
        let times: Vec<f64> = (0..*lookback).map(|knot| knot as f64).collect();
        Self {
            windows,
            start: Vec::with_capacity(rows * widths.path),
            control: ControlBuilder::new(
                model.path,
                [lookback - 1, rows, widths.path],
                encoder_rate,
            ),
            future: ControlBuilder::new(
                PathKind::Linear,
                [reach, rows, widths.future],
                time_rate(*horizon),
            ),
            features: Features {
                values: Vec::with_capacity(rows * widths.features),
                lags: model.lags,
                gain: windows.scaling.readings.gain,
            },
            spline: Spline::new(model.path, &times),
            readings: Knots::default(),
            observed: times.clone(),
            knots: times,
            ahead: vec![0.0; reach],
            curves: std::array::from_fn(|_| vec![0.0; lookback + horizon]),
        }
    }

    /// Makes the path through `knots` a channel of the encoder's control.
    fn add_channel(&mut self, row: usize, channel: usize, gain: f64) {
        let gain = if self.windows.spec.model.field == Field::Gated { gain } else { 1.0 };
        self.spline.fit(&self.knots);
        self.start.push(self.spline.values()[0]);
        self.control.set(
            row,
            channel,
            #[inline(always)]
            |interval| self.spline.derivative_terms(interval).map(|term| term * gain),
        );
    }

    /// Adds one row, with its last `hidden` readings left out.
    fn add(&mut self, row: usize, node: usize, origin: usize, hidden: usize) -> Latest {
        let Windows { spec, scaling, data, seasonal, .. } = self.windows;
        let (lookback, first, gain) =
            (spec.lookback, origin + 1 - spec.lookback, scaling.readings.gain);
        self.start.push(0.0);

        let scale = scaling.readings.of(node);
        data.readings.track(node).at_knots(first as f64, &mut self.knots);
        let negative = self.knots.iter().any(|&value| value < 0.0);
        self.readings.scale(node, scale, &mut self.knots);
        self.knots[lookback.saturating_sub(hidden)..].fill(f64::NAN);
        self.observed.copy_from_slice(&self.knots);
        if self.knots.iter().all(|value| value.is_nan()) {
            // With a head, forecasts are changes from the last reading, even a slow sensor's.
            let reach = if spec.model.head > 0 { SEARCHED_LOOKBACKS * lookback } else { 0 };
            let until = origin as f64 - hidden.max(lookback) as f64;
            let earlier = data.readings.track(node).between(until - reach as f64, until);
            self.knots[0] =
                earlier.readings().next_back().map_or(scale.level, |r| scale.apply(r.1));
        }
        self.add_channel(row, 1, gain);
        self.features.readings(self.spline.values(), &self.observed);
        let last = self.spline.values()[lookback - 1];

        for (index, (series, variable)) in data.past.iter().zip(&scaling.past).enumerate() {
            variable.of(node).at_knots(series.track(node), first, &mut self.knots);
            self.add_channel(row, 2 + index, variable.gain);
            self.features.past(self.spline.values());
        }

        let controlled = spec.model.decoder == DecoderKind::Cde;
        for (index, (series, variable)) in data.future.iter().zip(&scaling.future).enumerate() {
            let track = series.known_at(node, origin as f64);
            // The horizon's own values must not depend on how far beyond it the forecast goes.
            let (within, beyond) = self.ahead.split_at_mut(spec.horizon);
            for (values, first) in [(within, origin + 1), (beyond, origin + 1 + spec.horizon)] {
                if !values.is_empty() {
                    variable.of(node).at_knots(track, first, values);
                    fill_linearly(values, |knot| knot as f64);
                }
            }
            self.features.future(&self.ahead[..spec.horizon]);
            if controlled {
                // The control is the covariate's running sum, so its slope is the covariate.
                self.future.set(row, 1 + index, |step| [0.5 * self.ahead[step], 0.0, 0.0]);
            }
        }

        if let Some(seasonal) = seasonal {
            self.windows.curves(seasonal, node, origin, &mut self.curves);
            for curve in 0..CURVES {
                let values = &mut self.curves[curve];
                if values.iter().all(|value| value.is_nan()) {
                    values.fill(last);
                }
                fill_linearly(values, |knot| knot as f64);
                let (window, ahead) = (&values[..lookback], &values[lookback - 1..]);
                self.features.curve(ahead, last);
                self.features.misfit(window, &self.observed);
                if curve < CONTROLS {
                    if controlled {
                        let change = |step: usize| {
                            ahead.get(step + 1).map_or(0.0, |next| next - ahead[step])
                        };
                        self.future.set(row, 1 + data.future.len() + curve, |step| {
                            [change(step) * gain, 0.0, 0.0]
                        });
                    }
                    self.knots.copy_from_slice(window);
                    self.add_channel(row, 2 + data.past.len() + curve, gain);
                }
            }
            self.features.departures(seasonal.departures(node, origin, hidden));
        }
        Latest { value: last, negative }
    }
}
