// Drawing the sprites of one resolution.
#pragma once

#include "passes/dof/stages/fields.h"
#include "passes/dof/stages/pattern.h"

namespace lensref::dof {

// Weighted sums of sprites that are already drawn.
struct SpriteSums {
  Buffer colour, weight;
  int factor = 0;  // Their resolution; 0 if there are none.
  // None of them is nearer than this, so a pixel that is much nearer takes none.
  float least_coc = -1e6f;
};

// The near sprites of one resolution, or the rest.
struct SpriteLayer {
  Buffer weights;  // From AddSpriteWeights.
  Buffer tiles;    // How far they reach.
  SpriteSums drawn;
  bool light_only = false;  // The sprites add to RGB, and not to alpha or weight.
};

struct Canvas {
  Buffer colour;    // Of the sprites.
  Buffer farthest;  // The CoC that they are tested against.
  Pattern pattern;
  int factor = 1;
  float tolerance = 0;
  bool near_layer = false;  // Near sprites are not depth-tested, and are laid over the rest.
};

SpriteSums EmptySums(Plan& plan);
SpriteLayer EmptyLayer(Plan& plan);

// Adds a layer's sprites to what is already drawn of it.
SpriteSums AddDrawn(Plan& plan, const Canvas& canvas, const SpriteLayer& layer, bool near);

// Draws the smallest sprites of both layers, at full resolution, and makes the picture. The
// backdrop comes in over the CoC ramp `hidden`.
Buffer AddResolved(Plan& plan, const Canvas& canvas, const SpriteLayer& rest,
                   const SpriteLayer& near, const Field& backdrop, Float2 hidden);

}  // namespace lensref::dof
