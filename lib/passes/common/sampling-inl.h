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

// Bilinear taps, worked out once and used for every plane of images of one size.
class BilinearTaps {
 public:
  HWY_INLINE BilinearTaps(const Image& image, Vec x, Vec y) {
    const Vec left = hn::Floor(x - Splat(0.5f));
    const Vec top = hn::Floor(y - Splat(0.5f));
    share_x_ = x - Splat(0.5f) - left;
    share_y_ = y - Splat(0.5f) - top;
    for (int i = 0; i < 4; ++i) {
      offsets_[i] = OffsetsOf(image, FloorToInt(left + Splat(i % 2 == 0 ? 0 : 1)),
                              FloorToInt(top + Splat(i < 2 ? 0 : 1)));
    }
  }

  HWY_INLINE Vec Read(const Image& image, int plane) const {
    const float* const pixels = image.Row(plane, 0);
    return Lerp(Lerp(Gather(pixels, offsets_[0]), Gather(pixels, offsets_[1]), share_x_),
                Lerp(Gather(pixels, offsets_[2]), Gather(pixels, offsets_[3]), share_x_), share_y_);
  }

 private:
  IntVec offsets_[4];
  Vec share_x_, share_y_;
};

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
