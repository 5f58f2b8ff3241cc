// Each pixel sums its neighbours with the kernel that its own radius picks. The plan works out the
// technique's samples for even steps of radius, and merges those that touch the same texel.
// convolve_pair is the same for two channels.
#include "common/sampling.hlsli"
#include "constants.hlsli"

#ifdef STAGE_convolve_pair
#define Texel float2
#define convolve convolve_pair
#else
#define Texel float4
#endif

Texture2D<Texel> source : register(t0);
Texture2D<float> radii : register(t1);
Texture2D<float2> offsets : register(t2);  // The taps, in the order in which the rows need them.
Texture2D<float> counts : register(t3);    // How many taps each row needs.
Texture2D<float> bank : register(t4);      // Weights: a row for each radius, a column for each tap.
Texture2D<Texel> plus : register(t5);
RWTexture2D<Texel> result : register(u0);

[numthreads(GROUP_X, GROUP_Y, 1)]
void convolve(uint3 id : SV_DispatchThreadID) {
  int2 pixel = int2(id.xy);
  float radius = abs(LoadClamped(radii, pixel));
  float row = radius <= k.skip_from ? min(radius * k.rows_per_pixel, k.last_row) : 0.0f;
  int below = int(floor(row));
  int above = int(ceil(row));
  int count = int(counts[int2(above, 0)]);

  Texel sum = 0.0f;
  for (int i = 0; i < count; ++i) {
    float weight = lerp(bank[int2(i, below)], bank[int2(i, above)], frac(row));
    sum += weight * LoadClamped(source, pixel + int2(offsets[int2(i, 0)]));
  }
  if (k.add != 0) sum += plus[pixel];
  result[pixel] = sum;
}
