// glare.corona. Its stages and shaders are those of pattern.h.
#include <algorithm>
#include <random>

#include "graph/pass.h"
#include "passes/glare/pattern.h"

namespace lensref {
namespace {

struct Corona {
  Glare glare = {.intensity = 0.1f};
  float radius = 0.12f;
  int rays = 160;
  float dispersion = 0.5f;
  int seed = 0;
  mutable PatternCache cache;

  void Declare(ParamTable& table) {
    glare.Declare(table);
    table.Number("radius", radius, {0, 0.5}, "of the width",
                 "Of the longest rays; 0 keeps the input");
    table.Integer("rays", rays, {8, 2000}, "", "How many there are");
    table.Number("dispersion", dispersion, {0, 1}, "", "How strongly colours shimmer along a ray");
    table.Integer("seed", seed, {0, 1e9}, "", "Chooses the rays");
  }
};

struct Ray {
  Float2 tip;  // In radii.
  float strength;
  float ripples;  // Along the ray, in green light.
  float phase;
};

std::vector<Ray> RaysOf(const Corona& corona) {
  // The engine's output is standard; that of the library's distributions is not.
  std::mt19937 engine(corona.seed);
  const auto uniform = [&] { return static_cast<float>(engine() >> 8) * 0x1p-24f; };
  std::vector<Ray> rays;
  for (int i = 0; i < corona.rays; ++i) {
    const float angle =
        2 * kPi * (static_cast<float>(i) + uniform()) / static_cast<float>(corona.rays);
    const float length = 0.4f + 0.6f * uniform();
    // A few rays are much brighter than the rest, as in any speckle.
    rays.push_back({Float2{std::cos(angle), std::sin(angle)} * length, -std::log(1 - uniform()),
                    2 + 3 * uniform(), uniform()});
  }
  return rays;
}

void AddBilinear(Image& canvas, int plane, Float2 place, float light) {
  const int x = static_cast<int>(place.x);
  const int y = static_cast<int>(place.y);
  const Float2 share = place - Float2{static_cast<float>(x), static_cast<float>(y)};
  canvas.At(plane, x, y) += light * (1 - share.x) * (1 - share.y);
  canvas.At(plane, x + 1, y) += light * share.x * (1 - share.y);
  canvas.At(plane, x, y + 1) += light * (1 - share.x) * share.y;
  canvas.At(plane, x + 1, y + 1) += light * share.x * share.y;
}

void DrawRays(const Corona& corona, Image& canvas, float width) {
  const std::vector<SpectralBand> channels = SpectralBands(3);  // Blue, green and red.
  const float centre = static_cast<float>(canvas.width() - 1) / 2;
  const float radius = corona.radius * width;
  const int steps = std::max(64, static_cast<int>(2 * radius));
  for (const Ray& ray : RaysOf(corona)) {
    for (int step = 0; step < steps; ++step) {
      const float along = (static_cast<float>(step) + 0.5f) / static_cast<float>(steps);
      const float light = ray.strength * (1 - along) * (1 - along) * (1 - along);
      const Float2 place = Float2{centre, centre} + ray.tip * (along * radius);
      for (int c = 0; c < 3; ++c) {
        const float ripple =
            std::cos(2 * kPi * (ray.ripples * along / channels[2 - c].wavelength + ray.phase));
        AddBilinear(canvas, c, place, light * (1 + corona.dispersion * ripple));
      }
    }
  }
}

void PlanCorona(const Corona& params, Plan& plan) {
  const auto draw = [&](Image& canvas, float width) { DrawRays(params, canvas, width); };
  PlanPatternGlare(plan, params.glare, {params.radius, 1280, draw}, params.cache);
}

}  // namespace

PassType CoronaPass() {
  return DefinePass<Corona, PlanCorona>({
      .name = "glare.corona",
      .summary = "Fine rays around bright lights",
      .description =
          "The ciliary corona (Spencer and others 1995): particles in the eye or on a lens scatter "
          "each wavelength into the same speckle at a different scale, and white light draws it "
          "out "
          "into needles. The rays depend on `seed` alone, so they move with a light and never "
          "flicker. Around a large light they blur into a glow, as real ones do.",
      .exercises = {"radius=0.25,rays=30,intensity=0.5"},
  });
}

}  // namespace lensref
