#pragma once

#include "image/image.h"
#include "optics/aperture.h"

namespace lensref {

// The aperture's transmission on the axis, as one plane `side` pixels each way. The unit circle has
// `radius` pixels, and the edges of blades fade over `softness` pixels.
Image AperturePicture(const Aperture& aperture, int side, float radius, float softness);

}  // namespace lensref
