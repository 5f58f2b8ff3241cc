#pragma once

#include "base/vec.h"

namespace lensref {

// The mean of `shape(point)` over the unit square about `centre`, for drawing an outline without
// jagged edges. Where the corners and the centre agree, the square is taken to be flat.
template <class Function>
float MeanOverPixel(const Function& shape, Float2 centre, int points_a_side = 16) {
  const float middle = shape(centre);
  const auto agrees = [&](float x, float y) { return shape(centre + Float2{x, y}) == middle; };
  if (agrees(-0.5f, -0.5f) && agrees(0.5f, -0.5f) && agrees(-0.5f, 0.5f) && agrees(0.5f, 0.5f))
    return middle;
  const auto offset = [&](int i) {
    return (static_cast<float>(i) + 0.5f) / static_cast<float>(points_a_side) - 0.5f;
  };
  float sum = 0;
  for (int y = 0; y < points_a_side; ++y) {
    for (int x = 0; x < points_a_side; ++x) sum += shape(centre + Float2{offset(x), offset(y)});
  }
  return sum / static_cast<float>(points_a_side * points_a_side);
}

}  // namespace lensref
