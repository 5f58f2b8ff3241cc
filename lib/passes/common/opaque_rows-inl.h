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

// Whether a plane is 1 throughout `rows`, which may leave the image.
inline bool IsOpaque(const Image& image, int plane, Range rows, Edge edge) {
  const int width = image.width();
  for (int y = rows.begin; y < rows.end; ++y) {
    const int index = EdgeIndex(y, image.height(), edge);
    if (index < 0) return false;
    const float* const row = image.Row(plane, index);
    const int last = (width - 1) / kLanes * kLanes;
    Mask other = hn::And(Inside(last, width), Load(row + last) != Splat(1));
    for (int x = 0; x < last; x += kLanes) other = hn::Or(other, Load(row + x) != Splat(1));
    if (Any(other)) return false;
  }
  return true;
}

// Calls `filter(rows)`, or filters the first row and repeats it. The caller must FlushStream.
template <class Filter>
void FilterUnlessOpaque(const Image& source, Image& result, int plane, Range rows, int radius,
                        Edge edge, const Filter& filter) {
  if (!IsOpaque(source, plane, {rows.begin - radius, rows.end + radius}, edge)) return filter(rows);
  filter(Range{rows.begin, rows.begin + 1});
  const float* const first = result.Row(plane, rows.begin);
  for (int y = rows.begin + 1; y < rows.end; ++y) {
    float* const row = result.Row(plane, y);
    for (int x = 0, width = result.width(); x < width; x += kLanes)
      hn::Stream(Load(first + x), kF, row + x);
  }
}

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
