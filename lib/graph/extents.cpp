#include "graph/extents.h"

#include <limits>
#include <vector>

#include "base/parallel.h"
#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

// Comparisons are false for NaN, so a bad pixel does not hide the others.
DepthRange DepthOfRow(const float* depth, int width) {
  Vec nearest = Splat(std::numeric_limits<float>::infinity());
  Vec farthest = Splat(0);
  for (int x = 0; x < width; x += kLanes) {
    const Vec z = Load(depth + x);
    nearest = hn::IfThenElse(hn::And(Inside(x, width), z < nearest), z, nearest);
    farthest = hn::IfThenElse(hn::And(Inside(x, width), z > farthest), z, farthest);
  }
  return {MinLane(nearest), MaxLane(farthest)};
}

float SquaredSpeedOfRow(const float* u, const float* v, int width, Float2 size) {
  Vec most = Splat(0);
  for (int x = 0; x < width; x += kLanes) {
    const Vec dx = Load(u + x) * Splat(size.x);
    const Vec dy = Load(v + x) * Splat(size.y);
    const Vec squared = dx * dx + dy * dy;
    most = hn::IfThenElse(hn::And(Inside(x, width), squared > most), squared, most);
  }
  return MaxLane(most);
}

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {
namespace {

HWY_EXPORT(DepthOfRow);
HWY_EXPORT(SquaredSpeedOfRow);

// `measure(image, slice, y)` for every row of the named buffers that the frame has.
template <class Result, class Measure>
std::vector<Result> MeasureRows(const Frame& frame, std::initializer_list<std::string_view> names,
                                const Measure& measure) {
  std::vector<Result> results;
  for (const std::string_view name : names) {
    if (!frame.Has(name)) continue;
    const Image& image = frame.Get(name);
    const size_t first = results.size();
    const int count = image.slices() * image.height();
    results.resize(first + count);
    ParallelFor(count, 128, [&](Range rows) {
      for (int i = rows.begin; i < rows.end; ++i) {
        results[first + i] = measure(image, i / image.height(), i % image.height());
      }
    });
  }
  return results;
}

}  // namespace

DepthRange MeasureDepth(const Frame& frame) {
  const auto rows = MeasureRows<DepthRange>(
      frame, {kDepth, kLayerDepth}, [](const Image& depth, int slice, int y) {
        return HWY_DYNAMIC_DISPATCH(DepthOfRow)(depth.Row(slice, y), depth.width());
      });
  DepthRange range = rows.empty() ? DepthRange{} : rows.front();
  for (const DepthRange& row : rows) {
    range = {std::min(range.nearest, row.nearest), std::max(range.farthest, row.farthest)};
  }
  return range;
}

float MeasureSpeed(const Frame& frame) {
  const auto rows =
      MeasureRows<float>(frame, {kVelocity, kNext, kLayerVelocity, kLayerNext},
                         [&](const Image& vectors, int slice, int y) {
                           return HWY_DYNAMIC_DISPATCH(SquaredSpeedOfRow)(
                               vectors.Row(2 * slice, y), vectors.Row(2 * slice + 1, y),
                               vectors.width(), frame.info.Size());
                         });
  return rows.empty() ? 0 : std::sqrt(*std::ranges::max_element(rows));
}

}  // namespace lensref
#endif
