// A guess at what lies behind each edge. A surface is laid out as an arc is: a shift (xy), a spin (z) and a
// depth (w).
#include "constants.hlsli"
#include "realtime/arcs.hlsli"

#if defined(STAGE_extremes) || defined(STAGE_extremes_of_cocs)
Texture2D<float4> colour : register(t0);
#ifdef STAGE_extremes
#define EXTREMES extremes
static const int SIDE = kArcSide;
Texture2D<float4> surfaces : register(t1);
float4 SurfaceAt(int2 pixel) { return LoadClamped(surfaces, pixel); }
#else
#define EXTREMES extremes_of_cocs
static const int SIDE = kCocSide;
Texture2D<float> surfaces : register(t1);
float4 SurfaceAt(int2 pixel) {
  float coc = LoadClamped(surfaces, pixel);
  return float4(min(coc, 0.0f), 0.0f, 0.0f, coc);
}
#endif
RWTexture2D<float4> nearest : register(u0);
RWTexture2D<float4> farthest : register(u1);
RWTexture2D<float4> farthest_colour : register(u2);

[numthreads(GROUP_X, GROUP_Y, 1)]
void EXTREMES(uint3 id : SV_DispatchThreadID) {
  int2 corner = int2(id.xy) * SIDE, near_pixel = corner, far_pixel = corner;
  float4 front = SurfaceAt(corner), back = front;
  [unroll] for (int i = 1; i < SIDE * SIDE; ++i) {
    int2 pixel = corner + int2(i % SIDE, i / SIDE);
    float4 surface = SurfaceAt(pixel);
    if (surface.w < front.w) {
      front = surface;
      near_pixel = pixel;
    }
    if (surface.w > back.w) {
      back = surface;
      far_pixel = pixel;
    }
  }
  // Both as at one place, so that a body which spins agrees with itself.
  nearest[id.xy] = Beside(front, float2(corner - near_pixel));
  farthest[id.xy] = Beside(back, float2(corner - far_pixel));
  farthest_colour[id.xy] = LoadClamped(colour, far_pixel);
}
#endif

#ifdef STAGE_backdrop
Texture2D<float4> nearest : register(t0);
Texture2D<float4> farthest : register(t1);
Texture2D<float4> farthest_colour : register(t2);
RWTexture2D<float4> colour : register(u0);
RWTexture2D<float> depth : register(u1);

struct Find {
  float4 colour;
  float depth;
  float distance;  // In texels; 0 if nothing was found.
};

float SquaredParallax(float4 a, float4 b) {
  precise float2 apart = b.xy - a.xy;
  precise float squared = apart.x * apart.x + apart.y * apart.y;
  return squared;
}

// `back` lies `offset` texels away. Parallax that the front's own spin explains does not count.
bool Uncovers(float4 front, float4 back, int2 offset) {
  float squared_distance = max(float(offset.x * offset.x + offset.y * offset.y), kOwnDistance * kOwnDistance);
  precise float least = squared_distance * (k.shift_per_texel * k.shift_per_texel);
  float4 there = Beside(front, float2(offset * k.side));
  return back.w > front.w && min(SquaredParallax(front, back), SquaredParallax(there, back)) > least;
}

// Sets the steps to the first find along each way, or 0. The eight go abreast, so that their reads
// overlap.
void Walk(int2 texel, float4 front, out int found[8]) {
  [unroll] for (int i = 0; i < 8; ++i) found[i] = 0;
  for (int steps = 1; steps <= k.reach; steps += max(steps / 2, 1)) {
    float4 backs[8];
    [unroll] for (int i = 0; i < 8; ++i) {
      backs[i] = front;
      if (found[i] == 0) backs[i] = LoadClamped(farthest, texel + kCompass[i] * steps);
    }
    [unroll] for (int i = 0; i < 8; ++i) {
      if (Uncovers(front, backs[i], kCompass[i] * steps)) found[i] = steps;
    }
  }
}

Find FindAt(int2 texel, int2 way, int steps) {
  Find find = (Find)0;
  if (steps == 0) return find;
  find.colour = LoadClamped(farthest_colour, texel + way * steps);
  find.depth = LoadClamped(farthest, texel + way * steps).w;
  find.distance = length(float2(way)) * float(steps);
  return find;
}

// Two opposite finds are interpolated, and count far more if they agree, so that lines carry on.
float2 WeightsOf(Find a, Find b) {
  float2 distances = float2(a.distance, b.distance);
  float2 near = saturate(distances) / max(distances, 1.0f);
  if (a.distance == 0.0f || b.distance == 0.0f) return near * near;
  float contrast = Light(a.colour - b.colour) / (Light(a.colour) + Light(b.colour) + kTiny);
  return near * (2.0f / (a.distance + b.distance) * (1.0f + kAgreement / (kAlike + contrast * contrast)));
}

[numthreads(GROUP_X, GROUP_Y, 1)]
void backdrop(uint3 id : SV_DispatchThreadID) {
  int2 texel = int2(id.xy);
  float4 front = LoadClamped(nearest, texel), back = LoadClamped(farthest, texel);
  float total = Uncovers(front, back, int2(0, 0)) ? kOwnWeight : kLeastWeight;
  float4 colours = LoadClamped(farthest_colour, texel) * total;
  float depths = back.w * total;
  if (max(abs(front.x), abs(front.y)) >= k.least_shift) {
    int found[8];
    Walk(texel, front, found);
    [unroll] for (int i = 0; i < 8; i += 2) {
      Find a = FindAt(texel, kCompass[i], found[i]), b = FindAt(texel, kCompass[i + 1], found[i + 1]);
      float2 weights = WeightsOf(a, b);
      colours += a.colour * weights.x + b.colour * weights.y;
      depths += a.depth * weights.x + b.depth * weights.y;
      total += weights.x + weights.y;
    }
  }
  colour[texel] = colours / total;
  depth[texel] = depths / total;
}
#endif
