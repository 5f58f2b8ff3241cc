// dof.hexagon_separable: a hexagon is three rhombi, and a rhombus is one line blurred along
// another. Its stages are in stages/convolve and stages/pyramid.
#include <cmath>
#include <numbers>

#include "graph/pass.h"
#include "passes/dof/stages/convolve.h"

namespace lensref {
namespace dof {
namespace {

enum class LineWeights { kEqual, kGaussian };

struct HexagonSeparable {
  LineWeights weights = LineWeights::kEqual;
  RadiusCap cap;

  void Declare(ParamTable& table) {
    table.Choice("weights", weights, {"equal", "gaussian"},
                 "Along each line; Gaussian gives a brighter centre");
    cap.Declare(table);
  }
};

// From the pixel to one corner of the hexagon.
KernelOfRadius Line(Float2 direction, LineWeights weights, float total) {
  return [=](float radius) {
    const int samples = static_cast<int>(4 * radius) + 1;
    Kernel kernel;
    for (int i = 0; i < samples; ++i) {
      const float along = (static_cast<float>(i) + 0.5f) / static_cast<float>(samples);
      AddSample(kernel, direction * (along * radius),
                weights == LineWeights::kEqual ? 1 : std::exp(-along * along));
    }
    return Normalised(std::move(kernel), total);
  };
}

// With U, L and R for the lines up, down-left and down-right: (U L + U R + L R) / 3.
Buffer AddRhombi(Plan& plan, const Buffer& picture, const Radii& radii, LineWeights weights) {
  constexpr Float2 kUp = {0, -1};
  constexpr Float2 kLeft = {-std::numbers::sqrt3_v<float> / 2, 0.5f};
  constexpr Float2 kRight = {-kLeft.x, kLeft.y};
  const Buffer up = AddConvolution(plan, picture, radii, Line(kUp, weights, 1.0f / 3));
  const Buffer up_and_left =
      AddConvolution(plan, picture, radii, Line(kLeft, weights, 1.0f / 3), up);
  const Buffer first = AddConvolution(plan, up, radii, Line(kLeft, weights, 1));
  return AddConvolution(plan, up_and_left, radii, Line(kRight, weights, 1), first);
}

void PlanHexagonSeparable(const HexagonSeparable& params, Plan& plan) {
  const auto coc = AddCocMap(plan, params.cap);
  if (!coc) return;
  const auto blur = [&](const Buffer& picture, const Radii& radii) {
    return AddRhombi(plan, picture, radii, params.weights);
  };
  plan.Output(kColour, AddOctaveBlur(plan, plan.Input(kColour), RadiiOf(*coc), {24, 24}, blur));
}

}  // namespace
}  // namespace dof

PassType DofHexagonSeparablePass() {
  return DefinePass<dof::HexagonSeparable, dof::PlanHexagonSeparable>({
      .name = "dof.hexagon_separable",
      .summary = "Hexagonal bokeh from three directional blurs",
      .description =
          "Blurs along the vertical and along +30° and -30° make three rhombi, which add up to a "
          "hexagon at a cost linear in the radius (White and Barré-Brisebois 2011). Each blur goes "
          "by the pixel's own radius, so sharp objects bleed, near objects keep a hard outline, "
          "and bokeh breaks up where the radius changes.",
      .simulates = Simulates::kLens,
      .exercises = {"", "weights=gaussian,max_radius=0.1"},
  });
}

}  // namespace lensref
