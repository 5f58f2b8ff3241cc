// Where the previous camera saw a point that stands still.
#ifndef REPROJECTION_HLSLI
#define REPROJECTION_HLSLI

// Previous minus current position in pixels (xy), and previous over current depth (z).
float3 Reproject(int2 pixel, float z) {
  bool flat_view = k.orthographic != 0;
  if (k.camera_moved == 0 || (flat_view && z > 1e30f)) return float3(0.0f, 0.0f, 1.0f);
  float2 from_axis = float2(pixel) + 0.5f - k.axis;
  // In homogeneous form, so that the sky has w = 0 and feels only rotation.
  float ahead = flat_view ? z : 1.0f;
  float4 p = float4(from_axis * float2(1.0f, -1.0f) / k.scale, -ahead, flat_view ? 1.0f : 1.0f / z);
  float3 was = float3(dot(k.row_x, p), dot(k.row_y, p), -dot(k.row_z, p));
  // A path from behind the camera starts where it crosses the near plane.
  float plane = min(k.near_plane * (z > 1e30f ? 1.0f : p.w), 1.0f);
  if (!flat_view && was.z < plane) {
    was = float3(lerp(was.xy, p.xy, (plane - was.z) / (1.0f - was.z)), plane);
  }
  float scale = flat_view ? k.previous_scale : k.previous_scale / was.z;
  return float3(was.xy * float2(scale, -scale) - from_axis, was.z / ahead);
}

#endif
