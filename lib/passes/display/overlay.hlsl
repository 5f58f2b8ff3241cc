// display.overlay: a picture, scaled into place and laid over the frame.
#include "constants.hlsli"
#include "common/sampling.hlsli"

Texture2D<float4> colour : register(t0);
Texture2D<float4> picture : register(t1);
RWTexture2D<float4> result : register(u0);

[numthreads(GROUP_X, GROUP_Y, 1)]
void composite(uint3 id : SV_DispatchThreadID) {
  float2 start = float2(id.xy) - k.corner;
  // The share of the pixel that the picture spans, each way.
  float2 size = float2(SizeOf(picture)) / k.texels_per_pixel;
  float2 spanned = saturate(min(start + 1.0f, size) - max(start, 0.0f));
  float weight = spanned.x * spanned.y * k.opacity / float(k.taps * k.taps);

  float4 over = 0.0f;
  for (int i = 0; weight > 0.0f && i < k.taps * k.taps; ++i) {
    float2 within = (float2(i % k.taps, i / k.taps) + 0.5f) / float(k.taps);
    over += Bilinear(picture, (start + within) * k.texels_per_pixel) * weight;
  }
  result[id.xy] = over + colour[id.xy] * (1.0f - over.a);
}
