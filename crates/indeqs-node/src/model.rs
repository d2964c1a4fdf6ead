//! A trained model.

use std::collections::HashMap;

use indeqs_core::model::{Predictions, Predictor};
use indeqs_core::score;
use napi::Env;
use napi::bindgen_prelude::{Float64Array, Object, ObjectFinalize, Uint8Array, Uint32Array};
use napi_derive::napi;

use crate::data::Data;
use crate::device::Device;
use crate::job::{Cancel, Held, Threads, spawn, to_json};

#[napi(custom_finalize)]
pub struct Model {
    held: Held<indeqs_core::model::Model>,
}

#[napi(object, object_to_js = false)]
#[derive(Clone, Copy)]
pub struct Sweep {
    pub from: u32,
    pub to: u32,
    pub threads: u32,
}

impl Sweep {
    fn origins(self) -> std::ops::Range<usize> {
        self.from as usize..self.to as usize
    }
}

#[napi(object, object_from_js = false)]
pub struct Forecast {
    pub values: Float64Array,
    pub solver: String,
}

#[napi(object, object_from_js = false)]
pub struct Hindcast {
    pub origin: Uint32Array,
    pub node: Uint32Array,
    pub time: Float64Array,
    pub actual: Float64Array,
    pub values: Float64Array,
}

#[napi(object, object_from_js = false)]
pub struct Loaded {
    pub model: Model,
    pub notes: HashMap<String, String>,
}

impl Model {
    pub fn hold(env: &Env, model: indeqs_core::model::Model) -> napi::Result<Self> {
        let curves = model.curves.as_ref().map_or(0, |curves| curves.values.len());
        let numbers = model.weights.len() + model.ridge.coefficients.len() + curves;
        Ok(Self { held: Held::new(env, model, numbers * size_of::<f32>())? })
    }
}

#[napi]
impl Model {
    #[napi]
    pub fn describe(&self) -> napi::Result<String> {
        Ok(to_json(&self.held.get()?.describe()))
    }

    #[napi]
    pub fn forecast<'env>(
        &self,
        env: &'env Env,
        data: &Data,
        origin: u32,
        leads: Vec<f64>,
        device: &Device,
        threads: u32,
    ) -> napi::Result<Object<'env>> {
        let (model, data, origin) = (self.held.get()?, data.held.get()?, origin as usize);
        let device = device.opened.clone();
        // Waking a thread costs as much as tens of nodes do.
        let threads = threads.min((model.spec.nodes * model.members()).div_ceil(128) as u32);
        let work = move || {
            let (seasonal, cancel) =
                (model.seasonal(&data, origin..origin + 1), Default::default());
            Predictor::new(&model, &data, seasonal.as_ref(), (&device, &cancel))
                .forecast(origin, &leads)
        };
        spawn(env, Threads::Kept(threads), work, |_, Predictions { values, statistics, .. }| {
            Ok(Forecast { values: values.into(), solver: to_json(&statistics) })
        })
    }

    #[napi]
    pub fn evaluate<'env>(
        &self,
        env: &'env Env,
        data: &Data,
        sweep: Sweep,
        period: f64,
        device: &Device,
        cancel: &Cancel,
    ) -> napi::Result<Object<'env>> {
        let (model, data, cancel) = (self.held.get()?, data.held.get()?, cancel.flag.clone());
        let device = device.opened.clone();
        let work = move || {
            Ok(to_json(&score::evaluate(
                &model,
                &data,
                sweep.origins(),
                period,
                (&device, &cancel),
            )?))
        };
        spawn(env, Threads::Kept(sweep.threads), work, |_, json| Ok(json))
    }

    #[napi]
    pub fn hindcast<'env>(
        &self,
        env: &'env Env,
        data: &Data,
        sweep: Sweep,
        device: &Device,
        cancel: &Cancel,
    ) -> napi::Result<Object<'env>> {
        let (model, data, cancel) = (self.held.get()?, data.held.get()?, cancel.flag.clone());
        let device = device.opened.clone();
        let work = move || score::hindcast(&model, &data, sweep.origins(), (&device, &cancel));
        spawn(env, Threads::Kept(sweep.threads), work, |_, found| {
            Ok(Hindcast {
                origin: found.origin.into(),
                node: found.node.into(),
                time: found.time.into(),
                actual: found.actual.into(),
                values: found.values.into(),
            })
        })
    }

    #[napi]
    pub fn learned_edges<'env>(&self, env: &'env Env, most: u32) -> napi::Result<Object<'env>> {
        let model = self.held.get()?;
        let work = move || Ok(to_json(&model.learned_edges(most as usize)?));
        spawn(env, Threads::Fresh(1), work, |_, json| Ok(json))
    }

    #[napi]
    pub fn save<'env>(
        &self,
        env: &'env Env,
        notes: HashMap<String, String>,
    ) -> napi::Result<Object<'env>> {
        let model = self.held.get()?;
        spawn(
            env,
            Threads::Fresh(1),
            move || Ok(model.to_bytes(notes)),
            |_, bytes| Ok(Uint8Array::new(bytes)),
        )
    }

    #[napi]
    pub fn close(&mut self, env: &Env) -> napi::Result<()> {
        self.held.release(env)
    }
}

impl ObjectFinalize for Model {
    fn finalize(mut self, env: Env) -> napi::Result<()> {
        self.close(&env)
    }
}

#[napi]
pub fn load<'env>(env: &'env Env, bytes: &[u8]) -> napi::Result<Object<'env>> {
    let bytes = bytes.to_vec();
    let work = move || indeqs_core::model::Model::from_bytes(&bytes);
    spawn(env, Threads::Fresh(1), work, |env, (model, notes)| {
        Ok(Loaded { model: Model::hold(&env, model)?, notes })
    })
}
