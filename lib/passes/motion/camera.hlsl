// motion.camera. Depth places each pixel in space, and the previous camera says where it was seen.
#include "constants.hlsli"
#include "common/reprojection.hlsli"

Texture2D<float> depth : register(t0);
RWTexture2D<float2> velocity : register(u0);

[numthreads(GROUP_X, GROUP_Y, 1)]
void camera_velocity(uint3 id : SV_DispatchThreadID) {
  velocity[id.xy] = Reproject(int2(id.xy), depth[id.xy]).xy * k.uv_per_pixel;
}
