// The bloom of a game: a bright pass, a short pyramid, and the sum of its levels.
#include "../game_dof/Common.hlsli"

cbuffer BloomConstants : register(b1) {
  float2 SourceTexel;  // In UV.
};

Texture2D<float4> Source : register(t0);
Texture2D<float4> NarrowGlow : register(t1);
Texture2D<float4> WideGlow : register(t2);

static const float Threshold = 1.0;
static const float Intensity = 0.1;

// At full resolution, so that a bad pixel is dropped before any filter spreads it.
float4 BrightPS(ScreenVertex input) : SV_Target {
  float3 color = Source.Load(int3(input.Position.xy, 0)).rgb;
  if (any(isnan(color)) || any(isinf(color))) color = 0.0;
  return float4(max(color - Threshold, 0.0), 1.0);
}

// Nine bilinear taps make a 6x6 binomial, wide enough that the glow follows a moving highlight.
float4 HalvePS(ScreenVertex input) : SV_Target {
  const float Offsets[3] = {-5.0 / 3.0, 0.0, 5.0 / 3.0};
  const float Weights[3] = {3.0 / 16.0, 10.0 / 16.0, 3.0 / 16.0};
  float4 sum = 0.0;
  for (int i = 0; i < 9; ++i) {
    float2 offset = float2(Offsets[i % 3], Offsets[i / 3]) * SourceTexel;
    sum += Weights[i % 3] * Weights[i / 3] * Source.SampleLevel(LinearClamp, input.UV + offset, 0);
  }
  return sum;
}

float4 CompositePS(ScreenVertex input) : SV_Target {
  float4 glow = NarrowGlow.Sample(LinearClamp, input.UV) + WideGlow.Sample(LinearClamp, input.UV);
  return Source.Load(int3(input.Position.xy, 0)) + float4(Intensity * glow.rgb, 0.0);
}
