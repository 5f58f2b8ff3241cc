// The kernels that go with window.h. Include it after base/simd-inl.h.

#include "metrics/plane.h"
#include "metrics/window.h"

#if defined(LENSREF_METRICS_WINDOW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_METRICS_WINDOW_INL_H
#undef LENSREF_METRICS_WINDOW_INL_H
#else
#define LENSREF_METRICS_WINDOW_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

// Four vectors are filtered at once, to hide the latency of each one's chain of sums.
inline constexpr int kFilterSpan = 4 * kLanes;

// Scratch planes for one tile and the margin around it.
inline Image TileScratch(int planes, int margin, int rows) {
  return Image({RoundUp(kTileWidth + 2 * margin, kFilterSpan), rows, planes}, 0.0f);
}

// Non-negative light at column x, with the border repeated. NaN reads as 0.
HWY_INLINE Vec LoadLight(const PlaneView& plane, int x, int y) {
  const float* row = plane.Row(std::clamp(y, 0, plane.height() - 1));
  const Vec value = LoadClamped(row, x, plane.width());
  return hn::IfThenElseZero(value > hn::Zero(kF), hn::Min(value, Splat(1e18f)));
}

// Filters `count` values, rounded up to kFilterSpan. Taps lie `step` floats apart: 1 along a row,
// and the stride down a column.
HWY_INLINE void Filter(const HalfKernel& kernel, const float* from, ptrdiff_t step, int count,
                       float* HWY_RESTRICT to) {
  const Vec mirror = Splat(kernel.odd ? -1 : 1);
  const int radius = kernel.radius();
  for (int x = 0; x < count; x += kFilterSpan) {
    const float* centre = from + x;
    const Vec middle = Splat(kernel.weights[0]);
    Vec a = middle * Load(centre);
    Vec b = middle * Load(centre + kLanes);
    Vec c = middle * Load(centre + kLanes + kLanes);
    Vec d = middle * Load(centre + kFilterSpan - kLanes);
    for (int i = 1; i <= radius; ++i) {
      const Vec weight = Splat(kernel.weights[i]);
      const auto add = [&](Vec sum, int lane) HWY_ATTR {
        const float* at = centre + lane;
        return hn::MulAdd(weight, hn::MulAdd(mirror, Load(at - i * step), Load(at + i * step)),
                          sum);
      };
      a = add(a, 0);
      b = add(b, kLanes);
      c = add(c, 2 * kLanes);
      d = add(d, 3 * kLanes);
    }
    Store(a, to + x);
    Store(b, to + x + kLanes);
    Store(c, to + x + kLanes + kLanes);
    Store(d, to + x + kFilterSpan - kLanes);
  }
}

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
