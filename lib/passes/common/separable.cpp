#include "passes/common/separable.h"

#include <array>

#include "graph/row_sweep.h"
#include "image/survey.h"
#include "passes/common/separable_kernels.h"

namespace lensref {
namespace {

constexpr const char* kShader = "common/separable.hlsl";

Image TableFor(const AxisMap& map) {
  const int taps = static_cast<int>(std::ceil(2 * map.reach));
  Image table({taps + 1, map.size});
  std::vector<double> weights(taps);
  double last_phase = -1;
  for (int i = 0; i < map.size; ++i) {
    const double centre = map.origin + (i + 0.5) * map.step - 0.5;
    const double first = std::floor(centre - map.reach) + 1;
    if (centre - first != last_phase) {
      last_phase = centre - first;
      double sum = 0;
      for (int tap = 0; tap < taps; ++tap) sum += weights[tap] = map.weight(tap - last_phase);
      for (double& weight : weights) weight /= sum;
    }
    table.At(0, 0, i) = static_cast<float>(first);
    std::ranges::transform(weights, table.Row(0, i) + 1,
                           [](double weight) { return static_cast<float>(weight); });
  }
  return table;
}

void RoundPairsToSampler(float* centre, int radius) {
  constexpr float kSteps = 256;
  for (int i = 1; i < radius; i += 2) {
    float& outer = centre[i + 1];
    const float sum = centre[i] + outer;
    if (sum > 0) outer = sum * std::round(outer / sum * kSteps) / kSteps;
    centre[i] = sum - outer;
  }
}

// Work across is the dearer kind, so it is done where there are fewer rows.
std::array<bool, 2> VerticalInTurn(const Shape& source, const AxisMap& y) {
  return {y.size <= source.height, y.size > source.height};
}

Shape Resized(Shape shape, bool vertical, int size) {
  (vertical ? shape.height : shape.width) = size;
  return shape;
}

// Only for the executor, which sweeps whole planes in place. None where the top needs the bottom,
// where a window would hold much of the picture, or where a task for each plane would leave threads
// idle.
std::shared_ptr<const RowSweep> SweepOf(const BothAxes& k, const ImageRef& table,
                                        const Shape& shape) {
  constexpr int kLeastWindows = 4;
  if (k.edge == Edge::kRepeat || kLeastWindows * table->width() > shape.height ||
      ThreadCount() > shape.planes())
    return {};
  return std::make_shared<const RowSweep>(
      RowSweep{[=](const RowSource&, Image& image, Range planes, Range) {
        ConvolveInPlace(k, *table, image, planes);
      }});
}

}  // namespace

Buffer AddConvolution(Plan& plan, const Buffer& source, std::span<const float> weights, Edge edge,
                      bool merged_taps) {
  const int radius = static_cast<int>(weights.size()) - 1;
  Image line({2 * radius + 2, 1});
  line.At(0, 0, 0) = static_cast<float>(-radius);
  float* const centre = line.Row(0, 0) + 1 + radius;
  std::ranges::copy(weights, centre);
  if (merged_taps) RoundPairsToSampler(centre, radius);
  std::reverse_copy(centre + 1, centre + 1 + radius, centre - radius);
  const ImageRef taps = Share(std::move(line));
  const Buffer table = plan.Table("weights", taps);

  Buffer current = source;
  for (const bool vertical : {true, false}) {
    const char* const name = vertical ? "blur_y" : "blur_x";
    const Buffer next = plan.Create(name, source.shape);
    plan.Add({.name = name,
              .shader = kShader,
              .entry = merged_taps ? "weigh_merged" : "weigh",
              .grain = 128,
              .hardware_filtering = merged_taps},
             WeighIo{.source = current, .table = table, .result = next},
             AxisWeights{edge, vertical, true}, ConvolveAlongAxis);
    current = next;
  }
  const BothAxes both = {edge, IsKnownOpaque(plan.program().buffers[source.id].content)};
  plan.FuseLastTwo(WeighIo{.source = source, .table = table, .result = current}, both,
                   ConvolveBothAxes, SweepOf(both, taps, source.shape));
  return current;
}

AxisMap BoxMap(int size, double origin, double step) {
  const double reach = (1 + step) / 2;
  return {size, origin, step, reach, [=](double offset) {
            return std::clamp(reach - std::abs(offset), 0.0, std::min(step, 1.0));
          }};
}

AxisMap LinearMap(int size, double origin, double step) {
  if (std::abs(step - 1) < 1e-6) return BoxMap(size, origin, step);  // Nothing to smooth.
  const double wide = std::max(step, 1.0);
  const double narrow = std::min(step, 1.0);
  const auto tent_integral = [=](double x) {
    x = std::clamp(x / wide, -1.0, 1.0);
    return x - x * std::abs(x) / 2;
  };
  return {size, origin, step, wide + narrow / 2, [=](double offset) {
            return tent_integral(offset + narrow / 2) - tent_integral(offset - narrow / 2);
          }};
}

Buffer AddResample(Plan& plan, const Buffer& source, const AxisMap& x, const AxisMap& y,
                   Edge edge) {
  Buffer current = source;
  for (const bool vertical : VerticalInTurn(source.shape, y)) {
    const AxisMap& map = vertical ? y : x;
    const std::string name =
        fmt::format("{}_{}", map.step > 1 ? "down" : "up", vertical ? 'y' : 'x');
    const Buffer table = plan.Table(name + ".weights", Share(TableFor(map)));
    const Buffer next = plan.Create(name, Resized(current.shape, vertical, map.size));
    plan.Add({.name = name, .shader = kShader, .entry = "weigh", .grain = vertical ? 64 : 16},
             WeighIo{.source = current, .table = table, .result = next},
             AxisWeights{edge, vertical, false}, WeighAlongAxis);
    current = next;
  }
  return current;
}

Image Resample(const Image& source, const AxisMap& x, const AxisMap& y, Edge edge) {
  const auto along = [&](const Image& from, bool vertical) {
    const Image table = TableFor(vertical ? y : x);
    Image to(Resized(from.shape(), vertical, table.height()));
    ParallelFor(to.height(), Image::kPadding, [&](Range rows) {
      WeighAlongAxis({edge, vertical, false}, {In(from), In(table), Out(to)}, rows);
    });
    return to;
  };
  const auto [first, second] = VerticalInTurn(source.shape(), y);
  return along(along(source, first), second);
}

}  // namespace lensref
