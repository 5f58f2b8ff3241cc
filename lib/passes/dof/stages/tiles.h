// Bounds on the radius, tile by tile, so that cost follows the content.
#pragma once

#include "graph/plan.h"

namespace lensref::dof {

// As wide as the widest vector, so that a vector of pixels lies in one tile.
inline constexpr int kTile = 16;

// For each tile, (-least, most) of the signed radius of all that can reach it, or of what lies
// within `margin` more. `source` holds the radius, and may hold a weight beside it: then only
// pixels of some weight count. No radius is over `largest`. A tile that nothing reaches holds
// kEmptyTile twice.
Buffer AddReachTiles(Plan& plan, const Buffer& source, float largest, float margin = 0);
inline constexpr float kEmptyTile = -65536;

}  // namespace lensref::dof
