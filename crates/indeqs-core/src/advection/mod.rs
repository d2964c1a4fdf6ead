//! A simulator of mass that moves along a graph's edges, by ∂y/∂t + v ∂y/∂x = 0.

mod transport;

use rand::RngExt;
use rand::seq::index::sample;
use serde::Deserialize;
pub use transport::{Channel, Probe, Pulse, SUBSTEPS, transport};

use crate::random::{Purpose, Random, stream};
use crate::spec::Edge;

/// The time that mass takes along an edge, in steps: its length over its velocity.
const DELAYS: std::ops::RangeInclusive<usize> = 3..=8;
/// A pulse's standard deviation in steps, its mass, and the steps until a source's next one.
const WIDTHS: std::ops::Range<f64> = 1.0..2.5;
const MASSES: std::ops::Range<f64> = 5.0..15.0;
const GAPS: std::ops::Range<f64> = 2.0..22.0;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SimulationSpec {
    pub nodes: usize,
    pub edges: Option<Vec<Edge>>,
    pub steps: usize,
    pub seed: u64,
    pub resolution: usize,
    pub samples_per_step: usize,
}

pub struct Simulation {
    /// The graph's own nodes, and then the measuring nodes along each edge.
    pub nodes: usize,
    /// An edge's weight is the share of its upstream node's mass that it takes.
    pub edges: Vec<Edge>,
    /// [rows, nodes]
    pub values: Vec<f64>,
}

/// An acyclic graph in which about one node in eight is a source, and each other node has one or two
/// parents among those not far before it.
fn random_edges(nodes: usize, random: &mut Random) -> Vec<Edge> {
    let (mut edges, reach) = (vec![], nodes.isqrt().max(3));
    for node in 1..nodes {
        let parents =
            if node > 1 && random.random_bool(0.125) { 0 } else { random.random_range(1..=2) };
        for back in sample(random, reach.min(node), parents.min(node)) {
            edges.push((node - 1 - back, node, random.random_range(0.5..1.5)));
        }
    }
    edges
}

/// The mass that is under way at the start, and for a source all that enters later.
fn pulses(spec: &SimulationSpec, node: usize, is_source: bool) -> Vec<Pulse> {
    let mut random = stream(spec.seed, Purpose::Pulses { node: node as u64 });
    let (mut all, mut centre) = (vec![], -random.random_range(0.0..*DELAYS.start() as f64));
    // Pulses that peak after the end already show before it.
    while all.is_empty() || is_source && centre < spec.steps as f64 + Pulse::REACH * WIDTHS.end {
        all.push(Pulse {
            node,
            centre,
            width: random.random_range(WIDTHS),
            mass: random.random_range(MASSES),
        });
        centre += random.random_range(GAPS);
    }
    all
}

pub fn simulate(spec: &SimulationSpec) -> Simulation {
    let mut random = stream(spec.seed, Purpose::Network);
    let given = spec.edges.clone().unwrap_or_else(|| random_edges(spec.nodes, &mut random));
    let (mut outflow, mut is_source) = (vec![0.0; spec.nodes], vec![true; spec.nodes]);
    for &(from, to, weight) in &given {
        outflow[from] += weight;
        is_source[to] &= from == to;
    }
    let channel = |&(from, to, weight): &Edge| Channel {
        from,
        to,
        share: if weight == 0.0 { 0.0 } else { weight / outflow[from] },
        delay: random.random_range(DELAYS.start() * SUBSTEPS..=DELAYS.end() * SUBSTEPS),
    };
    let channels: Vec<Channel> = given.iter().map(channel).collect();

    let mut probes: Vec<Probe> =
        (0..spec.nodes).map(|node| Probe { node, share: 1.0, delay: 0 }).collect();
    let mut edges = vec![];
    for &Channel { from, to, share, delay } in &channels {
        let mut upstream = (from, share);
        for cut in 1..spec.resolution {
            edges.push((upstream.0, probes.len(), upstream.1));
            upstream = (probes.len(), 1.0);
            probes.push(Probe { node: from, share, delay: delay * cut / spec.resolution });
        }
        edges.push((upstream.0, to, upstream.1));
    }
    let pulses = (0..spec.nodes).flat_map(|node| pulses(spec, node, is_source[node])).collect();
    let values =
        transport(spec.nodes, &channels, pulses, &probes, (spec.steps, spec.samples_per_step));
    Simulation { nodes: probes.len(), edges, values }
}
