// The mesh of temporal.warp: vertices at pixel centres, cells as large as the shifts allow.
#pragma once

#include "graph/plan.h"

namespace lensref {

// As in a hardware rasteriser, vertices snap to fractions of a pixel, so that coverage is exact.
inline constexpr int kWarpSubpixels = 16;

// `shifts` holds how far each pixel moves, in whole subpixels. Draws the moved mesh with a depth
// test, and returns for each pixel how far away its source lies. `tolerance` is how far, in pixels,
// a cell may stray from the shifts within it.
Buffer AddWarpMesh(Plan& plan, const Buffer& shifts, const Buffer& depth, float tolerance);

}  // namespace lensref
