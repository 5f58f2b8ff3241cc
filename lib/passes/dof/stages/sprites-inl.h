// What the stages that weigh sprites and those that spread them must agree on. sprites.hlsli is the
// HLSL side.

#include "passes/dof/stages/sprites.h"
#include "passes/dof/stages/window-inl.h"

#if defined(LENSREF_DOF_SPRITES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_DOF_SPRITES_INL_H
#undef LENSREF_DOF_SPRITES_INL_H
#else
#define LENSREF_DOF_SPRITES_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

// A signed radius in pixels, as the level draws it.
HWY_INLINE Vec CocInTexels(const dof::SpriteLevel& level, Vec coc) {
  if (level.shrink == 0) return coc;
  const Vec texels = coc * Splat(level.texels_per_pixel);
  return hn::CopySign(hn::Sqrt(hn::Max(texels * texels - Splat(level.shrink), Splat(0))), coc);
}

HWY_INLINE Planes<2> BarrelCentre(const dof::SpriteLevel& level, int x, int y) {
  return {{(PixelCentres(x) - Splat(level.centre.x)) * Splat(level.barrel_per_texel),
           Splat((static_cast<float>(y) + 0.5f - level.centre.y) * level.barrel_per_texel)}};
}

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
