//! Layers, and the table of matrices that they read.
//!
//! A layer holds slots, not values. So one network serves every shard and precision, and a
//! backward pass can swap a stretch of the table for fresh leaves.

mod linear;
mod table;

pub use linear::{Controlled, Linear};
pub use table::{Layout, Parameter, Slot, Table};
