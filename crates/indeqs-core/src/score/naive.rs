//! The two baselines that only repeat a reading.

use crate::data::{Targets, Track, Windows};
use crate::model::Request;

/// The reading nearest to the same point of the latest period that is over by `origin`.
fn same_time_before(track: Track, origin: f64, time: f64, period: f64) -> Option<f64> {
    if period == 0.0 {
        return None;
    }
    let periods = if time - origin <= period { 1.0 } else { ((time - origin) / period).ceil() };
    let wanted = time - periods * period;
    let distance = |reading: &(f64, f64)| (reading.0 - wanted).abs();
    let near = track.between(wanted - 1.0, (wanted + 1.0).min(origin)).readings();
    let nearest = near.min_by(|a, b| distance(a).total_cmp(&distance(b)));
    nearest.filter(|reading| distance(reading) <= 0.5).map(|reading| reading.1)
}

/// Per target, the latest reading at its origin; and the reading of a `period` before, or else that
/// latest one.
pub fn forecast(
    windows: &Windows,
    origins: &[usize],
    targets: &Targets,
    period: f64,
) -> [Vec<f64>; 2] {
    let Windows { spec, scaling, data, .. } = windows;
    let [mut held, mut earlier] = [(); 2].map(|()| Vec::with_capacity(targets.times.len()));
    for (row, places) in Request::by_row(&targets.requests) {
        let (node, origin) = (row / origins.len(), origins[row % origins.len()] as f64);
        let track = data.readings.track(node);
        let latest = track.between(f64::NEG_INFINITY, origin).readings().next_back();
        let latest =
            latest.map_or_else(|| scaling.readings.of(node).restore(0.0), |reading| reading.1);
        held.resize(places.end, latest);
        // On a gapless grid, the readings of a period before are one stretch.
        let whole = period >= spec.horizon as f64;
        let before = whole.then(|| track.on_grid(origin + 1.0 - period, spec.horizon)).flatten();
        let pairs = targets.requests[places.clone()].iter().zip(&targets.times[places]);
        earlier.extend(pairs.map(|(request, &time)| {
            let exact = before.filter(|_| request.is_whole()).map(|values| values[request.step()]);
            let exact = exact.filter(|value| !value.is_nan());
            exact.or_else(|| same_time_before(track, origin, time, period)).unwrap_or(latest)
        }));
    }
    [held, earlier]
}
