// Layers of discs. A texel's `disc` is its CoC (x), mass (y), radius (z) and gain (w): see discs.h.
#ifndef REALTIME_DISCS_HLSLI
#define REALTIME_DISCS_HLSLI

#include "realtime/texels.hlsli"

// Colour and CoC, each times the weight.
struct Sum {
  float4 colour;
  float weight;
  float coc;
};

Sum SumOf(float4 colour, float2 weights) {
  Sum sum = {colour, weights.x, weights.y};
  return sum;
}

Sum Add(Sum sum, Sum more, float gain) {
  return SumOf(sum.colour + more.colour * gain, float2(sum.weight, sum.coc) + float2(more.weight, more.coc) * gain);
}

Sum Scaled(Sum sum, float gain) { return Add((Sum)0, sum, gain); }

float MeanCoc(Sum sum) { return sum.coc / max(sum.weight, kTiny); }

// `behind` makes up what `front` lacks of a weight of 1.
Sum Fill(Sum front, Sum behind) {
  float gain = saturate((1.0f - front.weight) / max(behind.weight, kTiny));
  return Add(Scaled(front, 1.0f / max(front.weight, 1.0f)), behind, gain);
}

// From 0 to 1, how surely a surface lies behind another, by their CoCs.
float Behind(float coc, float other, float scale) {
  return saturate((coc - other) * (2.0f / max(kDepthTolerance * abs(scale), 1.0f)) - 1.0f);
}

// The share of a disc that is too large for a level, whose largest radius is `limit` pixels.
float Leaving(float radius, float limit) { return Ramp(radius, float2(kFadeFrom, 1.0f) * limit); }

// A disc covers the whole of its own texel, as if that were nearer than its centre.
float DistanceOf(int2 offset) { return all(offset == 0) ? -1.0f : length(float2(offset) * k.stretch); }

// The share of a texel that a disc covers.
float Covers(float radius, int2 offset) { return saturate(radius + 0.5f - DistanceOf(offset)); }

float4 DiscOf(Sum texel, float radius, float staying) {
  if (texel.weight * staying <= 0.0f) return float4(MeanCoc(texel), texel.weight, -1.0f, 0.0f);
  float quarter = 0.0f;
  int reach = int(radius + 0.5f);
  for (int y = 1; y <= reach; ++y) {
    quarter += 0.5f * (Covers(radius, int2(y, 0)) + Covers(radius, int2(0, y)));
    for (int x = 1; x <= reach; ++x) quarter += Covers(radius, int2(x, y));
  }
  return float4(MeanCoc(texel), texel.weight, radius, staying / (1.0f + 4.0f * quarter));
}

float RoundRadius(float coc, float limit) { return min(abs(coc), limit) * sqrt(k.aperture_area / kPi); }

// At a level whose texels are `side` pixels wide.
float4 LevelDisc(Sum texel, float side) {
  float limit = float(kLevelRadius) * side, coc = MeanCoc(texel);
  float radius = RoundRadius(coc, limit) / side;
  return DiscOf(texel, sqrt(max(radius * radius - kResamplingBlur, 0.0f)), 1.0f - Leaving(abs(coc), limit));
}

#ifdef REACH
// A group draws a square of texels, and each thread ROWS of them, one below another. Reading shared
// memory takes longer than adding a disc, so a thread adds each that it reads to all of its texels.
static const int ROWS = GROUP_X / GROUP_Y;
static const int THREADS = GROUP_X * GROUP_Y;
static const int WINDOW = GROUP_X + 2 * REACH;

// The texels that can reach the group: their colour, and their reach, weight, CoC and gain.
groupshared float4 window_colours[WINDOW * WINDOW];
groupshared float4 window_discs[WINDOW * WINDOW];
groupshared uint window_reach;

// Returns the distance within which a disc of the window can cover a texel, or 0 if it has none.
// Every thread must call it.
float ShareWindow(Texture2D<float4> colours, Texture2D<float4> discs, int2 corner, uint thread) {
  if (thread == 0u) window_reach = 0u;
  GroupMemoryBarrierWithGroupSync();
  float reach = 0.0f;
  [unroll] for (uint step = 0; step < WINDOW * WINDOW; step += THREADS) {
    uint i = min(step + thread, WINDOW * WINDOW - 1);
    float4 disc = LoadClamped(discs, corner - REACH + int2(i % WINDOW, i / WINDOW));
    window_discs[i] = float4(disc.z + 0.5f, disc.y * disc.w, disc.x, disc.w);
    reach = max(reach, disc.z + 0.5f);
  }
  if (asuint(reach) > window_reach) InterlockedMax(window_reach, asuint(reach));
  GroupMemoryBarrierWithGroupSync();
  reach = min(asfloat(window_reach), float(REACH) + 0.5f);
  if (reach > 0.0f) {
    [unroll] for (uint step = 0; step < WINDOW * WINDOW; step += THREADS) {
      uint i = min(step + thread, WINDOW * WINDOW - 1);
      window_colours[i] = LoadClamped(colours, corner - REACH + int2(i % WINDOW, i / WINDOW)) * window_discs[i].w;
    }
  }
  GroupMemoryBarrierWithGroupSync();
  return reach;
}

// What the discs add up to at a texel. With ORDERED defined, those from behind its own surface are
// kept apart.
struct Drawn {
  float own_coc;
  Sum front, behind;
};
static Drawn drawn[ROWS];

// Adds the discs that lie `x` texels across, and up to `rows` above or below. That is a constant, so
// that all of them are read at once.
void DrawColumn(uint2 thread, int x, int rows) {
  [unroll] for (int y = -rows; y < rows + ROWS; ++y) {
    int index = (int(thread.y) * ROWS + REACH + y) * WINDOW + int(thread.x) + REACH + x;
    float4 disc = window_discs[index];
    Sum tap = SumOf(window_colours[index], disc.y * float2(1.0f, disc.z));
    [unroll] for (int row = 0; row < ROWS; ++row) {
      if (abs(y - row) > rows) continue;
      float cover = saturate(disc.x - DistanceOf(int2(x, abs(y - row))));
#ifdef ORDERED
      float hidden = cover * Behind(disc.z, drawn[row].own_coc, drawn[row].own_coc);
      drawn[row].behind = Add(drawn[row].behind, tap, hidden);
      cover -= hidden;
#endif
      drawn[row].front = Add(drawn[row].front, tap, cover);
    }
  }
}

// Every thread must call it.
void Draw(Texture2D<float4> colours, Texture2D<float4> discs, int2 corner, uint2 thread) {
  float reach = ShareWindow(colours, discs, corner, thread.y * GROUP_X + thread.x);
  [unroll] for (int row = 0; row < ROWS; ++row) drawn[row].front = drawn[row].behind = (Sum)0;
  for (int x = -int(reach); x <= int(reach) && reach > 0.0f; ++x) {
    float squared_rows = reach * reach - float(x * x);
    if (squared_rows <= float((REACH / 2 + 1) * (REACH / 2 + 1))) {
      DrawColumn(thread, x, REACH / 2);
    } else {
      DrawColumn(thread, x, REACH);
    }
  }
}

// The half-resolution texels beneath a group, for enlarging.
static const int BENEATH = GROUP_X / 2 + 2;
groupshared float4 beneath_colours[2][BENEATH * BENEATH];
groupshared float2 beneath_weights[2][BENEATH * BENEATH];

// The next Draw's barriers publish them.
void ShareBeneath(int side, Texture2D<float4> colours, Texture2D<float2> weights, int2 corner, uint2 thread) {
  [unroll] for (uint step = 0; step < BENEATH * BENEATH; step += THREADS) {
    uint i = step + thread.y * GROUP_X + thread.x;
    if (i >= BENEATH * BENEATH) continue;
    int2 texel = corner / 2 - 1 + int2(i % BENEATH, i / BENEATH);
    beneath_colours[side][i] = LoadClamped(colours, texel);
    beneath_weights[side][i] = LoadClamped(weights, texel);
  }
}

// Bilinear, at a texel of the group.
Sum Magnified(int side, uint2 texel) {
  uint2 first = (texel + 1) / 2;
  float2 share = 0.75f - 0.5f * float2(texel % 2);
  Sum sum = (Sum)0;
  [unroll] for (uint i = 0; i < 4; ++i) {
    uint index = (first.y + i / 2) * BENEATH + first.x + i % 2;
    float2 weights = lerp(1.0f - share, share, float2(i % 2, i / 2));
    sum = Add(sum, SumOf(beneath_colours[side][index], beneath_weights[side][index]), weights.x * weights.y);
  }
  return sum;
}

// One of a thread's texels, from the group's corner.
uint2 TexelOf(uint2 thread, int row) { return uint2(thread.x, thread.y * ROWS + row); }
#endif

#endif
