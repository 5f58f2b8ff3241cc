#include "passes/dof/stages/coc_map.h"

#include <cmath>
#include <vector>

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

struct CocOfDepth {
  dof::CocLaw law;
  Float2 range;
  LENSREF_CONSTANTS(law, range)
};

struct ScaledCoc {
  float scale, bias;
  Float2 range;
  LENSREF_CONSTANTS(scale, bias, range)
};

struct CocIo {
  In source;
  Out coc;
  LENSREF_BINDINGS(source, coc)
};

}  // namespace
}  // namespace lensref
#endif

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

// A pixel that is not a number counts as sharp.
HWY_INLINE Vec ClampCoc(Vec coc, Float2 range) {
  return hn::Min(hn::Max(hn::IfThenElseZero(coc == coc, coc), Splat(range.x)), Splat(range.y));
}

void CocOfDepthRows(const CocOfDepth& k, const CocIo& io, Range rows) {
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < io.coc->width(); x += kLanes) {
      const Vec z = Load(io.source->Row(0, y) + x);
      const Vec sharp = hn::Min(hn::Max(z, Splat(k.law.sharp_from)), Splat(k.law.sharp_to));
      const Vec gain = hn::IfThenElse(z < sharp, Splat(k.law.near_gain), Splat(k.law.far_gain));
      const Vec coc = gain * Splat(k.law.at_infinity) * (Splat(1) - sharp / z);
      Store(ClampCoc(coc, k.range), io.coc->Row(0, y) + x);
    }
  }
}

void ScaledCocRows(const ScaledCoc& k, const CocIo& io, Range rows) {
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < io.coc->width(); x += kLanes) {
      const Vec coc = hn::MulAdd(Load(io.source->Row(0, y) + x), Splat(k.scale), Splat(k.bias));
      Store(ClampCoc(coc, k.range), io.coc->Row(0, y) + x);
    }
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref::dof {
namespace {

HWY_EXPORT(CocOfDepthRows);
HWY_EXPORT(ScaledCocRows);

constexpr const char* kShader = "dof/stages/coc_map.hlsl";

struct Census {
  CocRange range;
  double share_over = 0;
};

// The range of `coc_of(pixel)` over an image, and the share of pixels whose radius passes `cap`.
template <class CocOf>
Census TakeCensus(const Image& image, float cap, const CocOf& coc_of) {
  std::vector<Census> rows(image.height());
  ParallelFor(image.height(), 64, [&](Range range) {
    for (int y = range.begin; y < range.end; ++y) {
      Census row;
      for (int x = 0; x < image.width(); ++x) {
        const float coc = coc_of(image.At(0, x, y));
        row.range = {std::min(row.range.least, coc), std::max(row.range.most, coc)};
        row.share_over += std::abs(coc) > cap ? 1 : 0;
      }
      rows[y] = row;
    }
  });
  Census all;
  for (const auto& [range, count] : rows) {
    all.range = {std::min(all.range.least, range.least), std::max(all.range.most, range.most)};
    all.share_over += count;
  }
  all.share_over /= static_cast<double>(image.width()) * image.height();
  return all;
}

float LargestRadius(const CocRange& range) { return std::max(-range.least, range.most); }

float CapInPixels(const Plan& plan, const RadiusCap& cap) {
  return cap.max_radius * plan.info().Size().x / plan.info().UnitCircle().x;
}

// `count` is called only if the cap cuts something.
template <class Count>
CocRange ApplyCap(Plan& plan, const CocRange& range, float cap, const Count& count) {
  const float largest = LargestRadius(range);
  if (largest > cap) plan.ReportTruncation({count(), largest - cap});
  plan.ReportRadius(std::min(largest, cap));
  return {std::clamp(range.least, -cap, cap), std::clamp(range.most, -cap, cap)};
}

// The share of the source frame's pixels that a law takes past the cap.
double ShareOver(const Plan& plan, const CocLaw& law, float cap) {
  const auto coc_of = [&](float depth) { return law.At(depth); };
  return TakeCensus(plan.source().Get(kDepth), cap, coc_of).share_over;
}

std::optional<CocMap> AdoptCoc(Plan& plan, const RadiusCap& radius_cap) {
  const float cap = CapInPixels(plan, radius_cap);
  const Buffer coc = plan.Input(kCoc);
  CocRange range;
  if (const auto& bounds = plan.coc_range()) {
    // Those pixels do not exist yet, so the lens stands in for them in the count.
    range = ApplyCap(plan, *bounds, cap,
                     [&] { return ShareOver(plan, CocLaw::OfCamera(plan.info()), cap); });
  } else {
    const Image& stored = plan.source().Get(kCoc);
    const float growth = plan.info().Size().x / plan.source().info.Size().x;
    const Census census = TakeCensus(stored, cap, [&](float value) { return value * growth; });
    range = ApplyCap(plan, census.range, cap, [&] { return census.share_over; });
  }
  if (LargestRadius(range) == 0) return std::nullopt;
  return AddScaledCoc(plan, coc, 1, 0, range);
}

}  // namespace

CocLaw CocLaw::OfCamera(const FrameInfo& info) {
  const Lens& lens = info.camera.lens;
  return {
      info.camera.HasDefocus() ? lens.CocAtInfinity(info.picture.width) / info.UnitCircle().x : 0,
      lens.focus_distance, lens.focus_distance};
}

float CocLaw::At(float depth) const {
  const float sharp = std::clamp(depth, sharp_from, sharp_to);
  return (depth < sharp ? near_gain : far_gain) * at_infinity * (1 - sharp / depth);
}

CocRange BoundCoc(Plan& plan, const CocLaw& law, const RadiusCap& radius_cap) {
  if (law.at_infinity == 0) return {};
  plan.Input(kDepth);
  const auto [nearest, farthest] = plan.depth_range();
  if (nearest <= 0) Fail("depth must be positive, not {}", nearest);
  if (nearest > farthest) Fail("no pixel of the depth buffer is a number");
  const float cap = CapInPixels(plan, radius_cap);
  return ApplyCap(plan, {law.At(nearest), law.At(farthest)}, cap,
                  [&] { return ShareOver(plan, law, cap); });
}

CocMap AddCocOfDepth(Plan& plan, const CocLaw& law, const CocRange& range) {
  const Buffer depth = plan.Input(kDepth);
  const Buffer coc = plan.Create("coc", depth.shape);
  plan.Add({.name = "coc", .shader = kShader, .entry = "coc_of_depth", .group = {32, 8}},
           CocIo{.source = depth, .coc = coc}, CocOfDepth{law, {range.least, range.most}},
           HWY_DYNAMIC_DISPATCH(CocOfDepthRows));
  return {coc, range};
}

CocMap AddScaledCoc(Plan& plan, const Buffer& source, float scale, float bias,
                    const CocRange& range) {
  const Buffer coc = plan.Create("coc", source.shape);
  plan.Add({.name = "coc", .shader = kShader, .entry = "scaled_coc"},
           CocIo{.source = source, .coc = coc}, ScaledCoc{scale, bias, {range.least, range.most}},
           HWY_DYNAMIC_DISPATCH(ScaledCocRows));
  return {coc, range};
}

std::optional<CocMap> AddCocMap(Plan& plan, const RadiusCap& cap) {
  if (plan.Has(kCoc)) return AdoptCoc(plan, cap);
  const CocLaw law = CocLaw::OfCamera(plan.info());
  const CocRange range = BoundCoc(plan, law, cap);
  if (LargestRadius(range) == 0) return std::nullopt;
  return AddCocOfDepth(plan, law, range);
}

}  // namespace lensref::dof
#endif
