// Whether two noisy renders differ by more than their stored variance explains.
//
// That variance comes from a few batches, and pixels that were traced together share their errors.
// So nothing here takes it at its word: only cells of 4×4 pixels are assumed to be independent, a
// cell is granted the largest variance near it, and a sum over cells must stand out from the cells'
// own scatter as well.
#pragma once

#include <optional>

#include "base/vec.h"
#include "metrics/errors.h"

namespace lensref {

// One channel of both pictures. Its values must be finite.
struct NoisyPair {
  PlanePair planes;
  Image variance;           // Of the difference.
  float test_share = 0.5f;  // Of that variance.
};

// A picture that has no variance is taken to be exact.
NoisyPair WithStoredVariance(const PlanePair& planes, const std::optional<PlaneView>& reference,
                             const std::optional<PlaneView>& test);
// Alpha has none stored. This gives it a bound: that of coverage found with a few samples.
NoisyPair WithCoverageVariance(const PlanePair& alpha);

// The block of pixels that differs most, in standard deviations.
struct NoiseFinding {
  Rect block;
  double deviations = 0;
  double limit = 1;
  double difference = 0;  // For each pixel of the block.

  bool Significant() const { return !(deviations <= limit); }
};

// Tests the means of single pixels, of blocks of every size and of the whole plane: a slight fault
// that is spread wide, such as lost energy, shows only where noise averages out.
NoiseFinding TestMeans(const NoisyPair& pair, Allowance allowance);

// Tests whether the difference follows the picture's own edges, as it does when a blur has the
// wrong size, though every mean is right. A positive difference says that the test is softer.
NoiseFinding TestSharpness(std::span<const NoisyPair> colour, Allowance allowance);

// The share of the total energy whose loss TestMeans could miss.
double HiddenEnergyShare(std::span<const NoisyPair> colour, Allowance allowance);

}  // namespace lensref
