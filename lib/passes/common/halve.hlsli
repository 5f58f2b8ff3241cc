// Halves an image by the pyramid's filter. A group fetches its block of fine pixels once, into
// shared memory. The including shader first defines `float4 FinePixel(int2 pixel)`, which mirrors.
#ifndef HALVE_HLSLI
#define HALVE_HLSLI

#include "common/pyramid.hlsli"

#define BLOCK_X (2 * GROUP_X + 4)
#define BLOCK_Y (2 * GROUP_Y + 4)
groupshared float4 fine_block[BLOCK_X * BLOCK_Y];

// Every thread of the group must call it.
float4 Halved(int2 pixel, int2 in_group) {
  int2 corner = 2 * (pixel - in_group) - 2;
  for (int i = in_group.y * GROUP_X + in_group.x; i < BLOCK_X * BLOCK_Y; i += GROUP_X * GROUP_Y) {
    fine_block[i] = FinePixel(corner + int2(i % BLOCK_X, i / BLOCK_X));
  }
  GroupMemoryBarrierWithGroupSync();

  float4 sum = float4(0, 0, 0, 0);
  [unroll] for (int y = 0; y < 6; ++y) {
    [unroll] for (int x = 0; x < 6; ++x) {
      int2 place = 2 * in_group + int2(x, y);
      sum += fine_block[place.y * BLOCK_X + place.x] * (BINOMIAL[x] * BINOMIAL[y]);
    }
  }
  return sum;
}

#endif
