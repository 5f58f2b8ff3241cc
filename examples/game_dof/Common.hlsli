// What an engine's post-processing shaders share.
#pragma once

cbuffer ViewConstants : register(b0) {
  float4 ScreenSize;  // Width, height and their inverses.
  float NearPlane;    // Metres. Depth is reversed, with no far plane: z = NearPlane / depth.
};

SamplerState PointClamp : register(s0);
SamplerState LinearClamp : register(s1);

struct ScreenVertex {
  float4 Position : SV_Position;
  float2 UV : TEXCOORD0;
};
