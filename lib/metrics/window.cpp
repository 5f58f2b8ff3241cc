#include "metrics/window.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"

namespace lensref {
namespace {

double Bell(int x, double sigma) { return std::exp(-x * x / (2 * sigma * sigma)); }

}  // namespace

double GaussianSum(double sigma, int radius) {
  double sum = 0;
  for (int x = -radius; x <= radius; ++x) sum += Bell(x, sigma);
  return sum;
}

HalfKernel GaussianKernel(double sigma, int radius) {
  const double sum = GaussianSum(sigma, radius);
  HalfKernel kernel;
  for (int x = 0; x <= radius; ++x) {
    kernel.weights.push_back(static_cast<float>(Bell(x, sigma) / sum));
  }
  return kernel;
}

void ForEachTileRow(int width, int height,
                    const std::function<void(const std::vector<Rect>& tiles)>& work) {
  ParallelFor(height, kTileHeight, [&](Range rows) {
    std::vector<Rect> tiles;
    for (int x = 0; x < width; x += kTileWidth) {
      tiles.push_back({x, rows.begin, std::min(kTileWidth, width - x), rows.end - rows.begin});
    }
    work(tiles);
  });
}

}  // namespace lensref
