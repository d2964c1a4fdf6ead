//! One variable's readings.

/// A track per node, or one for the whole network. Tracks may share a stretch of `times`.
pub struct Series {
    pub times: Vec<f64>,
    /// Per track, the index in `times` of its first reading.
    pub starts: Vec<u32>,
    /// Track `n` owns `values[offsets[n]..offsets[n + 1]]`.
    pub offsets: Vec<u32>,
    /// NaN is missing.
    pub values: Vec<f64>,
    /// For a forecast that is reissued, when each entry of `times` was.
    pub issued: Option<Vec<f64>>,
}

impl Series {
    /// From a reading of every node at every knot, [time, node].
    pub fn on_grid(values: &[f64], nodes: usize) -> Self {
        let steps = values.len() / nodes;
        Self {
            times: (0..steps).map(|step| step as f64).collect(),
            starts: vec![0; nodes],
            offsets: (0..=nodes).map(|node| (node * steps) as u32).collect(),
            values: (0..nodes)
                .flat_map(|node| values[node..].iter().step_by(nodes))
                .copied()
                .collect(),
            issued: None,
        }
    }

    pub fn tracks(&self) -> usize {
        self.starts.len()
    }

    /// A node's readings; of a reissued forecast, every issue, one after another.
    pub fn track(&self, node: usize) -> Track<'_> {
        let track = node % self.tracks();
        let values = &self.values[self.offsets[track] as usize..self.offsets[track + 1] as usize];
        Track { times: &self.times[self.starts[track] as usize..][..values.len()], values }
    }

    /// A node's readings; of a reissued forecast, the latest issue at or before `origin`.
    pub fn known_at(&self, node: usize, origin: f64) -> Track<'_> {
        let track = self.track(node);
        let Some(issued) = &self.issued else { return track };
        let issued = &issued[self.starts[node % self.tracks()] as usize..][..track.values.len()];
        let end = issued.partition_point(|&time| time <= origin);
        track.slice(issued[..end].partition_point(|&time| time < issued[end - 1])..end)
    }
}

/// Readings at increasing times.
#[derive(Clone, Copy)]
pub struct Track<'a> {
    times: &'a [f64],
    values: &'a [f64],
}

impl<'a> Track<'a> {
    fn slice(self, range: std::ops::Range<usize>) -> Self {
        Self { times: &self.times[range.clone()], values: &self.values[range] }
    }

    /// How many readings lie at or before `time`. On a gapless grid the first guess is right.
    fn count_to(self, time: f64) -> usize {
        let Some(first) = self.times.first().filter(|&&first| first <= time) else { return 0 };
        let guess = (time - first + 1.0) as u32 as usize;
        match self.times.get(guess.wrapping_sub(1)) {
            Some(&found) if found == time => guess,
            _ => self.times.partition_point(|&found| found <= time),
        }
    }

    /// The part after `after`, up to and including `until`.
    pub fn between(self, after: f64, until: f64) -> Self {
        let start = self.count_to(after);
        self.slice(start..self.count_to(until).max(start))
    }

    /// Each time and value that is not missing.
    pub fn readings(self) -> impl DoubleEndedIterator<Item = (f64, f64)> + Clone + use<'a> {
        self.times
            .iter()
            .copied()
            .zip(self.values.iter().copied())
            .filter(|(_, value)| !value.is_nan())
    }

    /// The values at `count` times a step apart from `first`, if the step up to each holds no other.
    pub fn on_grid(self, first: f64, count: usize) -> Option<&'a [f64]> {
        let inside = self.between(first - 1.0, first + count as f64 - 1.0);
        let exact = |all: bool, (&time, knot): (&f64, i32)| all & (time == first + f64::from(knot));
        (inside.times.len() == count && inside.times.iter().zip(0..).fold(true, exact))
            .then_some(inside.values)
    }

    /// The values at consecutive knots from `first`, read only from within one step before the first
    /// knot up to the last. A knot with no reading less than a step away is NaN. Any other lies on the
    /// line between the readings on its two sides or, with none on one side, takes the nearest.
    pub fn at_knots(self, first: f64, knots: &mut [f64]) {
        if let Some(values) = self.on_grid(first, knots.len()) {
            return knots.copy_from_slice(values);
        }
        let inside = self.between(first - 1.0, first + knots.len() as f64 - 1.0);
        let (mut readings, mut before) = (inside.readings().peekable(), None);
        for (index, value) in knots.iter_mut().enumerate() {
            let knot = first + index as f64;
            while let Some(reading) = readings.next_if(|reading| reading.0 <= knot) {
                before = Some(reading);
            }
            let near = |time: f64| (time - knot).abs() < 1.0;
            *value = match (before, readings.peek().copied()) {
                (Some((time, value)), _) if time == knot => value,
                (Some((early, from)), Some((late, to))) if near(early) || near(late) => {
                    from + (to - from) * (knot - early) / (late - early)
                }
                (Some((time, value)), None) | (None, Some((time, value))) if near(time) => value,
                _ => f64::NAN,
            };
        }
    }
}
