// dof.hybrid: a sparse ring gather, with highlights drawn in full. Its stages are in
// stages/sprites, stages/draw and stages/fields.
#include "graph/pass.h"
#include "passes/dof/stages/spread.h"

namespace lensref {
namespace dof {
namespace {

struct Hybrid {
  SpriteParams sprites = {.full_radius = 3};
  int rings = 8;
  HighlightTest highlights;

  void Declare(ParamTable& table) {
    table.Integer("rings", rings, {2, 16}, "",
                  "Quality: rings of samples at each reduced resolution");
    table.Number("highlight_threshold", highlights.threshold, {1e-3, 1e9}, "",
                 "The least brightness of a highlight");
    table.Number("highlight_contrast", highlights.contrast, {1, 1000}, "",
                 "A highlight is this many times as bright as its darkest neighbour");
    sprites.Declare(table);
  }
};

void PlanHybrid(const Hybrid& params, Plan& plan) {
  if (const auto coc = AddCocMap(plan, params.sprites.cap)) {
    plan.Output(kColour,
                AddSpread(plan, *coc, {params.sprites, true, params.rings, params.highlights}));
  }
}

}  // namespace
}  // namespace dof

PassType DofHybridPass() {
  return DefinePass<dof::Hybrid, dof::PlanHybrid>({
      .name = "dof.hybrid",
      .summary = "The production design: ring gather, scattered highlights and hole fill",
      .description =
          "The design that engines ship (Abadie 2018). Near and far are gathered on a few rings at "
          "reduced resolution. Highlights would show that pattern, so they are taken out and drawn "
          "as whole sprites, only in the tiles that they reach. What the near layer uncovers is "
          "filled from the surroundings, and slight defocus is gathered at full resolution. It has "
          "the artefacts of dof.gather, and a faint ring pattern around details too dim to count "
          "as highlights.",
      .simulates = Simulates::kLens,
      .exercises = {"",
                    "rings=3,highlight_threshold=0.1,highlight_contrast=1.5,tolerance=0.5,full_"
                    "radius=4,reduced_radius=4,max_radius=0.1"},
  });
}

}  // namespace lensref
