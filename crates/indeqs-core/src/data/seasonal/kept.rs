//! The curves of the last week of training, for later forecasts that come with little history.

use serde::{Deserialize, Serialize};

use super::{CURVES, Seasonal};
use crate::data::calendar::DAY;

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Week {
    pub(super) steps_per_day: u32,
    /// The wall clock at the last knot that the model learned from.
    until: f64,
}

impl Week {
    fn slots(&self) -> usize {
        7 * self.steps_per_day as usize
    }

    fn slot(&self, clock: f64) -> usize {
        ((clock - self.until) / DAY * f64::from(self.steps_per_day))
            .round()
            .rem_euclid(self.slots() as f64) as usize
    }

    pub fn shape(&self, nodes: usize) -> [usize; 2] {
        [nodes * CURVES, self.slots()]
    }
}

pub struct KeptCurves {
    pub week: Week,
    pub values: Vec<f32>,
}

impl KeptCurves {
    /// The slot of each wall-clock time. One before the kept week has none, since its slot holds a
    /// curve that was made from its future.
    pub(super) fn slots(&self, clock: &[f64]) -> Vec<Option<usize>> {
        let slot = |&time: &f64| (time > self.week.until - 7.0 * DAY).then(|| self.week.slot(time));
        clock.iter().map(slot).collect()
    }

    pub(super) fn value(&self, node: usize, curve: usize, slot: usize) -> f32 {
        self.values[(node * CURVES + curve) * self.week.slots() + slot]
    }
}

impl Seasonal {
    /// The curves of the week up to the knot `last`.
    pub fn keep(&self, clock: &[f64], last: usize) -> KeptCurves {
        let week = Week { steps_per_day: self.steps_per_day as u32, until: clock[last] };
        let slots = week.slots();
        let mut values = vec![f32::NAN; self.nodes.len() * CURVES * slots];
        let first = (last + 1).saturating_sub(slots).max(self.knots.start);
        for (index, kept) in values.chunks_exact_mut(slots).enumerate() {
            let curve = self.curve(index / CURVES, index % CURVES, first);
            clock[first..=last]
                .iter()
                .zip(curve)
                .for_each(|(&time, &value)| kept[week.slot(time)] = value);
        }
        KeptCurves { week, values }
    }
}
