#include "metrics/noise.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"

namespace lensref {
namespace {

constexpr int kCell = 4;

// Limits in standard deviations. The first two rest on estimates with heavy tails. The others hold
// for any symmetric noise: chance exceeds a limit t less often than 2·exp(-t²/2).
constexpr double kPixelLimit = 10;
constexpr double kGrossLimit = 6;
constexpr double kConsistentLimit = 5.5;
constexpr double kSharpnessLimit = 5;

// An image of `value(x, y)`.
template <class Value>
Image Map(const Shape& shape, const Value& value) {
  Image image(shape);
  ParallelFor(shape.height, 32, [&](Range rows) {
    for (int y = rows.begin; y < rows.end; ++y) {
      for (int x = 0; x < shape.width; ++x) image.At(0, x, y) = static_cast<float>(value(x, y));
    }
  });
  return image;
}

// Folds the pixels of a square, cut off at the border, starting from 0.
template <class Fold>
float FoldSquare(const Image& image, int left, int top, int side, const Fold& fold) {
  float result = 0;
  for (int y = std::max(top, 0); y < std::min(top + side, image.height()); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + side, image.width()); ++x) {
      result = fold(result, image.At(0, x, y));
    }
  }
  return result;
}

template <class Fold>
Image FoldCells(const Image& pixels, const Fold& fold) {
  return Map(pixels.shape().Reduced(kCell),
             [&](int x, int y) { return FoldSquare(pixels, x * kCell, y * kCell, kCell, fold); });
}

Image LargestAround(const Image& cells) {
  return Map(cells.shape(),
             [&](int x, int y) { return FoldSquare(cells, x - 1, y - 1, 3, std::ranges::max); });
}

Image BoxBlurred(const Image& image, int radius) {
  const auto along = [&](const Image& from, int step_x, int step_y) {
    return Map(from.shape(), [&](int x, int y) {
      float sum = 0;
      for (int i = -radius; i <= radius; ++i) {
        sum += from.At(0, std::clamp(x + i * step_x, 0, from.width() - 1),
                       std::clamp(y + i * step_y, 0, from.height() - 1));
      }
      return sum / static_cast<float>(2 * radius + 1);
    });
  };
  return along(along(image, 1, 0), 0, 1);
}

double Allowed(const NoisyPair& pair, Allowance allowance, int x, int y) {
  return allowance.absolute + allowance.relative * std::abs(pair.planes.reference.At(x, y));
}

double Difference(const NoisyPair& pair, int x, int y) {
  return pair.planes.test.At(x, y) - pair.planes.reference.At(x, y);
}

// Sums over a block.
struct Sums {
  double difference = 0, allowed = 0;
  // Three measures of the difference's variance: as stored; as the cells' scatter shows it; and the
  // most that it could be.
  double stored = 0, scatter = 0, most = 0;

  void operator+=(const Sums& other) {
    difference += other.difference;
    allowed += other.allowed;
    stored += other.stored;
    scatter += other.scatter;
    most += other.most;
  }
};

void Consider(const Sums& sums, double variance, double limit, const Rect& block,
              NoiseFinding& worst) {
  const double beyond = std::abs(sums.difference) - sums.allowed;
  if (beyond <= 0) return;
  const double deviations = beyond / std::sqrt(variance);
  if (deviations / limit <= worst.deviations / worst.limit) return;
  worst = {block, deviations, limit, sums.difference / block.width / block.height};
}

// The sums of square blocks of `side` pixels.
class Blocks {
 public:
  Blocks(const Shape& picture, int side)
      : picture_(picture),
        side_(side),
        columns_(DivideUp(picture.width, side)),
        sums_(static_cast<size_t>(columns_) * DivideUp(picture.height, side)) {}

  Sums& Holding(int x, int y) {
    return sums_[static_cast<size_t>(y / side_) * columns_ + x / side_];
  }

  // Visits these blocks, then those twice as large, and so on up to the whole picture.
  void VisitAllSizes(const std::function<void(const Sums&, const Rect&)>& visit) {
    Blocks larger(picture_, 2 * side_);
    for (int y = 0; y < picture_.height; y += side_) {
      for (int x = 0; x < picture_.width; x += side_) {
        Sums& sums = Holding(x, y);
        if (side_ == kCell) sums.scatter = sums.difference * sums.difference;
        visit(sums,
              {x, y, std::min(side_, picture_.width - x), std::min(side_, picture_.height - y)});
        larger.Holding(x, y) += sums;
      }
    }
    if (sums_.size() > 1) larger.VisitAllSizes(visit);
  }

 private:
  Shape picture_;
  int side_, columns_;
  std::vector<Sums> sums_;
};

// A broken variance explains nothing.
double Usable(const std::optional<PlaneView>& variance, int x, int y) {
  const float value = variance ? variance->At(x, y) : 0;
  return std::isfinite(value) && value > 0 ? value : 0;
}

// Adds the difference, weighted by what a little more blur would do to each pixel.
void AddSharpness(const NoisyPair& pair, Allowance allowance, Blocks& cells) {
  // In standard deviations. Without caps, one bright edge would outvote the picture.
  constexpr double kMostDifference = 4, kMostWeight = 20;
  // With unequal noise, the two pictures' mean is only nearly independent of their difference.
  const double slack = 0.04 * std::abs(2 * pair.test_share - 1);
  const Shape& shape = pair.variance.shape();
  const Image mean = Map(shape, [&](int x, int y) {
    return pair.planes.reference.At(x, y) + (1 - pair.test_share) * Difference(pair, x, y);
  });
  const Image sharp = BoxBlurred(mean, 1), soft = BoxBlurred(BoxBlurred(mean, 3), 1);
  const Image cell_variance = BoxBlurred(FoldCells(pair.variance, std::plus()), 1);
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) {
      const double allowed = Allowed(pair, allowance, x, y), difference = Difference(pair, x, y);
      const double beyond = difference - std::clamp(difference, -allowed, allowed);
      const double scale = std::sqrt(cell_variance.At(0, x / kCell, y / kCell) / (kCell * kCell) +
                                     allowed * allowed);
      if (beyond == 0 || scale == 0) continue;
      const double term =
          std::clamp(beyond / scale, -kMostDifference, kMostDifference) *
          std::clamp((soft.At(0, x, y) - sharp.At(0, x, y)) / scale, -kMostWeight, kMostWeight);
      cells.Holding(x, y) += {.difference = term, .allowed = slack * std::abs(term)};
    }
  }
}

}  // namespace

NoisyPair WithStoredVariance(const PlanePair& planes, const std::optional<PlaneView>& reference,
                             const std::optional<PlaneView>& test) {
  const Shape shape = {planes.reference.width(), planes.reference.height()};
  const auto typical = [&](const std::optional<PlaneView>& variance) {
    return std::pow(
        MeanOf(Map(shape,
                   [&](int x, int y) {
                     return std::sqrt(Usable(variance, x, y)) /
                            (1 + std::abs(planes.reference.At(x, y) + planes.test.At(x, y)));
                   })),
        2);
  };
  const double in_reference = typical(reference), in_test = typical(test);
  const double share = in_reference + in_test > 0 ? in_test / (in_reference + in_test) : 0.5;
  // The side with fewer samples can miss a rare highlight, and so its own variance. The other
  // side's variance, scaled, says what it should have been.
  constexpr double kLeastShare = 1e-3;
  const double bounded = std::clamp(share, kLeastShare, 1 - kLeastShare);
  Image variance = Map(shape, [&](int x, int y) {
    const double a = Usable(reference, x, y), b = Usable(test, x, y);
    return std::max(a + b, (a / (1 - bounded) + b / bounded) / 2);
  });
  return {planes, std::move(variance), static_cast<float>(share)};
}

NoisyPair WithCoverageVariance(const PlanePair& alpha) {
  constexpr float kFewSamples = 8;
  return {alpha, Map({alpha.reference.width(), alpha.reference.height()}, [&](int x, int y) {
            const float mean = (alpha.reference.At(x, y) + alpha.test.At(x, y)) / 2;
            return std::max(mean * (1 - mean), 0.0f) / kFewSamples;
          })};
}

NoiseFinding TestMeans(const NoisyPair& pair, Allowance allowance) {
  const Shape& shape = pair.variance.shape();
  const Image pixel_variance = LargestAround(FoldCells(pair.variance, std::ranges::max));
  const Image cell_deviation = LargestAround(FoldCells(
      pair.variance, [](float sum, float variance) { return sum + std::sqrt(variance); }));
  NoiseFinding worst;
  Blocks cells(shape, kCell);
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) {
      const Sums pixel = {Difference(pair, x, y), Allowed(pair, allowance, x, y),
                          pair.variance.At(0, x, y)};
      Consider(pixel, pixel_variance.At(0, x / kCell, y / kCell), kPixelLimit, {x, y, 1, 1}, worst);
      const double deviation = cell_deviation.At(0, x / kCell, y / kCell);
      cells.Holding(x, y) += pixel;
      cells.Holding(x, y).most = deviation * deviation;
    }
  }
  cells.VisitAllSizes([&](const Sums& sums, const Rect& block) {
    Consider(sums, sums.most, kGrossLimit, block, worst);
    Consider(sums, std::max(sums.stored, sums.scatter), kConsistentLimit, block, worst);
  });
  return worst;
}

NoiseFinding TestSharpness(std::span<const NoisyPair> colour, Allowance allowance) {
  NoiseFinding worst;
  Blocks cells(colour[0].variance.shape(), kCell);
  for (const NoisyPair& pair : colour) AddSharpness(pair, allowance, cells);
  cells.VisitAllSizes([&](const Sums& sums, const Rect& block) {
    Consider(sums, sums.scatter, kSharpnessLimit, block, worst);
  });
  return worst;
}

double HiddenEnergyShare(std::span<const NoisyPair> colour, Allowance allowance) {
  double hidden = 0, energy = 0;
  for (const NoisyPair& pair : colour) {
    const Shape& shape = pair.variance.shape();
    hidden += kConsistentLimit * std::sqrt(MeanOf(pair.variance) / shape.width / shape.height);
    energy +=
        MeanOf(Map(shape, [&](int x, int y) { return std::abs(pair.planes.reference.At(x, y)); }));
  }
  return hidden > 0 ? hidden / (energy + allowance.absolute) : 0;
}

}  // namespace lensref
