// Reading a row a few pixels back without loading it again: a load that straddles two cache lines
// costs more than a shuffle.

#include "base/simd-inl.h"

#if defined(LENSREF_PASSES_LANE_SHIFT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_PASSES_LANE_SHIFT_INL_H
#undef LENSREF_PASSES_LANE_SHIFT_INL_H
#else
#define LENSREF_PASSES_LANE_SHIFT_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

// Of two vectors that follow one another in a row, the one that starts `pixels` before the second.
// `pixels` is less than kLanes, and best a constant.
HWY_INLINE Vec ShiftedBack(Vec first, Vec second, int pixels) {
#if HWY_TARGET == HWY_AVX2
  // Its general shuffle is slow, and these are not.
  const Vec middle = hn::ConcatLowerUpper(kF, second, first);
  if (pixels == 1) return hn::CombineShiftRightBytes<12>(kF, second, middle);
  if (pixels == 2) return hn::CombineShiftRightBytes<8>(kF, second, middle);
  if (pixels == 3) return hn::CombineShiftRightBytes<4>(kF, second, middle);
  if (pixels == 4) return middle;
#endif
  const IntVec lanes = hn::And(Columns(-pixels), SplatInt(kLanes - 1));
  return hn::TableLookupLanes(hn::IfThenElse(Inside(0, kLanes - pixels), second, first),
                              hn::IndicesFromVec(kF, lanes));
}

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
