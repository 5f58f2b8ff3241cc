// Where the previous camera saw a point that stands still.

#include "base/simd-inl.h"
#include "passes/common/reprojection.h"

#if defined(LENSREF_PASSES_REPROJECTION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_PASSES_REPROJECTION_INL_H
#undef LENSREF_PASSES_REPROJECTION_INL_H
#else
#define LENSREF_PASSES_REPROJECTION_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

struct Reprojected {
  Vec dx, dy;       // Previous minus current, in pixels.
  Vec depth_ratio;  // Previous over current.
};

HWY_INLINE Reprojected Reproject(const Reprojection& k, int x, int y, Vec depth) {
  if (!k.camera_moved) return {Splat(0), Splat(0), Splat(1)};
  const Vec px = PixelCentres(x) - Splat(k.axis.x);
  const Vec py = Splat(static_cast<float>(y) + 0.5f - k.axis.y);
  // In homogeneous form, so that the sky has w = 0 and feels only rotation.
  const Mask sky = depth > Splat(1e30f);
  const Vec right = px * Splat(1 / k.scale);
  const Vec up = py * Splat(-1 / k.scale);
  const Vec ahead = k.orthographic ? hn::IfThenElse(sky, Splat(1), depth) : Splat(1);
  const Vec w = k.orthographic ? Splat(1) : Splat(1) / depth;
  const auto transform = [&](const Float4& row) HWY_ATTR {
    return Splat(row.x) * right + Splat(row.y) * up - Splat(row.z) * ahead + Splat(row.w) * w;
  };
  const Vec was_right = transform(k.row_x);
  const Vec was_up = transform(k.row_y);
  const Vec was_ahead = hn::Neg(transform(k.row_z));
  if (k.orthographic) {
    return {hn::IfThenZeroElse(sky, was_right * Splat(k.previous_scale) - px),
            hn::IfThenZeroElse(sky, was_up * Splat(-k.previous_scale) - py),
            hn::IfThenElse(sky, Splat(1), was_ahead / ahead)};
  }
  // A path from behind the camera starts where it crosses the near plane.
  const Vec plane = hn::Min(Splat(k.near_plane) * hn::IfThenElse(sky, Splat(1), w), Splat(1));
  const Vec cut =
      hn::IfThenElseZero(was_ahead < plane, (plane - was_ahead) / (Splat(1) - was_ahead));
  const Vec clipped = hn::Max(was_ahead, plane);
  const Vec scale = Splat(k.previous_scale) / clipped;
  return {Lerp(was_right, right, cut) * scale - px, hn::Neg(Lerp(was_up, up, cut)) * scale - py,
          clipped};
}

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
