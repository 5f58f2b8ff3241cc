#pragma once

#include <optional>

#include "graph/plan.h"
#include "passes/common/edge.h"

namespace lensref {

struct GaussianBlur {
  float sigma = 0;  // Pixels.
  Edge edge = Edge::kClamp;
  // Weights are the curve's area over each pixel, and not its value at the centre.
  bool integrated = false;
  // Cuts the kernel off. Absent, it reaches four sigma.
  std::optional<int> radius;
  // Blurs at this fraction of the resolution, as far as sigma leaves room to.
  int downsample = 1;
  bool merged_taps = false;
};

// Blurs a buffer of three or four channels, at a cost that does not grow with sigma. Returns
// `source` for a sigma of 0.
Buffer AddGaussianBlur(Plan& plan, const Buffer& source, const GaussianBlur& blur);

}  // namespace lensref
