// Pictures at reduced resolution, which bound the cost of a large blur, and the way back up.
#pragma once

#include <vector>

#include "graph/plan.h"

namespace lensref::dof {

// A stage can read this many levels at once.
inline constexpr int kMaxLevels = 12;

// The taps, each way, of the filter that halves pictures unless a pass says otherwise. A tent keeps
// a highlight in its place, which a box does not.
inline constexpr int kTentTaps = 4;

// Half the size, by a binomial filter of 2, 4 or 6 taps. For two channels or four.
Buffer AddHalved(Plan& plan, const Buffer& source, int taps = kTentTaps);

// Half the size, keeping the most of (coc * gains.x, coc * gains.y) under each texel's tent.
Buffer AddHalvedCoc(Plan& plan, const Buffer& coc, Float2 gains);
inline constexpr Float2 kLargestRadius = {1, -1};
inline constexpr Float2 kLargestNearRadius = {-1, 0};
inline constexpr Float2 kFarthest = {1, 1};

// The squared radius of the disc that blurs as much as reducing by `factor` and magnifying again,
// in the reduced picture's texels.
float SquaredRadiusOfResampling(int factor, int taps = kTentTaps);
// What a kernel that runs there takes off its squared radius: that, and its coarser soft edge.
inline float KernelShrink(int factor) {
  return SquaredRadiusOfResampling(factor) + 0.45f * (1 - 1 / static_cast<float>(factor * factor));
}

// The least radius, in pixels, that a blur at half resolution can have.
inline float LeastHalfResolutionRadius() { return 2 * std::sqrt(SquaredRadiusOfResampling(2)); }

// One of the pictures that AddBlend chooses from.
struct BlendLevel {
  Buffer picture;
  int factor = 1;  // How many times smaller than the result it is.
  // As the radius goes from x to y, this level takes over from those before it.
  Float2 takeover;
};

// Each pixel takes the levels that its own radius asks for. Squared radii are interpolated, which
// gives a mix the right variance. `jitter` moves each pixel's taps by up to that many texels.
Buffer AddBlend(Plan& plan, const std::vector<BlendLevel>& levels, const Buffer& coc,
                float jitter = 0);

// A picture that is `factor` times smaller than `shape`, enlarged to it bilinearly.
Buffer AddMagnified(Plan& plan, const Buffer& picture, int factor, const Shape& shape);

// A mip chain of `picture` up to a blur of `radius`. The picture is the frame reduced by `factor`,
// and radii are in the frame's pixels. They allow for the jitter that AddBlend will be given.
std::vector<BlendLevel> AddMipChain(Plan& plan, const Buffer& picture, int factor, float radius,
                                    int taps = kTentTaps, float jitter = 0);

}  // namespace lensref::dof
