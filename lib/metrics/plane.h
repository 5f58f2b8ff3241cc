#pragma once

#include <array>

#include "image/image.h"

namespace lensref {

// One plane of an image, which must outlive it.
struct PlaneView {
  const Image* image = nullptr;
  int index = 0;

  int width() const { return image->width(); }
  int height() const { return image->height(); }
  const float* Row(int y) const { return image->Row(index, y); }
  float At(int x, int y) const { return Row(y)[x]; }
};

// Linear red, green and blue.
using RgbView = std::array<PlaneView, 3>;

inline RgbView RgbOf(const Image& image) { return {{{&image, 0}, {&image, 1}, {&image, 2}}}; }

// The curve under which errors are measured, so that one highlight does not outweigh a picture.
inline float Compress(float value) { return value > 0 ? 1 - 1 / (1 + value) : 0; }

}  // namespace lensref
