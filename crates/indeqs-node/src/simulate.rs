//! The advection simulator.

use indeqs_core::advection;
use napi::Env;
use napi::bindgen_prelude::{Float64Array, Object, Uint32Array};
use napi_derive::napi;

use crate::job::{Threads, from_json, spawn};

#[napi(object, object_from_js = false)]
pub struct Simulation {
    pub nodes: u32,
    pub from: Uint32Array,
    pub to: Uint32Array,
    pub weight: Float64Array,
    pub values: Float64Array,
}

#[napi]
pub fn simulate(env: &Env, spec: String) -> napi::Result<Object<'_>> {
    let work = move || Ok(advection::simulate(&from_json(&spec)?));
    spawn(env, Threads::Fresh(1), work, |_, advection::Simulation { nodes, edges, values }| {
        Ok(Simulation {
            nodes: nodes as u32,
            from: Uint32Array::new(edges.iter().map(|edge| edge.0 as u32).collect()),
            to: Uint32Array::new(edges.iter().map(|edge| edge.1 as u32).collect()),
            weight: Float64Array::new(edges.iter().map(|edge| edge.2).collect()),
            values: values.into(),
        })
    })
}
