// The shutter and the vectors, as the classic motion passes read them.

#include "passes/common/sampling-inl.h"
#include "passes/motion/streaks.h"

#if defined(LENSREF_PASSES_STREAKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_PASSES_STREAKS_INL_H
#undef LENSREF_PASSES_STREAKS_INL_H
#else
#define LENSREF_PASSES_STREAKS_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

// Pixels a frame.
struct PixelVelocity {
  Vec x, y;
};

// Padding, and vectors that are not finite, stand still.
HWY_INLINE PixelVelocity LoadVelocity(const StreakTiming& timing, const Image& velocity, int x,
                                      int y) {
  const Vec vx = Load(velocity.Row(0, y) + x) * Splat(timing.size.x);
  const Vec vy = Load(velocity.Row(1, y) + x) * Splat(timing.size.y);
  const Mask usable = hn::And(Inside(x, velocity.width()), hn::Abs(vx) + hn::Abs(vy) < Splat(1e8f));
  return {hn::IfThenElseZero(usable, vx), hn::IfThenElseZero(usable, vy)};
}

// The factor that brings a speed within the cap.
HWY_INLINE Vec Shortening(const StreakTiming& timing, Vec speed) {
  return Splat(timing.speed_limit) / hn::Max(speed, Splat(timing.speed_limit));
}

HWY_INLINE float RowOpens(const StreakTiming& timing, int y) {
  return timing.opens + timing.delay_per_row * static_cast<float>(y);
}

// The share of the light that has come in after a share of the open time.
HWY_INLINE Vec LightBy(const StreakTiming& timing, const Image& shutter, Vec share_of_open_time) {
  const Vec share = Saturate(share_of_open_time);
  if (!timing.shaped) return share;
  const Vec place = share * Splat(kShutterSteps);
  const IntVec step = ClampIndex(FloorToInt(place), kShutterSteps);
  const float* const table = shutter.Row(0, 0);
  return Lerp(Gather(table, step), Gather(table + 1, step), place - ToFloat(step));
}

// A weighted sum of colours. A tap of no weight adds nothing, even if it is not finite, so a lane
// does not feel how long the loop runs for the others.
struct ColourSum {
  HWY_INLINE ColourSum() : r(Splat(0)), g(r), b(r), a(r), weight(r) {}

  template <class Taps>
  HWY_INLINE void Add(const Taps& taps, const Image& colour, Vec tap_weight) {
    const Mask counts = tap_weight > Splat(0);
    if (!Any(counts)) return;
    const auto add = [&](Vec& sum, int plane) HWY_ATTR {
      sum = hn::IfThenElse(counts, hn::MulAdd(taps.Read(colour, plane), tap_weight, sum), sum);
    };
    add(r, 0);
    add(g, 1);
    add(b, 2);
    add(a, 3);
    weight = hn::IfThenElse(counts, weight + tap_weight, weight);
  }

  Vec r, g, b, a, weight;
};

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
