// Quick logarithms and powers of two, right to about 2e-7. They take and give only normal numbers:
// Highway's also handle zero, infinity and subnormals, which doubles their cost.

#include "base/simd-inl.h"

#if defined(LENSREF_BASE_LOGARITHM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_BASE_LOGARITHM_INL_H
#undef LENSREF_BASE_LOGARITHM_INL_H
#else
#define LENSREF_BASE_LOGARITHM_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

// Highest power first.
template <class... Rest>
HWY_INLINE Vec Polynomial(Vec x, float first, Rest... rest) {
  Vec sum = Splat(first);
  ((sum = hn::MulAdd(sum, x, Splat(rest))), ...);
  return sum;
}

HWY_INLINE Vec Log2(Vec x) {
  const IntVec bits = hn::BitCast(kI, x);
  const IntVec exponent = hn::ShiftRight<23>(bits - hn::BitCast(kI, Splat(0.70710678f)));
  const Vec mantissa = hn::BitCast(kF, bits - hn::ShiftLeft<23>(exponent));
  // The series of 2 artanh(t) / ln 2.
  const Vec t = (mantissa - Splat(1)) / (mantissa + Splat(1));
  const Vec series = Polynomial(t * t, 0.41219858f, 0.57707802f, 0.96179669f, 2.88539008f);
  return hn::MulAdd(t, series, ToFloat(exponent));
}

HWY_INLINE Vec Exp2(Vec power) {
  const Vec rounder = Splat(0x1.8p23f);  // Adding it leaves the nearest integer in the low bits.
  const Vec whole = power + rounder;
  const Vec fit = Polynomial(power - (whole - rounder), 1.3276472e-3f, 9.6755413e-3f, 5.5507133e-2f,
                             2.4022120e-1f, 6.9314697e-1f, 1.0000001f);
  return hn::BitCast(kF, hn::BitCast(kI, fit) + hn::ShiftLeft<23>(hn::BitCast(kI, whole)));
}

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
