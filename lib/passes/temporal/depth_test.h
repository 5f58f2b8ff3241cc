// A depth test that gives the same result in any order. Everything is drawn twice: first for the
// least depth at each pixel, then for the least id among the fragments at that depth.
// depth_test.hlsli is the HLSL side.
#pragma once

#include <algorithm>
#include <bit>

#include "graph/plan.h"

namespace lensref {

// The id of a pixel on which nothing was drawn.
inline constexpr uint32_t kNothingDrawn = 0xFFFFFFFF;

// Where a drawing stage puts its fragments.
class DepthTest {
 public:
  // The second drawing has one read more than the `reads` of the first.
  DepthTest(const StageIo& io, size_t reads)
      : nearest_(io.reads.size() > reads ? io.reads.back() : nullptr), target_(io.Out(0)) {}

  void Draw(int x, int y, float depth, uint32_t id) const {
    // Positive floats sort as their bits do.
    const auto key = std::bit_cast<uint32_t>(depth);
    if (nearest_ && nearest_->UintRow(0, y)[x] != key) return;
    uint32_t& least = target_.UintRow(0, y)[x];
    least = std::min(least, nearest_ ? id : key);
  }

 private:
  const Image* nearest_;
  Image& target_;
};

// Adds `drawing` as the stages draw_depth and draw_id, and returns the id that wins each pixel.
template <class Constants>
Buffer AddDepthTested(Plan& plan, Stage drawing, const Constants& constants,
                      void (*body)(const Constants&, const StageIo&, Range)) {
  const Shape shape = plan.Input(kColour).shape.WithChannels(1);
  Buffer drawn;
  for (const std::string what : {"depth", "id"}) {
    drawn = plan.Create("nearest_" + what, shape, {.uint = true, .clear = kNothingDrawn});
    drawing.name = "draw_" + what;
    drawing.writes = {drawn};
    plan.Add(drawing, constants, body);
    drawing.reads.push_back(drawn);
  }
  return drawn;
}

}  // namespace lensref
