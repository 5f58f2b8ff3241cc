// The one loop of the forward-mapped techniques. Every pixel is a sprite of its own radius, and
// each result sums, in a fixed order, the sprites that cover it.
#pragma once

#include <optional>

#include "passes/dof/stages/coc_map.h"
#include "passes/dof/stages/sprites.h"

namespace lensref::dof {

// The parameters that those techniques share.
struct SpriteParams {
  float tolerance = 0.25f;
  float full_radius = 6;
  float reduced_radius = 12;
  RadiusCap cap;

  void Declare(ParamTable& table) {
    table.Number(
        "tolerance", tolerance, {0.01, 1000}, "of the radius",
        "A sprite still lands on a pixel whose signed radius is this much less than its own");
    table.Number("full_radius", full_radius, {3, 32}, "px",
                 "Quality: the largest sprite that is drawn at full resolution");
    table.Number("reduced_radius", reduced_radius, {4, 32}, "texels",
                 "Quality: the largest sprite at each reduced resolution");
    cap.Declare(table);
  }
};

struct SpreadMethod {
  SpriteParams params;
  // Near sprites make a layer that is laid over the rest by its coverage, with a backdrop in the
  // holes. Otherwise all sprites are depth-tested and normalised together.
  bool near_layer = false;
  // Reduced resolutions are sampled on this many rings, and only highlights at every texel.
  std::optional<int> rings;
  HighlightTest highlights;
};

Buffer AddSpread(Plan& plan, const CocMap& coc, const SpreadMethod& method);

}  // namespace lensref::dof
