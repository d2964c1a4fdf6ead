//! Exact transport along characteristics.
//!
//! A node's flux is the sum of its upstream nodes' fluxes, each delayed and scaled. With delays that
//! are whole sub-steps, that recursion has no error, takes linear time and allows cycles.

use std::f64::consts::SQRT_2;

/// Sub-steps per step.
pub const SUBSTEPS: usize = 8;

/// An edge that takes a share of what passes `from`, and delivers it `delay` sub-steps later.
pub struct Channel {
    pub from: usize,
    pub to: usize,
    pub share: f64,
    /// At least 1.
    pub delay: usize,
}

/// A measuring point that sees a share of what passed `node`, `delay` sub-steps later.
pub struct Probe {
    pub node: usize,
    pub share: f64,
    pub delay: usize,
}

/// Mass that enters at a node as a Gaussian in time. Times are in steps.
#[derive(Clone, Copy)]
pub struct Pulse {
    pub node: usize,
    pub centre: f64,
    pub width: f64,
    pub mass: f64,
}

impl Pulse {
    /// Beyond this many widths from its centre, a pulse's mass is below rounding.
    pub const REACH: f64 = 8.5;

    fn start(&self) -> f64 {
        self.centre - Self::REACH * self.width
    }

    fn mass_before(&self, time: f64) -> f64 {
        self.mass * libm::erfc((self.centre - time) / (self.width * SQRT_2)) / 2.0
    }
}

/// The mass that passes each probe in the step up to each sampling time: [steps × samples, probes].
/// Row `r` is at time `r / samples`.
pub fn transport(
    nodes: usize,
    channels: &[Channel],
    mut waiting: Vec<Pulse>,
    probes: &[Probe],
    (steps, samples): (usize, usize),
) -> Vec<f64> {
    waiting.sort_by(|a, b| b.start().total_cmp(&a.start()));
    let lead_in = (-waiting.last().map_or(0.0, Pulse::start) * SUBSTEPS as f64).ceil() as isize;
    let longest = channels.iter().map(|c| c.delay).chain(probes.iter().map(|p| p.delay)).max();
    // The latest fluxes, [sub-steps, nodes], in a ring.
    let depth = (longest.unwrap_or(0) + SUBSTEPS).next_power_of_two();
    let mut flux = vec![0.0; depth * nodes];
    let row =
        |substep: isize, back: usize| ((substep - back as isize) as usize & (depth - 1)) * nodes;
    let (mut active, mut values) =
        (Vec::<(Pulse, f64)>::new(), Vec::with_capacity(steps * samples * probes.len()));

    for substep in -lead_in.max(0)..(steps * SUBSTEPS) as isize {
        let (now, time) = (row(substep, 0), substep as f64 / SUBSTEPS as f64);
        flux[now..now + nodes].fill(0.0);
        while let Some(pulse) = waiting.pop_if(|pulse| pulse.start() <= time) {
            active.push((pulse, 0.0));
        }
        active.retain_mut(|(pulse, entered)| {
            let total = pulse.mass_before(time);
            flux[now + pulse.node] += total - std::mem::replace(entered, total);
            time < pulse.centre + Pulse::REACH * pulse.width
        });
        for channel in channels {
            flux[now + channel.to] +=
                channel.share * flux[row(substep, channel.delay) + channel.from];
        }
        if substep >= 0 && (substep as usize).is_multiple_of(SUBSTEPS / samples) {
            values.extend(probes.iter().map(|&Probe { node, share, delay }| {
                share
                    * (0..SUBSTEPS).map(|back| flux[row(substep, delay + back) + node]).sum::<f64>()
            }));
        }
    }
    values
}
