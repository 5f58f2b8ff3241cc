// dof.disc and dof.hexagon: a golden-angle spiral scaled by the centre pixel's radius. Their stages
// are in stages/convolve and stages/pyramid.
#include <numbers>
#include <vector>

#include "graph/pass.h"
#include "passes/dof/stages/convolve.h"

namespace lensref {
namespace dof {
namespace {

struct Disc {
  int samples = 512;
  RadiusCap cap;

  void Declare(ParamTable& table) {
    table.Integer("samples", samples, {8, 16384}, "", "Quality: bilinear samples on the spiral");
    cap.Declare(table);
  }
};

struct Hexagon {
  Disc disc;
  float rotation = 0;

  void Declare(ParamTable& table) {
    table.Number("rotation", rotation, {-360, 360}, "degrees",
                 "Turns the hexagon clockwise from one corner up");
    disc.Declare(table);
  }
};

// The points of a spiral over the unit disc that lie inside `shape`.
std::vector<Float2> SpiralPoints(int samples, const Aperture& shape) {
  constexpr double kGoldenAngle = 2 * std::numbers::pi * (2 - std::numbers::phi);
  std::vector<Float2> points;
  for (int i = 0; i < samples; ++i) {
    const double distance = std::sqrt((i + 0.5) / samples);
    const Float2 point = {static_cast<float>(distance * std::cos(i * kGoldenAngle)),
                          static_cast<float>(distance * std::sin(i * kGoldenAngle))};
    if (shape.Gauge(point) <= 1) points.push_back(point);
  }
  return points;
}

void PlanSpiral(const Disc& params, const Aperture& shape, Plan& plan) {
  const auto coc = AddCocMap(plan, params.cap);
  if (!coc) return;
  const std::vector<Float2> points = SpiralPoints(params.samples, shape);
  const auto spiral = [&](float radius) {
    Kernel kernel;
    for (const Float2 point : points) AddSample(kernel, point * radius, 1);
    return Normalised(std::move(kernel));
  };
  plan.Output(kColour,
              AddKernelBlur(plan, plan.Input(kColour), RadiiOf(*coc), kSquareOctaves, spiral));
}

void PlanDisc(const Disc& params, Plan& plan) { PlanSpiral(params, {}, plan); }

void PlanHexagon(const Hexagon& params, Plan& plan) {
  PlanSpiral(params.disc, {.blades = 6, .rotation = params.rotation}, plan);
}

}  // namespace
}  // namespace dof

PassType DofDiscPass() {
  return DefinePass<dof::Disc, dof::PlanDisc>({
      .name = "dof.disc",
      .summary = "A golden-angle spiral gather by each pixel's own radius",
      .description =
          "Each pixel is the mean of samples on Vogel's spiral, scaled to its own radius; large "
          "radii read a reduced picture. Bokeh is round whatever the aperture. No sample is asked "
          "its depth or radius, so sharp objects bleed into the blur around them, and near objects "
          "do not spill over sharp ground. Few samples show the spiral in highlights.",
      .simulates = Simulates::kLens,
      .exercises = {"", "samples=24,max_radius=0.1"},
  });
}

PassType DofHexagonPass() {
  return DefinePass<dof::Hexagon, dof::PlanHexagon>({
      .name = "dof.hexagon",
      .summary = "The spiral gather, with samples outside a hexagon rejected",
      .description =
          "dof.disc with the samples outside a hexagon rejected; its corners lie on the disc. It "
          "has the same artefacts: bleeding, hard near outlines, and the spiral at few samples.",
      .simulates = Simulates::kLens,
      .exercises = {"", "samples=24,rotation=10,max_radius=0.1"},
  });
}

}  // namespace lensref
