#include "passes/common/remap.h"

#include <algorithm>

#include "passes/common/sampling-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

template <class MakeTaps>
HWY_INLINE void RemapRows(const StageIo& io, Range rows, const MakeTaps& make_taps) {
  const Image& source = io.In(0);
  const Image& offsets = io.In(1);
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < source.width(); x += kLanes) {
      const auto taps = make_taps(Columns(x), SplatInt(y), Load(offsets.Row(0, y) + x),
                                  Load(offsets.Row(1, y) + x));
      for (int c = 0; c < source.planes(); ++c)
        Store(taps.Read(source, c), io.Out(0).Row(c, y) + x);
    }
  }
}

void RemapBilinearRows(const NoConstants&, const StageIo& io, Range rows) {
  RemapRows(io, rows, [&](IntVec x, IntVec y, Vec dx, Vec dy) HWY_ATTR {
    return BilinearTaps(io.In(0), x, y, dx, dy);
  });
}

void RemapNearestRows(const NoConstants&, const StageIo& io, Range rows) {
  RemapRows(io, rows, [&](IntVec x, IntVec y, Vec dx, Vec dy) HWY_ATTR {
    // Just off one half, so that rounding does not decide offsets of exactly half a pixel.
    const Vec half = Splat(0.4993f);
    return NearestTaps(io.In(0), x + FloorToInt(dx + half), y + FloorToInt(dy + half));
  });
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {
namespace {

HWY_EXPORT(RemapBilinearRows);
HWY_EXPORT(RemapNearestRows);

constexpr std::string_view kSurfaceData[] = {kDepth, kVelocity, kNext, kCoc};

}  // namespace

void RemapColour(Plan& plan, const Buffer& offsets) {
  const Buffer colour = plan.Input(kColour);
  const Buffer result = plan.Create("result", colour.shape);
  plan.Add({.name = "remap_colour",
            .shader = "common/remap.hlsl",
            .reads = {colour, offsets},
            .writes = {result}},
           NoConstants{}, HWY_DYNAMIC_DISPATCH(RemapBilinearRows));
  plan.Output(kColour, result);
}

bool HasSurfaceData(const Plan& plan) {
  return std::ranges::any_of(kSurfaceData, [&](std::string_view name) { return plan.Has(name); });
}

void RemapSurfaceData(Plan& plan, const Buffer& offsets) {
  for (const std::string_view name : kSurfaceData) {
    if (!plan.Has(name)) continue;
    const Buffer source = plan.Input(name);
    const Buffer moved = plan.Create(name, source.shape);
    plan.Add({.name = fmt::format("remap_{}", name),
              .shader = "common/remap.hlsl",
              .entry = source.shape.channels == 1 ? "remap_scalar" : "remap_vector",
              .reads = {source, offsets},
              .writes = {moved},
              .hard_choice = true},
             NoConstants{}, HWY_DYNAMIC_DISPATCH(RemapNearestRows));
    plan.Output(name, moved);
  }
}

}  // namespace lensref
#endif
