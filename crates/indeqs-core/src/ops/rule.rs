//! The one place where backward passes of our own join Burn's autodiff.

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops};
use burn::backend::tensor::FloatTensor;
use burn::backend::{Autodiff, Flex};
use indeqs_kernels::Sums;

use super::{Matrix, Placement};

type Tracked = FloatTensor<Autodiff<Flex>>;

/// From the output's gradient, which inputs want one, and a layer's gradients so far, to those
/// inputs' gradients.
type Pullback = Box<dyn FnOnce(Matrix, &[bool], Sums) -> Vec<Option<Matrix>> + Send>;

struct Rule {
    pullback: Pullback,
    wanted: Vec<bool>,
    layer: [Option<Tracked>; 2],
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("Rule")
    }
}

impl<const N: usize> Backward<Flex, N> for Rule {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let gradient = Matrix::from_primitive::<Flex>(gradients.consume::<Flex>(&ops.node));
        let sums = self.layer.map(|matrix| {
            let sum = matrix.and_then(|matrix| gradients.remove::<Flex>(&matrix));
            sum.map_or(vec![], |sum| sum.into_data().try_into_vec().expect("f32 values"))
        });
        let results = (self.pullback)(gradient, &self.wanted, sums).into_iter().zip(&self.wanted);
        for ((result, _), parent) in results.filter(|(_, wanted)| **wanted).zip(ops.parents) {
            let result = result.expect("a wanted gradient").try_into_primitive::<Flex>();
            let parent = parent.expect("a tracked parent");
            gradients.register::<Flex>(parent.id, result.expect("a plain gradient"));
        }
    }
}

/// Makes `output`, which was computed outside autodiff, a function of `inputs`.
/// `pullback` gives one entry per input, and works on plain matrices.
pub fn attach(
    inputs: &[&Matrix],
    output: Matrix,
    pullback: impl FnOnce(Matrix, &[bool]) -> Vec<Option<Matrix>> + Send + 'static,
) -> Matrix {
    attach_layer(inputs, [None; 2], output, |gradient, wanted, _| pullback(gradient, wanted))
}

/// The same for a layer, whose weight and bias are the inputs at `places`. A solve uses them many
/// times, so `pullback` is handed their gradients so far and gives the new totals.
pub(super) fn attach_layer(
    inputs: &[&Matrix],
    places: [Option<usize>; 2],
    output: Matrix,
    pullback: impl FnOnce(Matrix, &[bool], Sums) -> Vec<Option<Matrix>> + Send + 'static,
) -> Matrix {
    let wanted: Vec<bool> = inputs.iter().map(|input| input.is_tracked()).collect();
    if !wanted.contains(&true) {
        return output;
    }
    let primitive = |place: usize| {
        let primitive = || inputs[place].clone().try_into_primitive::<Autodiff<Flex>>();
        wanted[place].then(|| primitive().expect("autodiff"))
    };
    let tracked: Vec<Tracked> = (0..inputs.len()).filter_map(primitive).collect();
    let layer = places.map(|place| place.and_then(primitive));
    let rule = Rule { pullback: Box::new(pullback), wanted, layer };
    let output = output.try_into_primitive::<Flex>().expect("a plain output");

    // Burn fixes the number of parents at compile time. Spare places repeat the last parent.
    macro_rules! register {
        ($($places:literal)*) => { match tracked.len() {
            $(count if count <= $places => {
                let nodes = std::array::from_fn(|i| tracked[i.min(count - 1)].node());
                let prepared = Backward::<Flex, $places>::prepare::<NoCheckpointing>(rule, nodes);
                prepared.compute_bound().stateless(output)
            })*
            count => panic!("an operation has {count} inputs"),
        }};
    }
    Matrix::from_primitive::<Autodiff<Flex>>(register!(1 2 3 4 8 32 256))
}

/// The same values, as the start of a new autodiff graph.
pub fn leaf(matrix: &Matrix) -> Matrix {
    matrix.clone().without_autodiff().autodiff().require_grad()
}

/// Replaces each matrix by a [`leaf`], and gives those leaves.
pub fn renew(matrices: Vec<&mut Matrix>) -> Vec<Matrix> {
    let replace = |matrix: &mut Matrix| {
        *matrix = leaf(matrix);
        matrix.clone()
    };
    matrices.into_iter().map(replace).collect()
}

/// The gradients of `leaves`, given each output with its own gradient. Consumes the graph, and frees
/// those of its branches that nothing refers to any more.
pub fn pull_back(outputs: Vec<(Matrix, Matrix)>, leaves: &[Matrix]) -> Vec<Matrix> {
    let placement = Placement::of(&leaves[0]);
    let (outputs, seeds): (Vec<_>, Vec<_>) = outputs.into_iter().unzip();
    let outputs: Vec<_> = outputs.iter().collect();
    let root =
        attach(&outputs, placement.zeros([1, 1]), |_, _| seeds.into_iter().map(Some).collect());
    let mut gradients = root.is_tracked().then(|| root.backward());
    let gradient = |leaf: &Matrix| {
        let found = gradients.as_mut().and_then(|gradients| leaf.grad_remove(gradients));
        found.unwrap_or_else(|| placement.zeros(leaf.dims()))
    };
    leaves.iter().map(gradient).collect()
}
