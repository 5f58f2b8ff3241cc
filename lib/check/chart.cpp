#include "check/chart.h"

#include <cmath>

#include "base/parallel.h"

namespace lensref::check {
namespace {

void SetColour(Image& image, int x, int y, Float3 colour) {
  const float values[] = {colour.x, colour.y, colour.z, 1};
  for (int c = 0; c < 4; ++c) image.At(c, x, y) = values[c];
}

}  // namespace

Rect Chart::Crop() const {
  return {(width / 2 | 1) - half_width, (height / 2 | 1) - half_height, 2 * half_width,
          2 * half_height};
}

Frame Chart::Paint() const {
  Image colour({width, height, 4});
  Image depth({width, height, 1});
  Image velocity({width, height, 2});
  Image next({width, height, 2});
  const Rect crop = Crop();
  ParallelFor(height, 32, [&](Range rows) {
    for (int y = rows.begin; y < rows.end; ++y) {
      for (int x = 0; x < width; ++x) {
        const Surface seen = paint(x - crop.x - half_width, y - crop.y - half_height);
        SetColour(colour, x, y, seen.colour);
        depth.At(0, x, y) = seen.depth;
        next.At(0, x, y) = seen.motion.x / static_cast<float>(width);
        next.At(1, x, y) = seen.motion.y / static_cast<float>(height);
        for (int c = 0; c < 2; ++c) velocity.At(c, x, y) = -next.At(c, x, y);
      }
    }
  });
  Frame frame = FrameOf(std::move(colour));
  frame.Set(kDepth, std::move(depth));
  frame.Set(kVelocity, std::move(velocity));
  frame.Set(kNext, std::move(next));
  frame.info.camera = camera;
  frame.info.previous_camera = camera;
  return frame;
}

Probe Chart::AsProbe(std::string name) const {
  return {
      std::move(name), [chart = *this](int) { return chart.Paint(); }, {width, height, 4}, Crop()};
}

ImageRef PaintLike(const Image& crop, const std::function<Float3(int, int)>& colour) {
  Image image(crop.shape());
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      SetColour(image, x, y, colour(x - image.width() / 2, y - image.height() / 2));
    }
  }
  return Share(std::move(image));
}

double Blob(double x, double y) {
  const double exponent = (x * x + y * y) / (2 * kBlobVariance);
  return exponent < 16 ? std::exp(-exponent) : 0;
}

Float3 Texture(int x, int y) {
  const auto check = [&](int shift) {
    return (((x >> shift) ^ (y >> shift)) & 1) != 0 ? 0.9f : 0.1f;
  };
  return {check(0), check(2), check(4)};
}

}  // namespace lensref::check
