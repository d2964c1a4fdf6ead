//! The simulator against the advection equation's own solution.

use indeqs_core::advection::{
    Channel, Probe, Pulse, SUBSTEPS, SimulationSpec, simulate, transport,
};
use rand::RngExt;

use crate::support::random;

const STEPS: usize = 60;

/// The readings [time, node] that follow pulses at `sources`. An edge is from, to, share and delay.
fn readings(nodes: usize, edges: &[(usize, usize, f64, f64)], sources: &[usize]) -> Vec<f64> {
    let channel = |&(from, to, share, delay): &(usize, usize, f64, f64)| Channel {
        from,
        to,
        share,
        delay: (delay * SUBSTEPS as f64) as usize,
    };
    let pulses = sources.iter().map(|&node| Pulse { node, centre: 14.0, width: 1.5, mass: 7.0 });
    let probes: Vec<_> = (0..nodes).map(|node| Probe { node, share: 1.0, delay: 0 }).collect();
    let channels: Vec<_> = edges.iter().map(channel).collect();
    transport(nodes, &channels, pulses.collect(), &probes, (STEPS, 1))
}

/// The pulse's mass in the step up to `time`, by Simpson's rule on its density.
fn mass(time: f64) -> f64 {
    let density = |t: f64| {
        7.0 * (-((t - 14.0) / 1.5).powi(2) / 2.0).exp() / (1.5 * std::f64::consts::TAU.sqrt())
    };
    let piece = |from: f64| density(from) + 4.0 * density(from + 0.0025) + density(from + 0.005);
    (0..200).map(|i| piece(time - 1.0 + f64::from(i) * 0.005)).sum::<f64>() * 0.005 / 6.0
}

#[track_caller]
fn assert_follows<const N: usize>(found: Vec<f64>, exact: impl Fn(f64) -> [f64; N]) {
    assert_eq!(found.len(), STEPS * N);
    for (time, row) in found.chunks(N).enumerate() {
        let exact = exact(time as f64);
        assert!(row.iter().zip(exact).all(|(a, b)| (a - b).abs() < 1e-11), "{row:?}, {exact:?}");
    }
}

#[test]
fn chain_fork_and_merge() {
    assert_follows(readings(3, &[(0, 1, 1.0, 3.25), (1, 2, 1.0, 4.5)], &[0]), |t| {
        [mass(t), mass(t - 3.25), mass(t - 7.75)]
    });
    assert_follows(readings(3, &[(0, 1, 0.3, 3.0), (0, 2, 0.7, 6.125)], &[0]), |t| {
        [mass(t), 0.3 * mass(t - 3.0), 0.7 * mass(t - 6.125)]
    });
    assert_follows(readings(3, &[(0, 2, 1.0, 3.5), (1, 2, 1.0, 7.0)], &[0, 1]), |t| {
        [mass(t), mass(t), mass(t - 3.5) + mass(t - 7.0)]
    });
}

#[test]
fn all_mass_reaches_the_sink_of_a_random_graph() {
    for seed in 0..50 {
        let (mut random, mut edges) = (random(seed), vec![]);
        for from in 0..6 {
            let share = random.random_range(0.0..1.0);
            for share in [share, 1.0 - share] {
                edges.push((
                    from,
                    random.random_range(from + 1..7),
                    share,
                    random.random_range(1.0..5.0),
                ));
            }
        }
        let arrived: f64 = readings(7, &edges, &[0, 2])[6..].iter().step_by(7).sum();
        assert!((arrived - 14.0).abs() < 1e-12, "seed {seed}: {arrived}");
    }
}

#[test]
fn resolution_and_sampling_do_not_change_the_flow() {
    let run = |resolution, samples_per_step| {
        simulate(&SimulationSpec {
            nodes: 9,
            edges: None,
            steps: 40,
            seed: 3,
            resolution,
            samples_per_step,
        })
    };
    let (coarse, fine) = (run(1, 1), run(3, 2));
    assert_eq!(fine.nodes, 9 + 2 * coarse.edges.len());
    for (coarse, fine) in coarse.values.chunks(9).zip(fine.values.chunks(2 * fine.nodes)) {
        assert_eq!(coarse, &fine[..9]);
    }
}
