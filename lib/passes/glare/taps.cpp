#include "passes/glare/taps.h"

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

// The table has a column for each tap: its offset in row 0 and its weight in row 1.
struct TapSum {
  float base_weight;
  LENSREF_CONSTANTS(base_weight)
};

}  // namespace
}  // namespace lensref
#endif

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

// out[x] += weight * row[x + shift], wherever both lie in the row.
void AddShifted(const float* row, int width, int shift, Vec weight, float* out) {
  const int begin = std::max(0, -shift);
  const int end = std::min(width, width - shift);
  const auto add = [&](int x, Vec value)
                       HWY_ATTR { Store(hn::MulAdd(value, weight, Load(out + x)), out + x); };
  const auto add_part = [&](int x) HWY_ATTR {
    add(x, hn::IfThenElseZero(hn::AndNot(Inside(x, begin), Inside(x, end)), Load(row + x + shift)));
  };
  if (begin >= end) return;
  int x = begin / kLanes * kLanes;
  add_part(x);
  for (x += kLanes; x + kLanes <= end; x += kLanes) add(x, Load(row + x + shift));
  if (x < end) add_part(x);
}

void TapRows(const TapSum& k, const StageIo& io, Range rows) {
  const Image& source = io.In(0);
  const Image& taps = io.In(1);
  for (int c = 0; c < 3; ++c) {
    for (int y = rows.begin; y < rows.end; ++y) {
      float* const out = io.Out(0).Row(c, y);
      std::fill_n(out, RoundUp(source.width(), kLanes), 0.0f);
      if (k.base_weight != 0)
        AddShifted(io.In(2).Row(c, y), source.width(), 0, Splat(k.base_weight), out);
      for (int i = 0; i < taps.width(); ++i) {
        const int from = y + static_cast<int>(taps.At(1, i, 0));
        if (from < 0 || from >= source.height()) continue;
        AddShifted(source.Row(c, from), source.width(), static_cast<int>(taps.At(0, i, 0)),
                   Splat(taps.At(c, i, 1)), out);
      }
    }
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(TapRows);

Buffer AddTaps(Plan& plan, std::string_view name, const Buffer& source, std::span<const Tap> taps,
               const std::optional<Buffer>& base, float base_weight) {
  Image table({static_cast<int>(taps.size()), 2, 3}, 0.0f);
  for (int i = 0; i < table.width(); ++i) {
    table.At(0, i, 0) = static_cast<float>(taps[i].x);
    table.At(1, i, 0) = static_cast<float>(taps[i].y);
    table.At(0, i, 1) = taps[i].weight.x;
    table.At(1, i, 1) = taps[i].weight.y;
    table.At(2, i, 1) = taps[i].weight.z;
  }
  const Buffer result = plan.Create(name, source.shape);
  plan.Add({.name = std::string(name),
            .shader = "glare/taps.hlsl",
            .entry = "sum_taps",
            .reads = {source, plan.Table("taps", Share(std::move(table))), base.value_or(source)},
            .writes = {result}},
           TapSum{base ? base_weight : 0}, HWY_DYNAMIC_DISPATCH(TapRows));
  return result;
}

}  // namespace lensref
#endif
