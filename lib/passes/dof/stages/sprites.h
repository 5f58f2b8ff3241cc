// A frame as sprites, sorted by size. A sprite too large for one resolution is merged with its
// neighbours into the next, so that no sprite is more than a few texels across.
#pragma once

#include "graph/plan.h"
#include "passes/dof/stages/pattern.h"

namespace lensref::dof {

struct Sprites {
  Buffer colour;  // Not weighted by mass.
  Buffer coc;     // In the frame's pixels.
  // The share of each texel that holds sprites. At full resolution there is no such buffer: the
  // mass is this ramp of the CoC.
  Buffer mass;
  Float2 mass_ramp;
  int factor = 1;
};

// A resolution, and the lens as a stage there sees it.
struct SpriteLevel {
  float texels_per_pixel = 1;
  float shrink = 0;  // Off each squared radius, for the blur that resampling adds.
  Float2 centre;
  float barrel_per_texel =
      0;  // Cat's eye: the barrel's centre moves this much from texel to texel.
  LENSREF_CONSTANTS(texels_per_pixel, shrink, centre, barrel_per_texel)

  static SpriteLevel Of(const FrameInfo& info, int factor);
};

// The sprites whose radius is past the ramp `leave`, at half the resolution.
Sprites AddLargerSprites(Plan& plan, const Sprites& sprites, Float2 leave);

// For the sprites that stay: the signed radius in texels, and the weight for each unit of coverage.
Buffer AddSpriteWeights(Plan& plan, const Sprites& sprites, Float2 leave, const Pattern& pattern);

// A texel is a highlight to the extent that it passes threshold + contrast * its darkest neighbour.
struct HighlightTest {
  float threshold = 0.25f;
  float contrast = 3;
  LENSREF_CONSTANTS(threshold, contrast)
};

// The ordinary sprites keep all the mass and alpha. Highlights only add light.
struct SplitSprites {
  Sprites ordinary, highlights;
};
SplitSprites AddHighlightSplit(Plan& plan, const Sprites& sprites, const HighlightTest& test);

}  // namespace lensref::dof
