// filter.resample: carries what cannot be averaged, such as depth, by nearest sample. Colour goes
// through common/separable.hlsl.
#include "common/sampling.hlsli"

// The source pixel under the centre of each new column and row.
Texture2D<float> columns : register(t1);
Texture2D<float> rows : register(t2);

int2 NearestSource(uint3 id) {
  return int2(LoadClamped(columns, int2(id.x, 0)), LoadClamped(rows, int2(id.y, 0)));
}

#ifdef STAGE_carry_scalar
Texture2D<float> source : register(t0);
RWTexture2D<float> result : register(u0);

[numthreads(GROUP_X, GROUP_Y, 1)]
void carry_scalar(uint3 id : SV_DispatchThreadID) { result[id.xy] = source[NearestSource(id)]; }
#endif

#ifdef STAGE_carry_vector
Texture2D<float2> source : register(t0);
RWTexture2D<float2> result : register(u0);

[numthreads(GROUP_X, GROUP_Y, 1)]
void carry_vector(uint3 id : SV_DispatchThreadID) { result[id.xy] = source[NearestSource(id)]; }
#endif
