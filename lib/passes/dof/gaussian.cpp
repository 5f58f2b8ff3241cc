// dof.gaussian: a separable Gaussian whose width is the centre pixel's radius. Its stages are in
// stages/convolve and stages/pyramid.
#include "graph/pass.h"
#include "passes/dof/stages/convolve.h"

namespace lensref {
namespace dof {
namespace {

enum class Resolution { kFull, kHalf };

struct Gaussian {
  Resolution resolution = Resolution::kFull;
  RadiusCap cap;

  void Declare(ParamTable& table) {
    table.Choice("resolution", resolution, {"full", "half"},
                 "Where the blur runs; its width is the same");
    cap.Declare(table);
  }
};

void PlanGaussian(const Gaussian& params, Plan& plan) {
  const auto coc = AddCocMap(plan, params.cap);
  if (!coc) return;
  constexpr float kLargest = 32;
  const Octaves octaves = {params.resolution == Resolution::kFull ? kLargest : 0, kLargest};
  const auto blur = [&](const Buffer& picture, const Radii& radii) {
    return AddGaussianBlur(plan, picture, radii);
  };
  plan.Output(kColour, AddOctaveBlur(plan, plan.Input(kColour), RadiiOf(*coc), octaves, blur));
}

}  // namespace
}  // namespace dof

PassType DofGaussianPass() {
  return DefinePass<dof::Gaussian, dof::PlanGaussian>({
      .name = "dof.gaussian",
      .summary = "A separable Gaussian as wide as each pixel's own radius",
      .description =
          "A horizontal and then a vertical Gaussian, with sigma half the pixel's own radius, "
          "which "
          "gives the variance of the lens's disc (Riguer, Tatarchuk and Isidoro 2003). At half "
          "resolution the result is composited with the sharp frame by radius. There is no bokeh, "
          "sharp objects bleed into the blur around them, and near objects keep a hard outline.",
      .simulates = Simulates::kLens,
      .exercises = {"", "resolution=half,max_radius=0.1"},
  });
}

}  // namespace lensref
