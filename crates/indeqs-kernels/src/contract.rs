//! Product, bias, tanh and contraction in one pass, so that no row's matrix reaches memory.

use pulp::Simd;

use crate::blocks::{CACHE_ROWS, Output, THREAD_ROWS, for_blocks, pieces, sum_parts};
use crate::product::{Finish, Place, Store, Term, unroll};
use crate::tanh::tanh;
use crate::{Cpu, Sums};

/// `out[r, i] = Σ_j tanh((input · weight[j] + bias[j])[r, i]) · control[r, j]`
#[derive(Clone, Copy)]
pub struct Contraction<'a> {
    /// [rows, width]
    pub input: &'a [f32],
    /// [channels, width, columns]
    pub weight: &'a [f32],
    /// [channels, columns]
    pub bias: &'a [f32],
    /// [rows, channels]
    pub control: &'a [f32],
    pub rows: usize,
}

pub struct ContractionGradients {
    pub input: Vec<f32>,
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
    /// If it was asked for.
    pub control: Option<Vec<f32>>,
}

impl Contraction<'_> {
    /// Width, channels and columns.
    fn sizes(&self) -> [usize; 3] {
        let (width, channels) = (self.input.len() / self.rows, self.control.len() / self.rows);
        let columns = self.bias.len() / channels;
        assert_eq!(self.input.len(), self.rows * width);
        assert_eq!(self.control.len(), self.rows * channels);
        assert_eq!(self.bias.len(), channels * columns);
        assert_eq!(self.weight.len(), channels * width * columns);
        [width, channels, columns]
    }

    /// The product and the other operands of channel `j`, from row `row` on.
    fn channel(&self, [width, channels, columns]: [usize; 3], row: usize, j: usize) -> Channel {
        let weight = self.weight[j * width * columns..].as_ptr();
        Channel {
            term: Term::plain(self.input[row * width..].as_ptr(), weight, width),
            bias: self.bias[j * columns..].as_ptr(),
            control: self.control[row * channels + j..].as_ptr(),
            channels,
        }
    }
}

#[derive(Clone, Copy)]
struct Channel {
    term: Term,
    bias: *const f32,
    control: *const f32,
    channels: usize,
}

impl Cpu {
    /// [rows, columns]
    pub fn contract(self, job: Contraction) -> Vec<f32> {
        let sizes @ [_, channels, columns] = job.sizes();
        let output = Output::new(job.rows * columns);
        for_blocks(job.rows, THREAD_ROWS, THREAD_ROWS, |_, rows| {
            for piece in pieces(rows, CACHE_ROWS) {
                for j in 0..channels {
                    let channel = job.channel(sizes, piece.start, j);
                    let output = output.at(piece.start * columns);
                    let finish = Contract { channel, output, add: j > 0 };
                    // SAFETY: `sizes` checked the sizes.
                    unsafe { self.product(&[channel.term], [piece.len(), columns], finish) };
                }
            }
        });
        // SAFETY: the blocks cover every row.
        unsafe { output.finish() }
    }

    /// Computes each tile again, where the forward pass could have kept it: that is quicker than
    /// reading it from memory. `transposed` is `transpose` of each channel's weight.
    pub fn contract_backward(
        self,
        job: Contraction,
        transposed: &[f32],
        gradient: &[f32],
        (control_wanted, [weight, bias]): (bool, Sums),
    ) -> ContractionGradients {
        let sizes @ [width, channels, columns] = job.sizes();
        assert_eq!((transposed.len(), gradient.len()), (job.weight.len(), job.rows * columns));
        let blocks = job.rows.div_ceil(THREAD_ROWS);
        let input = Output::new(job.input.len());
        let weight = Output::padded(weight, blocks * job.weight.len());
        let bias = Output::padded(bias, blocks * job.bias.len());
        let control = control_wanted.then(|| Output::padded(vec![], job.control.len()));

        // SAFETY: sizes are checked, and each block writes to its own rows and its own sums.
        for_blocks(job.rows, THREAD_ROWS, THREAD_ROWS, |block, rows| unsafe {
            let scratch = Output::new(CACHE_ROWS * columns);
            let inner = scratch.at(0);
            for piece in pieces(rows, CACHE_ROWS) {
                let (row, count) = (piece.start, piece.len());
                for j in 0..channels {
                    let channel = job.channel(sizes, row, j);
                    let slot = block * channels + j;
                    let finish = Slope {
                        channel,
                        gradient: gradient[row * columns..].as_ptr(),
                        inner,
                        bias: bias.at(slot * columns),
                        control: control.as_ref().map(|control| control.at(row * channels + j)),
                    };
                    self.product(&[channel.term], [count, columns], finish);

                    let right = &transposed[j * width * columns..];
                    let store = Store { output: input.at(row * width), add: j > 0 };
                    self.product(
                        &[Term::plain(inner, right.as_ptr(), columns)],
                        [count, width],
                        store,
                    );

                    let term = Term::transposed(channel.term.left, width, inner, count);
                    let output = weight.at(slot * width * columns);
                    self.product(&[term], [width, columns], Store { output, add: true });
                }
            }
        });
        // SAFETY: the blocks cover every row.
        unsafe {
            ContractionGradients {
                input: input.finish(),
                weight: sum_parts(weight.finish(), job.weight.len()),
                bias: sum_parts(bias.finish(), job.bias.len()),
                control: control.map(|control| control.finish()),
            }
        }
    }
}

/// Adds one channel's share to the output.
#[derive(Clone, Copy)]
struct Contract {
    channel: Channel,
    output: *mut f32,
    add: bool,
}

impl Finish for Contract {
    #[inline(always)]
    fn start(self) -> Option<(*const f32, bool)> {
        Some((self.channel.bias, true))
    }

    #[inline(always)]
    unsafe fn finish<S: Simd, const ROWS: usize, const VECTORS: usize, const RAGGED: bool>(
        self,
        place: Place<S, VECTORS, RAGGED>,
        tile: [[S::f32s; VECTORS]; ROWS],
    ) {
        let (simd, zero) = (place.simd, place.simd.splat_f32s(0.0));
        unroll!(r in ROWS => {
            let row = place.row + r;
            unsafe {
                let control = simd.splat_f32s(*self.channel.control.add(row * self.channel.channels));
                for v in 0..VECTORS {
                    let total = if self.add { place.load(self.output, row, v) } else { zero };
                    let total = simd.mul_add_e_f32s(tanh(simd, tile[r][v]), control, total);
                    place.store(self.output, row, v, total);
                }
            }
        });
    }
}

/// Writes one channel's gradient before the tanh to `inner`, and adds to its bias's and control's.
#[derive(Clone, Copy)]
struct Slope {
    channel: Channel,
    gradient: *const f32,
    inner: *mut f32,
    bias: *mut f32,
    control: Option<*mut f32>,
}

impl Finish for Slope {
    #[inline(always)]
    fn start(self) -> Option<(*const f32, bool)> {
        Some((self.channel.bias, true))
    }

    #[inline(always)]
    unsafe fn finish<S: Simd, const ROWS: usize, const VECTORS: usize, const RAGGED: bool>(
        self,
        place: Place<S, VECTORS, RAGGED>,
        tile: [[S::f32s; VECTORS]; ROWS],
    ) {
        let (simd, zero) = (place.simd, place.simd.splat_f32s(0.0));
        let mut bias = [zero; VECTORS];
        unsafe {
            unroll!(r in ROWS => {
                let row = place.row + r;
                let cell = row * self.channel.channels;
                let (control, mut total) = (simd.splat_f32s(*self.channel.control.add(cell)), zero);
                for v in 0..VECTORS {
                    let (value, gradient) = (tanh(simd, tile[r][v]), place.load(self.gradient, row, v));
                    let product = simd.mul_f32s(gradient, value);
                    total = if v == 0 { product } else { simd.add_f32s(total, product) };
                    let slope = simd.negate_mul_add_e_f32s(product, value, gradient);
                    bias[v] = simd.mul_add_e_f32s(slope, control, bias[v]);
                    place.store(self.inner, row, v, simd.mul_f32s(slope, control));
                }
                if let Some(sums) = self.control {
                    *sums.add(cell) += simd.reduce_sum_f32s(total);
                }
            });
            for v in 0..VECTORS {
                place.store(self.bias, 0, v, simd.add_f32s(place.load(self.bias, 0, v), bias[v]));
            }
        }
    }
}
