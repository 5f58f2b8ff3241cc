#include "passes/dof/stages/spread.h"

#include <vector>

#include "passes/dof/stages/draw.h"
#include "passes/dof/stages/pyramid.h"
#include "passes/dof/stages/tiles.h"

namespace lensref::dof {
namespace {

// Over these radii a sprite joins the near layer. Smaller ones are slight defocus, drawn with the
// rest.
constexpr Float2 kNearRamp = {-0.75f, -2};
// Over these the backdrop comes in beneath it.
constexpr Float2 kHiddenRamp = {-1.7f, -2};
// A resolution hands sprites to the next over the last part of its radii.
constexpr float kFadeFrom = 0.8f;

class Spreader {
 public:
  Spreader(Plan& plan, const CocMap& coc, const SpreadMethod& method)
      : plan_(plan),
        coc_(coc),
        method_(method),
        full_(AddDensePattern(plan, method.params.full_radius)),
        dense_(AddDensePattern(plan, method.params.reduced_radius)),
        farthest_({coc.buffer}) {
    if (method.rings) rings_ = AddRingPattern(plan, method.params.reduced_radius, *method.rings);
  }

  Buffer Run() {
    const SpriteLayer rest = FullSizeLayer(false, coc_.FarRadius());
    const SpriteLayer near =
        coc_.range.least < kNearRamp.x ? FullSizeLayer(true, coc_.NearRadius()) : EmptyLayer(plan_);
    const Field backdrop = method_.near_layer ? AddBackdrop(plan_, coc_) : EmptyField(plan_);
    return AddResolved(plan_, CanvasOf(plan_.Input(kColour), 0, full_), rest, near, backdrop,
                       kHiddenRamp);
  }

 private:
  float Limit(int level) const {
    return level == 0 ? method_.params.full_radius
                      : method_.params.reduced_radius * static_cast<float>(1 << level);
  }

  // The radii, in pixels, over which sprites leave a level.
  Float2 Leave(int level) const { return {kFadeFrom * Limit(level), Limit(level)}; }

  Canvas CanvasOf(const Buffer& colour, int level, const Pattern& pattern) {
    while (static_cast<int>(farthest_.size()) <= level) {
      farthest_.push_back(AddHalvedCoc(plan_, farthest_.back(), kFarthest));
    }
    return {colour,     farthest_[level],         pattern,
            1 << level, method_.params.tolerance, method_.near_layer};
  }

  SpriteLayer LayerOf(const Sprites& sprites, int level, const Pattern& pattern,
                      const SpriteSums& larger) {
    const Buffer weights = AddSpriteWeights(plan_, sprites, Leave(level), pattern);
    return {weights, AddReachTiles(plan_, weights, static_cast<float>(pattern.reach)), larger};
  }

  // Draws the sprites that leave a level, at all the levels after it.
  SpriteSums DrawLarger(const Sprites& from, int from_level, bool near, float largest) {
    const Float2 leave = Leave(from_level);
    if (largest <= leave.x) return EmptySums(plan_);
    const Sprites sprites = AddLargerSprites(plan_, from, leave);
    const int level = from_level + 1;
    SpriteSums sums = DrawLarger(sprites, level, near, largest);
    const auto draw = [&](const Sprites& part, const Pattern& pattern, bool light_only) {
      SpriteLayer layer = LayerOf(part, level, pattern, sums);
      layer.light_only = light_only;
      sums = AddDrawn(plan_, CanvasOf(part.colour, level, pattern), layer, near);
    };
    if (rings_) {
      const SplitSprites split = AddHighlightSplit(plan_, sprites, method_.highlights);
      draw(split.ordinary, *rings_, false);
      draw(split.highlights, dense_, true);
    } else {
      draw(sprites, dense_, false);
    }
    if (!near) sums.least_coc = leave.x;
    return sums;
  }

  SpriteLayer FullSizeLayer(bool near, float largest) {
    const Sprites sprites = {plan_.Input(kColour), coc_.buffer, coc_.buffer,
                             near ? kNearRamp : Float2{kNearRamp.y, kNearRamp.x}};
    return LayerOf(sprites, 0, full_, DrawLarger(sprites, 0, near, largest));
  }

  Plan& plan_;
  const CocMap& coc_;
  const SpreadMethod& method_;
  Pattern full_, dense_;
  std::optional<Pattern> rings_;
  // For each level, the CoC of the farthest pixel under each texel. A sprite is drawn on a texel if
  // it could land on any of them, and the finer levels test again.
  std::vector<Buffer> farthest_;
};

}  // namespace

Buffer AddSpread(Plan& plan, const CocMap& coc, const SpreadMethod& method) {
  return Spreader(plan, coc, method).Run();
}

}  // namespace lensref::dof
