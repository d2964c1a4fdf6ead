//! From a decoder's outputs at a few leads to a forecast for each target, at the target's own time.

use std::ops::Range;

use crate::data::{Latest, Scaling};
use crate::ops::{Matrix, Sparse};
use crate::spec::{DecoderKind, Spec};

/// A forecast that is wanted.
#[derive(Clone, Copy)]
pub struct Request {
    pub row: usize,
    /// In steps after the origin.
    pub lead: f64,
}

impl Request {
    /// The step of the horizon that the lead ends or lies in, from 0.
    #[inline]
    pub fn step(&self) -> usize {
        let whole = self.lead as u32;
        whole as usize - usize::from(f64::from(whole) == self.lead)
    }

    /// Whether the lead is a whole number of steps.
    #[inline]
    pub fn is_whole(&self) -> bool {
        f64::from(self.lead as u32) == self.lead
    }

    /// Each run of one row's requests: the row, and their places.
    pub fn by_row(requests: &[Self]) -> impl Iterator<Item = (usize, Range<usize>)> {
        requests.chunk_by(|a, b| a.row == b.row).scan(0, |end, run| {
            *end += run.len();
            Some((run[0].row, *end - run.len()..*end))
        })
    }
}

pub struct Readout {
    /// The leads to ask the decoder for.
    pub leads: Vec<f64>,
    /// Per request, the scaled value that the network's share is added to.
    pub bases: Vec<f64>,
    pub picker: Sparse,
}

impl Readout {
    /// The leads that serve any request within the horizon, however many different ones there are.
    ///
    /// Between steps, `conv` is read off a straight line. A continuous decoder is read off the cubic
    /// through thirds of a step, which is exactly the dense output of one fixed step.
    pub fn covering(spec: &Spec, requests: &[Request]) -> Vec<f64> {
        if spec.model.decoder == DecoderKind::Conv || requests.iter().all(Request::is_whole) {
            (1..=spec.horizon).map(|lead| lead as f64).collect()
        } else {
            (0..=3 * spec.horizon).map(|third| third as f64 / 3.0).collect()
        }
    }

    /// `leads` holds every request's lead, or comes from [`Self::covering`]. The requests are padded
    /// to a multiple of `grain`, with forecasts of zero.
    pub fn new(
        spec: &Spec,
        scaling: &Scaling,
        leads: Vec<f64>,
        (requests, grain): (&[Request], usize),
        latest: &[Latest],
    ) -> Self {
        let (rows, discrete) = (latest.len(), spec.model.decoder == DecoderKind::Conv);
        // With a head, the network gives the change from the last reading, in units of a usual change.
        let relative = spec.model.head > 0;
        let unit = if relative { scaling.readings.gain.recip() } else { 1.0 };
        let (mut entries, mut bases) =
            (Vec::with_capacity(requests.len()), Vec::with_capacity(requests.len()));
        let mut offsets = vec![0; requests.len().next_multiple_of(grain) + 1];
        for (request @ &Request { row, lead }, end) in requests.iter().zip(&mut offsets[1..]) {
            let mut add = |save: usize, weight: f64| {
                let place = if discrete { row * leads.len() + save } else { save * rows + row };
                entries.push((place, weight * unit));
            };
            let last = latest[row].value;
            let mut base = if relative { last } else { 0.0 };
            let later = match leads.get(request.step()) {
                Some(&save) if save == lead => request.step(),
                _ => leads.partition_point(|&save| save < lead),
            };
            if leads[later] == lead {
                add(later, 1.0);
            } else if discrete {
                let share = lead.fract();
                add(later, share);
                match later {
                    0 => base = share * base + (1.0 - share) * last,
                    _ => add(later - 1, 1.0 - share),
                }
            } else {
                let first = (later - 1) / 3 * 3;
                for save in first..first + 4 {
                    let others = (first..first + 4).filter(|&other| other != save);
                    add(
                        save,
                        others.map(|o| (lead - leads[o]) / (leads[save] - leads[o])).product(),
                    );
                }
            }
            bases.push(base);
            *end = entries.len();
        }
        offsets[requests.len()..].fill(entries.len());
        let picker = Sparse::from_rows(rows * leads.len(), offsets, entries);
        Self { leads, bases, picker }
    }

    /// Each request's scaled forecasts less its base: [requests, outputs].
    pub fn apply(&self, outputs: &Matrix) -> Matrix {
        self.picker.times(outputs)
    }
}
