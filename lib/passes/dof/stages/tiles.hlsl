// For each tile, (-least, most) of the signed radius: first of its own pixels, then of all that can
// reach it.
#include "constants.hlsli"
#include "dof/stages/window.hlsli"

static const float EMPTY = -65536.0f;

RWTexture2D<float2> result : register(u0);

#ifdef STAGE_bound_tiles
Texture2D<float> source : register(t0);

float2 BoundsOf(int2 pixel) { return float2(-1.0f, 1.0f) * LoadClamped(source, pixel); }
#endif

#ifdef STAGE_bound_weighted_tiles
#define bound_tiles bound_weighted_tiles
Texture2D<float2> source : register(t0);

float2 BoundsOf(int2 pixel) {
  float2 sprite = LoadClamped(source, pixel);
  return sprite.y > 0.0f ? float2(-sprite.x, sprite.x) : float2(EMPTY, EMPTY);
}
#endif

#ifndef STAGE_dilate
[numthreads(GROUP_X, GROUP_Y, 1)]
void bound_tiles(uint3 id : SV_DispatchThreadID) {
  float2 bounds = EMPTY;
  for (int y = 0; y < TILE; ++y) {
    [unroll] for (int x = 0; x < TILE; ++x) {
      bounds = max(bounds, BoundsOf(int2(id.xy) * TILE + int2(x, y)));
    }
  }
  result[id.xy] = bounds;
}
#else
Texture2D<float2> tiles : register(t0);

// The corners of a painted aperture, and the soft edge of any, lie beyond the radius.
static const float REACH_PER_RADIUS = 1.5f;

// Along one axis.
[numthreads(GROUP_X, GROUP_Y, 1)]
void dilate(uint3 id : SV_DispatchThreadID) {
  float2 bounds = EMPTY;
  for (int i = -k.span; i <= k.span; ++i) {
    float2 other = LoadClamped(tiles, int2(id.xy) + i * int2(k.step_x, k.step_y));
    float gap = float((abs(i) - 1) * TILE);
    if (REACH_PER_RADIUS * max(other.x, other.y) + k.margin >= gap) bounds = max(bounds, other);
  }
  result[id.xy] = bounds;
}
#endif
