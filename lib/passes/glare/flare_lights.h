// The lights that glare.flare draws ghosts for.
#pragma once

#include "graph/plan.h"

namespace lensref {

// A small grid, with a light in each pixel. Both are in the pixels of one level of the pyramid.
struct FlareLights {
  Buffer energy;  // RGB, summed over the light's pixels.
  Buffer place;   // Its centre, and the sides of a box whose light is spread as widely.
};

// One light for each cell of a coarse grid: the sum of its bright light, at the centroid.
FlareLights FindLights(Plan& plan, const Buffer& bright);

struct PlacedLight {
  Float3 place;  // u, v and depth.
  float radius;  // A share of the picture's width.
  float radiance;
};

// A white disc, dimmed by the share of it that the frame's depth hides.
FlareLights SampleVisibility(Plan& plan, const PlacedLight& light, int level);

}  // namespace lensref
