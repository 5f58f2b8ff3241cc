// motion.accumulate. The plan builds its sliding window from this one stage.
#include "constants.hlsli"

Texture2D<float4> first : register(t0);
Texture2D<float4> second : register(t1);
RWTexture2D<float4> sum : register(u0);

[numthreads(GROUP_X, GROUP_Y, 1)]
void add_frames(uint3 id : SV_DispatchThreadID) {
  sum[id.xy] = (first[id.xy] + second[id.xy]) * k.gain;
}
