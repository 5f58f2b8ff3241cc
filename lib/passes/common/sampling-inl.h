// Reading images at a different place in each lane, clamped at the border. Positions are in pixels,
// with centres at +0.5. sampling.hlsli is the HLSL side.

#include "base/simd-inl.h"
#include "image/image.h"

#if defined(LENSREF_PASSES_SAMPLING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_PASSES_SAMPLING_INL_H
#undef LENSREF_PASSES_SAMPLING_INL_H
#else
#define LENSREF_PASSES_SAMPLING_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

// The offsets of pixels within any plane of `image`, for Gather(image.Row(plane, 0), offsets).
HWY_INLINE IntVec OffsetsOf(const Image& image, IntVec x, IntVec y) {
  return ClampIndex(y, image.height()) * SplatInt(image.stride()) + ClampIndex(x, image.width());
}

// A few rows, two vectors wide, that hold the pixels of all lanes. Neighbouring lanes mostly read
// neighbouring pixels, and picking those from whole vectors is several times as fast as a gather.
// Both ways give the same bits.
struct TapWindow {
  static constexpr int kMostRows = 6;

  TapWindow() = default;
  // Each lane's pixels lie from (x0, y0) to (x1, y1), inside the image.
  HWY_INLINE TapWindow(const Image& image, IntVec x0, IntVec y0, IntVec x1, IntVec y1)
      : left(std::min(hn::GetLane(hn::MinOfLanes(kI, x0)), image.width() - kLanes)),
        top(hn::GetLane(hn::MinOfLanes(kI, y0))),
        bottom(hn::GetLane(hn::MaxOfLanes(kI, y1))),
        fits(bottom - top < kMostRows && hn::AllTrue(kI, x1 < SplatInt(left + 2 * kLanes))) {}

  // row[x] for each lane.
  HWY_INLINE Vec Pick(const float* row, IntVec x) const {
    const IntVec column = x - SplatInt(left);
    const auto lane = hn::IndicesFromVec(kF, hn::And(column, SplatInt(kLanes - 1)));
    return hn::IfThenElse(hn::RebindMask(kF, column < SplatInt(kLanes)),
                          hn::TableLookupLanes(Load(row + left), lane),
                          hn::TableLookupLanes(Load(row + left + kLanes), lane));
  }

  int left = 0, top = 0, bottom = 0;
  bool fits = false;
};

HWY_INLINE Mask IsRow(IntVec y, int row) { return hn::RebindMask(kF, y == SplatInt(row)); }

// Taps are worked out once, and used for every plane of images of one size.

// One pixel for each lane.
class NearestTaps {
 public:
  HWY_INLINE NearestTaps(const Image& image, IntVec x, IntVec y)
      : x_(ClampIndex(x, image.width())),
        y_(ClampIndex(y, image.height())),
        offsets_(y_ * SplatInt(image.stride()) + x_),
        contiguous_(hn::AllTrue(kI, offsets_ == Columns(hn::GetLane(offsets_)))) {
    if (!contiguous_) window_ = TapWindow(image, x_, y_, x_, y_);
  }

  HWY_INLINE Vec Read(const Image& image, int plane) const {
    if (contiguous_) return Load(image.Row(plane, 0) + hn::GetLane(offsets_));
    if (!window_.fits) return Gather(image.Row(plane, 0), offsets_);
    Vec value = window_.Pick(image.Row(plane, window_.top), x_);
    for (int row = window_.top + 1; row <= window_.bottom; ++row) {
      value = hn::IfThenElse(IsRow(y_, row), window_.Pick(image.Row(plane, row), x_), value);
    }
    return value;
  }

 private:
  IntVec x_, y_, offsets_;
  bool contiguous_;
  TapWindow window_;
};

class BilinearTaps {
 public:
  HWY_INLINE BilinearTaps(const Image& image, Vec x, Vec y)
      : BilinearTaps(image, hn::Zero(kI), hn::Zero(kI), x - Splat(0.5f), y - Splat(0.5f)) {}

  // At (dx, dy) from the centre of pixel (x, y). A small offset keeps more bits than a position.
  HWY_INLINE BilinearTaps(const Image& image, IntVec x, IntVec y, Vec dx, Vec dy)
      : share_x_(dx - hn::Floor(dx)),
        share_y_(dy - hn::Floor(dy)),
        x0_(ClampIndex(x + FloorToInt(dx), image.width())),
        y0_(ClampIndex(y + FloorToInt(dy), image.height())),
        x1_(ClampIndex(x + FloorToInt(dx) + SplatInt(1), image.width())),
        y1_(ClampIndex(y + FloorToInt(dy) + SplatInt(1), image.height())),
        window_(image, hn::Min(x0_, x1_), hn::Min(y0_, y1_), hn::Max(x0_, x1_), hn::Max(y0_, y1_)) {
  }

  HWY_INLINE Vec Read(const Image& image, int plane) const {
    if (HWY_UNLIKELY(!window_.fits)) {
      return Lerp(GatherRow(image, plane, y0_), GatherRow(image, plane, y1_), share_y_);
    }
    const float* pixels = image.Row(plane, window_.top);
    Vec upper = PickRow(pixels);
    Vec lower = upper;
    for (int row = window_.top + 1; row <= window_.bottom; ++row) {
      pixels += image.stride();
      const Vec value = PickRow(pixels);
      upper = hn::IfThenElse(IsRow(y0_, row), value, upper);
      lower = hn::IfThenElse(IsRow(y1_, row), value, lower);
    }
    return Lerp(upper, lower, share_y_);
  }

 private:
  HWY_INLINE Vec PickRow(const float* row) const {
    return Lerp(window_.Pick(row, x0_), window_.Pick(row, x1_), share_x_);
  }
  HWY_INLINE Vec GatherRow(const Image& image, int plane, IntVec y) const {
    const float* const pixels = image.Row(plane, 0);
    const IntVec row = y * SplatInt(image.stride());
    return Lerp(Gather(pixels, row + x0_), Gather(pixels, row + x1_), share_x_);
  }

  Vec share_x_, share_y_;
  IntVec x0_, y0_, x1_, y1_;
  TapWindow window_;
};

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
