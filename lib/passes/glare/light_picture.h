#pragma once

#include <string>

#include "image/image.h"

namespace lensref {

// A picture file that stands for light, such as a kernel or a sprite, centred on an RGB square of
// `side` pixels so that its longer side spans `span` of them. Negative values count as 0. Throws if
// it is black or has a value that is not finite.
Image ReadLightPicture(const std::string& path, int side, float span);

}  // namespace lensref
