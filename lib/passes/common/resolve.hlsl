// Brings a supersampled frame to its finished size. Colour is the mean of a pixel's samples. Depth
// and vectors cannot be averaged across an edge, so they take the sample nearest the centre.
#include "constants.hlsli"

#if defined(STAGE_average)
#define Texel float4
#elif defined(STAGE_pick_vector)
#define Texel float2
#else
#define Texel float
#endif

Texture2D<Texel> samples : register(t0);
RWTexture2D<Texel> result : register(u0);

[numthreads(GROUP_X, GROUP_Y, 1)]
void average(uint3 id : SV_DispatchThreadID) {
  Texel sum = 0.0f;
  for (int dy = 0; dy < k.factor; ++dy) {
    for (int dx = 0; dx < k.factor; ++dx) sum += samples[int2(id.xy) * k.factor + int2(dx, dy)];
  }
  result[id.xy] = sum * k.gain;
}

void Pick(int2 pixel) { result[pixel] = samples[pixel * k.factor + k.factor / 2] * k.gain; }

[numthreads(GROUP_X, GROUP_Y, 1)]
void pick_scalar(uint3 id : SV_DispatchThreadID) { Pick(int2(id.xy)); }

[numthreads(GROUP_X, GROUP_Y, 1)]
void pick_vector(uint3 id : SV_DispatchThreadID) { Pick(int2(id.xy)); }
