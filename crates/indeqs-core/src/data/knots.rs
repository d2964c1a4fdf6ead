//! Scaled values at the knots of one window after another.

use super::{Scale, Track};

/// Remembers the last window. Scoring moves on a step at a time, and asinh is slow.
#[derive(Default)]
pub struct Knots {
    node: usize,
    /// The last window's values, as they were read and as they were scaled.
    last: Vec<(f64, f64)>,
}

impl Scale {
    /// A track's scaled values at consecutive knots from `first`.
    pub fn at_knots(&self, track: Track, first: usize, knots: &mut [f64]) {
        track.at_knots(first as f64, knots);
        self.apply_to_all(knots);
    }

    #[inline]
    fn apply_to_all(&self, values: &mut [f64]) {
        values.iter_mut().for_each(|value| *value = self.apply(*value));
    }
}

impl Knots {
    /// Scales the values at a window's knots. `scale` is that of `node`.
    pub fn scale(&mut self, node: usize, scale: &Scale, knots: &mut [f64]) {
        if scale.is_linear() {
            return scale.apply_to_all(knots);
        }
        if std::mem::replace(&mut self.node, node) != node {
            self.last.clear();
        }
        self.last.resize(knots.len() + 1, (f64::NAN, f64::NAN));
        for (knot, value) in knots.iter_mut().enumerate() {
            let later = self.last[knot + 1];
            self.last[knot] = if later.0 == *value { later } else { (*value, scale.apply(*value)) };
            *value = self.last[knot].1;
        }
    }
}
