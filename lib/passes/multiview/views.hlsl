// The mean of a pixel's views, and its highlights. Each group owns a square of pixels, and draws
// every view of it into a depth buffer in group-shared memory.
#include "constants.hlsli"

// A thin lens has an entry point of its own, which is spared the registers that a real one needs.
#ifdef STAGE_views_real_lens
static const bool kRealLens = true;
#define VIEWS views_real_lens
#else
static const bool kRealLens = false;
#define VIEWS views
#endif

#include "multiview/sprites.hlsli"

Texture2DArray<float4> tiles : register(t4);
Texture2DArray<float4> view_table : register(t5);
RWTexture2D<float4> result : register(u0);

View LoadView(int index, int line_index) {
  float4 entry = view_table[int3(index, line_index, 0)];
  View view;
  view.lens = entry.xy;
  view.time = entry.z;
  view.opacity = entry.w;
  view.jitter = view_table[int3(index, line_index, 1)].xy;
  view.coverage = view_table[int3(index, line_index, 1)].z;
  view.weight = kRealLens ? view_table[int3(index, line_index, 1)].w : 1.0f;
  return view;
}

groupshared uint still_open;

// Whether `open` holds for any thread of the group.
bool AnyOpen(int thread, bool open) {
  if (thread == 0) still_open = 0u;
  GroupMemoryBarrierWithGroupSync();
  if (open) InterlockedOr(still_open, 1u);
  GroupMemoryBarrierWithGroupSync();
  return still_open != 0u;
}

// Adds one view, peeling surfaces for as long as light from behind them counts.
void AddView(Group g, View view, inout float4 sum, inout float weight, out float probe) {
  int2 pixel = PixelOf(g.thread);
  float barrel = BarrelPasses(view.lens, float2(g.corner + pixel) + 0.5f) * view.weight;
  float passed = 1.0f;
  probe = 0.0f;
  for (int peel = 0; peel < k.layers; ++peel) {
    Draw(g, view, peel > 0);
    uint key = keys[IndexOf(pixel)];
    uint source = sources[IndexOf(pixel)];
    if (peel == 0) {
      MendCrack(IndexOf(pixel), int2(1, 0), key, source);
      MendCrack(IndexOf(pixel), int2(0, 1), key, source);
      // Of equal keys, the first in the stack counts.
      if (asfloat(key) > blocker_key || (asfloat(key) == blocker_key && source < Pack(blocker))) blocker = Unpack(source);
      blocker_key = max(blocker_key, asfloat(key));
    }
    // Each probe stops at its own opacity, so that together they see through a pane in part.
    if (peel == 0 || passed > view.opacity) probe = asfloat(key);
    float opacity = 1.0f;
    if (key != 0u) {
      float4 colour = colours[Unpack(source)];
      if (k.translucent && asfloat(key) > 2.0f / kSkyDepth) opacity = saturate(colour.a);
      sum += colour * (passed * barrel);
      weight += opacity * (passed * barrel);
    }
    passed *= 1.0f - opacity;
    if (!k.translucent) break;
    if (!AnyOpen(g.thread, passed > 0.0f)) break;
  }
}

[numthreads(GROUP_X, GROUP_Y, 1)]
void VIEWS(uint3 group : SV_GroupID, uint thread : SV_GroupIndex) {
  Group g;
  g.corner = int2(group.xy) * GROUP;
  g.window = int4(tiles[int3(g.corner / TILE, 0)]);
  g.thread = int(thread);
  int level = int(tiles[int3(g.corner / TILE, 1)].x);
  int count = ViewsAt(level);
  probe_count = min(count, kProbeViews);

  uint columns, rows, slices;
  tiles.GetDimensions(columns, rows, slices);
  int line_index = kRealLens ? g.corner.y / TILE.y * int(columns) + g.corner.x / TILE.x : level;

  float4 sum = 0.0f;
  float weight = 0.0f;
  for (int i = 0; i < count; ++i) {
    float probe;
    AddView(g, LoadView(i, line_index), sum, weight, probe);
    if (i >= kProbeViews) continue;
    probes[i] = probe;
    least_probe = min(least_probe, probe);
  }
  LoadBlocker();

  // Views that found nothing do not count. A pixel that none found keeps its own colour.
  int2 pixel = g.corner + PixelOf(g.thread);
  float4 colour = colours[pixel + k.apron];
  if (weight > 0.0f) colour = sum / weight;
  float gain = k.barrel_per_pixel == 0.0f ? 1.0f : count / max(weight, count / 4.0f);
  colour += Highlights(g) * gain;
  result[pixel] = colour;
}
