// One triangle that covers the target, and the pixel shader that changes a texture's format.

struct Varyings {
#if UV_FIRST
  float2 uv : UV_SEMANTIC;
#endif
  float4 position : SV_Position;
#if !UV_FIRST
  float2 uv : UV_SEMANTIC;
#endif
};

#ifdef STAGE_cover
Varyings cover(uint vertex : SV_VertexID) {
  Varyings result;
  result.uv = float2((vertex << 1) & 2, vertex & 2);
  result.position = float4(result.uv.x * 2.0f - 1.0f, 1.0f - result.uv.y * 2.0f, 0.0f, 1.0f);
  return result;
}
#else
Texture2D<float4> source : register(t0);

float4 convert(Varyings input) : SV_Target { return source[uint2(input.position.xy)]; }
#endif
