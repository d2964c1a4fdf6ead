//! Seasonal curves from a history that is shorter than they ask for.

use indeqs_core::data::{Data, Scaling, Seasonal};
use serde_json::json;

use crate::support::{data, spec};

/// Hourly readings of one node, all `level`, over `days` from day `first`.
fn steady(level: f64, first: usize, days: usize) -> Data {
    let clock = (24 * first..24 * (first + days + 1)).map(|hour| 3600.0 * hour as f64).collect();
    Data { clock, ..data(&vec![level; 24 * days], 1) }
}

#[test]
fn kept_curves_make_up_the_days_that_a_history_lacks() {
    let mut spec = spec(json!({ "seasonal": true }));
    (spec.nodes, spec.edges) = (1, vec![]);
    let (training, end) = (steady(10.0, 100, 42), 24 * 42);
    let scaling = Scaling::fit(&spec, &training, &[(0, end)]);
    let kept = Seasonal::new(&spec, &scaling, &training, 0..end, (&[], None))
        .keep(&training.clock, end - 1);

    // The median of four same weekdays, and the latest same weekday.
    let curves = |first: usize, days: usize| {
        let (recent, origin) = (steady(18.0, first, days), 24 * days - 1);
        let found = Seasonal::new(&spec, &scaling, &recent, origin..origin + 1, (&[], Some(&kept)));
        [0, 2].map(|curve| scaling.readings.of(0).restore(found.curve(0, curve, origin)[0].into()))
    };
    for (days, expected) in [(1, [10., 10.]), (8, [12., 18.]), (15, [14., 18.]), (29, [18., 18.])] {
        assert_eq!(curves(200, days).map(|value| (value * 1e3).round() / 1e3), expected);
    }
    // Curves that were made after the origin are not read.
    assert!(curves(120, 1).iter().all(|value| value.is_nan()));
}
