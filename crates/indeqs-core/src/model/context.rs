//! What a row knows that is not a reading: its node, and the calendar at its origin.

use crate::data::{Inputs, Widths};
use crate::layer::{Layout, Linear, Slot, Table};
use crate::ops::{Activation, Matrix, Sparse};
use crate::spec::Spec;

pub struct Context {
    embedding: Option<Slot>,
    calendar: Option<Linear>,
    pub width: usize,
}

impl Context {
    pub fn new(layout: &mut Layout, spec: &Spec, widths: &Widths) -> Self {
        let (size, hidden) = (spec.model.context, spec.model.context.max(spec.model.hidden));
        let embedding =
            (size > 0).then(|| layout.parameter("context.nodes".into(), [spec.nodes, size], 0.3));
        let calendar = (widths.calendar > 0).then(|| {
            Linear::new(layout, "context.calendar", [widths.calendar, hidden], Activation::Identity)
        });
        Self {
            embedding,
            calendar,
            width: size
                + spec.attributes.len()
                + calendar.map_or(0, |_| hidden)
                + if crate::x("X_BI", 0.0) > 0.0 { size } else { 0 },
        }
    }

    /// Parts that make [rows, width] side by side.
    pub fn apply(&self, table: &Table, inputs: &Inputs) -> Vec<Matrix> {
        let (rows, windows) = (inputs.start.dims()[0], inputs.windows);
        let of_node =
            |part| Sparse::picking([rows, rows / windows], |row| row / windows).times(part);
        let of_window = |part| Sparse::picking([rows, windows], |row| row % windows).times(&part);
        let nodes =
            self.embedding.map(|slot| table.matrix(slot)).into_iter().chain(&inputs.attributes);
        let calendar = self.calendar.map(|layer| layer.apply(table, &inputs.calendar));
        let mut parts: Vec<Matrix> = nodes.map(of_node).chain(calendar.map(of_window)).collect();
        if crate::x("X_BI", 0.0) > 0.0 {
            let p = crate::ops::multiply(&parts[0], &parts[1]);
            parts.push(crate::ops::combine(&[(&p, [crate::x("X_BI", 0.0)])]));
        }
        parts
    }
}
