#pragma once

#include "image/image.h"
#include "scene/scene_file.h"

namespace lensref {

// Light from infinitely far away.
struct Environment {
  // Latitude and longitude, RGB in planes 0 to 2, finite and not negative; null for a black sky.
  // The top row is +y, the middle of the picture is -z, and +x is to the right of it.
  ImageRef image;
  float strength = 1;
  float rotation = 0;   // Radians, by which the picture is turned about +y (right-handed).
  bool visible = true;  // If not, it lights surfaces, and the camera sees a black sky.
};

Environment LoadEnvironment(const ContentOptions& options);

}  // namespace lensref
