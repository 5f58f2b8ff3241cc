// display.fxaa. Luma is kept in whole steps of 1/255, as in the 8-bit target that FXAA was made
// for, so every comparison is exact. Vectors find the edge pixels; each is then followed on its
// own.
#include "graph/pass.h"

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

struct Fxaa {
  float threshold = 0.125f;
  float dark_threshold = 0.0312f;
  float subpixel = 0.5f;

  void Declare(ParamTable& table) {
    table.Number("threshold", threshold, {0, 1}, "",
                 "Least contrast of an edge, as a share of the brightest luma around");
    table.Number("dark_threshold", dark_threshold, {0, 1}, "",
                 "Least contrast of an edge in the dark");
    table.Number("subpixel", subpixel, {0, 1}, "", "How much single pixels are softened");
  }
};

struct LumaCoding {
  bool display_encoded;
  LENSREF_CONSTANTS(display_encoded)
};

struct Smoothing {
  Fxaa params;
  LENSREF_CONSTANTS(params)
};

// Pixels along an edge at which its end is looked for.
constexpr int kSearch[] = {1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24};

// The luma around a pixel, in the frame of its edge: `along` the edge and `across` it.
class EdgeView {
 public:
  EdgeView(const Image& luma, int x, int y) : luma_(luma), x_(x), y_(y) {
    float change_along = 0;
    float change_across = 0;
    for (int i = -1; i <= 1; ++i) {
      const float weight = i == 0 ? 2 : 1;
      change_across += weight * std::abs(At(i, -1) - 2 * At(i, 0) + At(i, 1));
      change_along += weight * std::abs(At(-1, i) - 2 * At(0, i) + At(1, i));
    }
    vertical_ = change_across < change_along;
  }

  int X(int along, int across) const {
    return std::clamp(x_ + (vertical_ ? across : along), 0, luma_.width() - 1);
  }
  int Y(int along, int across) const {
    return std::clamp(y_ + (vertical_ ? along : across), 0, luma_.height() - 1);
  }
  float At(int along, int across) const { return luma_.At(0, X(along, across), Y(along, across)); }

 private:
  const Image& luma_;
  int x_, y_;
  bool vertical_ = false;
};

struct EdgeEnd {
  int distance = 0;
  float change = 0;  // In the sum of the two lumas that the edge runs between.
};

EdgeEnd FindEnd(const EdgeView& view, int direction, int side) {
  const float sum = view.At(0, 0) + view.At(0, side);
  const float enough = std::abs(view.At(0, 0) - view.At(0, side)) / 2;
  EdgeEnd end;
  for (const int distance : kSearch) {
    end = {distance, view.At(direction * distance, 0) + view.At(direction * distance, side) - sum};
    if (std::abs(end.change) >= enough) break;
  }
  return end;
}

// How much of the pixel across the edge belongs in this one: more, the nearer the step in the edge.
float StairShare(const EdgeView& view, int side) {
  const EdgeEnd back = FindEnd(view, -1, side);
  const EdgeEnd ahead = FindEnd(view, 1, side);
  const EdgeEnd& nearer = back.distance < ahead.distance ? back : ahead;
  if ((nearer.change < 0) == (view.At(0, 0) < view.At(0, side))) return 0;
  return 0.5f -
         static_cast<float>(nearer.distance) / static_cast<float>(back.distance + ahead.distance);
}

// The same for a pixel that stands out from all its neighbours.
float SpeckShare(const EdgeView& view, float contrast) {
  const float around = 2 * (view.At(-1, 0) + view.At(1, 0) + view.At(0, -1) + view.At(0, 1)) +
                       view.At(-1, -1) + view.At(1, -1) + view.At(-1, 1) + view.At(1, 1);
  const float t = std::min(std::abs(around / 12 - view.At(0, 0)) / contrast, 1.0f);
  const float smooth = t * t * (3 - 2 * t);
  return smooth * smooth;
}

void SmoothPixel(const Smoothing& k, const StageIo& io, int x, int y, float contrast) {
  const EdgeView view(io.In(1), x, y);
  const int side =
      std::abs(view.At(0, -1) - view.At(0, 0)) >= std::abs(view.At(0, 1) - view.At(0, 0)) ? -1 : 1;
  const float share =
      std::max(StairShare(view, side), SpeckShare(view, contrast) * k.params.subpixel);
  for (int c = 0; c < 4; ++c) {
    const float own = io.In(0).At(c, x, y);
    io.Out(0).At(c, x, y) = own + (io.In(0).At(c, view.X(0, side), view.Y(0, side)) - own) * share;
  }
}

}  // namespace
}  // namespace lensref
#endif

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

void LumaRows(const LumaCoding& k, const StageIo& io, Range rows) {
  const Image& colour = io.In(0);
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < colour.width(); x += kLanes) {
      const Vec sum = Load(colour.Row(0, y) + x) * Splat(0.299f) +
                      Load(colour.Row(1, y) + x) * Splat(0.587f) +
                      Load(colour.Row(2, y) + x) * Splat(0.114f);
      const Vec light = hn::IfThenElseZero(sum > Splat(0), hn::Min(sum, Splat(1e9f)));
      const Vec luma =
          k.display_encoded ? hn::Min(light, Splat(1)) : hn::Sqrt(light / (Splat(1) + light));
      // Not one half, which round values of luma would land on.
      Store(hn::Floor(luma * Splat(255) + Splat(0.47f)), io.Out(0).Row(0, y) + x);
    }
  }
}

void SmoothRows(const Smoothing& k, const StageIo& io, Range rows) {
  const Image& luma = io.In(1);
  const int width = luma.width();
  for (int y = rows.begin; y < rows.end; ++y) {
    const float* const row = luma.Row(0, y);
    const float* const above = luma.Row(0, std::max(y - 1, 0));
    const float* const below = luma.Row(0, std::min(y + 1, luma.height() - 1));
    for (int x = 0; x < width; x += kLanes) {
      for (int c = 0; c < 4; ++c) Store(Load(io.In(0).Row(c, y) + x), io.Out(0).Row(c, y) + x);
      Vec darkest = Load(row + x);
      Vec brightest = darkest;
      for (const Vec other : {LoadClamped(row, x - 1, width), LoadClamped(row, x + 1, width),
                              Load(above + x), Load(below + x)}) {
        darkest = hn::Min(darkest, other);
        brightest = hn::Max(brightest, other);
      }
      const Mask edge = hn::And(
          Inside(x, width), brightest - darkest > hn::Max(Splat(k.params.dark_threshold * 255),
                                                          brightest * Splat(k.params.threshold)));
      if (!Any(edge)) continue;
      float contrasts[kLanes];
      Store(hn::IfThenElseZero(edge, brightest - darkest), contrasts);
      for (int lane = 0; lane < kLanes; ++lane) {
        if (contrasts[lane] > 0) SmoothPixel(k, io, x + lane, y, contrasts[lane]);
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

HWY_EXPORT(LumaRows);
HWY_EXPORT(SmoothRows);

void PlanFxaa(const Fxaa& params, Plan& plan) {
  const Buffer colour = plan.Input(kColour);
  const Buffer luma = plan.Create("luma", colour.shape.WithChannels(1));
  const Buffer result = plan.Create("result", colour.shape);
  plan.Add({.name = "find_luma",
            .shader = "display/fxaa.hlsl",
            .reads = {colour},
            .writes = {luma},
            .hard_choice = true},
           LumaCoding{plan.info().display_encoded}, HWY_DYNAMIC_DISPATCH(LumaRows));
  plan.Add({.name = "smooth_edges",
            .shader = "display/fxaa.hlsl",
            .reads = {colour, luma},
            .writes = {result}},
           Smoothing{params}, HWY_DYNAMIC_DISPATCH(SmoothRows));
  plan.Output(kColour, result);
}

}  // namespace

PassType FxaaPass() {
  return DefinePass<Fxaa, PlanFxaa>({
      .name = "display.fxaa",
      .summary = "Smooths stair-stepped edges from the picture alone",
      .description =
          "Timothy Lottes's FXAA, in its quality form. A pixel on an edge in luma follows the edge "
          "to both ends, up to 24 px, and blends with its neighbour across it by how near the step "
          "is. It belongs after `display.tonemap`: before it, edges are found in compressed luma, "
          "but a very bright side still swamps the blend. It softens texture and text, misses "
          "edges of equal luma, and cannot steady what is thinner than a pixel.",
      .exercises = {"", "threshold=0.3,dark_threshold=0.1,subpixel=1"},
  });
}

}  // namespace lensref
#endif
