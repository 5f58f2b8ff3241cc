// Where a pixel looks for the sprites that cover it.
#pragma once

#include "graph/plan.h"

namespace lensref::dof {

// Steps for one texel of radius, in a pattern's tables.
inline constexpr float kAreasPerTexel = 16;
inline constexpr float kPaintedRowsPerTexel = 2;

// For far sprites; near ones use the opposite offsets.
struct Pattern {
  // A column for each tap, in the order in which a growing sprite comes to cover them. Row 0 is
  // (x, y, from): the offset, and the radius at which it starts to be covered. Row 1 is
  // (slope, weight): its coverage is clamp((radius - from) * slope, 0, weight).
  Buffer taps;
  // For a painted aperture, coverage itself: a row for each step of radius, a column for each tap.
  Buffer painted;
  // The sum of all coverage at each step of radius, by which a sprite keeps its energy.
  Buffer areas;
  int reach = 0;  // The largest offset.
};

// Every texel, for radii up to `limit`.
Pattern AddDensePattern(Plan& plan, float limit);
// Concentric rings, which lie farther apart as they grow.
Pattern AddRingPattern(Plan& plan, float limit, int rings);

}  // namespace lensref::dof
