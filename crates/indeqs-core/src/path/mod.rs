//! Control paths through the readings of one window.

mod control;
mod spline;

pub use control::{Control, ControlBuilder};
pub use spline::{Spline, fill_linearly};
