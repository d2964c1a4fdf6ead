//! The order in which training sees its windows.

use rand::seq::SliceRandom;

use crate::random::{Purpose, stream};

/// Every origin once per epoch, shuffled anew each time. A batch may run on into the next epoch.
pub fn shuffled(origins: &[usize], seed: u64) -> impl Iterator<Item = usize> {
    (0..).flat_map(move |epoch| {
        let mut order = origins.to_vec();
        order.shuffle(&mut stream(seed, Purpose::Order { epoch }));
        order
    })
}
