//! One channel's path, as a value and a slope at each knot.

use crate::spec::PathKind;

/// A path that can be fitted again and again on the same knots, without allocating.
#[derive(Clone)]
pub struct Spline {
    kind: PathKind,
    times: Vec<f64>,
    values: Vec<f64>,
    slopes: Vec<f64>,
    observed: Vec<usize>,
    pivots: Vec<f64>,
}

impl Spline {
    /// `times` has at least two knots, increasing.
    pub fn new(kind: PathKind, times: &[f64]) -> Self {
        let zeros = || vec![0.0; times.len()];
        let times = times.to_vec();
        Self { kind, values: zeros(), slopes: zeros(), observed: vec![], pivots: zeros(), times }
    }

    /// Fits a reading per knot, where NaN is missing. An end with no reading takes the nearest one,
    /// and a channel with no reading is zero.
    pub fn fit(&mut self, readings: &[f64]) {
        self.values.copy_from_slice(readings);
        if self.kind == PathKind::Natural {
            fill_ends(&mut self.values);
            return self.fit_natural();
        }
        fill_linearly(&mut self.values, |knot| self.times[knot]);
        if self.kind == PathKind::Hermite {
            for knot in 0..self.times.len() {
                let later = knot.max(1);
                self.slopes[knot] = self.secant(later - 1, later);
            }
        }
    }

    #[inline(always)]
    fn secant(&self, from: usize, to: usize) -> f64 {
        (self.values[to] - self.values[from]) / (self.times[to] - self.times[from])
    }

    /// Solves the tridiagonal system for the observed knots' slopes, then reads the other knots off.
    fn fit_natural(&mut self) {
        self.observed.clear();
        self.observed.extend((0..self.times.len()).filter(|&knot| !self.values[knot].is_nan()));
        let (mut before, mut pull_before, mut slope_before, mut pivot) = (0.0, 0.0, 0.0, 0.0);
        for (i, &knot) in self.observed.iter().enumerate() {
            let (after, pull_after) = self.observed.get(i + 1).map_or((0.0, 0.0), |&next| {
                let inverse = 1.0 / (self.times[next] - self.times[knot]);
                (inverse, 3.0 * (self.values[next] - self.values[knot]) * inverse * inverse)
            });
            let scale = 1.0 / (2.0 * (before + after) - before * pivot);
            slope_before = (pull_before + pull_after - before * slope_before) * scale;
            (pivot, before, pull_before) = (after * scale, after, pull_after);
            (self.pivots[i], self.slopes[knot]) = (pivot, slope_before);
        }
        for i in (1..self.observed.len()).rev() {
            let (from, to) = (self.observed[i - 1], self.observed[i]);
            self.slopes[from] -= self.pivots[i - 1] * self.slopes[to];
            for knot in from + 1..to {
                (self.values[knot], self.slopes[knot]) = self.between(from, to, self.times[knot]);
            }
        }
    }

    /// The derivative between two knots as `a + b·s + c·s²`, where `s` runs from 0 to 1.
    #[inline(always)]
    fn quadratic(&self, from: usize, to: usize) -> [f64; 3] {
        let secant = self.secant(from, to);
        if self.kind == PathKind::Linear {
            return [secant, 0.0, 0.0];
        }
        let (start, end) = (self.slopes[from], self.slopes[to]);
        [start, 6.0 * secant - 4.0 * start - 2.0 * end, 3.0 * (start + end) - 6.0 * secant]
    }

    fn between(&self, from: usize, to: usize, time: f64) -> (f64, f64) {
        let ([a, b, c], elapsed) = (self.quadratic(from, to), time - self.times[from]);
        let s = elapsed / (self.times[to] - self.times[from]);
        (self.values[from] + elapsed * (a + s * (b / 2.0 + s * c / 3.0)), a + s * (b + s * c))
    }

    /// The derivative on an interval as `a + b·s + c·s²`, where `s` runs from 0 to 1.
    #[inline(always)]
    pub fn derivative_terms(&self, interval: usize) -> [f64; 3] {
        self.quadratic(interval, interval + 1)
    }

    /// The value at each knot, with gaps filled.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The value and the derivative. A knot belongs to the interval that it starts, and the end
    /// intervals continue outside the knots.
    pub fn at(&self, time: f64) -> (f64, f64) {
        let later = self.times.partition_point(|&knot| knot <= time).clamp(1, self.times.len() - 1);
        self.between(later - 1, later, time)
    }
}

fn fill_ends(values: &mut [f64]) {
    let mut present = values.iter().copied().filter(|value| !value.is_nan());
    let first = present.next().unwrap_or(0.0);
    let last = present.next_back().unwrap_or(first);
    (values[0], values[values.len() - 1]) = (first, last);
}

/// Fills each NaN from the straight line between its neighbours, or at an end from the nearest value.
pub fn fill_linearly(values: &mut [f64], time: impl Fn(usize) -> f64) {
    if !values.iter().fold(false, |any, value| any | value.is_nan()) {
        return;
    }
    fill_ends(values);
    let mut from = 0;
    for to in 1..values.len() {
        if !values[to].is_nan() {
            for knot in from + 1..to {
                let share = (time(knot) - time(from)) / (time(to) - time(from));
                values[knot] = values[from] + share * (values[to] - values[from]);
            }
            from = to;
        }
    }
}
