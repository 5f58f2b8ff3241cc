// Painting the suite's inputs and right results. Places are in pixels from an origin near the
// middle of the picture, which lies on no tile's or reduced texel's edge.
#pragma once

#include "check/case.h"

namespace lensref::check {

inline constexpr Float3 kRed = {1, 0, 0};
inline constexpr Float3 kBlue = {0, 0, 1};

constexpr Float3 Grey(double value) {
  const auto level = static_cast<float>(value);
  return {level, level, level};
}

struct Surface {
  Float3 colour;
  float depth = 2;
  Float2 motion;  // Pixels a frame.
};

using Painter = std::function<Surface(int x, int y)>;

struct Chart {
  Painter paint;
  Camera camera;
  int width = 1920;
  int height = width * 9 / 16;
  // The crop reaches this far from the origin.
  int half_width = 128;
  int half_height = 96;

  Frame Paint() const;
  Rect Crop() const;
  Probe AsProbe(std::string name) const;
};

// RGBA of the size of `crop`, with the origin in the middle.
ImageRef PaintLike(const Image& crop, const std::function<Float3(int x, int y)>& colour);

// A soft spot of unit height, which any resampling represents well.
double Blob(double x, double y);
inline constexpr double kBlobVariance = 9;
inline constexpr double kBlobEnergy = 2 * std::numbers::pi * kBlobVariance;

// Detail down to single pixels, within 0.1 to 0.9.
Float3 Texture(int x, int y);

}  // namespace lensref::check
