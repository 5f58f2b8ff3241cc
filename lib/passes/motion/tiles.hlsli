#ifndef MOTION_TILES_HLSLI
#define MOTION_TILES_HLSLI

// Two velocities are alike, and neither surface sweeps over the other, while their streaks differ
// by less than this many pixels plus this share of their length.
static const float ALIKE_PIXELS = 0.5f;
static const float ALIKE_SHARE = 0.15f;

// A tile also serves the pixels up to this far outside it.
static const int TILE_OVERLAP = 8;

float Major(float2 v) { return max(abs(v.x), abs(v.y)); }

#endif
