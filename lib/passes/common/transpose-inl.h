// Turning rows into lanes, so that work along a row can use whole vectors with no gather.

#include "base/simd-inl.h"
#include "image/image.h"

#if defined(LENSREF_PASSES_TRANSPOSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_PASSES_TRANSPOSE_INL_H
#undef LENSREF_PASSES_TRANSPOSE_INL_H
#else
#define LENSREF_PASSES_TRANSPOSE_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

// Lane j of vector i changes places with lane i of vector j. Each round of separating even lanes
// from odd ones moves one bit of the lane's number into the vector's.
HWY_INLINE void Transpose(Vec (&block)[kLanes]) {
  HWY_UNROLL(4)
  for (int round = 1; round < kLanes; round *= 2) {
    Vec next[kLanes];
    HWY_UNROLL(8)
    for (int i = 0; i < kLanes / 2; ++i) {
      next[i] = hn::ConcatEven(kF, block[2 * i + 1], block[2 * i]);
      next[i + kLanes / 2] = hn::ConcatOdd(kF, block[2 * i + 1], block[2 * i]);
    }
    HWY_UNROLL(16)
    for (int i = 0; i < kLanes; ++i) block[i] = next[i];
  }
}

// Reads the square at (x, y) as one vector for each column. The last row repeats below the image.
HWY_INLINE void LoadColumns(const Image& image, int plane, int x, int y, Vec (&columns)[kLanes]) {
  HWY_UNROLL(16)
  for (int i = 0; i < kLanes; ++i) {
    columns[i] = Load(image.Row(plane, std::min(y + i, image.height() - 1)) + x);
  }
  Transpose(columns);
}

// The reverse, which changes `columns`. Rows below the image are dropped.
HWY_INLINE void StoreColumns(Vec (&columns)[kLanes], Image& image, int plane, int x, int y) {
  Transpose(columns);
  HWY_UNROLL(16)
  for (int i = 0; i < kLanes; ++i) {
    if (y + i < image.height()) Store(columns[i], image.Row(plane, y + i) + x);
  }
}

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
