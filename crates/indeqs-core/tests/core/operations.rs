//! Each fused operation's SIMD path against its portable definition, values and gradients.

use indeqs_core::ops::{
    Activation, Matrix, Placement, Sparse, combine, dense, leaf, multiply, pull_back, read,
    tanh_contract,
};
use rand::RngExt;

use crate::support::{random, relative_error, uniform};

/// Runs `operation` on random matrices whose shapes follow from random sizes.
fn conforms<const N: usize>(
    shapes: impl Fn([usize; 4]) -> [[usize; 2]; N],
    operation: impl Fn(&[Matrix; N]) -> Matrix,
) {
    for seed in 0..25 {
        let [exact, fused] = [Placement::exact(), Placement::cpu()].map(|placement| {
            let mut random = random(seed);
            let sizes = [40, 70, 70, 5].map(|most| random.random_range(1..most));
            let mut matrix = |[rows, columns]: [usize; 2]| {
                placement.matrix(&uniform(&mut random, rows * columns), columns)
            };
            let leaves = shapes(sizes).map(|shape| leaf(&matrix(shape)));
            let output = operation(&leaves);
            let seeded = (output.clone(), matrix(output.dims()));
            let results = pull_back(vec![seeded], &leaves).into_iter().chain([output]);
            results.map(read::<f64>).collect::<Vec<_>>()
        });
        for (part, (fused, exact)) in fused.iter().zip(exact).enumerate() {
            let error = relative_error(fused, &exact);
            assert!(error < 1e-4, "seed {seed}, part {part}: {error}");
        }
    }
}

#[test]
fn contraction() {
    conforms(
        |[rows, width, columns, channels]| {
            [[rows, width], [channels * width, columns], [channels, columns], [rows, channels]]
        },
        |[input, weight, bias, control]| {
            tanh_contract(input, &weight.clone().into(), bias, control)
        },
    );
}

#[test]
fn dense_layers_with_groups_and_several_inputs() {
    for activation in [Activation::Identity, Activation::Relu, Activation::Tanh] {
        conforms(
            |[each, width, columns, groups]| {
                let rows = each * groups;
                [
                    [rows, width],
                    [rows, 3],
                    [groups * (width + 3), columns],
                    [groups, columns],
                    [rows, columns],
                ]
            },
            |[first, second, weight, bias, addend]| {
                dense(
                    &[first, second],
                    &weight.clone().into(),
                    Some(bias),
                    Some(addend),
                    activation,
                )
            },
        );
    }
}

#[test]
fn sparse_product() {
    let matrix = Sparse::new([3, 4], [(2, 0, 0.5), (0, 3, -1.0), (2, 3, 2.0)].into_iter());
    conforms(|[windows, columns, ..]| [[4 * windows, columns]], |[input]| matrix.times(input));
}

#[test]
fn combination_and_gate() {
    conforms(
        |[nodes, columns, ..]| [[2 * nodes, columns]; 3],
        |[a, b, c]| {
            combine(&[(&multiply(a, b), vec![0.5, -2.0]), (c, vec![3.0]), (a, vec![0.0, 1.0])])
        },
    );
}
