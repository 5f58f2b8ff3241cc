// Where the previous camera saw a point that stands still. reprojection-inl.h and
// reprojection.hlsli apply these constants.
#pragma once

#include "frame/frame.h"
#include "graph/constants.h"

namespace lensref {

struct Reprojection {
  Float4 row_x, row_y, row_z;  // From this camera's space to the previous one's.
  Float2 axis;                 // The optical axis, in the pixels of the jittered frame.
  // Pixels for each unit of tangent, or for each metre if orthographic.
  float scale, previous_scale;
  float near_plane;
  bool orthographic;
  bool camera_moved;
  LENSREF_CONSTANTS(row_x, row_y, row_z, axis, scale, previous_scale, near_plane, orthographic,
                    camera_moved)
};

// After a cut, or where the previous camera is not known, the camera has not moved.
Reprojection ReprojectionOf(const FrameInfo& info);

}  // namespace lensref
