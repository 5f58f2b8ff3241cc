#pragma once

#include "metrics/plane.h"

namespace lensref {

// The structural similarity of each pixel (Wang et al. 2004: a Gaussian window of σ 1.5 over 11×11
// pixels), as the mean over R, G and B. HDR light is compressed to 0..1; other light is encoded as
// sRGB, which gives back the values that an 8-bit file stores.
Image SsimMap(const RgbView& reference, const RgbView& test, bool hdr);

}  // namespace lensref
