//! The matrix product over register tiles, which every dense routine finishes in its own way.

use std::slice;

use pulp::Simd;

/// Runs `$body` for each index below the constant `$count`, at most 8, with no loop left for the
/// compiler to keep: an array that a loop indexes would leave the registers.
macro_rules! unroll {
    ($index:ident in $count:expr => $body:block) => {
        unroll!($index, $count, $body, 0 1 2 3 4 5 6 7)
    };
    ($index:ident, $count:expr, $body:block, $($value:literal)*) => {
        $(if $value < $count { let $index = $value % $count; $body })*
    };
}
pub(crate) use unroll;

/// One product in a sum of products: `left` [rows, depth] by `right` [depth, columns].
#[derive(Clone, Copy)]
pub struct Term {
    pub left: *const f32,
    /// The strides of `left` along rows and along depth.
    pub strides: [usize; 2],
    pub right: *const f32,
    pub depth: usize,
}

impl Term {
    /// A row-major `left`.
    pub fn plain(left: *const f32, right: *const f32, depth: usize) -> Self {
        Self { left, strides: [depth, 1], right, depth }
    }

    /// The transpose of `left`, which is [depth, rows].
    pub fn transposed(left: *const f32, rows: usize, right: *const f32, depth: usize) -> Self {
        Self { left, strides: [1, rows], right, depth }
    }
}

/// Where a tile of `VECTORS` vectors per row lies in a matrix of `columns` columns. If `RAGGED`,
/// its last vector passes the matrix's edge.
#[derive(Clone, Copy)]
pub struct Place<S, const VECTORS: usize, const RAGGED: bool> {
    pub simd: S,
    pub row: usize,
    column: usize,
    columns: usize,
}

impl<S: Simd, const VECTORS: usize, const RAGGED: bool> Place<S, VECTORS, RAGGED> {
    /// The tile's vector `vector` in row `row` of `matrix`. Lanes past the edge are zero.
    #[inline(always)]
    pub unsafe fn load(self, matrix: *const f32, row: usize, vector: usize) -> S::f32s {
        let column = self.column + vector * S::F32_LANES;
        unsafe {
            let start = matrix.add(row * self.columns + column);
            if RAGGED && vector + 1 == VECTORS {
                self.simd.partial_load_f32s(slice::from_raw_parts(start, self.columns - column))
            } else {
                start.cast::<S::f32s>().read_unaligned()
            }
        }
    }

    #[inline(always)]
    pub unsafe fn store(self, matrix: *mut f32, row: usize, vector: usize, value: S::f32s) {
        let column = self.column + vector * S::F32_LANES;
        unsafe {
            let start = matrix.add(row * self.columns + column);
            if RAGGED && vector + 1 == VECTORS {
                let lanes = slice::from_raw_parts_mut(start, self.columns - column);
                self.simd.partial_store_f32s(lanes, value);
            } else {
                start.cast::<S::f32s>().write_unaligned(value);
            }
        }
    }
}

/// What becomes of each tile of a product while it is still in registers.
pub trait Finish: Copy {
    /// The matrix that the product is added to, and whether it has one row for all rows.
    fn start(self) -> Option<(*const f32, bool)>;

    unsafe fn finish<S: Simd, const ROWS: usize, const VECTORS: usize, const RAGGED: bool>(
        self,
        place: Place<S, VECTORS, RAGGED>,
        tile: [[S::f32s; VECTORS]; ROWS],
    );
}

/// Writes the product to `output`, or adds it to what is there.
#[derive(Clone, Copy)]
pub struct Store {
    pub output: *mut f32,
    pub add: bool,
}

impl Finish for Store {
    #[inline(always)]
    fn start(self) -> Option<(*const f32, bool)> {
        self.add.then_some((self.output, false))
    }

    #[inline(always)]
    unsafe fn finish<S: Simd, const ROWS: usize, const VECTORS: usize, const RAGGED: bool>(
        self,
        place: Place<S, VECTORS, RAGGED>,
        tile: [[S::f32s; VECTORS]; ROWS],
    ) {
        unroll!(r in ROWS => {
            for v in 0..VECTORS {
                unsafe { place.store(self.output, place.row + r, v, tile[r][v]) };
            }
        });
    }
}

/// The sum of `terms`, a [rows, columns] matrix, handed to `finish` tile by tile.
struct Product<'a, F> {
    terms: &'a [Term],
    rows: usize,
    columns: usize,
    finish: F,
}

impl crate::Cpu {
    /// # Safety
    /// The pointers of `terms` and `finish` cover matrices of these sizes.
    #[inline(never)]
    pub(crate) unsafe fn product<F: Finish>(self, terms: &[Term], shape: [usize; 2], finish: F) {
        self.arch.dispatch(Product { terms, rows: shape[0], columns: shape[1], finish });
    }
}

impl<F: Finish> pulp::WithSimd for Product<'_, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let mut row = 0;
        // SAFETY: `Cpu::product` is the only way here.
        unsafe {
            if S::REGISTER_COUNT < 32 {
                self.strips::<S, 6, 2>(simd, &mut row);
            } else if self.columns.is_multiple_of(4 * S::F32_LANES) {
                self.strips::<S, 6, 4>(simd, &mut row);
                self.strips::<S, 2, 4>(simd, &mut row);
                self.strips::<S, 1, 4>(simd, &mut row);
            } else {
                self.strips::<S, 8, 2>(simd, &mut row);
            }
            self.strips::<S, 4, 2>(simd, &mut row);
            self.strips::<S, 1, 2>(simd, &mut row);
        }
    }
}

impl<F: Finish> Product<'_, F> {
    /// As many strips of `ROWS` rows as fit from `row` on, in tiles up to `VECTORS` wide.
    #[inline(always)]
    unsafe fn strips<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        next: &mut usize,
    ) {
        let (lanes, columns) = (S::F32_LANES, self.columns);
        while *next + ROWS <= self.rows {
            let (row, mut column) = (*next, 0);
            unsafe {
                while column + VECTORS * lanes <= columns {
                    self.tile::<S, ROWS, VECTORS, false>(Place { simd, row, column, columns });
                    column += VECTORS * lanes;
                }
                match columns - column {
                    left if left == 0 || VECTORS > 2 => {}
                    left if left < lanes => {
                        self.tile::<S, ROWS, 1, true>(Place { simd, row, column, columns })
                    }
                    left if left == lanes => {
                        self.tile::<S, ROWS, 1, false>(Place { simd, row, column, columns })
                    }
                    _ => self.tile::<S, ROWS, 2, true>(Place { simd, row, column, columns }),
                }
            }
            *next += ROWS;
        }
    }

    #[inline(always)]
    unsafe fn tile<S: Simd, const ROWS: usize, const VECTORS: usize, const RAGGED: bool>(
        &self,
        place: Place<S, VECTORS, RAGGED>,
    ) {
        let simd = place.simd;
        let zero = simd.splat_f32s(0.0);
        let mut tile = [[zero; VECTORS]; ROWS];
        unsafe {
            if let Some((start, shared)) = self.finish.start() {
                unroll!(r in ROWS => {
                    for v in 0..VECTORS {
                        tile[r][v] = place.load(start, if shared { 0 } else { place.row + r }, v);
                    }
                });
            }
            for term in self.terms {
                let [row_stride, depth_stride] = term.strides;
                let mut left = term.left.add(place.row * row_stride);
                for k in 0..term.depth {
                    let mut right = [zero; VECTORS];
                    for v in 0..VECTORS {
                        right[v] = place.load(term.right, k, v);
                    }
                    unroll!(r in ROWS => {
                        let value = simd.splat_f32s(*left.add(r * row_stride));
                        for v in 0..VECTORS {
                            tile[r][v] = simd.mul_add_e_f32s(value, right[v], tile[r][v]);
                        }
                    });
                    left = left.wrapping_add(depth_stride);
                }
            }
            self.finish.finish(place, tile);
        }
    }
}
