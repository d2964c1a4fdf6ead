//! Inner mixing: between the layers of `g`.

use crate::graph::{Graph, learned_graph, times_dense};
use crate::layer::{Layout, Linear, Slot, Table};
use crate::ops::Activation::Identity;
use crate::ops::{Matrix, dense};
use crate::spec::{Field, Inner, ModelSpec, Spec};

pub enum InnerMixing {
    /// The gated field needs no layer here.
    Absent,
    PerNode(Linear),
    Graph(Linear),
    /// STG-NCDE's: a learned graph, then a layer of each node's own.
    Adaptive {
        support: Slot,
        layer: Linear,
    },
}

impl InnerMixing {
    pub fn new(layout: &mut Layout, model: &ModelSpec) -> Self {
        let width = model.width;
        let mut mix = |parts: usize| Linear::new(layout, "g.mix", [parts * width, width], Identity);
        match model.inner {
            Inner::None if model.field == Field::Gated => Self::Absent,
            Inner::None => Self::PerNode(mix(1)),
            Inner::Graph => Self::Graph(mix(model.hops + 1)),
            Inner::Adaptive => Self::Adaptive {
                support: layout.derived(),
                layer: Linear {
                    weight: layout.derived(),
                    bias: Some(layout.derived()),
                    activation: Identity,
                },
            },
        }
    }

    /// `u` and the result are [rows, width].
    pub fn apply(&self, table: &Table, graph: &Graph, u: Matrix) -> Matrix {
        match self {
            Self::Absent => u,
            Self::PerNode(layer) => layer.apply(table, [&u]),
            Self::Graph(layer) => layer.apply(table, &graph.powers(&u)),
            Self::Adaptive { support, layer } => {
                layer.apply(table, [&u, &times_dense(table.matrix(*support), &u)])
            }
        }
    }
}

/// The parameters that adaptive mixing's matrices follow from.
pub struct Pools {
    embedding: Slot,
    weights: Slot,
    biases: Slot,
}

impl Pools {
    pub fn new(layout: &mut Layout, spec: &Spec) -> Option<Self> {
        let (size, width) = (spec.model.embedding, spec.model.width);
        // Each node's weights then start with the variance of a plain dense layer's.
        let bound = (3.0 / (size * 2 * width) as f64).sqrt();
        (spec.model.inner == Inner::Adaptive).then(|| Self {
            embedding: layout.parameter("g.embedding".into(), [spec.nodes, size], 1.0),
            weights: layout.parameter("g.weight_pool".into(), [size, 2 * width * width], bound),
            biases: layout.parameter("g.bias_pool".into(), [size, width], bound),
        })
    }

    /// Sets the support [nodes, nodes], weights [nodes × 2 width, width] and biases [nodes, width].
    pub fn derive(&self, table: &mut Table, mixing: &InnerMixing) {
        let InnerMixing::Adaptive { support, layer: Linear { weight, bias: Some(bias), .. } } =
            *mixing
        else {
            return;
        };
        let embedding = table.matrix(self.embedding).clone();
        let [weights, biases] = [self.weights, self.biases]
            .map(|pool| dense(&[&embedding], &table[pool], None, None, Identity));
        let [nodes, width] = biases.dims();
        table.set(support, learned_graph(&embedding, &embedding));
        table.set(weight, weights.reshape([nodes * 2 * width, width]));
        table.set(bias, biases);
    }
}
