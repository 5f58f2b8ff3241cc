// Makes surfaces of the frame's pixels. The including stage declares `k`.
#ifndef DESCRIBE_HLSLI
#define DESCRIBE_HLSLI

#include "exposure/surface.hlsli"

// A highlight is this many times as bright as its surroundings.
static const float HIGHLIGHT_CONTRAST = 4.5f;

Layers<float4> colour : register(t0);
Layers<float> depth : register(t1);
Layers<float> coc : register(t2);
Layers<float2> velocity : register(t3);
Layers<float2> next_velocity : register(t4);
Texture2DArray<float2> levels : register(t5);

// 1 / x for a positive x, by Newton's method: a GPU's division is not correctly rounded.
float Reciprocal(float x) {
  precise float estimate = asfloat(0x7EF311C7 - asint(x));
  [unroll] for (int i = 0; i < 3; ++i) estimate = estimate * (2.0f - x * estimate);
  return estimate;
}

// The arc through the previous, the current and the next place. Where they are no arc (a start, a
// stop, a bounce), the straight line on the exposure's side.
float4 FitPath(float2 previous, float2 next) {
  precise float lengths = (previous.x * previous.x + previous.y * previous.y) +
                          (next.x * next.x + next.y * next.y) + 1e-6f;
  precise float scale = 2.0f * Reciprocal(lengths);
  precise float cosine = -(previous.x * next.x + previous.y * next.y) * scale;
  precise float sine = (previous.x * next.y - previous.y * next.x) * scale;
  precise float versine = sine * sine * Reciprocal(1.0f + abs(cosine));
  precise float turn = versine * (1.0f / 3.0f + versine * 0.125f);
  precise float trust = saturate((cosine - 0.1f) * 5.0f) * k.arc_trust;
  precise float2 odd = (next - previous) * 0.5f;
  precise float2 even = (next + previous) * 0.5f;
  precise float2 straight = (next + previous) * k.ahead - previous;
  precise float2 speed = odd + turn * (odd * k.arc_fit.x + even * k.arc_fit.y);
  precise float2 bend = even + turn * (odd * k.arc_fit.z + even * k.arc_fit.w);
  precise float4 path = float4(straight + (speed - straight) * trust, bend * trust);
  return path;
}

float2 LimitedPixels(float2 uv) {
  precise float2 pixels = uv * k.size;
  float longer = max(abs(pixels.x), abs(pixels.y));
  precise float scale = k.max_speed * Reciprocal(longer);
  if (longer > k.max_speed) pixels = pixels * scale;
  return pixels;
}

Surface DescribePixel(int2 pixel, int layer) {
  Surface s = NoSurface();
  s.colour = colour[IN_LAYER(pixel, layer)];
  s.key = Reciprocal(clamp(depth[IN_LAYER(pixel, layer)], 1e-6f, SKY_DEPTH));
  precise float radius = k.coc_bias + k.coc_scale * s.key;
  if (k.given_coc) radius = coc[IN_LAYER(pixel, 0)];
  s.coc = clamp(radius, -k.max_radius, k.max_radius);
  if (!k.moving) return s;

  float2 previous = LimitedPixels(velocity[IN_LAYER(pixel, layer)]);
  s.path.xy = -previous;
  if (k.has_next) s.path = FitPath(previous, LimitedPixels(next_velocity[IN_LAYER(pixel, layer)]));
  // At equal depth, what moves is in front.
  precise float key = s.key * (1.0f + min(abs(previous.x) + abs(previous.y), 1000.0f) * 1e-6f);
  s.key = key;
  return s;
}

// The mean root of brightness, and the mean alpha.
float2 LevelAt(int2 pixel, int layer, out bool single_layer) {
  uint width, height, layers;
  levels.GetDimensions(width, height, layers);
  single_layer = layers == 1;
  float2 place = (float2(pixel) + 0.5f) * (1.0f / k.level_cell) - 0.5f;
  float2 share = place - floor(place);
  int2 last = int2(width, height) - 1;
  int2 a = clamp(int2(floor(place)), 0, last);
  int2 b = clamp(int2(floor(place)) + 1, 0, last);
  return lerp(lerp(levels[int3(a, layer)], levels[int3(b.x, a.y, layer)], share.x),
              lerp(levels[int3(a.x, b.y, layer)], levels[int3(b, layer)], share.x), share.y);
}

// Dims what is far brighter than its surroundings to their level, so that it leaves no dots in the
// views. `share` is how much of that light to move into the excess.
void SplitHighlight(int2 pixel, int layer, float share, inout Surface s) {
  bool single_layer;
  float2 around = LevelAt(pixel, layer, single_layer);
  float brightness = Brightness(s.colour.rgb);
  float level = max(around.x * around.x, brightness / 65536.0f);
  float threshold = level * HIGHLIGHT_CONTRAST;
  if (brightness <= threshold) return;
  share *= saturate((brightness - threshold) / threshold);
  s.excess = (brightness - level) * share / (brightness * (1.0f - share) + level * share);
  s.colour.rgb /= 1.0f + s.excess;
  // Among layers, alpha is also what hides the next one, and must stay.
  if (!single_layer || around.y * 2.0f >= s.colour.a) return;
  s.colour.a /= 1.0f + s.excess;
  s.excess = -s.excess;
}

RWTexture2D<float4> colour_out : register(u0);
RWTexture2D<float4> geometry_out : register(u1);
RWTexture2D<float4> path_out : register(u2);

void StoreSurface(Surface s, int2 pixel) {
  colour_out[pixel] = s.colour;
  geometry_out[pixel] = float4(s.key, s.coc, s.excess, 0.0f);
  if (k.moving) path_out[pixel] = s.path;
}

int2 FrameSize() {
#ifdef LAYERED
  uint width, height, layers;
  depth.GetDimensions(width, height, layers);
  return int2(width, height);
#else
  return SizeOf(depth);
#endif
}

#endif
