// Whether two noisy renders differ by more than their stored variance explains.
#pragma once

#include <optional>

#include "base/vec.h"
#include "metrics/errors.h"

namespace lensref {

// The block of pixels whose mean differs most, in standard deviations of that mean.
struct NoiseFinding {
  Rect block;
  double deviations = 0;
  double limit = 1;
  double reference = 0, test = 0;  // The block's means.

  bool Significant() const { return !(deviations <= limit); }
};

struct NoiseResult {
  NoiseFinding worst;
  // The reference's sum, and the largest change of it that noise could hide.
  double energy = 0;
  double hidden_energy = 0;
};

// Tests single pixels, blocks of several sizes and the whole plane: a small fault that is spread
// wide, such as lost energy, shows only where noise averages out. `variance` is that of the
// difference. Values must be finite.
NoiseResult TestAgainstNoise(const PlanePair& pair, const Image& variance, Allowance allowance);

// The variance of the difference of two pictures. One that has none is taken to be exact.
Image SumOfVariances(const std::optional<PlaneView>& reference,
                     const std::optional<PlaneView>& test);
// Alpha has no stored variance. This is a bound: that of coverage found with a few samples.
Image CoverageVariance(const PlanePair& alpha);

}  // namespace lensref
