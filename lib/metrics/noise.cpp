#include "metrics/noise.h"

#include <algorithm>
#include <cmath>

namespace lensref {
namespace {

// The variance is itself an estimate, from a few batches, so a pixel's deviation has the heavy
// tails of Student's t. They thin as a block pools more estimates, and the limit falls with them.
constexpr double kPixelLimit = 14;
constexpr double kSmallBlockLimit = 9;
constexpr double kBlockLimit = 6.5;
constexpr double kWholeLimit = 5;

struct Sums {
  double reference = 0, test = 0, variance = 0, allowed = 0;

  void operator+=(const Sums& other) {
    reference += other.reference;
    test += other.test;
    variance += other.variance;
    allowed += other.allowed;
  }
};

// The sums of square blocks of `size` pixels a side.
struct Grid {
  Grid(const Shape& picture, int block_size)
      : size(block_size),
        shape(picture.Reduced(block_size)),
        cells(static_cast<size_t>(shape.width) * shape.height) {}
  Sums& At(int column, int row) { return cells[static_cast<size_t>(row) * shape.width + column]; }

  int size;
  Shape shape;
  std::vector<Sums> cells;
};

void Consider(const Sums& sums, const Rect& block, double limit, NoiseFinding& worst) {
  const double beyond = std::abs(sums.test - sums.reference) - sums.allowed;
  if (beyond <= 0) return;
  const double deviations = beyond / std::sqrt(sums.variance);
  if (deviations / limit <= worst.deviations / worst.limit) return;
  const double pixels = static_cast<double>(block.width) * block.height;
  worst = {block, deviations, limit, sums.reference / pixels, sums.test / pixels};
}

// All of a pixel's batches can agree by chance, on an edge; those of its neighbours too will not.
float LargestAround(const Image& variance, int x, int y) {
  float largest = 0;
  for (int j = std::max(y - 1, 0); j <= std::min(y + 1, variance.height() - 1); ++j) {
    for (int i = std::max(x - 1, 0); i <= std::min(x + 1, variance.width() - 1); ++i) {
      largest = std::max(largest, variance.At(0, i, j));
    }
  }
  return largest;
}

Grid TestPixels(const PlanePair& pair, const Image& variance, Allowance allowance,
                NoiseFinding& worst) {
  Grid grid(variance.shape(), 4);
  for (int y = 0; y < variance.height(); ++y) {
    for (int x = 0; x < variance.width(); ++x) {
      const float reference = pair.reference.At(x, y);
      Sums pixel = {reference, pair.test.At(x, y), variance.At(0, x, y),
                    allowance.absolute + allowance.relative * std::abs(reference)};
      grid.At(x / grid.size, y / grid.size) += pixel;
      pixel.variance = LargestAround(variance, x, y);
      Consider(pixel, {x, y, 1, 1}, kPixelLimit, worst);
    }
  }
  return grid;
}

// Returns the grid of blocks twice as large.
Grid TestBlocks(Grid& grid, const Shape& picture, NoiseFinding& worst) {
  Grid coarser(picture, 2 * grid.size);
  for (int row = 0; row < grid.shape.height; ++row) {
    for (int column = 0; column < grid.shape.width; ++column) {
      const int x = column * grid.size, y = row * grid.size;
      const Rect block = {x, y, std::min(grid.size, picture.width - x),
                          std::min(grid.size, picture.height - y)};
      Consider(grid.At(column, row), block, grid.size <= 8 ? kSmallBlockLimit : kBlockLimit, worst);
      coarser.At(column / 2, row / 2) += grid.At(column, row);
    }
  }
  return coarser;
}

}  // namespace

NoiseResult TestAgainstNoise(const PlanePair& pair, const Image& variance, Allowance allowance) {
  NoiseResult result;
  Grid grid = TestPixels(pair, variance, allowance, result.worst);
  while (grid.cells.size() > 1) grid = TestBlocks(grid, variance.shape(), result.worst);
  const Sums& whole = grid.cells[0];
  Consider(whole, {0, 0, variance.width(), variance.height()}, kWholeLimit, result.worst);
  result.energy = std::abs(whole.reference) + whole.allowed;
  result.hidden_energy = kWholeLimit * std::sqrt(whole.variance);
  return result;
}

Image SumOfVariances(const std::optional<PlaneView>& reference,
                     const std::optional<PlaneView>& test) {
  const PlaneView& either = reference ? *reference : *test;
  Image sum({either.width(), either.height()}, 0.0f);
  for (const std::optional<PlaneView>& side : {reference, test}) {
    for (int y = 0; side && y < sum.height(); ++y) {
      for (int x = 0; x < sum.width(); ++x) {
        // A broken variance explains nothing.
        const float value = side->At(x, y);
        if (std::isfinite(value) && value > 0) sum.At(0, x, y) += value;
      }
    }
  }
  return sum;
}

Image CoverageVariance(const PlanePair& alpha) {
  constexpr float kFewSamples = 8;
  Image variance({alpha.reference.width(), alpha.reference.height()});
  for (int y = 0; y < variance.height(); ++y) {
    for (int x = 0; x < variance.width(); ++x) {
      const float mean = (alpha.reference.At(x, y) + alpha.test.At(x, y)) / 2;
      variance.At(0, x, y) = std::max(mean * (1 - mean), 0.0f) / kFewSamples;
    }
  }
  return variance;
}

}  // namespace lensref
