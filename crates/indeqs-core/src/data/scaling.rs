//! Scaling, from the training spans only.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Data, Series};
use crate::spec::{ScalingKind, Span, Spec};

/// One track's way to values near 1 and back.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Scale {
    /// Where asinh turns from linear to logarithmic, if it is used.
    knee: Option<f64>,
    mean: f64,
    deviation: f64,
    /// The track's own mean, scaled. It is not zero where tracks share a scale.
    pub level: f64,
    /// The least and greatest training reading.
    pub range: Option<[f64; 2]>,
    /// The 95th percentile of the training readings.
    pub high: Option<f64>,
}

impl Scale {
    /// Beyond the training range, asinh goes on as a straight line. Otherwise a forecast would grow
    /// exponentially with a storm that is larger than any in training.
    fn bend(&self, knee: f64, value: f64) -> f64 {
        match self.within_range(value) {
            edge if edge == value => libm::asinh(value / knee),
            edge => libm::asinh(edge / knee) + (value - edge) / knee.hypot(edge),
        }
    }

    fn unbend(&self, knee: f64, bent: f64) -> f64 {
        // This is quicker than `sinh`, and as exact near zero as `bent` itself is.
        let rise = libm::exp(bent);
        let value = knee * (rise - rise.recip()) / 2.0;
        match self.within_range(value) {
            edge if edge == value => value,
            edge => edge + (bent - libm::asinh(edge / knee)) * knee.hypot(edge),
        }
    }

    fn within_range(&self, value: f64) -> f64 {
        self.range.map_or(value, |[least, greatest]| value.max(least).min(greatest))
    }

    #[inline]
    pub fn apply(&self, value: f64) -> f64 {
        (self.knee.map_or(value, |knee| self.bend(knee, value)) - self.mean) / self.deviation
    }

    #[inline]
    pub fn restore(&self, scaled: f64) -> f64 {
        let value = scaled * self.deviation + self.mean;
        self.knee.map_or(value, |knee| self.unbend(knee, value))
    }

    /// The user's units per scaled unit, at a scaled value.
    pub fn slope(&self, scaled: f64) -> f64 {
        let at = || self.within_range(self.restore(scaled));
        self.deviation * self.knee.map_or(1.0, |knee| knee.hypot(at()))
    }

    pub fn is_linear(&self) -> bool {
        self.knee.is_none()
    }

    pub fn is_non_negative(&self) -> bool {
        self.range.is_some_and(|[least, _]| least >= 0.0)
    }

    /// The scale of some values. Its deviation is 0 if they do not vary.
    fn of(values: &mut [f64], asinh: bool) -> Self {
        let count = values.len();
        let mut ranked = |share: f64| {
            let rank = (share * (count - 1) as f64) as usize;
            *values.select_nth_unstable_by(rank, f64::total_cmp).1
        };
        if count == 0 {
            return Self::default();
        }
        let (median, high, range) = (ranked(0.5), ranked(0.95), [ranked(0.0), ranked(1.0)]);
        // A river that is dry most of the time has no use for its median.
        let size = if median > 0.0 { median } else { mean(values.iter().map(|value| value.abs())) };
        let knee = (asinh && size > 0.0).then_some(0.1 * size);
        let mut scale =
            Self { knee, deviation: 1.0, range: Some(range), high: Some(high), ..Self::default() };
        let bent: Vec<f64> = values.iter().map(|&value| scale.apply(value)).collect();
        scale.mean = mean(bent.iter().copied());
        let variance = mean(bent.iter().map(|value| (value - scale.mean).powi(2)));
        scale.deviation = if range[0] < range[1] { variance.sqrt() } else { 0.0 };
        scale
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0usize), |(sum, count), value| (sum + value, count + 1));
    sum / count.max(1) as f64
}

/// Each track's least and greatest training reading.
pub type Ranges = Vec<Option<[f64; 2]>>;

/// The scales of one series.
#[derive(Deserialize, Serialize)]
pub struct Variable {
    pub tracks: Vec<Scale>,
    /// What brings the usual change between readings to about one half.
    pub gain: f64,
}

impl Variable {
    pub fn of(&self, node: usize) -> &Scale {
        &self.tracks[node % self.tracks.len()]
    }

    pub fn ranges(&self) -> Ranges {
        self.tracks.iter().map(|scale| scale.range).collect()
    }

    fn fit(series: &Series, spans: &[Span], kind: ScalingKind) -> Self {
        let seen = |time: f64| {
            spans.iter().any(|&(from, to)| from as f64 - 1.0 < time && time <= to as f64 - 1.0)
        };
        let values = |track: usize| -> Vec<f64> {
            series
                .track(track)
                .readings()
                .filter(|reading| seen(reading.0))
                .map(|reading| reading.1)
                .collect()
        };
        let scale = |track: usize| Scale::of(&mut values(track), kind == ScalingKind::Asinh);
        let mut tracks: Vec<Scale> = (0..series.tracks()).into_par_iter().map(scale).collect();
        match kind {
            ScalingKind::Global => share_one_scale(&mut tracks),
            _ => lend_scales(&mut tracks),
        }
        let squared_change = |(track, scale): (usize, &Scale)| {
            let scaled: Vec<f64> =
                values(track).into_iter().map(|value| scale.apply(value)).collect();
            mean(scaled.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)))
        };
        let changes: Vec<f64> = tracks.par_iter().enumerate().map(squared_change).collect();
        let change = mean(changes.into_iter().filter(|&change| change > 0.0)).sqrt();
        Self { tracks, gain: if change > 0.0 { (0.6 / change).clamp(0.25, 10.0) } else { 1.0 } }
    }
}

/// What stands in for the deviation of readings that never vary.
fn deviation_of_constant(value: f64) -> f64 {
    if value == 0.0 { 1.0 } else { 0.1 * value.abs() }
}

fn share_one_scale(tracks: &mut [Scale]) {
    let known = || tracks.iter().filter(|scale| scale.range.is_some());
    let centre = mean(known().map(|scale| scale.mean));
    let spread =
        mean(known().map(|scale| scale.deviation.powi(2) + (scale.mean - centre).powi(2))).sqrt();
    let deviation =
        if spread > 1e-12 * centre.abs() { spread } else { deviation_of_constant(centre) };
    for scale in tracks {
        let level = scale.range.map_or(0.0, |_| (scale.mean - centre) / deviation);
        *scale = Scale { mean: centre, deviation, level, ..*scale };
    }
}

/// A track with no readings takes the median track's scale. A constant one keeps its own level,
/// with the least deviation of the others, so that its forecasts stay close to that level.
fn lend_scales(tracks: &mut [Scale]) {
    let mut varying: Vec<Scale> =
        tracks.iter().copied().filter(|scale| scale.deviation > 0.0).collect();
    varying.sort_by(|a, b| a.slope(0.0).total_cmp(&b.slope(0.0)));
    for scale in tracks.iter_mut().filter(|scale| scale.deviation == 0.0) {
        *scale = match (scale.range, varying.get(varying.len() / 2)) {
            (None, Some(&median)) => Scale { range: None, high: None, ..median },
            (range, _) => {
                let mean = range.map_or(0.0, |range| range[0]);
                let deviation =
                    varying.first().map_or(deviation_of_constant(mean), |least| least.slope(0.0));
                Scale { knee: None, mean, deviation, ..*scale }
            }
        };
    }
}

#[derive(Deserialize, Serialize)]
pub struct Scaling {
    pub readings: Variable,
    pub past: Vec<Variable>,
    pub future: Vec<Variable>,
    /// The static attributes, scaled: [node, attribute]. A missing one is 0.
    pub attributes: Vec<f64>,
}

impl Scaling {
    pub fn fit(spec: &Spec, data: &Data, spans: &[Span]) -> Self {
        let covariates = |all: &[Series]| {
            all.iter().map(|series| Variable::fit(series, spans, ScalingKind::Node)).collect()
        };
        let scale = |column: &Vec<Option<f64>>| {
            let mut scale =
                [Scale::of(&mut column.iter().flatten().copied().collect::<Vec<_>>(), false)];
            lend_scales(&mut scale);
            scale[0]
        };
        let scales: Vec<Scale> = spec.attributes.iter().map(scale).collect();
        let of_node = |node: usize| {
            let columns = spec.attributes.iter().zip(&scales);
            columns.map(move |(column, scale)| column[node].map_or(0.0, |value| scale.apply(value)))
        };
        Self {
            readings: Variable::fit(&data.readings, spans, spec.model.scaling),
            past: covariates(&data.past),
            future: covariates(&data.future),
            attributes: (0..spec.nodes).flat_map(of_node).collect(),
        }
    }

    /// Whether it has a scale for everything that `spec` reads.
    pub fn fits(&self, spec: &Spec) -> bool {
        (spec.nodes > 0 && self.readings.tracks.len() == spec.nodes)
            && (self.past.len(), self.future.len())
                == (spec.past_covariates, spec.future_covariates)
            && self.past.iter().chain(&self.future).all(|variable| !variable.tracks.is_empty())
            && self.attributes.len() == spec.nodes * spec.attributes.len()
    }
}
