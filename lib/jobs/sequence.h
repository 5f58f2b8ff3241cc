// Frame numbers, and file names that hold them.
#pragma once

#include <string_view>

#include "base/files.h"

namespace lensref {

// Both ends are included.
struct FrameRange {
  int first = 0;
  int last = 0;

  int count() const { return last - first + 1; }
};

// "A-B", or one number.
FrameRange ParseFrameRange(std::string_view text);

// Whether the file's name has a run of '#' that stands for the frame number.
bool IsPattern(const Path& path);
// With the last such run replaced by the number, padded with zeros to the run's length.
Path FramePath(const Path& pattern, int frame);
// From the first to the last file on disk that fits the pattern. Throws if none does.
FrameRange FindFrames(const Path& pattern);

}  // namespace lensref
