//! The way to scaled values and back.

use indeqs_core::data::Scaling;
use serde_json::json;

use crate::support::{data, spec};

#[test]
fn asinh_is_undone_exactly_and_is_straight_beyond_the_training_range() {
    let mut spec = spec(json!({ "scaling": "asinh" }));
    spec.nodes = 1;
    let scaling = Scaling::fit(&spec, &data(&[1.0, 2.0, 3.0, 50.0], 1), &[(0, 4)]);
    let scale = scaling.readings.of(0);
    for value in [-1e6, 0.0, 1.0, 2.5, 50.0, 51.0, 1e12] {
        assert!((scale.restore(scale.apply(value)) - value).abs() < 1e-9 * (1.0 + value.abs()));
    }
    let top = scale.apply(50.0);
    let slope = (scale.restore(top + 1000.0) - 50.0) / 1000.0;
    assert!((slope / scale.slope(top) - 1.0).abs() < 1e-9);
    assert!(scale.apply(f64::NAN).is_nan() && scale.restore(f64::NAN).is_nan());
}
