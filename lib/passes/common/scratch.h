#pragma once

#include "image/image.h"

namespace lensref {

// Row buffers for a stage's C++ body, with undefined pixels. Each thread has one block of memory,
// which stays in its cache from piece to piece, so a second call takes the place of the first.
Image Scratch(const Shape& shape);

}  // namespace lensref
