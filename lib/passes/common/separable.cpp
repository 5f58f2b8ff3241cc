// Each axis is described by a table with a row for each pixel of the result: the index of its first
// source pixel, then the weights. A convolution has one row, which slides along with the pixel.
#include "passes/common/separable.h"

#include <array>

#include "passes/common/scratch.h"

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

struct Weigh {
  Edge edge;
  bool vertical;
  bool sliding;
  LENSREF_CONSTANTS(edge, vertical, sliding)
};

// Rows of the result that are made together, so that each source row is loaded once for them all.
constexpr int kGroup = 4;

// A source row, and its weight in each row of a group.
struct Term {
  const float* row;
  std::array<float, kGroup> weights;
};

std::vector<Term> TermsOfGroup(const Weigh& k, const StageIo& io, int plane, Range group) {
  const Image& source = io.In(0);
  const Image& table = io.In(1);
  const int taps = table.width() - 1;
  const auto line = [&](int y) { return table.Row(0, k.sliding ? 0 : y); };
  const auto first = [&](int y) { return static_cast<int>(line(y)[0]) + (k.sliding ? y : 0); };
  std::vector<Term> terms;
  terms.reserve(first(group.end - 1) + taps - first(group.begin));
  for (int i = first(group.begin); i < first(group.end - 1) + taps; ++i) {
    const int index = EdgeIndex(i, source.height(), k.edge);
    if (index < 0) continue;
    Term& term = terms.emplace_back(Term{source.Row(plane, index), {}});
    for (int y = group.begin; y < group.end; ++y) {
      const int tap = i - first(y);
      if (tap >= 0 && tap < taps) term.weights[y - group.begin] = line(y)[1 + tap];
    }
  }
  return terms;
}

}  // namespace
}  // namespace lensref
#endif

#include "passes/common/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

template <int kVectors>
HWY_INLINE void SumTermsAt(std::span<const Term> terms, bool resume, int x, float* const* out) {
  Vec sums[kGroup * kVectors];
  const auto place = [&](int i) { return out[i % kGroup] + x + i / kGroup * kLanes; };
  HWY_UNROLL(8)
  for (int i = 0; i < kGroup * kVectors; ++i) sums[i] = resume ? Load(place(i)) : Splat(0);
  for (const Term& term : terms) {
    HWY_UNROLL(8)
    for (int i = 0; i < kGroup * kVectors; ++i) {
      const Vec value = Load(term.row + x + i / kGroup * kLanes);
      sums[i] = hn::MulAdd(value, Splat(term.weights[i % kGroup]), sums[i]);
    }
  }
  HWY_UNROLL(8)
  for (int i = 0; i < kGroup * kVectors; ++i) Store(sums[i], place(i));
}

void SumTerms(std::span<const Term> terms, int width, float* const* out) {
  // The prefetcher can follow only so many rows at once.
  constexpr size_t kRowsAtOnce = 24;
  for (size_t done = 0; done == 0 || done < terms.size(); done += kRowsAtOnce) {
    const auto some = terms.subspan(done, std::min(kRowsAtOnce, terms.size() - done));
    int x = 0;
    for (; x + kLanes < width; x += 2 * kLanes) SumTermsAt<2>(some, done > 0, x, out);
    if (x < width) SumTermsAt<1>(some, done > 0, x, out);
  }
}

void WeighDown(const Weigh& k, const StageIo& io, Range rows) {
  Image& result = io.Out(0);
  Image spare = Scratch({result.width(), 1});
  for (int plane = 0; plane < result.planes(); ++plane) {
    for (int y = rows.begin; y < rows.end; y += kGroup) {
      float* out[kGroup];
      for (int i = 0; i < kGroup; ++i) {
        out[i] = y + i < rows.end ? result.Row(plane, y + i) : spare.Row(0, 0);
      }
      SumTerms(TermsOfGroup(k, io, plane, {y, std::min(y + kGroup, rows.end)}), result.width(),
               out);
    }
  }
}

// `columns` holds one vector for each source pixel, with a lane for each row.
HWY_INLINE Vec WeighColumns(const float* columns, int width, const float* line, int taps,
                            Edge edge) {
  const int first = static_cast<int>(line[0]);
  Vec sum = Splat(0);
  for (int tap = 0; tap < taps; ++tap) {
    const ptrdiff_t index = EdgeIndex(first + tap, width, edge);
    if (index >= 0) sum = hn::MulAdd(Load(columns + index * kLanes), Splat(line[1 + tap]), sum);
  }
  return sum;
}

void WeighAcross(const Weigh& k, const StageIo& io, Range rows) {
  const Image& source = io.In(0);
  const Image& table = io.In(1);
  Image& result = io.Out(0);
  float* const columns = Scratch({RoundUp(source.width(), kLanes) * kLanes, 1}).Row(0, 0);
  Vec block[kLanes];
  for (int plane = 0; plane < result.planes(); ++plane) {
    for (int y = rows.begin; y < rows.end; y += kLanes) {
      for (int x = 0; x < source.width(); x += kLanes) {
        LoadColumns(source, plane, x, y, block);
        for (ptrdiff_t i = 0; i < kLanes; ++i) Store(block[i], columns + (x + i) * kLanes);
      }
      for (int x = 0; x < result.width(); x += kLanes) {
        for (int i = 0; i < kLanes; ++i) {
          const float* const line = table.Row(0, std::min(x + i, result.width() - 1));
          block[i] = WeighColumns(columns, source.width(), line, table.width() - 1, k.edge);
        }
        StoreColumns(block, result, plane, x, y);
      }
    }
  }
}

// Sums that are independent of one another hide the latency of each.
constexpr int kRun = 4;

// Rows with room on both sides for a convolution's taps.
class PaddedRows {
 public:
  PaddedRows(const Image& table, int width)
      : table_(table),
        width_(width),
        radius_(table.width() / 2 - 1),
        margin_(RoundUp(radius_, kLanes)),
        rows_(Scratch({width + 2 * margin_ + kRun * kLanes, kGroup})) {}

  float* Row(int i) { return rows_.Row(0, i) + margin_; }

  void Convolve(int i, Edge edge, float* out) {
    PadRow(Row(i), width_, radius_, edge);
    const float* const row = Row(i) - radius_;
    const float* const weights = table_.Row(0, 0) + 1;
    for (int x = 0; x < width_; x += kRun * kLanes) {
      Vec sums[kRun] = {Splat(0), Splat(0), Splat(0), Splat(0)};
      for (int tap = 0; tap <= 2 * radius_; ++tap) {
        HWY_UNROLL(4)
        for (int j = 0; j < kRun; ++j) {
          sums[j] = hn::MulAdd(Load(row + x + j * kLanes + tap), Splat(weights[tap]), sums[j]);
        }
      }
      HWY_UNROLL(4)
      for (int j = 0; j < kRun; ++j) {
        if (x + j * kLanes < width_) Store(sums[j], out + x + j * kLanes);
      }
    }
  }

 private:
  const Image& table_;
  int width_, radius_, margin_;
  Image rows_;
};

void ConvolveAcross(const Weigh& k, const StageIo& io, Range rows) {
  Image& result = io.Out(0);
  PaddedRows padded(io.In(1), result.width());
  for (int plane = 0; plane < result.planes(); ++plane) {
    for (int y = rows.begin; y < rows.end; ++y) {
      std::copy_n(io.In(0).Row(plane, y), result.width(), padded.Row(0));
      padded.Convolve(0, k.edge, result.Row(plane, y));
    }
  }
}

void ConvolveDownAndAcross(const Weigh& k, const StageIo& io, Range rows) {
  Image& result = io.Out(0);
  PaddedRows padded(io.In(1), result.width());
  float* const out[kGroup] = {padded.Row(0), padded.Row(1), padded.Row(2), padded.Row(3)};
  for (int plane = 0; plane < result.planes(); ++plane) {
    for (int top = rows.begin; top < rows.end; top += kGroup) {
      const int end = std::min(top + kGroup, rows.end);
      SumTerms(TermsOfGroup(k, io, plane, {top, end}), result.width(), out);
      for (int y = top; y < end; ++y) padded.Convolve(y - top, k.edge, result.Row(plane, y));
    }
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {
namespace {

HWY_EXPORT(WeighDown);
HWY_EXPORT(WeighAcross);
HWY_EXPORT(ConvolveAcross);
HWY_EXPORT(ConvolveDownAndAcross);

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

// Pairs count outwards from the centre, which keeps the kernel symmetric.
void RoundPairsToSampler(float* centre, int radius) {
  constexpr float kSteps = 256;
  for (int i = 1; i < radius; i += 2) {
    for (const int side : {-1, 1}) {
      float& inner = centre[static_cast<ptrdiff_t>(side) * i];
      float& outer = centre[static_cast<ptrdiff_t>(side) * (i + 1)];
      const float sum = inner + outer;
      if (sum > 0) outer = sum * std::round(outer / sum * kSteps) / kSteps;
      inner = sum - outer;
    }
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

auto WeighBody(bool vertical) {
  return vertical ? HWY_DYNAMIC_DISPATCH(WeighDown) : HWY_DYNAMIC_DISPATCH(WeighAcross);
}

}  // namespace

Buffer AddConvolution(Plan& plan, const Buffer& source, std::span<const float> weights, Edge edge,
                      bool merged_taps) {
  const int radius = static_cast<int>(weights.size()) / 2;
  Image line({2 * radius + 2, 1});
  line.At(0, 0, 0) = static_cast<float>(-radius);
  std::ranges::copy(weights, line.Row(0, 0) + 1);
  if (merged_taps) RoundPairsToSampler(line.Row(0, 0) + 1 + radius, radius);
  const Buffer table = plan.Table("weights", Share(std::move(line)));

  Buffer current = source;
  for (const bool vertical : {true, false}) {
    const char* const name = vertical ? "blur_y" : "blur_x";
    const Buffer next = plan.Create(name, source.shape);
    plan.Add({.name = name,
              .shader = kShader,
              .entry = merged_taps ? "weigh_merged" : "weigh",
              .reads = {current, table},
              .writes = {next},
              .grain = 64,
              .hardware_filtering = merged_taps},
             Weigh{edge, vertical, true},
             vertical ? HWY_DYNAMIC_DISPATCH(WeighDown) : HWY_DYNAMIC_DISPATCH(ConvolveAcross));
    current = next;
  }
  plan.FuseLastTwo(Weigh{edge, true, true}, HWY_DYNAMIC_DISPATCH(ConvolveDownAndAcross));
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
    plan.Add({.name = name,
              .shader = kShader,
              .entry = "weigh",
              .reads = {current, table},
              .writes = {next}},
             Weigh{edge, vertical, false}, WeighBody(vertical));
    current = next;
  }
  return current;
}

Image Resample(const Image& source, const AxisMap& x, const AxisMap& y, Edge edge) {
  const auto along = [&](const Image& from, bool vertical) {
    const Image table = TableFor(vertical ? y : x);
    Image to(Resized(from.shape(), vertical, table.height()));
    const std::array reads = {&from, &table};
    const std::array writes = {&to};
    ParallelFor(to.height(), Image::kPadding, [&](Range rows) {
      WeighBody(vertical)({edge, vertical, false}, {reads, writes}, rows);
    });
    return to;
  };
  const auto [first, second] = VerticalInTurn(source.shape(), y);
  return along(along(source, first), second);
}

}  // namespace lensref
#endif
