// lens.chromatic. Each wavelength has its own magnification. Taps along the line to the centre
// stand for the spectrum, and each channel weights them by a tent about its own place in it.
#include "graph/pass.h"
#include "passes/common/scratch.h"

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

struct Chromatic {
  float shift = 0.0015f;
  int steps = 2;

  void Declare(ParamTable& table) {
    table.Number("shift", shift, {-0.05, 0.05}, "widths",
                 "How far red lies outside green, and green outside blue, at the corner");
    table.Integer("steps", steps, {1, 16}, "",
                  "Taps from one primary to the next; 1 gives three hard copies");
  }
};

struct Dispersion {
  Float2 centre;
  float scale_per_tap;
  int steps;
  LENSREF_CONSTANTS(centre, scale_per_tap, steps)
};

}  // namespace
}  // namespace lensref
#endif

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

// Red, green, blue and alpha, in steps from green.
constexpr int kPlaces[] = {-1, 0, 1, 0};

// row[x + dx], where most vectors have the same whole part of dx in every lane.
HWY_INLINE Vec LinearAlongRow(const float* row, int width, int x, Vec dx) {
  const IntVec whole = FloorToInt(dx);
  const Vec share = dx - hn::Floor(dx);
  const int first = hn::GetLane(whole);
  if (hn::AllTrue(kI, whole == SplatInt(first))) {
    return Lerp(LoadClamped(row, x + first, width), LoadClamped(row, x + first + 1, width), share);
  }
  const IntVec left = Columns(x) + whole;
  return Lerp(Gather(row, ClampIndex(left, width)),
              Gather(row, ClampIndex(left + SplatInt(1), width)), share);
}

// A channel's taps differ only in scale, so each is a blend of two rows and then of two columns.
void DisperseRows(const Dispersion& k, const StageIo& io, Range rows) {
  const Image& colour = io.In(0);
  const int width = colour.width();
  Image line = Scratch({width, 1});
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int c = 0; c < 4; ++c) {
      float* const sum = io.Out(0).Row(c, y);
      for (int i = 1 - k.steps; i < k.steps; ++i) {
        const float scale = static_cast<float>(kPlaces[c] * k.steps + i) * k.scale_per_tap;
        const float dy = (static_cast<float>(y) + 0.5f - k.centre.y) * scale;
        const int top = y + static_cast<int>(std::floor(dy));
        const float* const upper = colour.Row(c, std::clamp(top, 0, colour.height() - 1));
        const float* const lower = colour.Row(c, std::clamp(top + 1, 0, colour.height() - 1));
        const Vec down = Splat(dy - std::floor(dy));
        for (int x = 0; x < width; x += kLanes)
          Store(Lerp(Load(upper + x), Load(lower + x), down), line.Row(0, 0) + x);

        const Vec weight = Splat(static_cast<float>(k.steps - std::abs(i)) /
                                 static_cast<float>(k.steps * k.steps));
        for (int x = 0; x < width; x += kLanes) {
          const Vec dx = (PixelCentres(x) - Splat(k.centre.x)) * Splat(scale);
          const Vec tap = LinearAlongRow(line.Row(0, 0), width, x, dx);
          Store(hn::MulAdd(tap, weight, i == 1 - k.steps ? Splat(0) : Load(sum + x)), sum + x);
        }
      }
    }
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {
namespace {

HWY_EXPORT(DisperseRows);

void PlanChromatic(const Chromatic& params, Plan& plan) {
  if (params.shift == 0) return;
  const FrameInfo& info = plan.info();
  const float scale = params.shift * info.Size().x / (Length(info.Size()) / 2);
  const Buffer colour = plan.Input(kColour);
  const Buffer result = plan.Create("result", colour.shape);
  plan.Add(
      {.name = "disperse", .shader = "lens/chromatic.hlsl", .reads = {colour}, .writes = {result}},
      Dispersion{info.Centre(), scale / static_cast<float>(params.steps), params.steps},
      HWY_DYNAMIC_DISPATCH(DisperseRows));
  plan.Output(kColour, result);
}

}  // namespace

PassType ChromaticPass() {
  return DefinePass<Chromatic, PlanChromatic>({
      .name = "lens.chromatic",
      .summary = "Colour fringes that grow towards the corners",
      .description =
          "Lateral chromatic aberration: the picture is read at several magnifications, which "
          "stand for a spectrum. Each channel's weights add up to 1, so white stays white, and "
          "their centre does not move with `steps`. Alpha follows green. Wide fringes with few "
          "steps show as separate copies.",
      .exercises = {"shift=0.02", "shift=-0.03,steps=1"},
  });
}

}  // namespace lensref
#endif
