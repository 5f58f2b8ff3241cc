// Scatter as gather. Every texel is a sprite of its own radius, and each result sums the sprites that
// cover it: those of this resolution, on top of the larger ones that are already drawn.
#include "constants.hlsli"
#include "dof/stages/sprites.hlsli"
#include "dof/stages/window.hlsli"

Texture2D<float4> colours : register(t0);
Texture2D<float> own_coc : register(t1);
// A column for each tap, nearest first. Row 0 is its offset and the radius that starts to cover it;
// row 1 is the slope and the full weight of its coverage.
Texture2D<float4> taps : register(t2);
Texture2D<float> painted : register(t3);  // A painted aperture's coverage, by tap and radius.

// A layer: its sprites' signed radius and weight; their reach, by tile; and the sums so far.
Texture2D<float2> sprites : register(t4);
Texture2D<float2> tiles : register(t5);
Texture2D<float4> drawn_colour : register(t6);
Texture2D<float> drawn_weight : register(t7);

RWTexture2D<float4> result : register(u0);

static const int BATCH = 8;

struct Sums {
  float4 colour;
  float weight;
};

// A sprite lands wholly up to one tolerance behind a pixel, and not at all from two. It passes by
// saturate(test.y - coc * test.x).
float2 DepthTest(float own, float pixel) {
  float slope = 1.0f / (k.tolerance * max(abs(own), 2.0f * pixel));
  return float2(slope, own * slope + 2.0f);
}

float Passes(float2 test, float coc) { return saturate(test.y - coc * test.x); }

// For blades and discs: a soft edge.
float PlainCoverage(int i, float3 tap, float coc) {
  float2 ramp = taps[int2(i, 1)].xy;
  return clamp((abs(coc) - tap.z) * ramp.x, 0.0f, ramp.y);
}

// With a painted aperture, or a cat's eye.
float ShapedCoverage(int i, float3 tap, float coc, float2 barrel) {
  float coverage = PlainCoverage(i, tap, coc);
  if (k.is_painted != 0) {
    float row = abs(coc) * PAINTED_ROWS_PER_TEXEL;
    int below = min(int(row), SizeOf(painted).y - 2);
    coverage = lerp(painted[int2(i, below)], painted[int2(i, below + 1)], frac(row));
  }
  if (k.barrel_per_texel > 0.0f && i > 0) {
    coverage *= saturate(abs(coc) + 0.5f - length(tap.xy + coc * barrel));
  }
  return coverage;
}

Sums Drawn(Texture2D<float4> colour, Texture2D<float> weight, int ratio, uint2 pixel, bool near) {
  Sums sums = (Sums)0;
  float share = near ? 1.0f : Passes(DepthTest(own_coc[pixel], 1.0f), k.drawn_least);
  if (ratio > 0 && share > 0.0f) {
    sums.colour = share * Bilinear(colour, Reduced(pixel, ratio));
    sums.weight = share * Bilinear(weight, Reduced(pixel, ratio));
  }
  return sums;
}

void AddTap(inout Sums sums, Texture2D<float2> layer, uint2 pixel, float side, float2 test, int i,
            bool plain) {
  float3 tap = taps[int2(i, 0)].xyz * float3(side, side, 1.0f);
  int2 source = clamp(int2(pixel) + int2(tap.xy), int2(0, 0), SizeOf(colours) - 1);
  float2 sprite = layer[source];
  float weight = sprite.y * Passes(test, sprite.x);
  if (plain) {
    weight *= PlainCoverage(i, tap, sprite.x);
  } else {
    weight *= ShapedCoverage(i, tap, sprite.x, BarrelCentre(pixel));
  }
  sums.colour += weight * colours[source];
  sums.weight += weight;
}

Sums AddSprites(Sums sums, Texture2D<float2> layer, Texture2D<float2> reaches, uint2 pixel, bool near) {
  float2 bounds = LoadClamped(reaches, int2(pixel) / TILE);
  float reach = max(bounds.x, bounds.y);
  float2 test = DepthTest(CocInTexels(own_coc[pixel]), k.texels_per_pixel);
  if (near && k.near_layer != 0) test = float2(0.0f, 1.0f);
  float side = near ? -1.0f : 1.0f;
  int count = SizeOf(taps).x;
  int i = 0;
  if (k.is_painted == 0 && k.barrel_per_texel == 0.0f) {
    // In batches, so that the loads overlap: at a small resolution, latency is all the cost.
    for (; i + BATCH <= count; i += BATCH) {
      if (taps[int2(i + BATCH - 1, 0)].z >= reach) break;
      [unroll] for (int j = 0; j < BATCH; ++j) AddTap(sums, layer, pixel, side, test, i + j, true);
    }
  }
  for (; i < count; ++i) {
    if (taps[int2(i, 0)].z >= reach) break;
    AddTap(sums, layer, pixel, side, test, i, false);
  }
  return sums;
}

#ifdef STAGE_draw
RWTexture2D<float> result_weight : register(u1);

[numthreads(GROUP_X, GROUP_Y, 1)]
void draw(uint3 id : SV_DispatchThreadID) {
  bool near = k.near != 0;
  Sums before = Drawn(drawn_colour, drawn_weight, k.drawn_ratio, id.xy, near);
  Sums sums = AddSprites(before, sprites, tiles, id.xy, near);
  if (k.light_only != 0) {
    sums.colour.a = before.colour.a;
    sums.weight = before.weight;
  }
  result[id.xy] = sums.colour;
  result_weight[id.xy] = sums.weight;
}
#endif

#ifdef STAGE_resolve
Texture2D<float2> near_sprites : register(t8);
Texture2D<float2> near_tiles : register(t9);
Texture2D<float4> near_colour : register(t10);
Texture2D<float> near_weight : register(t11);
Texture2D<float4> backdrop_colour : register(t12);
Texture2D<float2> backdrop_weights : register(t13);

// At full resolution: the smallest sprites of both layers, and the picture.
[numthreads(GROUP_X, GROUP_Y, 1)]
void resolve(uint3 id : SV_DispatchThreadID) {
  Sums rest = Drawn(drawn_colour, drawn_weight, k.drawn_ratio, id.xy, false);
  rest = AddSprites(rest, sprites, tiles, id.xy, false);
  Sums near = Drawn(near_colour, near_weight, k.near_ratio, id.xy, true);
  near = AddSprites(near, near_sprites, near_tiles, id.xy, true);

  if (k.near_layer == 0) {
    result[id.xy] = LayOver(colours[id.xy], rest.colour + near.colour, rest.weight + near.weight, 1.0f, 1e-4f);
    return;
  }
  float hidden = Ramp(own_coc[id.xy], k.hidden);
  if (hidden > 0.0f) {
    float2 place = Reduced(id.xy, 2);
    rest.colour += Bilinear(backdrop_colour, place) * (hidden / max(Bilinear(backdrop_weights, place).x, 1e-30f));
    rest.weight += hidden;
  }
  float4 under = LayOver(colours[id.xy], rest.colour, rest.weight, 1.0f, 1e-4f);
  result[id.xy] = LayOver(under, near.colour, near.weight, 1.0f, 1.0f);
}
#endif
