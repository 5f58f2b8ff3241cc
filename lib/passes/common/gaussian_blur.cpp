#include "passes/common/gaussian_blur.h"

#include "passes/common/separable.h"

namespace lensref {
namespace {

constexpr double kReach = 4;  // Sigmas.

double Bell(double offset, double sigma) {
  return std::exp(-offset * offset / (2 * sigma * sigma));
}

Buffer AddDirect(Plan& plan, const Buffer& source, const GaussianBlur& blur) {
  const int radius = blur.radius.value_or(static_cast<int>(std::ceil(kReach * blur.sigma)));
  const auto weight = [&](double offset) {
    if (!blur.integrated) return Bell(offset, blur.sigma);
    const double scale = 1 / (std::numbers::sqrt2 * blur.sigma);
    return std::erf((offset + 0.5) * scale) - std::erf((offset - 0.5) * scale);
  };
  double sum = 0;
  for (int i = -radius; i <= radius; ++i) sum += weight(i);
  std::vector<float> weights;
  for (int i = 0; i <= radius; ++i) weights.push_back(static_cast<float>(weight(i) / sum));
  return AddConvolution(plan, source, weights, blur.edge, blur.merged_taps);
}

// A grid `factor` times as coarse as the source, with `margin` cells beyond it on every side. The
// edge mode applies on the way down, so nothing after that can tell where the image ended.
struct CoarseGrid {
  int factor;
  int margin;
  std::function<double(double)> weight;  // By the offset in fine pixels.
  double reach;

  AxisMap Down(int size) const {
    return {DivideUp(size, factor) + 2 * margin, -1.0 * margin * factor, 1.0 * factor, reach,
            weight};
  }
  AxisMap Up(int size) const {
    return {size, 1.0 * margin, 1.0 / factor, reach / factor,
            [this](double offset) { return weight(offset * factor); }};
  }
  Buffer AddDown(Plan& plan, const Buffer& fine, Edge edge) const {
    return AddResample(plan, fine, Down(fine.shape.width), Down(fine.shape.height), edge);
  }
  Buffer AddUp(Plan& plan, const Buffer& coarse, const Shape& fine) const {
    return AddResample(plan, coarse, Up(fine.width), Up(fine.height), Edge::kClamp);
  }
};

// Two Gaussians of half the variance make the whole one. After the first, a sample every sigma
// / 1.5 pixels holds all but 2 exp(-1.5² pi² / 2) = 3e-5 of the signal, and the second interpolates
// it.
Buffer AddThroughCoarseGrid(Plan& plan, const Buffer& source, const GaussianBlur& blur) {
  const double variance = blur.sigma * blur.sigma + (blur.integrated ? 1.0 / 12 : 0);
  const double half_sigma = std::sqrt(variance / 2);
  const int factor = static_cast<int>(blur.sigma / 1.5f);
  const int margin = static_cast<int>(std::ceil(kReach * half_sigma / factor));
  const CoarseGrid grid{factor, margin, [=](double offset) { return Bell(offset, half_sigma); },
                        1.0 * margin * factor};
  return grid.AddUp(plan, grid.AddDown(plan, source, blur.edge), source.shape);
}

// As engines do it: down and up with tents, each of which adds a variance of factor² / 6.
Buffer AddReduced(Plan& plan, const Buffer& source, GaussianBlur blur, int factor) {
  const auto scale = static_cast<float>(factor);
  const float tents = (scale * scale + (factor % 2 == 0 ? 0.5f : -1.0f)) / 3;
  blur.sigma = std::sqrt(blur.sigma * blur.sigma - tents) / scale;
  blur.downsample = 1;
  if (blur.radius) blur.radius = DivideUp(*blur.radius, factor);
  const CoarseGrid grid{factor, blur.radius.value_or(static_cast<int>(2 * kReach * blur.sigma)) + 2,
                        [=](double offset) { return std::max(0.0, scale - std::abs(offset)); },
                        scale};
  const Buffer coarse = grid.AddDown(plan, source, blur.edge);
  return grid.AddUp(plan, AddGaussianBlur(plan, coarse, blur), source.shape);
}

}  // namespace

Buffer AddGaussianBlur(Plan& plan, const Buffer& source, const GaussianBlur& blur) {
  constexpr float kWidestDirect = 4.5f;
  if (blur.sigma == 0 || blur.radius == 0) return source;
  int factor = std::min(blur.downsample, static_cast<int>(blur.sigma));
  // Margins and tables of weights grow with sigma, and a finer grid than this would show no more.
  constexpr float kMostCells = 64, kWidestUnreduced = 1024;
  if (!blur.radius && (factor > 1 || blur.sigma > kWidestUnreduced))
    factor = std::max(factor, static_cast<int>(blur.sigma / kMostCells));
  if (factor > 1) return AddReduced(plan, source, blur, factor);
  if (blur.sigma < kWidestDirect || blur.radius || blur.merged_taps)
    return AddDirect(plan, source, blur);
  return AddThroughCoarseGrid(plan, source, blur);
}

}  // namespace lensref
