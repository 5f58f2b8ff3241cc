// What moves over each tile of the frame: the first two stages of motion.tiled.
#pragma once

#include "passes/motion/streaks.h"

namespace lensref {

// Two velocities are alike, and neither surface sweeps over the other, while their streaks differ
// by less than this many pixels plus this share of their length.
inline constexpr float kAlikePixels = 0.5f;
inline constexpr float kAlikeShare = 0.15f;

// A tile also serves the pixels up to this far outside it.
inline constexpr int kTileOverlap = 8;

struct MotionTiles {
  int side = 0;  // Pixels; a whole number of vectors.
  // For each tile, in pixels a frame: the fastest velocity that sweeps over it (xy), and the
  // fastest in another direction (zw). All are 0 where everything around moves alike.
  Buffer sweeps;
};

MotionTiles AddMotionTiles(Plan& plan, const Streaks& streaks);

}  // namespace lensref
