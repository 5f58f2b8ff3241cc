#pragma once

#include "graph/plan.h"

namespace lensref {

// One transform fills the 32 KB of shared memory that a GPU's thread group may have.
inline constexpr int kLongestFft = 4096;

// Spreads each pixel of an RGB buffer by an RGB kernel of odd sizes, with nothing wrapping around.
// Along each axis, the kernel's radius must be less than the buffer's size, and the two together at
// most kLongestFft. Both must be non-negative, as the result is made so.
Buffer AddFftConvolution(Plan& plan, const Buffer& source, ImageRef kernel);

// The squared magnitude of the transform of one plane, padded with 0 to `size` each way, a power of
// two. The result is one pixel smaller, with the frequency 0 at its centre.
Image PowerSpectrum(const Image& image, int size);

}  // namespace lensref
