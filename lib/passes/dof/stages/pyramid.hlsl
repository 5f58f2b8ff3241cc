// Halving pictures, and blending a pyramid's levels by each pixel's own radius. The entry points
// named _pair are the same for two channels.
#include "constants.hlsli"
#include "dof/stages/window.hlsli"

#if defined(STAGE_halve_pair) || defined(STAGE_blend_pair)
#define Texel float2
#define halve halve_pair
#define blend blend_pair
#else
#define Texel float4
#endif

#if defined(STAGE_halve) || defined(STAGE_halve_pair)
Texture2D<Texel> source : register(t0);
RWTexture2D<Texel> result : register(u0);

[numthreads(GROUP_X, GROUP_Y, 1)]
void halve(uint3 id : SV_DispatchThreadID) {
  Texel sum = 0.0f;
  for (int i = 0; i < k.taps * k.taps; ++i) {
    HalvingTap tap = TapOfHalving(id.xy, SizeOf(source), k.taps, i);
    sum += tap.weight * source[tap.pixel];
  }
  result[id.xy] = sum;
}
#endif

#ifdef STAGE_halve_coc
Texture2D<float> coc : register(t0);
RWTexture2D<float> result : register(u0);

// Radii are never averaged: near and far would cancel, and leave a sharp ring.
[numthreads(GROUP_X, GROUP_Y, 1)]
void halve_coc(uint3 id : SV_DispatchThreadID) {
  float most = -1e30f;
  [unroll] for (int i = 0; i < 16; ++i) {
    float2 gained = coc[TapOfHalving(id.xy, SizeOf(coc), 4, i).pixel] * k.gains;
    most = max(most, max(gained.x, gained.y));
  }
  result[id.xy] = most;
}
#endif

#if defined(STAGE_blend) || defined(STAGE_blend_pair)
Texture2D<float> coc : register(t0);
// For each level: the squared radii over which it takes over, and how many times smaller it is.
Texture2D<float4> takeovers : register(t1);
Texture2D<Texel> level0 : register(t2);
Texture2D<Texel> level1 : register(t3);
Texture2D<Texel> level2 : register(t4);
Texture2D<Texel> level3 : register(t5);
Texture2D<Texel> level4 : register(t6);
Texture2D<Texel> level5 : register(t7);
Texture2D<Texel> level6 : register(t8);
Texture2D<Texel> level7 : register(t9);
Texture2D<Texel> level8 : register(t10);
Texture2D<Texel> level9 : register(t11);
Texture2D<Texel> level10 : register(t12);
Texture2D<Texel> level11 : register(t13);
RWTexture2D<Texel> result : register(u0);

Texel ReadLevel(int level, float2 place) {
  if (level == 0) return Bilinear(level0, place);
  if (level == 1) return Bilinear(level1, place);
  if (level == 2) return Bilinear(level2, place);
  if (level == 3) return Bilinear(level3, place);
  if (level == 4) return Bilinear(level4, place);
  if (level == 5) return Bilinear(level5, place);
  if (level == 6) return Bilinear(level6, place);
  if (level == 7) return Bilinear(level7, place);
  if (level == 8) return Bilinear(level8, place);
  if (level == 9) return Bilinear(level9, place);
  if (level == 10) return Bilinear(level10, place);
  return Bilinear(level11, place);
}

// In [-0.5, 0.5), spread evenly over any patch of pixels (Roberts's R2).
float2 LatticeNoise(uint2 pixel) {
  uint2 phase = pixel.x * uint2(773, 583) + pixel.y * uint2(583, 391);
  return float2(phase & 1023u) / 1024.0f - 0.5f;
}

[numthreads(GROUP_X, GROUP_Y, 1)]
void blend(uint3 id : SV_DispatchThreadID) {
  float radius = LoadClamped(coc, int2(id.xy));
  Texel sum = 0.0f;
  float left = 1.0f;
  for (int i = k.count - 1; i >= 0 && left > 0.0f; --i) {
    float4 level = takeovers[int2(i, 0)];
    float weight = i == 0 ? left : left * Ramp(radius * radius, level.xy);
    if (weight > 0.0f) {
      float2 place = Reduced(id.xy, int(level.z));
      if (level.z > 1.0f) place += k.jitter * LatticeNoise(id.xy);
      sum += weight * ReadLevel(i, place);
      left -= weight;
    }
  }
  result[id.xy] = sum;
}
#endif
