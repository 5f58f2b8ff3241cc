// The circle of confusion, as a signed radius in pixels; near is negative.
#include "constants.hlsli"
#include "multiview/exact.hlsli"

Texture2D<float> source : register(t0);
RWTexture2D<float> coc : register(u0);

// A pixel that is not a number counts as sharp.
float ClampCoc(float radius) { return clamp(isnan(radius) ? 0.0f : radius, k.range.x, k.range.y); }

#ifdef STAGE_coc_of_depth
// From metres along the axis. A thin lens has sharp_from = sharp_to, and gains of 1.
[numthreads(GROUP_X, GROUP_Y, 1)]
void coc_of_depth(uint3 id : SV_DispatchThreadID) {
  float z = source[id.xy];
  float sharp = clamp(z, k.sharp_from, k.sharp_to);
  float gain = z < sharp ? k.near_gain : k.far_gain;
  // Later stages order surfaces by it, so its last bit counts.
  precise float radius = (gain * k.at_infinity) * (1.0f - Quotient(sharp, z));
  coc[id.xy] = ClampCoc(radius);
}
#endif

#ifdef STAGE_scaled_coc
// Device depth is linear in 1 / z, and so is the radius: one multiply and add joins them.
[numthreads(GROUP_X, GROUP_Y, 1)]
void scaled_coc(uint3 id : SV_DispatchThreadID) {
  coc[id.xy] = ClampCoc(source[id.xy] * k.scale + k.bias);
}
#endif
