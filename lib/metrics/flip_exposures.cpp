#include <algorithm>
#include <cmath>

#include "metrics/flip.h"

namespace lensref {
namespace {

// The light that the tone curve maps to 0.85.
float ExposureTarget() {
  using Curve = FlipToneCurve;
  constexpr float kShown = 0.85f;
  constexpr float kSquare = Curve::kA - kShown * Curve::kC;
  constexpr float kLinear = Curve::kB - kShown * Curve::kD;
  return (std::sqrt(kLinear * kLinear + 4 * kSquare * kShown * Curve::kE) - kLinear) /
         (2 * kSquare);
}

std::vector<float> Luminances(const RgbView& rgb) {
  const int width = rgb[0].width();
  std::vector<float> values(static_cast<size_t>(width) * rgb[0].height());
  float* out = values.data();
  for (int y = 0; y < rgb[0].height(); ++y) {
    const float *red = rgb[0].Row(y), *green = rgb[1].Row(y), *blue = rgb[2].Row(y);
    for (int x = 0; x < width; ++x) {
      const float value = 0.2126f * red[x] + 0.7152f * green[x] + 0.0722f * blue[x];
      *out++ = std::isfinite(value) ? value : 0;
    }
  }
  return values;
}

float Median(std::vector<float>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

float MedianOfLit(std::vector<float> values) {
  std::erase_if(values, [](float value) { return value <= 0; });
  return values.empty() ? INFINITY : Median(values);
}

}  // namespace

std::vector<float> FlipExposures(const RgbView& reference, const RgbView& test) {
  constexpr float kBlackShare = 0x1p-32f;  // Of the brightest pixel.
  constexpr float kLeastLight = 1e-30f;
  std::vector<float> luminances = Luminances(reference);
  float brightest = *std::max_element(luminances.begin(), luminances.end());
  float median = Median(luminances);
  if (median <= std::max(brightest * kBlackShare, kLeastLight)) {
    // Always as deep as mid grey, and never so deep that rounding dust on black looks like light.
    constexpr float kDeepest = 1e-3f, kMidGrey = 0.18f;
    const float lit = std::min(MedianOfLit(std::move(luminances)), MedianOfLit(Luminances(test)));
    median = std::clamp(lit, kDeepest, kMidGrey);
    brightest = std::max(brightest, median);
  }

  const float start = std::log2(ExposureTarget() / brightest);
  const float stop = std::log2(ExposureTarget() / median);
  const int count = std::max(2, static_cast<int>(std::ceil(stop - start)));
  std::vector<float> stops(count);
  for (int i = 0; i < count; ++i) {
    stops[i] = start + (stop - start) * static_cast<float>(i) / static_cast<float>(count - 1);
  }
  return stops;
}

}  // namespace lensref
