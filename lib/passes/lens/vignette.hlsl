// lens.vignette. Light arriving at angle t to the axis is dimmed by cos^4 t, and
// cos^2 t = 1 / (1 + tan^2 t). Alpha is kept.
#include "constants.hlsli"

Texture2D<float4> colour : register(t0);
RWTexture2D<float4> result : register(u0);

[numthreads(GROUP_X, GROUP_Y, 1)]
void falloff(uint3 id : SV_DispatchThreadID) {
  float2 tangent = (float2(id.xy) + 0.5f - k.centre) * k.tan_per_pixel;
  float cos2 = 1.0f / (1.0f + dot(tangent, tangent));
  float4 seen = colour[id.xy];
  result[id.xy] = float4(seen.rgb * lerp(1.0f, cos2 * cos2, k.strength), seen.a);
}
