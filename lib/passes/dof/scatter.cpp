// dof.scatter: forward mapping. Its stages are in stages/sprites and stages/draw.
#include "graph/pass.h"
#include "passes/dof/stages/spread.h"

namespace lensref {
namespace dof {
namespace {

void PlanScatter(const SpriteParams& params, Plan& plan) {
  if (const auto coc = AddCocMap(plan, params.cap)) {
    plan.Output(kColour, AddSpread(plan, *coc, {.params = params}));
  }
}

}  // namespace
}  // namespace dof

PassType DofScatterPass() {
  return DefinePass<dof::SpriteParams, dof::PlanScatter>({
      .name = "dof.scatter",
      .summary = "Forward-mapped: every pixel is a depth-tested sprite of the aperture's shape",
      .description =
          "Each pixel becomes a sprite of its own radius and of the aperture's shape, with its "
          "energy spread over its area. A sprite lands only on pixels that are not nearer than "
          "itself, and each pixel is divided by the weight that it received (Potmesil and "
          "Chakravarty 1981; Demers 2004). Sprites are binned by size and tile and summed in a "
          "fixed order; large ones are merged and drawn at reduced resolution. Normalising is not "
          "occlusion: a near object's blur is too faint outside its outline, and the outline "
          "stays.",
      .simulates = Simulates::kLens,
      .exercises = {"", "tolerance=0.5,full_radius=3,reduced_radius=4,max_radius=0.1"},
  });
}

}  // namespace lensref
