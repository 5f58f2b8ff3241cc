// filter.bilateral: the direct sum over a square window.
#include "graph/pass.h"
#include "passes/common/edge.h"
#include "passes/common/scratch.h"

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

struct Bilateral {
  int radius = 6;
  float sigma_space = 3;
  float sigma_range = 0.1f;
  Edge edge = Edge::kClamp;

  void Declare(ParamTable& table) {
    table.Integer("radius", radius, {0, 64}, "px",
                  "The window is 2 radius + 1 wide; 0 keeps the input");
    table.Number("sigma_space", sigma_space, {0, 1e6}, "px", "How weight falls with distance");
    table.Number("sigma_range", sigma_range, {0, 1e12}, "",
                 "How weight falls with the distance between two colours in RGB");
    DeclareEdge(table, edge);
  }
};

// A neighbour weighs 2^(per_pixel² * distance² + per_colour² * difference²).
struct Smooth {
  int radius;
  Edge edge;
  float per_pixel2;
  float per_colour2;
  LENSREF_CONSTANTS(radius, edge, per_pixel2, per_colour2)
};

}  // namespace
}  // namespace lensref
#endif

#include "base/logarithm-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

// Weights below 2 to this power are 0, which keeps denormals and NaN out of the sums.
constexpr float kLeastPower = -100;

// The source's `rows`, with `radius` more pixels on every side.
Image PaddedStrip(const Smooth& k, const Image& source, Range rows) {
  Image strip =
      Scratch({source.width() + 2 * k.radius + kLanes, rows.end - rows.begin + 2 * k.radius, 4});
  for (int plane = 0; plane < 4; ++plane) {
    for (int y = 0; y < strip.height(); ++y) {
      float* const row = strip.Row(plane, y) + k.radius;
      const int index = EdgeIndex(rows.begin - k.radius + y, source.height(), k.edge);
      if (index < 0) std::fill_n(row, source.width(), 0.0f);
      if (index >= 0) std::copy_n(source.Row(plane, index), source.width(), row);
      PadRow(row, source.width(), k.radius, k.edge);
    }
  }
  return strip;
}

// (x, y) is the window's corner in the strip. `spatial` has the power for each place in the window.
HWY_INLINE void SmoothAt(const Smooth& k, const Image& strip, const float* spatial, int x, int y,
                         Vec (&mean)[4]) {
  Vec centre[3];
  HWY_UNROLL(3)
  for (int c = 0; c < 3; ++c) centre[c] = Load(strip.Row(c, y + k.radius) + x + k.radius);
  Vec sums[] = {Splat(0), Splat(0), Splat(0), Splat(0)};
  Vec total = Splat(0);
  for (int dy = 0; dy <= 2 * k.radius; ++dy) {
    for (int dx = 0; dx <= 2 * k.radius; ++dx) {
      Vec seen[4];
      HWY_UNROLL(4)
      for (int c = 0; c < 4; ++c) seen[c] = Load(strip.Row(c, y + dy) + x + dx);
      const Vec red = seen[0] - centre[0], green = seen[1] - centre[1], blue = seen[2] - centre[2];
      const Vec difference2 = hn::MulAdd(red, red, hn::MulAdd(green, green, blue * blue));
      const Vec power = hn::MulAdd(difference2, Splat(k.per_colour2), Splat(*spatial++));
      const Mask counts = power > Splat(kLeastPower);
      const Vec weight = Exp2(hn::IfThenElseZero(counts, power));
      total = hn::IfThenElse(counts, total + weight, total);
      HWY_UNROLL(4)
      for (int c = 0; c < 4; ++c)
        sums[c] = hn::IfThenElse(counts, hn::MulAdd(seen[c], weight, sums[c]), sums[c]);
    }
  }
  HWY_UNROLL(4)
  for (int c = 0; c < 4; ++c) mean[c] = sums[c] / total;
}

void SmoothRows(const Smooth& k, const StageIo& io, Range rows) {
  std::vector<float> spatial;
  for (int dy = -k.radius; dy <= k.radius; ++dy) {
    for (int dx = -k.radius; dx <= k.radius; ++dx)
      spatial.push_back(k.per_pixel2 * static_cast<float>(dx * dx + dy * dy));
  }
  const Image strip = PaddedStrip(k, io.In(0), rows);
  Image& result = io.Out(0);
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < result.width(); x += kLanes) {
      Vec mean[4];
      SmoothAt(k, strip, spatial.data(), x, y - rows.begin, mean);
      for (int c = 0; c < 4; ++c) Store(mean[c], result.Row(c, y) + x);
    }
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {
namespace {

HWY_EXPORT(SmoothRows);

float PowerPerSquare(double sigma) {
  return static_cast<float>(std::max(-std::numbers::log2e / (2 * sigma * sigma), -1e30));
}

void PlanBilateral(const Bilateral& params, Plan& plan) {
  if (params.radius == 0 || params.sigma_space == 0 || params.sigma_range == 0) return;
  const int scale = plan.info().supersample;
  const Buffer colour = plan.Input(kColour);
  const Buffer result = plan.Create("result", colour.shape);
  plan.Add(
      {.name = "smooth", .shader = "filter/bilateral.hlsl", .reads = {colour}, .writes = {result}},
      Smooth{params.radius * scale, params.edge, PowerPerSquare(1.0 * params.sigma_space * scale),
             PowerPerSquare(params.sigma_range)},
      HWY_DYNAMIC_DISPATCH(SmoothRows));
  plan.Output(kColour, result);
}

}  // namespace

PassType BilateralPass() {
  return DefinePass<Bilateral, PlanBilateral>({
      .name = "filter.bilateral",
      .summary = "Smooths within surfaces and keeps the edges between them",
      .description =
          "A mean over a square window, in which a pixel's weight is a Gaussian of its distance "
          "times a Gaussian of its difference in colour (Tomasi and Manduchi 1998). The difference "
          "is Euclidean in linear RGB, where OpenCV adds the channels' and uses a round window. "
          "Bright noise differs by more, so it is smoothed less; gentle slopes can turn to steps.",
      .exercises = {"radius=3,sigma_range=0.4", "radius=2,sigma_range=2,edge=constant"},
  });
}

}  // namespace lensref
#endif
