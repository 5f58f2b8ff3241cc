// Differences value by value, measured in one sweep over both pictures.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "metrics/plane.h"

namespace lensref {

// A value differs when |test - reference| > absolute + relative · |reference|.
struct Allowance {
  float absolute = 1e-4f;
  float relative = 1e-3f;
};

struct PlanePair {
  PlaneView reference, test;
  // Infinity is a value like any other, as it is in depth. In colour it is a fault.
  bool may_be_infinite = false;
};

// Sums over the values that are finite on both sides.
struct ErrorSums {
  int64_t count = 0;
  double absolute = 0;
  double squared = 0;
  double squared_tonemapped = 0;
  double reference = 0;
  double test = 0;
  double max_abs = 0;

  ErrorSums& operator+=(const ErrorSums& other);

  double MeanAbsolute() const;
  double Rmse() const;
  double RmseTonemapped() const;
  // In dB, for a peak of 1. Equal pictures get 200, as JSON has no infinity.
  double Psnr() const;
  // Two black pictures have the ratio 1.
  double EnergyRatio() const;
};

// How many pixels have some fault, and the place of the worst or first one.
struct PixelFaults {
  int64_t count = 0;
  int x = 0, y = 0;
};

struct PlaneErrors {
  ErrorSums sums;
  PixelFaults differing;   // Beyond the allowance.
  PixelFaults non_finite;  // NaN, or infinite where that is a fault, on either side.
  PixelFaults unmatched_infinity;
};

struct PictureErrors {
  std::vector<PlaneErrors> planes;
  int64_t differing_pixels = 0;  // Those where any plane has any fault.
};

// All planes have one size. `excess`, if given, receives each pixel's largest difference as a
// multiple of its allowance.
PictureErrors MeasureErrors(std::span<const PlanePair> pairs, Allowance allowance = {},
                            Image* excess = nullptr);

// The sums over red, green and blue.
ErrorSums ColourErrors(const RgbView& reference, const RgbView& test);

// The mean of a map, over the pixels where `mask`, if given, is not 0.
double MeanOf(const Image& map, const Image* mask = nullptr);

}  // namespace lensref
