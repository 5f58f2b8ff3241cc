// The binomial filter [1 5 10 10 5 1] of the image pyramid. pyramid-inl.h is the C++ side.
#ifndef PYRAMID_HLSLI
#define PYRAMID_HLSLI

#include "common/edge.hlsli"

// A coarse pixel p weighs the fine pixels from 2p - 2 to 2p + 3 by these.
static const float BINOMIAL[6] = {0.03125f, 0.15625f, 0.3125f, 0.3125f, 0.15625f, 0.03125f};

// One pixel of `coarse` at twice its size. A fine pixel meets every other tap of the filter.
float4 Doubled(Texture2D<float4> coarse, int2 pixel) {
  int2 towards = (pixel & 1) * 2 - 1;
  float4 sum = float4(0, 0, 0, 0);
  [unroll] for (int y = 0; y < 3; ++y) {
    [unroll] for (int x = 0; x < 3; ++x) {
      float4 value = LoadClamped(coarse, (pixel >> 1) + towards * int2(x - 1, y - 1));
      sum += value * (4.0f * BINOMIAL[2 * x] * BINOMIAL[2 * y]);
    }
  }
  return sum;
}

#endif
