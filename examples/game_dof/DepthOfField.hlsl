// Depth of field as a game does it: four pixel shaders, three of them at half resolution.
// Nothing in this file knows of lensref.
#include "Common.hlsli"

#ifndef TAP_COUNT
#define TAP_COUNT 96
#endif

cbuffer DofConstants : register(b1) {
  float4 HalfSize;      // As ScreenSize, for the half-resolution targets.
  float FocusDistance;  // Metres.
  float SkyRadius;      // The blur radius at infinity, in pixels.
  float MaxRadius;      // Pixels.
};

Texture2D<float4> SceneColor : register(t0);
Texture2D<float> SceneDepth : register(t1);
Texture2D<float3> HalfColor : register(t2);
Texture2D<float> HalfCoc : register(t3);
Texture2D<float3> BlurColor : register(t4);
Texture2D<float> NearCoverage : register(t5);

struct ColorAndScalar {
  float3 Color : SV_Target0;
  float Scalar : SV_Target1;
};

// The signed blur radius in pixels; near is negative.
float CocFromDepth(float depth) {
  return clamp(SkyRadius * (1.0 - FocusDistance * depth / NearPlane), -MaxRadius, MaxRadius);
}

// 1. Halves the frame. Each texel takes the CoC of the nearest of its four pixels.
ColorAndScalar DownsamplePS(ScreenVertex input) {
  float4 depths = SceneDepth.GatherRed(PointClamp, input.UV);
  ColorAndScalar output;
  output.Color = SceneColor.Sample(LinearClamp, input.UV).rgb;
  output.Scalar = CocFromDepth(max(max(depths.x, depths.y), max(depths.z, depths.w)));
  return output;
}

// 2. Gathers the far and the near field on one spiral. A tap counts where its own blur reaches.
ColorAndScalar GatherPS(ScreenVertex input) {
  const float GoldenAngle = 2.39996323;
  const float Margin = 2.0;  // One texel, in pixels.
  float centerCoc = HalfCoc.SampleLevel(PointClamp, input.UV, 0);
  float4 farSum = float4(HalfColor.SampleLevel(PointClamp, input.UV, 0), 1.0) * 0.001;
  float4 nearSum = 0.0;

  for (int i = 0; i < TAP_COUNT; ++i) {
    // The taps crowd towards the center, where small blurs need them, so each stands for an area
    // that grows with its radius.
    float share = (i + 0.5) / TAP_COUNT;
    float radius = share * MaxRadius;
    float area = 2.0 * radius * MaxRadius / TAP_COUNT;
    float2 uv = input.UV + float2(cos(i * GoldenAngle), sin(i * GoldenAngle)) * radius * ScreenSize.zw;
    float4 tap = float4(HalfColor.SampleLevel(LinearClamp, uv, 0), 1.0);
    float coc = HalfCoc.SampleLevel(PointClamp, uv, 0);

    float farReach = max(min(coc, centerCoc), 0.0);
    farSum += tap * area * saturate((farReach - radius) / Margin + 0.5);
    float nearReach = max(-coc, Margin * 0.5);
    float isNear = saturate(-coc - 1.0);
    nearSum += tap * area * isNear * saturate((nearReach - radius) / Margin + 0.5) / (nearReach * nearReach);
  }

  ColorAndScalar output;
  output.Scalar = saturate(nearSum.a);
  output.Color = lerp(farSum.rgb / farSum.a, nearSum.rgb / max(nearSum.a, 1e-5), output.Scalar);
  return output;
}

// 3. Hides the gaps between taps with a 3x3 tent, in four bilinear reads.
ColorAndScalar SmoothPS(ScreenVertex input) {
  ColorAndScalar output = (ColorAndScalar)0;
  for (int i = 0; i < 4; ++i) {
    float2 uv = input.UV + (float2(i & 1, i >> 1) - 0.5) * HalfSize.zw;
    output.Color += 0.25 * BlurColor.SampleLevel(LinearClamp, uv, 0);
    output.Scalar += 0.25 * NearCoverage.SampleLevel(LinearClamp, uv, 0);
  }
  return output;
}

// 4. Lays the blur over the sharp frame.
float4 CompositePS(ScreenVertex input) : SV_Target {
  float4 sharp = SceneColor.Sample(PointClamp, input.UV);
  float ownBlur = smoothstep(0.5, 2.5, abs(CocFromDepth(SceneDepth.Sample(PointClamp, input.UV))));
  float covered = saturate(4.0 * NearCoverage.Sample(LinearClamp, input.UV));
  float3 blurred = BlurColor.Sample(LinearClamp, input.UV);
  return float4(lerp(sharp.rgb, blurred, max(ownBlur, covered)), sharp.a);
}
