#pragma once

#include "frame/frame.h"

namespace lensref {

// The range of a frame's content, hidden layers included, from which passes size their work.
struct DepthRange {
  float nearest = 1;
  float farthest = 1;  // +inf where there is sky.
};

DepthRange MeasureDepth(const Frame& frame);

// Signed radii in pixels, near negative.
struct CocRange {
  float least = 0;
  float most = 0;
};

// The longest vector in `velocity` and `next`, in pixels a frame.
float MeasureSpeed(const Frame& frame);

}  // namespace lensref
