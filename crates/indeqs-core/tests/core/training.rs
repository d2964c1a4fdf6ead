//! Training runs, and the file that holds their result.

use indeqs_core::Error;
use indeqs_core::advection::{SimulationSpec, simulate};
use indeqs_core::job::{Cancel, threads};
use indeqs_core::model::{FORMAT_VERSION, Model};
use indeqs_core::train::{Report, train};
use rand::RngExt;
use serde_json::{Value, json};

use crate::support::{data, gated, random, spec, training};

fn run(updates: u64, thread_count: usize) -> (Model, Report) {
    run_with(json!({ "train": [[0, 300]], "updates": updates }), thread_count)
}

fn run_with(settings: Value, thread_count: usize) -> (Model, Report) {
    let simulation = SimulationSpec {
        nodes: 8,
        edges: None,
        steps: 400,
        seed: 1,
        resolution: 1,
        samples_per_step: 1,
    };
    let (simulation, mut spec) = (simulate(&simulation), spec(gated()));
    (spec.nodes, spec.edges, spec.quantiles) = (8, simulation.edges, vec![0.1, 0.9]);
    spec.model.head = 16;
    let mut training = training(settings);
    training.validation = vec![(300, 400)];
    (training.dropout, training.averaging, training.blanking) = (0.1, 0.1, 0.1);
    training.balance = true;
    let data = data(&simulation.values, 8);
    let job = || train(spec, &data, &training, &Cancel::default(), |_| {});
    threads(thread_count).unwrap().install(job).unwrap()
}

#[test]
fn training_lowers_the_validation_error() {
    let [short, long] = [1, 300].map(|updates| run(updates, 2).1.validation_mae.unwrap());
    assert!(long < 0.7 * short, "{short} to {long}");
}

#[test]
fn weights_do_not_depend_on_the_number_of_threads() {
    assert_eq!(run(10, 1).0.weights, run(10, 3).0.weights);
}

/// So few windows are soon overfitted.
fn overfitting_run(members: usize) -> (Model, Report) {
    run_with(json!({ "train": [[0, 40]], "updates": 8000, "patience": 3, "members": members }), 2)
}

#[test]
fn what_an_early_stop_leaves_goes_into_a_better_ensemble() {
    let [(one, alone), (several, together)] = [1, 4].map(overfitting_run);
    assert_eq!((one.members(), several.members()), (1, 4));
    assert!(alone.updates < together.updates && together.updates < 8000);
    assert!(together.validation_mae < alone.validation_mae);
    assert_eq!(several.weights[..one.weights.len()], one.weights);
}

#[test]
fn a_file_gives_back_its_model_and_notes() {
    let model = overfitting_run(3).0;
    let bytes = model.to_bytes([("note".into(), "kept".into())].into());
    let (loaded, notes) = Model::from_bytes(&bytes).unwrap();
    assert_eq!(notes, [("note".into(), "kept".into())].into());
    assert_eq!((&loaded.weights, &loaded.calibration), (&model.weights, &model.calibration));
    assert_eq!(loaded.ridge.coefficients, model.ridge.coefficients);
    assert_eq!(json!(loaded.describe()), json!(model.describe()));
}

#[test]
fn a_cut_or_newer_file_is_refused() {
    let (mut bytes, mut random) = (run(1, 1).0.to_bytes(Default::default()), random(0));
    for _ in 0..50 {
        let cut = &bytes[..random.random_range(0..bytes.len())];
        assert!(matches!(Model::from_bytes(cut), Err(Error::ModelFileInvalid { .. })));
    }
    let key = br#""formatVersion":""#;
    let digit = bytes.windows(key.len()).position(|found| found == key).unwrap() + key.len();
    bytes[digit] = b'9';
    let newer = Error::ModelFileTooNew { found: 9, newest: FORMAT_VERSION };
    assert_eq!(Model::from_bytes(&bytes).err(), Some(newer));
}
