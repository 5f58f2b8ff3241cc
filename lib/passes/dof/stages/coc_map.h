// The circle of confusion: the first stage of every depth-of-field pass.
#pragma once

#include <algorithm>
#include <optional>

#include "graph/plan.h"

namespace lensref::dof {

// The parameter that every pass of the family has.
struct RadiusCap {
  float max_radius = 0.25f;

  void Declare(ParamTable& table) {
    table.Number("max_radius", max_radius, {0, 1}, "of the width",
                 "Larger radii are cut to this, and the cut is reported");
  }
};

// The signed radius in pixels at depth z is gain * at_infinity * (1 - sharp / z), where `sharp` is
// the depth in [sharp_from, sharp_to] that is closest to z. A thin lens has one sharp depth.
struct CocLaw {
  float at_infinity = 0;
  float sharp_from = 1;
  float sharp_to = 1;
  float near_gain = 1;
  float far_gain = 1;
  LENSREF_CONSTANTS(at_infinity, sharp_from, sharp_to, near_gain, far_gain)

  // Zero everywhere for a pinhole or an orthographic view.
  static CocLaw OfCamera(const FrameInfo& info);
  float At(float depth) const;
};

struct CocMap {
  Buffer buffer;  // Signed radius in pixels.
  CocRange range;

  float NearRadius() const { return std::max(-range.least, 0.0f); }
  float FarRadius() const { return std::max(range.most, 0.0f); }
  float Radius() const { return std::max(NearRadius(), FarRadius()); }
};

// The frame's `coc` buffer if it has one, else that of its lens and depth. Nothing, and no stage,
// if the whole frame is sharp. Reports the radius and what the cap cuts.
std::optional<CocMap> AddCocMap(Plan& plan, const RadiusCap& cap);

// Bounds on a law over the frame's depths, within the cap. Reports as AddCocMap does.
CocRange BoundCoc(Plan& plan, const CocLaw& law, const RadiusCap& cap);
CocMap AddCocOfDepth(Plan& plan, const CocLaw& law, const CocRange& range);
// source * scale + bias, clamped to `range`.
CocMap AddScaledCoc(Plan& plan, const Buffer& source, float scale, float bias,
                    const CocRange& range);

}  // namespace lensref::dof
