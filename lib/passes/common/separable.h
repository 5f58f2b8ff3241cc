// Linear filters that work along one axis and then the other, on buffers of three or four channels.
#pragma once

#include <functional>
#include <span>

#include "graph/plan.h"
#include "passes/common/edge.h"

namespace lensref {

// Convolves both ways with a symmetric kernel, whose weights go from the centre outwards.
//
// With `merged_taps` the GPU reads two pixels in each tap through its bilinear sampler. The
// sampler's weights have 8 bits, so each pair is first rounded to what it can do, on every backend.
Buffer AddConvolution(Plan& plan, const Buffer& source, std::span<const float> weights, Edge edge,
                      bool merged_taps = false);

// How one axis is resampled: pixel i of the result is centred at `origin + (i + 0.5) * step` in the
// source, whose own centres are at +0.5.
struct AxisMap {
  int size = 0;
  double origin = 0;
  double step = 1;
  // The weight of a source pixel by its offset from that centre, which is 0 beyond `reach`. The
  // weights of each result are normalised.
  double reach = 1;
  std::function<double(double offset)> weight;
};

// Weighs each source pixel by the area that it shares with the new one.
AxisMap BoxMap(int size, double origin, double step);
// The coarser grid's tent, averaged over each pixel of the finer one. Unlike a sampled tent, it
// keeps the energy of a highlight at any step.
AxisMap LinearMap(int size, double origin, double step);

Buffer AddResample(Plan& plan, const Buffer& source, const AxisMap& x, const AxisMap& y, Edge edge);
// The same at once, for tables that a plan makes.
Image Resample(const Image& source, const AxisMap& x, const AxisMap& y, Edge edge);

}  // namespace lensref
