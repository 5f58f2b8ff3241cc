#include "passes/glare/light_picture.h"

#include "image/colour.h"
#include "passes/common/separable.h"

namespace lensref {

Image ReadLightPicture(const std::string& path, int side, float span) {
  const ImageRef file = ReadColour(path);
  Image light(file->shape().WithChannels(3));
  bool lit = false;
  for (int c = 0; c < 3; ++c) {
    for (int y = 0; y < light.height(); ++y) {
      for (int x = 0; x < light.width(); ++x) {
        if (!std::isfinite(file->At(c, x, y)))
          FailAt({path}, "the pixel at ({}, {}) is not finite", x, y);
        light.At(c, x, y) = std::max(file->At(c, x, y), 0.0f);
        lit = lit || light.At(c, x, y) > 0;
      }
    }
  }
  if (!lit) FailAt({path}, "the picture is black, so it would spread no light");
  // Less than a pixel is as good as a point.
  const double step = std::max(light.width(), light.height()) / std::max<double>(span, 1);
  const auto centred = [&](int size) { return LinearMap(side, (size - side * step) / 2, step); };
  return Resample(light, centred(light.width()), centred(light.height()), Edge::kConstant);
}

}  // namespace lensref
