// glare.bright. Its stage and shader are those that every glare pass begins with.
#include "graph/pass.h"
#include "passes/glare/glare.h"

namespace lensref {
namespace {

void PlanBright(const Bright& params, Plan& plan) {
  if (params.threshold > 0) plan.Output(kColour, AddBrightPicture(plan, params));
}

}  // namespace

PassType BrightPass() {
  return DefinePass<Bright, PlanBright>({
      .name = "glare.bright",
      .summary = "Keeps the light above a threshold",
      .description =
          "The first step of every glare pass, alone. The threshold is taken off the brightest "
          "channel and the others fall in proportion, so hue is kept. Within the knee the curve is "
          "a parabola, so a light that fades does not switch off. Values that are negative or not "
          "finite become 0, and alpha is kept.",
      .exercises = {"threshold=0.6"},
  });
}

}  // namespace lensref
