//! Each routine, on every instruction set of this processor, against plain loops in `f64`.

use indeqs_kernels::{Activation, Contraction, Cpu, Dense, Sparse, transpose};

/// Rows, depth and columns: ragged tiles, whole ones, and more rows than one thread takes.
const SIZES: [[usize; 3]; 8] = [
    [1, 1, 1],
    [7, 3, 5],
    [13, 24, 17],
    [97, 9, 32],
    [30, 50, 50],
    [8, 5, 64],
    [6, 7, 100],
    [2100, 2, 3],
];

/// Values between -1 and 1 that do not repeat.
fn values(count: usize, seed: usize) -> Vec<f32> {
    (0..count).map(|i| ((i * i + 31 * seed) as f64 * 0.618).sin() as f32).collect()
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f64], what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    let size = expected.iter().fold(1.0, |size: f64, value| size.max(value.abs()));
    for (&found, expected) in found.iter().zip(expected) {
        assert!((f64::from(found) - expected).abs() < 2e-5 * size, "{what}: {found}, {expected}");
    }
}

fn each_case(check: impl Fn(Cpu, [usize; 3], &str)) {
    for cpu in Cpu::all() {
        SIZES.into_iter().for_each(|sizes| check(cpu, sizes, &format!("{} {sizes:?}", cpu.name())));
    }
}

#[test]
fn contraction_and_its_gradients() {
    each_case(|cpu, [rows, width, columns], what| {
        let channels = 3;
        let (input, weight) = (values(rows * width, 1), values(channels * width * columns, 2));
        let (bias, control) = (values(channels * columns, 3), values(rows * channels, 4));
        let gradient = values(rows * columns, 5);
        let [mut output, mut of_input, mut of_weight, mut of_bias, mut of_control] =
            [&gradient, &input, &weight, &bias, &control].map(|like| vec![0.0; like.len()]);
        for (r, j) in (0..rows).flat_map(|r| (0..channels).map(move |j| (r, j))) {
            for i in 0..columns {
                let cells = (0..width).map(|k| (r * width + k, (j * width + k) * columns + i));
                let sum: f64 =
                    cells.clone().map(|(x, w)| f64::from(input[x]) * f64::from(weight[w])).sum();
                let value = (sum + f64::from(bias[j * columns + i])).tanh();
                let (v, g) = (control[r * channels + j].into(), gradient[r * columns + i].into());
                let (v, g): (f64, f64) = (v, g);
                output[r * columns + i] += value * v;
                of_control[r * channels + j] += value * g;
                let slope = g * v * (1.0 - value * value);
                of_bias[j * columns + i] += slope;
                for (x, w) in cells {
                    of_input[x] += slope * f64::from(weight[w]);
                    of_weight[w] += slope * f64::from(input[x]);
                }
            }
        }
        let job =
            Contraction { input: &input, weight: &weight, bias: &bias, control: &control, rows };
        assert_close(&cpu.contract(job), &output, what);
        let found = cpu.contract_backward(
            job,
            &transpose(&weight, &[width], columns),
            &gradient,
            (true, Default::default()),
        );
        assert_close(&found.input, &of_input, what);
        assert_close(&found.weight, &of_weight, what);
        assert_close(&found.bias, &of_bias, what);
        assert_close(&found.control.unwrap(), &of_control, what);
    });
}

#[test]
fn dense_layer_and_its_gradients() {
    each_case(|cpu, [rows, width, columns], what| {
        let (input, weight) = (values(rows * width, 1), values(width * columns, 2));
        let (bias, gradient) = (values(columns, 3), values(rows * columns, 4));
        let [mut output, mut of_input, mut of_weight, mut of_bias] =
            [&gradient, &input, &weight, &bias].map(|like| vec![0.0; like.len()]);
        for (r, i) in (0..rows).flat_map(|r| (0..columns).map(move |i| (r, i))) {
            let cells = (0..width).map(|k| (r * width + k, k * columns + i));
            let sum: f64 =
                cells.clone().map(|(x, w)| f64::from(input[x]) * f64::from(weight[w])).sum();
            let value = (sum + f64::from(bias[i])).tanh();
            let slope = f64::from(gradient[r * columns + i]) * (1.0 - value * value);
            output[r * columns + i] = value;
            of_bias[i] += slope;
            for (x, w) in cells {
                of_input[x] += slope * f64::from(weight[w]);
                of_weight[w] += slope * f64::from(input[x]);
            }
        }
        let layer = Dense {
            inputs: &[&input],
            weight: &weight,
            bias: Some(&bias),
            addend: None,
            activation: Activation::Tanh,
            rows,
            columns,
            groups: 1,
        };
        let activated = cpu.dense(layer);
        assert_close(&activated, &output, what);
        let transposed = transpose(&weight, &[width], columns);
        let found = cpu.dense_backward(
            layer,
            &transposed,
            &activated,
            &gradient,
            (&[true], Default::default()),
        );
        assert_close(found.inputs[0].as_ref().unwrap(), &of_input, what);
        assert_close(&found.weight, &of_weight, what);
        assert_close(&found.bias, &of_bias, what);
    });
}

#[test]
fn sparse_product_with_empty_rows() {
    each_case(|cpu, [rows, _, width], what| {
        let (input, mut offsets, mut entries) = (values(rows * width, 1), vec![0], vec![]);
        let mut expected = vec![0.0; rows * width];
        for row in 0..rows {
            for (column, weight) in (0..row % 4).map(|k| (row * k % rows, 0.5 + k as f64)) {
                entries.push((column, weight));
                for i in 0..width {
                    expected[row * width + i] += weight * f64::from(input[column * width + i]);
                }
            }
            offsets.push(entries.len());
        }
        let matrix = Sparse { offsets: &offsets, entries: &entries };
        assert_close(&cpu.sparse_product(matrix, &input, width), &expected, what);
    });
}

#[test]
fn activations_keep_nan_and_tanh_saturates() {
    for cpu in Cpu::all() {
        let apply = |activation| {
            cpu.dense(Dense {
                inputs: &[&[f32::NAN, -1e30, 1e30, 0.0]],
                weight: &[1.0],
                bias: None,
                addend: None,
                activation,
                rows: 4,
                columns: 1,
                groups: 1,
            })
        };
        let (tanh, relu) = (apply(Activation::Tanh), apply(Activation::Relu));
        assert!(tanh[0].is_nan() && relu[0].is_nan(), "{}", cpu.name());
        assert_close(&tanh[1..], &[-1.0, 1.0, 0.0], cpu.name());
        assert_eq!(relu[1..], [0.0, 1e30, 0.0]);
    }
}
