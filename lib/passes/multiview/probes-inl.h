// What a tile's views saw, kept so as to tell where a highlight is hidden.
//
// Only some lens points and times carry a light to a given pixel. The nearest surface that any view
// saw there, the blocker, is tested along that very ray, so a leaf cuts its outline into a disc.
// Other surfaces dim the light by the share of the probe views that they cover.

#include "passes/multiview/depth_buffer-inl.h"
#include "passes/multiview/surface-inl.h"

#if defined(LENSREF_PASSES_PROBES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_PASSES_PROBES_INL_H
#undef LENSREF_PASSES_PROBES_INL_H
#else
#define LENSREF_PASSES_PROBES_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

inline constexpr int kTilePixels = kTileWidth * kTileHeight;

// The rays from one piece of a light's path to a vector of pixels.
struct LightRays {
  float key, slack;
  float lens_per_pixel;  // How the lens point changes from one pixel to the next.
  Float2 travel;         // Of the piece,
  float duration;        // in this many frames.
  Vec share;             // Of the piece, in which it lights each pixel.
  Vec lens[2], time;     // In the middle of that.
  Vec shift[2];          // What a real lens then adds to the place of every surface.
};

class Probes {
 public:
  Probes(const ViewModel& k, const ViewIo& io) : k_(k), io_(io) {}

  void Begin(int tile_x, int tile_y, int views) {
    tile_x_ = tile_x;
    tile_y_ = tile_y;
    count_ = std::min(views, kProbeViews);
    std::fill_n(nearest_, kTilePixels, 0.0f);
    std::fill_n(blockers_, kTilePixels, 0);
  }

  // The front surfaces of any view. Of equal keys the first in the stack counts, so views may come
  // in any order.
  HWY_INLINE void NoteFront(int pixel, Vec keys, IntVec sources) {
    const IntVec held = hn::Load(kI, blockers_ + pixel);
    const Vec nearest = Load(nearest_ + pixel);
    const Mask wins =
        hn::Or(keys > nearest, hn::And(keys == nearest, hn::RebindMask(kF, sources < held)));
    hn::Store(hn::IfThenElse(hn::RebindMask(kI, hn::And(wins, keys > Splat(0))), sources, held), kI,
              blockers_ + pixel);
    Store(hn::Max(keys, Load(nearest_ + pixel)), nearest_ + pixel);
  }
  // Where one of the first kProbeViews views stopped.
  HWY_INLINE float* Keys(int pixel, int view) { return keys_[pixel / kLanes][view]; }

  void End() {
    for (int pixel = 0; pixel < kTilePixels; pixel += kLanes) {
      Vec farthest = Load(Keys(pixel, 0));
      for (int i = 1; i < count_; ++i) farthest = hn::Min(farthest, Load(Keys(pixel, i)));
      Store(farthest, farthest_ + pixel);
      const IntVec blocker = hn::Load(kI, blockers_ + pixel);
      auto& motion = blocker_motions_[pixel / kLanes];
      Store(Gather(io_.geometries->Row(kCocPlane, 0), blocker), motion[MotionBounds::kCoc]);
      for (int term = 0; term < MotionBounds::kCoc; ++term)
        Store(k_.moving ? Gather(io_.paths->Row(term, 0), blocker) : Splat(0), motion[term]);
    }
  }

  // The share of the light that nothing hides. It fades out from half its slack to all of it.
  HWY_INLINE Vec Visible(int pixel, const LightRays& rays) const {
    const Vec hidden = Splat(rays.key + rays.slack);
    if (All(Load(nearest_ + pixel) <= Splat(rays.key + rays.slack / 2))) return Splat(1);
    if (All(Load(farthest_ + pixel) >= hidden)) return Splat(0);
    const Likeness like{hidden,
                        Splat(10) / hn::Max(Load(nearest_ + pixel) - hidden, Splat(rays.slack))};
    Vec clear = Splat(0), blocked = Splat(0);
    for (int i = 0; i < count_; ++i) {
      const Vec key = Load(keys_[pixel / kLanes][i]);
      clear = clear + Saturate((key - hidden) * Splat(-2 / rays.slack));
      blocked = blocked + like.Of(key);
    }
    const Vec count = Splat(static_cast<float>(count_));
    return clear / hn::Max(count - blocked, Splat(0.5f)) *
           (Splat(1) - Blocked(pixel, rays, like, blocked / count));
  }

 private:
  // 1 for a key that has come most of the way from the light to the blocker.
  struct Likeness {
    Vec from, slope;
    HWY_INLINE Vec Of(Vec key) const { return Saturate(hn::MulSub(key - from, slope, Splat(7))); }
  };

  // `mean`, the blocker's share of all views, serves where one ray cannot stand for all that bring
  // the light: where the blocker sweeps past a still light, or the light is in focus.
  Vec Blocked(int pixel, const LightRays& rays, const Likeness& like, Vec mean) const {
    const auto& motion = blocker_motions_[pixel / kLanes];
    const Vec coc = Load(motion[MotionBounds::kCoc]);
    Vec spread = hn::Abs(coc) * Splat(2);
    Vec smear = hn::Abs(coc) * Splat(1.5f * std::abs(rays.lens_per_pixel));
    Vec moved[2];
    for (int axis = 0; axis < 2; ++axis) {
      const Vec speed = Load(motion[axis]);
      const float slide = (axis == 0 ? rays.travel.x : rays.travel.y) * rays.lens_per_pixel;
      moved[axis] = coc * rays.lens[axis] +
                    (speed + Load(motion[2 + axis]) * rays.time) * rays.time + rays.shift[axis];
      spread = spread + hn::Abs(speed) * Splat(k_.closes - k_.opens);
      smear = smear + hn::Abs(speed * Splat(rays.duration) - coc * Splat(slide)) * rays.share;
    }
    const Vec trust =
        like.Of(Load(nearest_ + pixel)) *
        Saturate(Splat(2) - (smear * Splat(4) + Splat(2)) / hn::Max(spread, Splat(1)));
    if (!Any(trust > Splat(0))) return mean;
    return Lerp(mean, Covers(pixel, hn::Load(kI, blockers_ + pixel), moved, like), trust);
  }

  // Whether the blocker's layer has a surface like it at the place that it moved from.
  HWY_INLINE Vec Covers(int pixel, IntVec blocker, const Vec (&moved)[2],
                        const Likeness& like) const {
    const Image& geometry = *io_.geometries;
    const StackLayout& layout = k_.layout;
    const int layer_size = layout.layer_rows * geometry.stride();
    IntVec layer = hn::Zero(kI);
    for (int i = 1; i < layout.layers; ++i) {
      const IntVec start = SplatInt(i * layer_size);
      layer = hn::IfThenElse(blocker < start, layer, start);
    }
    const IntVec left = Columns(tile_x_ + pixel % kTileWidth + layout.apron);
    const IntVec top = SplatInt(tile_y_ + pixel / kTileWidth + layout.apron);
    Vec sum = Splat(0);
    for (int tap = 0; tap < 4; ++tap) {
      const Vec dx = hn::Floor(moved[0]) + Splat(tap % 2 == 0 ? 0.0f : 1.0f);
      const Vec dy = hn::Floor(moved[1]) + Splat(tap < 2 ? 0.0f : 1.0f);
      const IntVec source =
          layer + ClampIndex(left - FloorToInt(dx), geometry.width()) +
          ClampIndex(top - FloorToInt(dy), layout.layer_rows) * SplatInt(geometry.stride());
      Vec cover = like.Of(Gather(geometry.Row(kKeyPlane, 0), source));
      if (k_.translucent) cover = cover * Saturate(Gather(io_.colours->Row(3, 0), source));
      if (k_.coverage_steps > 0) cover = cover * Gather(geometry.Row(kCoveragePlane, 0), source);
      sum = sum + cover * (Splat(1) - hn::Abs(moved[0] - dx)) * (Splat(1) - hn::Abs(moved[1] - dy));
    }
    return sum;
  }

  const ViewModel& k_;
  const ViewIo& io_;
  int tile_x_ = 0, tile_y_ = 0, count_ = 0;
  alignas(64) float keys_[kTilePixels / kLanes][kProbeViews][kLanes];
  alignas(64) float nearest_[kTilePixels];
  alignas(64) float farthest_[kTilePixels];
  alignas(64) int32_t blockers_[kTilePixels];
  alignas(64) float blocker_motions_[kTilePixels / kLanes][MotionBounds::kTerms][kLanes];
};

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
