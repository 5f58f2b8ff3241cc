// lens.vignette. Light arriving at angle t to the axis is dimmed by cos⁴t, and
// cos²t = 1 / (1 + tan²t). Alpha is kept.
#include "graph/pass.h"

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

struct Vignette {
  float strength = 1;

  void Declare(ParamTable& table) {
    table.Number("strength", strength, {0, 1}, "", "0 keeps the input; 1 is the full falloff");
  }
};

struct Falloff {
  Vignette params;
  Float2 centre;
  float tan_per_pixel;
  LENSREF_CONSTANTS(params, centre, tan_per_pixel)
};

}  // namespace
}  // namespace lensref
#endif

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

void FalloffRows(const Falloff& k, const StageIo& io, Range rows) {
  const Image& colour = io.In(0);
  Image& result = io.Out(0);
  for (int y = rows.begin; y < rows.end; ++y) {
    const Vec ty = Splat((static_cast<float>(y) + 0.5f - k.centre.y) * k.tan_per_pixel);
    for (int x = 0; x < result.width(); x += kLanes) {
      const Vec tx = (PixelCentres(x) - Splat(k.centre.x)) * Splat(k.tan_per_pixel);
      const Vec cos2 = Splat(1) / (Splat(1) + tx * tx + ty * ty);
      const Vec gain = Lerp(Splat(1), cos2 * cos2, Splat(k.params.strength));
      for (int c = 0; c < 3; ++c) Store(Load(colour.Row(c, y) + x) * gain, result.Row(c, y) + x);
      Store(Load(colour.Row(3, y) + x), result.Row(3, y) + x);
    }
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {
namespace {

HWY_EXPORT(FalloffRows);

void PlanVignette(const Vignette& params, Plan& plan) {
  if (params.strength == 0) return;
  const FrameInfo& info = plan.info();
  const Buffer colour = plan.Input(kColour);
  const Buffer result = plan.Create("result", colour.shape);
  plan.Add(
      {.name = "falloff", .shader = "lens/vignette.hlsl", .reads = {colour}, .writes = {result}},
      Falloff{params, info.Centre(), 1 / info.camera.lens.FocalPixels(info.picture.width)},
      HWY_DYNAMIC_DISPATCH(FalloffRows));
  plan.Output(kColour, result);
}

}  // namespace

PassType VignettePass() {
  return DefinePass<Vignette, PlanVignette>({
      .name = "lens.vignette",
      .summary = "Darkens the corners as a real lens does",
      .description = "Light that arrives at an angle to the axis is dimmed by the fourth power of "
                     "the angle's cosine, so a wide lens darkens more than a long one.",
      .exercises = {"strength=0.8"},
  });
}

}  // namespace lensref
#endif
