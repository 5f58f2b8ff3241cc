// FLIP: how large a difference looks to a viewer who flips between two pictures.
//
// Andersson et al., "FLIP: A Difference Evaluator for Alternating Images" (2020) and "Visualizing
// PictureErrors in Rendered High Dynamic Range Images" (2021).
#pragma once

#include <vector>

#include "metrics/plane.h"
#include "metrics/verdict.h"

namespace lensref {

struct FlipOptions {
  // Takes the worst error over a range of exposures. Otherwise values are clamped to 0..1.
  bool hdr = true;
  float pixels_per_degree = kDefaultPixelsPerDegree;
};

// The error of each pixel, from 0 to 1. A pixel that is not finite, on either side, has error 1.
Image FlipMap(const RgbView& reference, const RgbView& test, const FlipOptions& options = {});

// The exposures, in stops, at which HDR-FLIP looks: from the one that shows the reference's
// brightest pixel to the one that shows its median. A mostly black reference has no such median,
// so there the range reaches down to the light that either picture does hold.
std::vector<float> FlipExposures(const RgbView& reference, const RgbView& test);

// The fit of the ACES curve through which HDR-FLIP sees: x(ax + b) / (x(cx + d) + e).
struct FlipToneCurve {
  static constexpr float kA = 0.6f * 0.6f * 2.51f;
  static constexpr float kB = 0.6f * 0.03f;
  static constexpr float kC = 0.6f * 0.6f * 2.43f;
  static constexpr float kD = 0.6f * 0.59f;
  static constexpr float kE = 0.14f;
};

}  // namespace lensref
