// The mean root of brightness, and the mean alpha, over a coarse grid. The root keeps a small, very bright light from
// raising the level that it is measured against. A group finds one cell, and a thread sums one of its columns.
#ifdef STAGE_levels_layered
#define LAYERED
#define LEVELS levels_layered
#else
#define LEVELS levels
#endif
#include "constants.hlsli"
#include "multiview/surface.hlsli"

Layers<float4> colour : register(t0);
RWTexture2DArray<float2> result : register(u0);

groupshared float2 columns[GROUP_X];

[numthreads(GROUP_X, GROUP_Y, 1)]
void LEVELS(uint3 group : SV_GroupID, uint thread : SV_GroupIndex) {
  // Cells at the far edges are moved inwards, so that each covers as many pixels.
  int3 cell = int3(group);
  int2 frame = int2(k.width, k.height);
  int2 size = min(k.cell, frame);
  int2 corner = min(cell.xy * k.cell, frame - size);
  float2 column = 0.0f;
  for (int y = 0; y < size.y && int(thread) < size.x; ++y) {
    float4 seen = colour[IN_LAYER(corner + int2(thread, y), cell.z)];
    column += float2(sqrt(Brightness(seen.rgb)), seen.a);
  }
  columns[thread] = column;
  GroupMemoryBarrierWithGroupSync();
  if (thread != 0u) return;
  float2 sum = 0.0f;
  for (int x = 0; x < size.x; ++x) sum += columns[x];
  result[cell] = sum / (size.x * size.y);
}
