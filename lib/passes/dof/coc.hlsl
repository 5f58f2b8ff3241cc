// dof.coc's own stages. The radius itself comes from stages/coc_map.hlsl.
#include "common/sampling.hlsli"
#include "constants.hlsli"

Texture2D<float> source : register(t0);

#ifdef STAGE_store_depth
RWTexture2D<float> stored : register(u0);

// What a perspective projection writes to the depth buffer.
[numthreads(GROUP_X, GROUP_Y, 1)]
void store_depth(uint3 id : SV_DispatchThreadID) {
  stored[id.xy] = saturate(k.scale / source[id.xy] + k.bias);
}
#endif

#ifdef STAGE_mask_coc
Texture2D<float4> mask : register(t1);
RWTexture2D<float> masked : register(u0);

[numthreads(GROUP_X, GROUP_Y, 1)]
void mask_coc(uint3 id : SV_DispatchThreadID) {
  float2 place = (float2(id.xy) + 0.5f - k.origin) * k.texels_per_pixel;
  masked[id.xy] = source[id.xy] * saturate(Bilinear(mask, place).r);
}
#endif

#ifdef STAGE_show_coc
RWTexture2D<float4> picture : register(u0);

[numthreads(GROUP_X, GROUP_Y, 1)]
void show_coc(uint3 id : SV_DispatchThreadID) {
  float coc = source[id.xy];
  picture[id.xy] = float4(max(-coc, 0.0f), 0.0f, max(coc, 0.0f), 1.0f);
}
#endif
