//! Operators that bring other nodes' values to a node.

mod known;
mod learned;
mod neighbours;

pub use known::Graph;
pub use learned::{learned_graph, times_dense};
pub use neighbours::Neighbours;
