// Most frames are opaque, and a filter makes every row of their alpha alike.

#include <hwy/cache_control.h>

#include "base/parallel.h"
#include "base/simd-inl.h"
#include "image/image.h"
#include "passes/common/edge.h"

#if defined(LENSREF_PASSES_OPAQUE_ROWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_PASSES_OPAQUE_ROWS_INL_H
#undef LENSREF_PASSES_OPAQUE_ROWS_INL_H
#else
#define LENSREF_PASSES_OPAQUE_ROWS_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

// Whether a row, which may lie outside the image, is 1 throughout. Calls `meanwhile(x)` for each
// vector.
template <class Meanwhile>
HWY_INLINE bool IsOpaque(const Image& image, int plane, int y, Edge edge,
                         const Meanwhile& meanwhile) {
  const int index = EdgeIndex(y, image.height(), edge);
  if (index < 0) return false;
  const float* const row = image.Row(plane, index);
  const int last = (image.width() - 1) / kLanes * kLanes;
  Mask other = hn::And(Inside(last, image.width()), Load(row + last) != Splat(1));
  for (int x = 0; x < last; x += kLanes) {
    other = hn::Or(other, Load(row + x) != Splat(1));
    meanwhile(x);
  }
  meanwhile(last);
  return !Any(other);
}

// Calls `filter(rows)`, or filters the first row and repeats it. The caller must FlushStream.
template <class Filter>
void FilterUnlessOpaque(const Image& source, Image& result, int plane, Range rows, int radius,
                        Edge edge, const Filter& filter) {
  for (int y = rows.begin - radius; y <= rows.begin + radius; ++y) {
    if (!IsOpaque(source, plane, y, edge, [](int) {})) return filter(rows);
  }
  filter(Range{rows.begin, rows.begin + 1});
  const float* const first = result.Row(plane, rows.begin);
  for (int y = rows.begin + 1; y < rows.end; ++y) {
    // Writing before the row is known to be opaque lets reads and writes overlap.
    const auto repeat = [first, row = result.Row(plane, y)](int x)
                            HWY_ATTR { hn::Stream(Load(first + x), kF, row + x); };
    if (!IsOpaque(source, plane, y + radius, edge, repeat)) return filter(rows);
  }
}

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
