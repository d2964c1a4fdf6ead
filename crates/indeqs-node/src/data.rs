//! The one copy of a dataset into Rust.

use indeqs_core::data::Series;
use napi::Env;
use napi::bindgen_prelude::{Float64Array, ObjectFinalize, Uint32Array};
use napi_derive::napi;

use crate::job::Held;

#[napi(object, object_to_js = false)]
pub struct SeriesInput {
    pub times: Float64Array,
    pub starts: Uint32Array,
    pub offsets: Uint32Array,
    pub values: Float64Array,
    pub issued: Option<Float64Array>,
}

impl SeriesInput {
    fn copy(&self) -> Series {
        Series {
            times: self.times.to_vec(),
            starts: self.starts.to_vec(),
            offsets: self.offsets.to_vec(),
            values: self.values.to_vec(),
            issued: self.issued.as_ref().map(|issued| issued.to_vec()),
        }
    }
}

#[napi(object, object_to_js = false)]
pub struct DataInput {
    pub steps: u32,
    pub readings: SeriesInput,
    pub past: Vec<SeriesInput>,
    pub future: Vec<SeriesInput>,
    pub clock: Float64Array,
}

#[napi(custom_finalize)]
pub struct Data {
    pub(crate) held: Held<indeqs_core::data::Data>,
}

#[napi]
impl Data {
    #[napi(constructor)]
    pub fn new(env: &Env, input: DataInput) -> napi::Result<Self> {
        let all = input.past.iter().chain(&input.future).chain([&input.readings]);
        let numbers: usize = all.map(|series| series.times.len() + series.values.len()).sum();
        let data = indeqs_core::data::Data {
            steps: input.steps as usize,
            readings: input.readings.copy(),
            past: input.past.iter().map(SeriesInput::copy).collect(),
            future: input.future.iter().map(SeriesInput::copy).collect(),
            clock: input.clock.to_vec(),
        };
        Ok(Self { held: Held::new(env, data, numbers * size_of::<f64>())? })
    }

    #[napi]
    pub fn close(&mut self, env: &Env) -> napi::Result<()> {
        self.held.release(env)
    }
}

impl ObjectFinalize for Data {
    fn finalize(mut self, env: Env) -> napi::Result<()> {
        self.close(&env)
    }
}
