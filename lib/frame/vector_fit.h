// Finds out how a file's motion vectors are meant, by trying each convention on two frames.
#pragma once

#include <string>
#include <vector>

#include "frame/preset.h"

namespace lensref {

struct VectorConvention {
  VectorUnit unit = VectorUnit::kUv;
  VectorDirection direction = VectorDirection::kFromCurrent;
  YAxis y = YAxis::kDown;
  float scale = 1;
  float bias = 0;

  // What one stored unit is in UV, towards the other frame.
  Float2 ToUv(Float2 picture_size) const;
};

struct VectorTrial {
  VectorConvention convention;
  double error = 0;  // The mean difference of tone-mapped colour, where anything moves.
};

struct VectorFit {
  std::vector<VectorTrial> trials;  // The best first.
  double still_error = 0;           // With no warp at all.
  int64_t moving = 0;               // The pixels that were tried.

  // Whether the best trial is clearly better than leaving the picture alone.
  bool Fits() const { return !trials.empty() && trials[0].error < 0.6 * still_error; }
  // Those that the frames cannot tell from the best, such as both signs of y for level motion.
  std::vector<VectorTrial> Ties() const;
};

// Warps the colour `other` onto `own` by `vectors`, which belong to `own` and are as stored.
VectorFit FitVectors(const Image& own, const Image& other, const Image& vectors);

// As --from would take it: "vectors=pixels,direction=previous-current,y=up".
std::string PresetKeys(const VectorConvention& convention, bool to_next);

}  // namespace lensref
