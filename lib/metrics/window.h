// What the metrics that look through a sliding window, FLIP and SSIM, have in common.
#pragma once

#include <functional>
#include <vector>

#include "base/vec.h"

namespace lensref {

// The weights of a filter at offsets 0, 1, 2 and so on; the other half mirrors them.
struct HalfKernel {
  std::vector<float> weights;
  bool odd = false;  // The mirror image has the opposite sign.

  int radius() const { return static_cast<int>(weights.size()) - 1; }
};

// exp(-x² / 2σ²) summed over the whole numbers from -radius to radius.
double GaussianSum(double sigma, int radius);
// A Gaussian whose weights sum to 1.
HalfKernel GaussianKernel(double sigma, int radius);

// Tiles are small enough for a tile, its margin and its filtered rows to stay in cache.
inline constexpr int kTileWidth = 256;
inline constexpr int kTileHeight = 64;

// Calls `work` in parallel for each row of tiles, so that the tiles can share scratch memory.
void ForEachTileRow(int width, int height,
                    const std::function<void(const std::vector<Rect>& tiles)>& work);

}  // namespace lensref
