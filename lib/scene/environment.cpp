#include "scene/environment.h"

#include <algorithm>

#include "image/colour.h"

namespace lensref {
namespace {

// Lossy compression leaves small negative values, which are not an error, but are not light.
void KeepLightOnly(Image& image, const std::string& file) {
  for (int plane = 0; plane < 3; ++plane) {
    for (int y = 0; y < image.height(); ++y) {
      for (int x = 0; x < image.width(); ++x) {
        float& value = image.At(plane, x, y);
        if (!std::isfinite(value)) FailAt({file}, "pixel ({}, {}) is not finite", x, y);
        value = std::max(value, 0.0f);
      }
    }
  }
}

Image EvenSky(Float3 colour) {
  Image image({.width = 2, .height = 1, .channels = 3});
  const std::array values = {colour.x, colour.y, colour.z};
  for (int plane = 0; plane < 3; ++plane) std::fill_n(image.Row(plane, 0), 2, values[plane]);
  return image;
}

}  // namespace

Environment LoadEnvironment(const ContentOptions& options) {
  Environment environment{.strength = options.environment_strength,
                          .rotation = Radians(options.environment_rotation),
                          .visible = options.environment_visible};
  if (!options.environment.empty()) {
    Image image = ReadColour(options.environment)->Clone();
    KeepLightOnly(image, options.environment);
    environment.image = Share(std::move(image));
  } else if (options.sky) {
    environment.image = Share(EvenSky(*options.sky));
  }
  return environment;
}

}  // namespace lensref
