// filter.dog: a narrow Gaussian blur less a wide one. Alpha is kept.
#include "constants.hlsli"

Texture2D<float4> colour : register(t0);
Texture2D<float4> narrow : register(t1);
Texture2D<float4> wide : register(t2);
RWTexture2D<float4> result : register(u0);

[numthreads(GROUP_X, GROUP_Y, 1)]
void difference(uint3 id : SV_DispatchThreadID) {
  result[id.xy] = float4((narrow[id.xy].rgb - wide[id.xy].rgb) * k.gain, colour[id.xy].a);
}
