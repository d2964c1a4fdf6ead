//! Control paths.

use indeqs_core::path::Spline;
use indeqs_core::spec::PathKind::{self, Hermite, Linear, Natural};
use rand::RngExt;

use crate::support::{random, uniform};

const GAP: f64 = f64::NAN;

fn fitted(kind: PathKind, times: &[f64], readings: &[f64]) -> Spline {
    let mut spline = Spline::new(kind, times);
    spline.fit(readings);
    spline
}

#[test]
fn natural_spline_of_a_hat() {
    // Through (0, 0), (1, 1) and (2, 0), the first piece is (3t - t³) / 2.
    let spline = fitted(Natural, &[0.0, 0.5, 1.0, 2.0], &[0.0, GAP, 1.0, 0.0]);
    for t in [0.0, 0.2, 0.5, 0.9] {
        let (value, slope) = spline.at(t);
        assert!((value - (3.0 * t - t * t * t) / 2.0).abs() < 1e-14);
        assert!((slope - 1.5 * (1.0 - t * t)).abs() < 1e-14);
    }
}

#[test]
fn ends_take_the_nearest_reading_and_no_reading_is_zero() {
    let times = [0.0, 1.0, 2.0, 3.0];
    for kind in [Linear, Hermite, Natural] {
        assert_eq!(fitted(kind, &times, &[GAP, 2.0, 5.0, GAP]).values(), [2.0, 2.0, 5.0, 5.0]);
        assert_eq!(fitted(kind, &times, &[GAP, GAP, 4.0, GAP]).at(0.7), (4.0, 0.0));
        assert_eq!(fitted(kind, &times, &[GAP; 4]).at(1.5), (0.0, 0.0));
    }
}

#[test]
fn random_paths_meet_their_readings_and_keep_lines_straight() {
    for seed in 0..200 {
        let mut random = random(seed);
        let count = random.random_range(2..12);
        let times: Vec<f64> =
            (0..count).map(|k| k as f64 + random.random_range(0.0..0.9)).collect();
        let gaps: Vec<bool> =
            (0..count).map(|k| k % (count - 1) > 0 && random.random_bool(0.3)).collect();
        let with_gaps = |values: Vec<f64>| -> Vec<f64> {
            values.iter().zip(&gaps).map(|(&value, &gap)| if gap { GAP } else { value }).collect()
        };
        let readings = with_gaps(uniform(&mut random, count));
        let line = with_gaps(times.iter().map(|time| 2.0 - 3.0 * time).collect());
        let time = times[0] + 0.05;
        for kind in [Linear, Hermite, Natural] {
            let spline = fitted(kind, &times, &readings);
            for (&time, reading) in times.iter().zip(&readings).filter(|pair| !pair.1.is_nan()) {
                assert!((spline.at(time).0 - reading).abs() < 1e-10, "{kind:?}, seed {seed}");
            }
            let difference = (spline.at(time + 1e-6).0 - spline.at(time - 1e-6).0) / 2e-6;
            assert!((spline.at(time).1 - difference).abs() < 1e-6, "{kind:?}, seed {seed}");
            let (value, slope) = fitted(kind, &times, &line).at(time);
            assert!((value - (2.0 - 3.0 * time)).abs() < 1e-10 && (slope + 3.0).abs() < 1e-10);
        }
    }
}
