// The plain motion blur of a game: one pixel shader that gathers along the pixel's own velocity.
#include "../game_dof/Common.hlsli"

cbuffer MotionConstants : register(b1) {
  float ShutterFraction;  // Of a frame.
};

Texture2D<float4> SceneColor : register(t0);
Texture2D<float2> SceneVelocity : register(t1);  // From this frame's UV to the last one's.

float4 MotionBlurPS(ScreenVertex input) : SV_Target {
  const int TapCount = 16;
  float2 streak = SceneVelocity.Sample(PointClamp, input.UV) * ShutterFraction;
  if (length(streak * ScreenSize.xy) < 0.5) return SceneColor.SampleLevel(PointClamp, input.UV, 0);

  // What was here while the shutter was open has since moved on.
  float4 sum = 0.0;
  for (int i = 0; i < TapCount; ++i) {
    sum += SceneColor.SampleLevel(LinearClamp, input.UV - streak * (i + 0.5) / TapCount, 0);
  }
  return sum / TapCount;
}
