// dof.levels: the radius that picks among the blurs. The blurs and their blend are in
// stages/convolve.hlsl and stages/pyramid.hlsl.
#include "common/sampling.hlsli"
#include "constants.hlsli"

Texture2D<float> coc : register(t0);
Texture2D<float2> taps : register(t1);
RWTexture2D<float> radius : register(u0);

[numthreads(GROUP_X, GROUP_Y, 1)]
void average_radius(uint3 id : SV_DispatchThreadID) {
  int count = SizeOf(taps).x;
  float sum = 0.0f;
  for (int i = 0; i < count; ++i) sum += abs(LoadClamped(coc, int2(id.xy) + int2(taps[int2(i, 0)])));
  radius[id.xy] = max(sum / float(count) + k.bias, 0.0f);
}
