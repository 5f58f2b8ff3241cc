// glare.flare. Each light gets a row of ghosts, on the line from it through the picture's centre.
#include "constants.hlsli"
#include "common/sampling.hlsli"

#ifdef STAGE_find_lights
Texture2D<float4> bright : register(t0);
RWTexture2D<float4> energy : register(u0);
RWTexture2D<float2> place : register(u1);

// One light for each cell: the sum of its bright light, at the centroid.
[numthreads(GROUP_X, GROUP_Y, 1)]
void find_lights(uint3 id : SV_DispatchThreadID) {
  int2 corner = int2(id.xy) * k.side;
  int2 size = min(SizeOf(bright) - corner, int2(k.side, k.side));
  float3 sum = float3(0, 0, 0);
  float2 moment = float2(0, 0);
  for (int x = 0; x < size.x; ++x) {
    float3 column = float3(0, 0, 0);
    for (int y = 0; y < size.y; ++y) {
      float3 light = bright[corner + int2(x, y)].rgb;
      column += light;
      moment.y += (light.r + light.g + light.b) * (float(y) + 0.5f);
    }
    sum += column;
    moment.x += (column.r + column.g + column.b) * (float(x) + 0.5f);
  }
  energy[id.xy] = float4(sum, 0);
  place[id.xy] = float2(corner) + moment / (sum.r + sum.g + sum.b + 1e-6f);
}
#endif

#ifdef STAGE_visibility
Texture2D<float> depth : register(t0);
Texture2D<float2> samples : register(t1);
RWTexture2D<float4> energy : register(u0);

// A sample outside the frame counts as hidden.
[numthreads(GROUP_X, GROUP_Y, 1)]
void visibility(uint3 id : SV_DispatchThreadID) {
  float visible = 0.0f;
  int count = SizeOf(samples).x;
  for (int i = 0; i < count; ++i) {
    int2 pixel = int2(samples[int2(i, 0)]);
    bool inside = all(pixel >= 0) && all(pixel < SizeOf(depth));
    if (inside && LoadClamped(depth, pixel) >= k.nearest_behind) visible += 1.0f;
  }
  energy[id.xy] = float4(1, 1, 1, 0) * (visible * k.energy_per_sample);
}
#endif

#ifdef STAGE_sprites
Texture2D<float4> energy : register(t0);
Texture2D<float2> place : register(t1);
// A column for each ghost: (along, reach) in row 0, and its radiance for unit energy in row 1.
Texture2D<float4> ghosts : register(t2);
Texture2D<float4> sprite : register(t3);
RWTexture2D<float4> result : register(u0);

// What the ghosts of a light, which is `offset` from the centre, give to a point.
float3 GhostsAt(float2 position, float2 offset) {
  float kept = max(1.0f - k.falloff * length(offset) * k.per_half_diagonal, 0.01f);
  float middle = 0.5f * float(SizeOf(sprite).x);
  float3 sum = float3(0, 0, 0);
  int count = SizeOf(ghosts).x;
  for (int i = 0; i < count; ++i) {
    float4 ghost = ghosts[int2(i, 0)];
    float2 within = (position - (k.centre + offset * ghost.x)) * (middle / (ghost.y * kept));
    if (all(abs(within) < middle)) {
      sum += Bilinear(sprite, within + middle).rgb * ghosts[int2(i, 1)].rgb;
    }
  }
  return sum * kept;
}

[numthreads(GROUP_X, GROUP_Y, 1)]
void sprites(uint3 id : SV_DispatchThreadID) {
  int2 grid = SizeOf(energy);
  float3 sum = float3(0, 0, 0);
  for (int i = 0; i < grid.x * grid.y; ++i) {
    int2 cell = int2(i % grid.x, i / grid.x);
    float3 light = energy[cell].rgb;
    if (any(light > 0.0f)) sum += light * GhostsAt(float2(id.xy) + 0.5f, place[cell] - k.centre);
  }
  result[id.xy] = float4(sum, 0);
}
#endif
