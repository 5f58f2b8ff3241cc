// What a pixel's views saw, kept so as to tell where a highlight is hidden.
//
// Only some lens points and times carry a light to a given pixel. The nearest surface that any view
// saw there, the blocker, is tested along that very ray, so a leaf cuts its outline into a disc.
// Other surfaces dim the light by the share of the probe views that they cover.
#ifndef PROBES_HLSLI
#define PROBES_HLSLI

#include "multiview/depth_buffer.hlsli"

static float probes[kProbeViews];  // Where the first views stopped.
static int probe_count;
static float least_probe = 1e30f;
static float blocker_key = 0.0f;
static int2 blocker = int2(0, 0);
static Surface blocking;  // The blocker's surface, once all views are drawn.
static int blocker_top;   // The first row of its layer.

void LoadBlocker() {
  blocking = LoadSurface(colours, geometries, paths, blocker, k.moving != 0);
  blocker_top = blocker.y / k.layer_rows * k.layer_rows;
}

// The rays from one piece of a light's path to the pixel.
struct LightRays {
  float key, slack;
  float lens_per_pixel;  // How the lens point changes from one pixel to the next.
  float2 travel;         // Of the piece,
  float duration;        // in this many frames.
  float share;           // Of the piece, in which it lights the pixel.
  float2 lens;           // In the middle of that.
  float time;
  float2 shift;  // What a real lens then adds to the place of every surface.
};

// 1 for a key that has come most of the way from the light to the blocker.
float LikeBlocker(LightRays rays, float key) {
  float from = rays.key + rays.slack;
  return saturate((key - from) * (10.0f / max(blocker_key - from, rays.slack)) - 7.0f);
}

// Whether the blocker's layer has a surface like it at the place that it moved from.
float Covers(LightRays rays, int2 pixel, float2 moved) {
  int2 last = int2(SizeOf(geometries).x, k.layer_rows) - 1;
  float sum = 0.0f;
  [unroll] for (int tap = 0; tap < 4; ++tap) {
    float2 whole = floor(moved) + float2(tap % 2, tap / 2);
    int2 source = clamp(pixel + k.apron - int2(whole), 0, last);
    source.y += blocker_top;
    float cover = LikeBlocker(rays, geometries[source].x);
    if (k.translucent) cover *= saturate(colours[source].a);
    if (k.coverage_steps > 0) cover *= geometries[source].w;
    float2 weights = 1.0f - abs(moved - whole);
    sum += cover * weights.x * weights.y;
  }
  return sum;
}

// `mean`, the blocker's share of all views, serves where one ray cannot stand for all that bring the
// light: where the blocker sweeps past a still light, or the light is in focus.
float Blocked(LightRays rays, int2 pixel, float mean) {
  Surface s = blocking;
  float2 moved = s.coc * rays.lens + (s.path.xy + s.path.zw * rays.time) * rays.time + rays.shift;
  float2 slip = s.path.xy * rays.duration - s.coc * (rays.travel * rays.lens_per_pixel);
  float spread = 2.0f * abs(s.coc) + dot(abs(s.path.xy), 1.0f) * (k.closes - k.opens);
  float smear = 1.5f * abs(s.coc * rays.lens_per_pixel) + dot(abs(slip), 1.0f) * rays.share;
  float trust = LikeBlocker(rays, blocker_key) * saturate(2.0f - (4.0f * smear + 2.0f) / max(spread, 1.0f));
  [branch] if (trust == 0.0f) return mean;
  return lerp(mean, Covers(rays, pixel, moved), trust);
}

// The share of the light that nothing hides. It fades out from half its slack to all of it.
float Visible(LightRays rays, int2 pixel) {
  if (blocker_key <= rays.key + rays.slack / 2.0f) return 1.0f;
  float clear = 0.0f, blocked = 0.0f;
  for (int i = 0; i < probe_count; ++i) {
    clear += saturate((rays.key + rays.slack - probes[i]) * (2.0f / rays.slack));
    blocked += LikeBlocker(rays, probes[i]);
  }
  return clear / max(probe_count - blocked, 0.5f) * (1.0f - Blocked(rays, pixel, blocked / probe_count));
}

#endif
