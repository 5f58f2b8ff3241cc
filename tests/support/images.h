// Making and measuring images in tests. Sums are in double precision.
#pragma once

#include <cstdint>
#include <functional>

#include "frame/frame.h"

namespace lensref::test {

Image Paint(const Shape& shape, const std::function<float(int plane, int x, int y)>& value);
// Uniform in [0, 1).
Image Noise(const Shape& shape, uint32_t seed = 1);

// What one pixel of a painted frame shows. `velocity` is in UV.
struct Surface {
  Float4 colour;
  float depth = 2;
  Float2 velocity;
};

// Colour, depth and velocity, with a 50 mm f/2 lens focused at 2 m and a 180° shutter. The sensor
// is cropped from 36 mm at 1920 px, so at any size the CoC is -17.09 px at 1 m and 8.55 px at 4 m.
Frame PaintFrame(int width, int height, const std::function<Surface(int x, int y)>& surface);

double Sum(const Image& image, int plane);
// Infinite if the shapes differ or either image has a NaN.
double MaxDifference(const Image& a, const Image& b);

// One plane as a distribution of energy. Places are in pixels, with centres at +0.5.
struct Spot {
  double energy = 0;
  double x = 0, y = 0;
  double rms_radius = 0;  // r / sqrt(2) for a disc of radius r.
};
Spot MeasureSpot(const Image& image, int plane);

}  // namespace lensref::test
