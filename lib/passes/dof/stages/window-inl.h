// Reading and reducing images without gathers. Neighbouring lanes want neighbouring columns, so one
// load and a shuffle serve them, at the border and across resolutions too. window.hlsli is the HLSL
// side.

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/parallel.h"
#include "base/simd-inl.h"
#include "image/image.h"

#if defined(LENSREF_DOF_WINDOW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_DOF_WINDOW_INL_H
#undef LENSREF_DOF_WINDOW_INL_H
#else
#define LENSREF_DOF_WINDOW_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

// A rising run of columns that spans at most one vector, clamped to the row.
class ColumnRun {
 public:
  HWY_INLINE ColumnRun(IntVec columns, int width)
      : first_(hn::GetLane(ClampIndex(columns, width))),
        order_(hn::IndicesFromVec(kF, ClampIndex(columns, width) - SplatInt(first_))) {}

  HWY_INLINE Vec Read(const float* row) const { return Arrange(Load(row + first_)); }
  HWY_INLINE Vec Read(const float* top, const float* bottom, Vec share) const {
    return Arrange(Lerp(Load(top + first_), Load(bottom + first_), share));
  }

 private:
  HWY_INLINE Vec Arrange(Vec loaded) const { return hn::TableLookupLanes(loaded, order_); }

  int first_;
  decltype(hn::IndicesFromVec(kF, IntVec())) order_;
};

// The vector of pixels at (x, y) of any image of one size, clamped at the border.
class ClampedPixels {
 public:
  HWY_INLINE ClampedPixels(const Image& image, int x, int y)
      : columns_(Columns(x), image.width()),
        row_(static_cast<ptrdiff_t>(std::clamp(y, 0, image.height() - 1)) * image.stride()) {}

  HWY_INLINE Vec Read(const float* plane) const { return columns_.Read(plane + row_); }

 private:
  ColumnRun columns_;
  ptrdiff_t row_;
};

// The same where the vector is known to lie inside the image.
class InnerPixels {
 public:
  HWY_INLINE InnerPixels(const Image& image, int x, int y)
      : offset_(static_cast<ptrdiff_t>(y) * image.stride() + x) {}

  HWY_INLINE Vec Read(const float* plane) const { return Load(plane + offset_); }

 private:
  ptrdiff_t offset_;
};

HWY_INLINE bool IsInner(const Image& image, int x, int y, int reach) {
  return x >= reach && x + kLanes + reach <= image.width() && y >= reach &&
         y + reach < image.height();
}

// Bilinear taps into images that are `factor` times smaller, for the vector of pixels at (x, y).
class Magnifier {
 public:
  HWY_INLINE Magnifier(const Image& small, int factor, int x, int y)
      : Magnifier(small, PixelCentres(x) * Splat(1 / static_cast<float>(factor)) - Splat(0.5f),
                  (static_cast<float>(y) + 0.5f) / static_cast<float>(factor) - 0.5f) {}

  HWY_INLINE Vec Read(const Image& small, int plane) const {
    const float* const top = small.Row(plane, top_);
    const float* const bottom = small.Row(plane, bottom_);
    return Lerp(left_.Read(top, bottom, share_y_), right_.Read(top, bottom, share_y_), share_x_);
  }

 private:
  // (u, v) is in texels from the first texel's centre, and at least -0.5.
  HWY_INLINE Magnifier(const Image& small, Vec u, float v)
      : share_x_(u - hn::Floor(u)),
        share_y_(Splat(v - std::floor(v))),
        left_(FloorToInt(u), small.width()),
        right_(FloorToInt(u) + SplatInt(1), small.width()),
        top_(std::min(static_cast<int>(v), small.height() - 1)),
        bottom_(std::min(static_cast<int>(v + 1), small.height() - 1)) {}

  Vec share_x_, share_y_;
  ColumnRun left_, right_;
  int top_, bottom_;
};

// Calls `work(x, y)` for each vector of the rows, in blocks narrow enough that the rows which a
// tall kernel reads stay in cache.
template <class Work>
HWY_INLINE void ForEachVectorInBlocks(Range rows, int width, const Work& work) {
  constexpr int kBlock = 512;
  for (int left = 0; left < width; left += kBlock) {
    for (int y = rows.begin; y < rows.end; ++y) {
      for (int x = left; x < std::min(left + kBlock, width); x += kLanes) work(x, y);
    }
  }
}

// One vector of each of several planes.
template <int kCount>
struct Planes {
  Vec values[kCount];

  HWY_INLINE Vec& operator[](int plane) { return values[plane]; }
  HWY_INLINE Vec operator[](int plane) const { return values[plane]; }

  HWY_INLINE static Planes Zero() {
    Planes zero;
    HWY_UNROLL(8) for (Vec& value : zero.values) value = hn::Zero(kF);
    return zero;
  }
};

// Halves a picture with a binomial filter of 2, 4 or 6 taps, clamped at the border.
// `source(x, y)` gives the Planes of a vector of the large picture; `sink(x, y, planes)` takes
// those of the small one.
template <int kCount, class Source, class Sink>
void Halve(const Shape& from, int taps, Range rows, const Source& source, const Sink& sink) {
  constexpr float kWeights[3][6] = {{0.5f, 0.5f},
                                    {0.125f, 0.375f, 0.375f, 0.125f},
                                    {0.03125f, 0.15625f, 0.3125f, 0.3125f, 0.15625f, 0.03125f}};
  constexpr int kMargin = 3 * Image::kPadding;
  const float* const weights = kWeights[taps / 2 - 1];
  const int before = taps / 2 - 1;
  const int pitch = from.width + 2 * kMargin;
  std::vector<float> scratch(static_cast<size_t>(pitch) * kCount);
  const auto line = [&](int plane) { return scratch.data() + kMargin + ptrdiff_t{plane} * pitch; };

  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < from.width; x += kLanes) {
      auto sum = Planes<kCount>::Zero();
      for (int i = 0; i < taps; ++i) {
        const Planes<kCount> tap = source(x, std::clamp(2 * y - before + i, 0, from.height - 1));
        HWY_UNROLL(8)
        for (int c = 0; c < kCount; ++c) sum[c] = hn::MulAdd(tap[c], Splat(weights[i]), sum[c]);
      }
      HWY_UNROLL(8) for (int c = 0; c < kCount; ++c) Store(sum[c], line(c) + x);
    }
    for (int c = 0; c < kCount; ++c) {
      std::fill_n(line(c) - before, before, line(c)[0]);
      std::fill_n(line(c) + from.width, taps, line(c)[from.width - 1]);
    }
    for (int x = 0; 2 * x < from.width; x += kLanes) {
      auto sum = Planes<kCount>::Zero();
      for (int i = 0; i < taps; ++i) {
        HWY_UNROLL(8) for (int c = 0; c < kCount; ++c) {
          const float* const first = line(c) + (2 * x - before + i);
          const Vec tap = hn::ConcatEven(kF, Load(first + kLanes), Load(first));
          sum[c] = hn::MulAdd(tap, Splat(weights[i]), sum[c]);
        }
      }
      sink(x, y, sum);
    }
  }
}

// 0 up to ramp.x and 1 from ramp.y, which may be the smaller.
HWY_INLINE Vec Ramp(Vec value, Float2 ramp) {
  return Saturate((value - Splat(ramp.x)) * Splat(1 / (ramp.y - ramp.x)));
}

// Weighted sums take `share` of a pixel, normalised. Below a weight of `least` they are
// see-through.
HWY_INLINE void LayOver(Planes<4>& colour, const Planes<5>& sums, Vec share, float least) {
  const Vec gain = share / hn::Max(sums[4], Splat(least));
  const Vec kept = Splat(1) - share * hn::Min(sums[4] * Splat(1 / least), Splat(1));
  HWY_UNROLL(4) for (int c = 0; c < 4; ++c) colour[c] = hn::MulAdd(sums[c], gain, colour[c] * kept);
}

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
