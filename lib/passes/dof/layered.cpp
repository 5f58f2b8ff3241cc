// dof.layered: depth slabs, each blurred evenly, composited back to front. Its stages are in
// stages/fields and stages/convolve.
#include <algorithm>
#include <cmath>
#include <vector>

#include "graph/pass.h"
#include "passes/dof/stages/convolve.h"
#include "passes/dof/stages/fields.h"
#include "passes/dof/stages/pyramid.h"

namespace lensref {
namespace dof {
namespace {

struct Layered {
  int slabs = 6;
  RadiusCap cap;

  void Declare(ParamTable& table) {
    table.Integer("slabs", slabs, {2, 64}, "",
                  "Quality: the most blurred slabs, besides the sharp one");
    cap.Declare(table);
  }
};

// Up to `count` radii in even steps over [least, most], from the smallest. No step is finer than
// half resolution can show.
std::vector<float> SlabRadii(float least, float most, int count) {
  if (most <= 0) return {};
  const float finest = LeastHalfResolutionRadius();
  most = std::max(most, finest);
  if (least < finest) least = std::max(most / static_cast<float>(count), finest);
  count = std::min(count, static_cast<int>(std::ceil((most - least) / finest)) + 1);
  if (count == 1 || most - least < 1e-2f) return {most};
  std::vector<float> radii;
  for (int i = 0; i < count; ++i) {
    radii.push_back(std::lerp(least, most, static_cast<float>(i) / static_cast<float>(count - 1)));
  }
  return radii;
}

// The signed radii of all slabs, from near to far, with 0 among them.
std::vector<float> SlabCocs(const CocMap& coc, int count) {
  const float near_share = coc.NearRadius() / (coc.NearRadius() + coc.FarRadius());
  int near_count = static_cast<int>(std::lround(near_share * static_cast<float>(count)));
  if (near_share > 0 && near_share < 1) near_count = std::clamp(near_count, 1, count - 1);
  std::vector<float> cocs = SlabRadii(coc.range.least, coc.range.most, count - near_count);
  cocs.push_back(0);
  for (const float radius : SlabRadii(-coc.range.most, -coc.range.least, near_count))
    cocs.push_back(-radius);
  std::ranges::sort(cocs);
  return cocs;
}

Field AddBlurredSlab(Plan& plan, const Field& slab, float coc) {
  const Aperture& aperture = plan.info().camera.lens.aperture;
  const auto blur = [&](const Buffer& picture, const Radii& radii) {
    return AddConvolution(plan, picture, radii, [&](float radius) {
      return ApertureKernel(aperture, std::copysign(radius, coc));
    });
  };
  constexpr float kLargestTexels = 11;
  return {AddEvenBlur(plan, slab.colour, 2, std::abs(coc), kLargestTexels, blur),
          AddEvenBlur(plan, slab.weights, 2, std::abs(coc), kLargestTexels, blur)};
}

void PlanLayered(const Layered& params, Plan& plan) {
  const auto coc = AddCocMap(plan, params.cap);
  if (!coc) return;
  const std::vector<float> cocs = SlabCocs(*coc, params.slabs);
  const int last = static_cast<int>(cocs.size()) - 1;
  Field near = EmptyField(plan);
  Field far = near;
  FieldRamps ramps = {kNever, {kAlways.y, kAlways.x}};
  // A pixel is shared between the two slabs on either side of it.
  for (int i = last; i >= 0; --i) {
    const Float2 enter = i > 0 ? SquaredRamp(cocs[i - 1], cocs[i]) : kAlways;
    const Float2 leave = i < last ? SquaredRamp(cocs[i], cocs[i + 1]) : kNever;
    if (cocs[i] == 0) {
      ramps = {leave, i > 0 ? Float2{0.8f * enter.x, enter.x} : ramps.hidden};
      continue;
    }
    Field& stack = cocs[i] < 0 ? near : far;
    stack =
        AddStacked(plan, stack, AddBlurredSlab(plan, AddField(plan, *coc, enter, leave), cocs[i]));
  }
  plan.Output(kColour, AddComposite(plan, *coc, near, far, ramps));
}

}  // namespace
}  // namespace dof

PassType DofLayeredPass() {
  return DefinePass<dof::Layered, dof::PlanLayered>({
      .name = "dof.layered",
      .summary = "Depth slabs, each blurred evenly and composited back to front",
      .description =
          "The frame is cut into slabs in even steps of radius. Each is blurred as a whole by the "
          "aperture, at half resolution or less, and laid over those behind it (Scofield 1992). A "
          "slab is taken to go on behind what hides it (Kraus and Strengert 2007). That is right "
          "for cards that face the camera; a surface that crosses slabs shows bands, which shrink "
          "with more of them. It has no cat's eye.",
      .simulates = Simulates::kLens,
      .exercises = {"", "slabs=2,max_radius=0.1"},
  });
}

}  // namespace lensref
