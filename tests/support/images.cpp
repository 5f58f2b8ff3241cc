#include "tests/support/images.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace lensref::test {
namespace {

template <class Visit>
void ForEachPixel(const Shape& shape, const Visit& visit) {
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) visit(x, y);
  }
}

}  // namespace

Image Paint(const Shape& shape, const std::function<float(int, int, int)>& value) {
  // NaN in the padding exposes a kernel that lets it into a result.
  Image image(shape, std::numeric_limits<float>::quiet_NaN());
  for (int plane = 0; plane < shape.planes(); ++plane) {
    ForEachPixel(shape, [&](int x, int y) { image.At(plane, x, y) = value(plane, x, y); });
  }
  return image;
}

Image Noise(const Shape& shape, uint32_t seed) {
  std::mt19937 random(seed);
  return Paint(shape, [&](int, int, int) { return static_cast<float>(random() >> 8) * 0x1p-24f; });
}

Frame PaintFrame(int width, int height, const std::function<Surface(int, int)>& surface) {
  constexpr float kPaddingValue = std::numeric_limits<float>::quiet_NaN();
  Image colour({width, height, 4}, kPaddingValue);
  Image depth({width, height, 1}, kPaddingValue);
  Image velocity({width, height, 2}, kPaddingValue);
  ForEachPixel(colour.shape(), [&](int x, int y) {
    const Surface seen = surface(x, y);
    colour.At(0, x, y) = seen.colour.x;
    colour.At(1, x, y) = seen.colour.y;
    colour.At(2, x, y) = seen.colour.z;
    colour.At(3, x, y) = seen.colour.w;
    depth.At(0, x, y) = seen.depth;
    velocity.At(0, x, y) = seen.velocity.x;
    velocity.At(1, x, y) = seen.velocity.y;
  });
  Frame frame = FrameOf(std::move(colour));
  frame.Set(kDepth, std::move(depth));
  frame.Set(kVelocity, std::move(velocity));
  frame.info.camera.lens = {.focal_length = 50,
                            .sensor_width = 36.0f * static_cast<float>(width) / 1920,
                            .f_number = 2,
                            .focus_distance = 2};
  frame.info.camera.shutter.angle = 180;
  return frame;
}

double Sum(const Image& image, int plane) {
  double sum = 0;
  ForEachPixel(image.shape(), [&](int x, int y) { sum += image.At(plane, x, y); });
  return sum;
}

double MaxDifference(const Image& a, const Image& b) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (a.shape() != b.shape()) return kInfinity;
  double most = 0;
  for (int plane = 0; plane < a.planes(); ++plane) {
    ForEachPixel(a.shape(), [&](int x, int y) {
      if (a.At(plane, x, y) == b.At(plane, x, y)) return;
      const double difference =
          std::abs(static_cast<double>(a.At(plane, x, y)) - b.At(plane, x, y));
      most = std::isnan(difference) ? kInfinity : std::max(most, difference);
    });
  }
  return most;
}

Spot MeasureSpot(const Image& image, int plane) {
  Spot spot{.energy = Sum(image, plane)};
  ForEachPixel(image.shape(), [&](int x, int y) {
    spot.x += image.At(plane, x, y) * (x + 0.5) / spot.energy;
    spot.y += image.At(plane, x, y) * (y + 0.5) / spot.energy;
  });
  double second_moment = 0;
  ForEachPixel(image.shape(), [&](int x, int y) {
    const double distance = std::hypot(x + 0.5 - spot.x, y + 0.5 - spot.y);
    second_moment += image.At(plane, x, y) * distance * distance;
  });
  spot.rms_radius = std::sqrt(second_moment / spot.energy);
  return spot;
}

}  // namespace lensref::test
