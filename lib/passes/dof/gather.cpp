// dof.gather: scatter as gather. Its stages are in stages/sprites, stages/tiles and stages/draw.
#include "graph/pass.h"
#include "passes/dof/stages/spread.h"

namespace lensref {
namespace dof {
namespace {

void PlanGather(const SpriteParams& params, Plan& plan) {
  if (const auto coc = AddCocMap(plan, params.cap)) {
    plan.Output(kColour, AddSpread(plan, *coc, {.params = params, .near_layer = true}));
  }
}

}  // namespace
}  // namespace dof

PassType DofGatherPass() {
  return DefinePass<dof::SpriteParams, dof::PlanGather>({
      .name = "dof.gather",
      .summary = "Scatter as gather, with a near layer that spills over sharp ground",
      .description =
          "Each tile finds the largest radius that can reach it, and each pixel searches that far. "
          "A sample counts if its own radius reaches the pixel and it is not behind it (Sousa "
          "2013; "
          "Jimenez 2014). Near samples make a layer that is laid over the rest by its coverage; "
          "what it uncovers is filled from the surroundings. Two near objects at different depths "
          "mix and do not hide one another, and a blurred far object keeps an edge against a "
          "farther one.",
      .simulates = Simulates::kLens,
      .exercises = {"", "tolerance=0.5,full_radius=3,reduced_radius=4,max_radius=0.1"},
  });
}

}  // namespace lensref
