// Bounds on where each block of surfaces can go. The including stage declares `k`.
#ifndef BLOCKS_HLSLI
#define BLOCKS_HLSLI

#include "exposure/surface.hlsli"

// Each tile of the picture chooses its own number of views.
static const int2 TILE = int2(64, 32);

struct Block {
  float4 least_path, most_path;
  float least_coc, most_coc;
  bool occupied;
  int sprite_cell;  // The side of the cells in which its highlights are merged; 0 if it has none.
  int2 corner;      // In the picture's pixels.
  int2 source;      // In the stack's.
  float delay;      // Of a rolling shutter, at its first row.
};

// `place` is the block's column and row within its layer, and the layer.
Block LoadBlock(Texture2DArray<float4> blocks, int3 place) {
  int2 pixel = int2(place.x, place.z * (k.layer_rows / BLOCK_SIDE) + place.y);
  float4 rest = blocks[int3(pixel, 2)];
  Block b;
  b.least_path = blocks[int3(pixel, 0)];
  b.most_path = blocks[int3(pixel, 1)];
  b.least_coc = rest.x;
  b.most_coc = rest.y;
  b.occupied = rest.z != 0.0f;
  b.sprite_cell = int(rest.w);
  b.corner = place.xy * BLOCK_SIDE - k.apron;
  b.source = pixel * BLOCK_SIDE;
  precise float delay = k.first_delay + float(place.y * BLOCK_SIDE) * k.delay_per_row;
  b.delay = delay;
  return b;
}

float LargestRadius(Block b) { return max(-b.least_coc, b.most_coc); }

// Whether any surface of the block, or its highlights, can land in a rectangle of the picture
// between two times.
bool Reaches(Block b, float2 time, int2 corner, int2 size) {
  // The margin holds rounding to pixels, and a highlight's soft edge.
  precise float radius = LargestRadius(b) * k.aperture_extent + 3.0f + b.sprite_cell;
  precise float drift = BLOCK_SIDE * k.delay_per_row;
  precise float2 t = time + b.delay + float2(min(drift, 0.0f), max(drift, 0.0f));
  precise float square = max(t.x * t.x, t.y * t.y);
  float2 least = b.least_path.xy, most = b.most_path.xy;
  precise float2 low = min(min(least * t.x, least * t.y), min(most * t.x, most * t.y)) +
                       min(b.least_path.zw * square, 0.0f) - radius;
  precise float2 high = max(max(least * t.x, least * t.y), max(most * t.x, most * t.y)) +
                        max(b.most_path.zw * square, 0.0f) + radius;
  int2 gap = corner - b.corner;
  return b.occupied && all(high > float2(gap - BLOCK_SIDE)) && all(low < float2(gap + size));
}

int ViewsAt(int level) { return max(k.most_views >> level, 1); }

#endif
