// dof.near_far: two premultiplied fields at half resolution. Its stages are in stages/fields,
// stages/tiles and stages/convolve.
#include "graph/pass.h"
#include "passes/dof/stages/convolve.h"
#include "passes/dof/stages/fields.h"
#include "passes/dof/stages/pyramid.h"
#include "passes/dof/stages/tiles.h"

namespace lensref {
namespace dof {
namespace {

// Blurs a field by `radii`, which are at half resolution. `side` is -1 for near and 1 for far.
Field AddBlurredField(Plan& plan, const Field& field, const Radii& radii, float side) {
  const Aperture& aperture = plan.info().camera.lens.aperture;
  const auto kernel = [&](float radius) { return ApertureKernel(aperture, side * radius); };
  constexpr Octaves kOctaves = {11, 11};
  return {AddKernelBlur(plan, field.colour, radii, kOctaves, kernel),
          AddKernelBlur(plan, field.weights, radii, kOctaves, kernel)};
}

// Around a near object, pixels must gather as far as it reaches, whatever their own radius.
Radii AddDilatedNearRadii(Plan& plan, const CocMap& coc) {
  const Buffer near = AddScaledCoc(plan, coc.buffer, 1, 0, {coc.range.least, 0}).buffer;
  // The margin covers the tile over which interpolation fades the radius.
  const Buffer tiles = AddReachTiles(plan, near, coc.NearRadius(), kTile);
  return {AddMagnified(plan, tiles, kTile / 2, near.shape.Reduced(2)), 2, coc.NearRadius()};
}

void PlanNearFar(const RadiusCap& cap, Plan& plan) {
  const auto coc = AddCocMap(plan, cap);
  if (!coc) return;
  const float least = LeastHalfResolutionRadius();
  const Float2 to_far = SquaredRamp(0, least);
  const Float2 from_near = SquaredRamp(-least, 0);
  Field near = EmptyField(plan);
  Field far = near;
  if (coc->FarRadius() > 0) {
    const Radii radii = {AddHalvedCoc(plan, coc->buffer, {1, 0}), 2, coc->FarRadius()};
    far = AddBlurredField(plan, AddField(plan, *coc, to_far, kNever), radii, 1);
  }
  if (coc->NearRadius() > 0) {
    near = AddBlurredField(plan, AddField(plan, *coc, kAlways, from_near),
                           AddDilatedNearRadii(plan, *coc), -1);
  }
  plan.Output(kColour,
              AddComposite(plan, *coc, near, far, {to_far, {0.8f * from_near.x, from_near.x}}));
}

}  // namespace
}  // namespace dof

PassType DofNearFarPass() {
  return DefinePass<dof::RadiusCap, dof::PlanNearFar>({
      .name = "dof.near_far",
      .summary = "Premultiplied near and far fields, with the near one dilated and laid on top",
      .description =
          "The frame is split into a near and a far field at half resolution, each premultiplied "
          "by its coverage (Hammon 2007; McGuire 2013). The far field is blurred by each pixel's "
          "own radius and normalised, so sharp objects stay out of it. The near field is blurred "
          "by the largest near radius in reach, so its coverage spreads, and is laid over the "
          "rest. "
          "A slightly blurred near object beside a very blurred one gets too much blur, and far "
          "objects bleed into one another. It has no cat's eye.",
      .simulates = Simulates::kLens,
      .exercises = {"", "max_radius=0.1"},
  });
}

}  // namespace lensref
