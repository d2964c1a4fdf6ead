//! The derivative of a shard's control paths, as tensors.

use crate::ops::{Matrix, Placement, combine, rows_of};
use crate::solve::Moment;
use crate::spec::PathKind;

/// A polynomial per interval, row and channel. Channel 0 is time.
#[derive(Clone)]
pub struct Control {
    /// [intervals × terms × rows, channels]
    pub coefficients: Matrix,
    terms: usize,
    rows: usize,
}

impl Control {
    /// Whether the derivative is continuous at the knots.
    pub fn is_smooth(&self) -> bool {
        self.terms > 1
    }

    /// The mean derivative over the moment, [rows, channels].
    pub fn derivative(&self, at: Moment) -> Matrix {
        let term = |power: usize| {
            rows_of(&self.coefficients, (at.interval * self.terms + power) * self.rows, self.rows)
        };
        if self.terms == 1 {
            return term(0);
        }
        let mean = |of: fn(f64, f64) -> f64| -> Vec<f64> {
            at.from.iter().zip(at.to).map(|(&from, &to)| of(from, to)).collect()
        };
        combine(&[
            (&term(0), vec![1.0]),
            (&term(1), mean(|from, to| (from + to) / 2.0)),
            (&term(2), mean(|from, to| (from * from + from * to + to * to) / 3.0)),
        ])
    }
}

/// Gathers a control's coefficients on the host, for one upload.
pub struct ControlBuilder {
    coefficients: Vec<f64>,
    intervals: usize,
    terms: usize,
    rows: usize,
    channels: usize,
}

impl ControlBuilder {
    /// `channels` includes time, which advances at `time_rate`.
    pub fn new(kind: PathKind, [intervals, rows, channels]: [usize; 3], time_rate: f64) -> Self {
        let terms = if kind == PathKind::Linear { 1 } else { 3 };
        let mut coefficients = vec![0.0; intervals * terms * rows * channels];
        for interval in coefficients.chunks_exact_mut(terms * rows * channels) {
            interval.iter_mut().step_by(channels).take(rows).for_each(|rate| *rate = time_rate);
        }
        Self { coefficients, intervals, terms, rows, channels }
    }

    /// Sets one path's derivative on each interval, as the terms of a quadratic.
    #[inline(always)]
    pub fn set(&mut self, row: usize, channel: usize, derivative: impl Fn(usize) -> [f64; 3]) {
        let (cell, stride) = (row * self.channels + channel, self.rows * self.channels);
        for interval in 0..self.intervals {
            let cells = &mut self.coefficients[interval * self.terms * stride + cell..];
            match self.terms {
                1 => cells[0] = derivative(interval)[0],
                _ => [cells[0], cells[stride], cells[2 * stride]] = derivative(interval),
            }
        }
    }

    pub fn upload(self, placement: &Placement) -> Control {
        let coefficients = placement.matrix(&self.coefficients, self.channels);
        Control { coefficients, terms: self.terms, rows: self.rows }
    }
}
