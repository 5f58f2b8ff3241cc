#pragma once

#include <algorithm>
#include <cmath>

#include "image/image.h"

namespace lensref::test {

// The oracle for filtered reads: clamped at the border, with pixel centres at +0.5.
inline double BilinearAt(const Image& image, int plane, double x, double y) {
  const int left = static_cast<int>(std::floor(x - 0.5));
  const int top = static_cast<int>(std::floor(y - 0.5));
  double sum = 0;
  for (const int row : {top, top + 1}) {
    for (const int column : {left, left + 1}) {
      sum += (1 - std::abs(column + 0.5 - x)) * (1 - std::abs(row + 0.5 - y)) *
             image.At(plane, std::clamp(column, 0, image.width() - 1),
                      std::clamp(row, 0, image.height() - 1));
    }
  }
  return sum;
}

}  // namespace lensref::test
