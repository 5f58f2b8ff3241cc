// filter.gaussian. Its stages and their shader are in common/separable.
#include "graph/pass.h"
#include "passes/common/gaussian_blur.h"

namespace lensref {
namespace {

struct Gaussian {
  GaussianBlur blur = {.sigma = 2};

  void Declare(ParamTable& table) {
    table.Number("sigma", blur.sigma, {0, 4096}, "px", "Standard deviation; 0 keeps the input");
    DeclareEdge(table, blur.edge);
    table.Integer("radius", blur.radius, {0, 1024}, "px",
                  "Cuts the kernel off: 2 gives 5x5. Absent, it is whole");
    table.Flag("integrated", blur.integrated,
               "Weighs a pixel by the curve's area over it, not the value at its centre");
    table.Integer("downsample", blur.downsample, {1, 16}, "",
                  "Blurs at this fraction of the resolution; the width stays the same");
    table.Flag("hardware_filtering", blur.merged_taps,
               "Merges pairs of taps into bilinear ones, whose weights have 8 bits");
  }
};

void PlanGaussian(const Gaussian& params, Plan& plan) {
  GaussianBlur blur = params.blur;
  if (blur.sigma == 0 || blur.radius == 0) return;
  blur.sigma *= static_cast<float>(plan.info().supersample);
  if (blur.radius) *blur.radius *= plan.info().supersample;
  plan.Output(kColour, AddGaussianBlur(plan, plan.Input(kColour), blur));
}

}  // namespace

PassType GaussianPass() {
  return DefinePass<Gaussian, PlanGaussian>({
      .name = "filter.gaussian",
      .summary = "Gaussian blur, at the same cost for any width",
      .description =
          "A vertical and a horizontal convolution, with the weights of OpenCV and SciPy. From a "
          "sigma of 4.5, half of the variance is applied on the way down to a coarse grid and half "
          "on the way up, which is as accurate and does not slow as sigma grows. `downsample` and "
          "`hardware_filtering` are the short cuts that engines take (Rákos 2010); the first lets "
          "a moving highlight shimmer a little.",
      .exercises = {"sigma=1.5", "sigma=7,edge=mirror", "sigma=5,downsample=2,edge=repeat",
                    "sigma=2,radius=5,edge=constant,hardware_filtering=true"},
  });
}

}  // namespace lensref
