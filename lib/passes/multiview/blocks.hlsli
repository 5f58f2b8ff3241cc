// Bounds on where each block of surfaces can go. The including stage declares `k`.
#ifndef BLOCKS_HLSLI
#define BLOCKS_HLSLI

#include "multiview/surface.hlsli"

static const int2 TILE = int2(kTileWidth, kTileHeight);

struct Block {
  float4 least_path, most_path;
  float least_coc, most_coc;
  float views_wanted;  // 0 if it is empty.
  int4 sweep;  // The part of the picture that it can land in.
  int sprite_cell;  // The side of the cells in which its highlights are merged; 0 if it has none.
  int2 corner;      // In the picture's pixels.
  int2 source;      // In the stack's.
  float delay;      // Of a rolling shutter, at its first row.
};

float DelayOf(int block_row) {
  precise float delay = k.first_delay + float(block_row * kBlockSide) * k.delay_per_row;
  return delay;
}

// `place` is the block's column and row within its layer, and the layer.
Block LoadBlock(Texture2DArray<float4> blocks, int3 place) {
  int2 pixel = int2(place.x, place.z * (k.layer_rows / kBlockSide) + place.y);
  float4 rest = blocks[int3(pixel, 2)];
  Block b;
  b.least_path = blocks[int3(pixel, 0)];
  b.most_path = blocks[int3(pixel, 1)];
  b.least_coc = rest.x;
  b.most_coc = rest.y;
  b.views_wanted = rest.z;
  b.sweep = int4(blocks[int3(pixel, 3)]);
  b.sprite_cell = int(rest.w);
  b.corner = place.xy * kBlockSide - k.apron;
  b.source = pixel * kBlockSide;
  b.delay = DelayOf(place.y);
  return b;
}

float LargestRadius(Block b) { return max(-b.least_coc, b.most_coc); }

// The least (xy) and the most (zw) by which the shutter moves the block's surfaces between two times.
float4 TravelOf(Block b, float2 time) {
  precise float drift = kBlockSide * k.delay_per_row;
  precise float2 t = time + b.delay + float2(min(drift, 0.0f), max(drift, 0.0f));
  precise float square = max(t.x * t.x, t.y * t.y);
  float2 least = b.least_path.xy, most = b.most_path.xy;
  precise float2 low = min(min(least * t.x, least * t.y), min(most * t.x, most * t.y)) + min(b.least_path.zw * square, 0.0f);
  precise float2 high = max(max(least * t.x, least * t.y), max(most * t.x, most * t.y)) + max(b.most_path.zw * square, 0.0f);
  return float4(low, high);
}

// The part of the picture that the block's surfaces and highlights can land in.
int4 SweepOf(Block b) {
  precise float radius = LargestRadius(b) * k.aperture_extent + kSweepMargin + b.sprite_cell + k.aberration;
  precise float4 travel = TravelOf(b, float2(k.opens, k.closes)) + float4(-radius, -radius, radius, radius);
  return b.corner.xyxy + int4(floor(travel.xy), ceil(travel.zw) + kBlockSide);
}

bool Reaches(Block b, int2 corner, int2 size) {
  return b.views_wanted > 0.0f && all(b.sweep.zw > corner) && all(b.sweep.xy < corner + size);
}

int ViewsAt(int level) { return max(k.most_views >> level, 1); }

#endif
