// The first stages of dof.realtime. A small bright light is taken out of the picture, to be drawn
// at full resolution as the shape of the aperture.
#pragma once

#include "passes/dof/stages/coc_map.h"
#include "passes/realtime/discs.h"

namespace lensref::realtime {

// The lights within a square of this many pixels are merged into one sprite.
inline constexpr int kSpriteCell = 4;

struct Highlights {
  Buffer dimmed;  // The picture without them.
  // For each cell: the colour of its sprite for each pixel covered, and its radius, or 0 if none.
  Buffer lights;
  // The sprite's centre from that of the cell's first pixel, its CoC, and the width of its edge.
  Buffer shapes;
};

Highlights AddHighlights(Plan& plan, const DiscShape& shape, const dof::CocMap& coc,
                         float contrast);

}  // namespace lensref::realtime
