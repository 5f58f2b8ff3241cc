#pragma once

#include <string>
#include <vector>

#include "frame/frame.h"

namespace lensref {

// Consecutive frames of one size.
struct Clip {
  std::string name;
  std::vector<Frame> frames;
};

// Small frames that give every pass real work: odd sizes and 1x1, highlights, sky, alpha, hidden
// layers, overscan, and a sequence with a moving, jittered camera.
const std::vector<Clip>& BuiltInClips();

// Two frames of the same scene at any size.
Clip BuiltInSequence(int width, int height);

// Premultiplied RGBA within 0 to 1, for passes that need a file.
ImageRef BuiltInPicture();

}  // namespace lensref
