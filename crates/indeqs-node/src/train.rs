//! A training run.

use napi::Env;
use napi::bindgen_prelude::{Function, Object};
use napi::threadsafe_function::ThreadsafeFunctionCallMode::NonBlocking;
use napi_derive::napi;

use crate::data::Data;
use crate::job::{Cancel, Threads, from_json, spawn, to_json};
use crate::model::Model;

#[napi(object, object_from_js = false)]
pub struct Trained {
    pub model: Model,
    pub report: String,
}

#[napi]
pub fn train<'env>(
    env: &'env Env,
    data: &Data,
    spec: String,
    training: String,
    threads: u32,
    cancel: &Cancel,
    on_progress: Function<String, ()>,
) -> napi::Result<Object<'env>> {
    let (data, cancel) = (data.held.get()?, cancel.flag.clone());
    let listener = on_progress.build_threadsafe_function().build()?;
    let work = move || {
        indeqs_core::train::train(
            from_json(&spec)?,
            &data,
            &from_json(&training)?,
            &cancel,
            |progress| {
                // Nobody is left to train for once the worker or process that asked is closing.
                if listener.call(to_json(&progress), NonBlocking) == napi::Status::Closing {
                    cancel.raise();
                }
            },
        )
    };
    spawn(env, Threads::Fresh(threads), work, |env, (model, report)| {
        Ok(Trained { model: Model::hold(&env, model)?, report: to_json(&report) })
    })
}
