//! Control paths.

use indeqs_core::path::Spline;
use napi_derive::napi;

use crate::job::{from_json, guarded, to_json};

#[napi]
pub struct Path {
    channels: Vec<Spline>,
}

#[napi]
impl Path {
    #[napi(constructor)]
    pub fn new(kind: String, times: &[f64], values: &[f64]) -> napi::Result<Self> {
        guarded(|| {
            let (blank, count) =
                (Spline::new(from_json(&to_json(&kind))?, times), values.len() / times.len());
            let fit = |channel: usize| {
                let mut spline = blank.clone();
                spline.fit(&values[channel..].iter().step_by(count).copied().collect::<Vec<_>>());
                spline
            };
            Ok(Self { channels: (0..count).map(fit).collect() })
        })
    }

    #[napi]
    pub fn value(&self, time: f64) -> napi::Result<Vec<f64>> {
        guarded(|| Ok(self.channels.iter().map(|spline| spline.at(time).0).collect()))
    }

    #[napi]
    pub fn derivative(&self, time: f64) -> napi::Result<Vec<f64>> {
        guarded(|| Ok(self.channels.iter().map(|spline| spline.at(time).1).collect()))
    }
}
