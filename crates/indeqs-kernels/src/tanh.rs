//! A vector tanh.

use pulp::Simd;

/// tanh as x·P(x²)/Q(x²), a minimax fit of two cubics on [-7, 7], with a relative error under 3e-6.
/// NaN stays NaN: x86's `min` and `max` return their second operand when one is NaN.
#[inline(always)]
pub fn tanh<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let x = if S::F32_LANES == 1 {
        simd.splat_f32s(simd.reduce_sum_f32s(x).clamp(-7.0, 7.0))
    } else {
        simd.min_f32s(simd.splat_f32s(7.0), simd.max_f32s(simd.splat_f32s(-7.0), x))
    };
    let square = simd.mul_f32s(x, x);
    let p = simd.add_f32s(square, simd.splat_f32s(573.870_85));
    let p = simd.mul_add_e_f32s(p, square, simd.splat_f32s(30_837.459));
    let p = simd.mul_add_e_f32s(p, square, simd.splat_f32s(250_262.39));
    let q = simd.mul_add_e_f32s(simd.splat_f32s(36.033_535), square, simd.splat_f32s(5_293.442));
    let q = simd.mul_add_e_f32s(q, square, simd.splat_f32s(114_256.41));
    let q = simd.mul_add_e_f32s(q, square, simd.splat_f32s(250_262.64));
    simd.div_f32s(simd.mul_f32s(x, p), q)
}
