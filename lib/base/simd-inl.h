// Highway's vectors and the helpers that kernels share.
//
// Including this header compiles the including file once more for each instruction set. So a kernel
// file has three parts: types, inside `#ifndef LENSREF_PER_TARGET`; then this header and the
// kernels, in namespace HWY_NAMESPACE; then the rest, inside `#if HWY_ONCE`.

#define LENSREF_PER_TARGET
#include <hwy/foreach_target.h>  // Must precede highway.h.
// clang-format off
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
// clang-format on

#include <algorithm>
#include <cstdint>

#if defined(LENSREF_BASE_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_BASE_SIMD_INL_H
#undef LENSREF_BASE_SIMD_INL_H
#else
#define LENSREF_BASE_SIMD_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kF;
inline constexpr hn::ScalableTag<int32_t> kI;
inline constexpr hn::ScalableTag<uint32_t> kU;
using Vec = hn::Vec<hn::ScalableTag<float>>;
using IntVec = hn::Vec<hn::ScalableTag<int32_t>>;
using UintVec = hn::Vec<hn::ScalableTag<uint32_t>>;
using Mask = hn::Mask<hn::ScalableTag<float>>;
inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(kF));

HWY_INLINE Vec Splat(float value) { return hn::Set(kF, value); }
HWY_INLINE IntVec SplatInt(int value) { return hn::Set(kI, value); }
HWY_INLINE Vec Load(const float* from) { return hn::LoadU(kF, from); }
HWY_INLINE void Store(Vec value, float* to) { hn::StoreU(value, kF, to); }
HWY_INLINE Vec Gather(const float* base, IntVec index) { return hn::GatherIndex(kF, base, index); }
HWY_INLINE Vec ToFloat(IntVec value) { return hn::ConvertTo(kF, value); }
HWY_INLINE IntVec FloorToInt(Vec value) { return hn::ConvertTo(kI, hn::Floor(value)); }
HWY_INLINE bool Any(Mask mask) { return !hn::AllFalse(kF, mask); }
HWY_INLINE bool All(Mask mask) { return hn::AllTrue(kF, mask); }
HWY_INLINE float MaxLane(Vec value) { return hn::GetLane(hn::MaxOfLanes(kF, value)); }
HWY_INLINE float MinLane(Vec value) { return hn::GetLane(hn::MinOfLanes(kF, value)); }

// x, x + 1, x + 2, ...
HWY_INLINE IntVec Columns(int x) {
  alignas(64) static constexpr int32_t kSteps[16] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                     8, 9, 10, 11, 12, 13, 14, 15};
  return hn::Load(kI, kSteps) + SplatInt(x);
}
HWY_INLINE Vec PixelCentres(int x) { return ToFloat(Columns(x)) + Splat(0.5f); }

// The lanes of a vector at column x that lie inside a row. A reduction must mask out the padding.
HWY_INLINE Mask Inside(int x, int width) {
  return hn::RebindMask(kF, Columns(x) < SplatInt(width));
}

HWY_INLINE IntVec ClampIndex(IntVec index, int size) {
  return hn::Min(hn::Max(index, hn::Zero(kI)), SplatInt(size - 1));
}

// row[x], row[x + 1], ..., repeating the first and last pixel outside the row.
HWY_INLINE Vec LoadClamped(const float* row, int x, int width) {
  if (HWY_LIKELY(x >= 0 && x + kLanes <= width)) return Load(row + x);
  return Gather(row, ClampIndex(Columns(x), width));
}

HWY_INLINE Vec Saturate(Vec value) { return hn::Min(hn::Max(value, hn::Zero(kF)), Splat(1)); }
HWY_INLINE Vec Lerp(Vec from, Vec to, Vec share) { return hn::MulAdd(to - from, share, from); }
HWY_INLINE Vec Length(Vec x, Vec y) { return hn::Sqrt(hn::MulAdd(x, x, y * y)); }

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
