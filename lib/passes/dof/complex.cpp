// dof.complex. exp((-a + ib) x²) is separable and round, as a Gaussian is, and a weighted sum of
// the real and imaginary parts of a few such kernels is close to a disc. Its stages are in
// stages/convolve and stages/pyramid.
#include <cmath>
#include <optional>
#include <span>

#include "graph/pass.h"
#include "passes/dof/stages/convolve.h"

namespace lensref {
namespace dof {
namespace {

struct Complex {
  int components = 2;
  RadiusCap cap;

  void Declare(ParamTable& table) {
    table.Integer("components", components, {1, 3}, "",
                  "Quality: 1, 2 or 3 give a ripple of 23%, 8% or 3%");
    cap.Declare(table);
  }
};

struct Component {
  float a, b;
  float real, imaginary;  // The weights of its two parts.
};

// Niemitalo's fits: flat to 1 and zero from 1.2.
std::span<const Component> Components(int count) {
  static constexpr Component kFits[] = {{0.862325f, 1.624835f, 0.767583f, 1.862321f},
                                        {0.886528f, 5.268909f, 0.411259f, -0.548794f},
                                        {1.960518f, 1.558213f, 0.513282f, 4.561110f},
                                        {2.176490f, 5.043495f, 1.621035f, -2.105439f},
                                        {1.019306f, 9.027613f, -0.280860f, -0.162882f},
                                        {2.815110f, 1.597273f, -0.366471f, 10.300301f}};
  return std::span(kFits).subspan(count * (count - 1) / 2, count);
}
constexpr float kHalfHeight = 1.1f;
constexpr float kEnd = 1.2f;

// The real or the imaginary part along x, with a tap for each texel of a disc of this radius.
Kernel SampledPart(const Component& component, bool imaginary, float radius) {
  const float per_texel = kHalfHeight / std::max(radius, 1e-3f);
  const int reach = static_cast<int>(std::lround(kEnd / per_texel));
  Kernel kernel;
  for (int i = -reach; i <= reach; ++i) {
    const float x = static_cast<float>(std::abs(i)) * per_texel;
    const float inside = std::min((kEnd - x) / per_texel + 0.5f, 1.0f);
    const float phase = component.b * x * x;
    kernel.push_back({i, 0,
                      inside * per_texel * std::exp(-component.a * x * x) *
                          (imaginary ? std::sin(phase) : std::cos(phase))});
  }
  return kernel;
}

float Integral(const Component& component, bool imaginary) {
  float sum = 0;
  for (const Tap& tap : SampledPart(component, imaginary, 256)) sum += tap.weight;
  return sum;
}

// A component's two parts. Each has the same sum at every radius, so flat colour stays flat even
// where the radius changes between the two directions.
class Parts {
 public:
  explicit Parts(const Component& component)
      : component_(component), sums_{Integral(component, false), Integral(component, true)} {}

  Kernel Across(bool imaginary, float radius) const {
    // By adding, not scaling: at a small radius the samples may sum to nearly nothing.
    Kernel kernel = SampledPart(component_, imaginary, radius);
    float lacking = sums_[imaginary ? 1 : 0];
    for (const Tap& tap : kernel) lacking -= tap.weight;
    for (Tap& tap : kernel) tap.weight += lacking / static_cast<float>(kernel.size());
    return kernel;
  }

  // What the horizontal part is multiplied by: the rest of the complex product, weighted.
  Kernel Down(bool imaginary, float radius, float gain) const {
    const float weights[] = {imaginary ? component_.imaginary : component_.real,
                             imaginary ? -component_.real : component_.imaginary};
    Kernel kernel;
    for (const int part : {0, 1}) {
      for (const Tap& tap : Across(part == 1, radius))
        kernel.push_back({0, tap.x, tap.weight * weights[part] * gain});
    }
    return kernel;
  }

  float Energy() const {
    return component_.real * (sums_[0] * sums_[0] - sums_[1] * sums_[1]) +
           component_.imaginary * 2 * sums_[0] * sums_[1];
  }

 private:
  Component component_;
  float sums_[2];
};

Buffer AddComplexBlur(Plan& plan, const Buffer& picture, const Radii& radii, int count) {
  float energy = 0;
  for (const Component& component : Components(count)) energy += Parts(component).Energy();
  std::optional<Buffer> sum;
  for (const Component& component : Components(count)) {
    const Parts parts(component);
    for (const bool imaginary : {false, true}) {
      const Buffer across =
          AddConvolution(plan, picture, radii, [&](float r) { return parts.Across(imaginary, r); });
      sum = AddConvolution(
          plan, across, radii, [&](float r) { return parts.Down(imaginary, r, 1 / energy); }, sum);
    }
  }
  return *sum;
}

void PlanComplex(const Complex& params, Plan& plan) {
  const auto coc = AddCocMap(plan, params.cap);
  if (!coc) return;
  const auto blur = [&](const Buffer& picture, const Radii& radii) {
    return AddComplexBlur(plan, picture, radii, params.components);
  };
  plan.Output(kColour, AddOctaveBlur(plan, plan.Input(kColour), RadiiOf(*coc), {0, 24}, blur));
}

}  // namespace
}  // namespace dof

PassType DofComplexPass() {
  return DefinePass<dof::Complex, dof::PlanComplex>({
      .name = "dof.complex",
      .summary = "A disc from separable complex-valued kernels",
      .description =
          "A Gaussian with a complex exponent is both separable and round, and a few of them add "
          "up to a disc (Niemitalo 2010; Garcia 2017). It runs at half resolution, by each pixel's "
          "own radius. The disc ripples by 23%, 8% or 3% with one, two or three components, and "
          "rings as much outside, where it can go negative. Sharp objects bleed, and near objects "
          "keep a hard outline.",
      .simulates = Simulates::kLens,
      .exercises = {"", "components=1,max_radius=0.1"},
  });
}

}  // namespace lensref
