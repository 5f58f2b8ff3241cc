// filter.box. A running sum would have to subtract what leaves the window, and rounding would leave
// a trace of every highlight behind it. So each window is put together from partial sums that lie
// wholly inside it, and nothing is ever subtracted.
#include <span>

#include "graph/pass.h"
#include "passes/common/edge.h"
#include "passes/common/scratch.h"

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

struct Box {
  int radius = 4;
  Edge edge = Edge::kClamp;

  void Declare(ParamTable& table) {
    table.Integer("radius", radius, {0, 4096}, "px",
                  "The box is 2 radius + 1 wide; 0 keeps the input");
    DeclareEdge(table, edge);
  }
  int side() const { return 2 * radius + 1; }
};

struct BoxAxis {
  Box params;
  bool vertical;
  LENSREF_CONSTANTS(params, vertical)
};

// The C++ bodies' items are bands of rows in one plane.
int BandHeight(const Box& box) { return box.side() > 256 ? 256 : RoundUp(128, box.side()); }

struct Band {
  Band(const Box& box, const Image& image, int item)
      : plane(item % image.planes()),
        top(item / image.planes() * BandHeight(box)),
        end(std::min(top + BandHeight(box), image.height())) {}
  int plane, top, end;
};

}  // namespace
}  // namespace lensref
#endif

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

void AddRows(const float* a, const float* b, int width, float* sum) {
  for (int x = 0; x < width; x += kLanes) Store(Load(a + x) + Load(b + x), sum + x);
}

class BoxSums {
 public:
  BoxSums(const Box& box, const Image& source)
      : box_(box),
        source_(source),
        width_(source.width()),
        rows_(Scratch({width_ + box.side() + 4 * kLanes,
                       kSuffixes + std::min(box.side(), BandHeight(box))})) {
    std::fill_n(rows_.Row(0, kZeros), RoundUp(width_, kLanes), 0.0f);
  }

  // Where Across expects its row.
  float* line() { return rows_.Row(0, kLevels) + box_.radius; }

  // Sums down the columns, and calls `done(y)` with each row's sums in line(). Of `side` windows in
  // a row, each is a suffix of the first one plus a prefix of what follows (van Herk 1992).
  template <class Done>
  void Down(const Band& band, const Done& done) {
    const int r = box_.radius;
    const float* const zeros = rows_.Row(0, kZeros);
    const auto input = [&](int y) {
      const int index = EdgeIndex(y, source_.height(), box_.edge);
      return index < 0 ? zeros : source_.Row(band.plane, index);
    };
    for (int top = band.top; top < band.end; top += box_.side()) {
      const int count = std::min(box_.side(), band.end - top);
      const float* below = zeros;
      for (int i = 2 * r; i >= 0; --i) {
        float* const suffix = rows_.Row(0, kSuffixes + std::min(i, count - 1));
        AddRows(input(top - r + i), below, width_, suffix);
        below = suffix;
      }
      float* const prefix = rows_.Row(0, kPrefix);
      for (int i = 0; i < count; ++i) {
        AddRows(i > 0 ? input(top + r + i) : zeros, i > 0 ? prefix : zeros, width_, prefix);
        AddRows(rows_.Row(0, kSuffixes + i), prefix, width_, line());
        done(top + i);
      }
    }
  }

  // Sums along line() and divides by the box's area. Level n holds sums of 4^n pixels, and the
  // window takes from each as many as that digit of its side in base 4.
  void Across(float* out) {
    PadRow(line(), width_, box_.radius, box_.edge);
    const float* parts[kMostParts];
    size_t count = 0;
    const float* level = rows_.Row(0, kLevels);
    int left = box_.side();
    for (int n = 0, span = 1; left > 0; ++n, span *= 4) {
      const int digit = left / span <= kMostAtTop ? left / span : left / span % 4;
      for (int i = 0; i < digit; ++i) parts[count++] = level + (left -= span);
      if (left > 0)
        level = SumFours(level, span, width_ + left - 4 * span, rows_.Row(0, kLevels + n + 1));
    }
    SumParts({parts, count}, out);
  }

 private:
  // Rows of the scratch image.
  static constexpr int kZeros = 0, kPrefix = 1, kLevels = 2, kSuffixes = kLevels + 8;
  // One more level costs more than this many parts.
  static constexpr int kMostAtTop = 9;
  static constexpr int kMostParts = 7 * 3 + kMostAtTop;

  static const float* SumFours(const float* level, ptrdiff_t span, int count, float* sums) {
    for (int x = 0; x < count; x += kLanes) {
      const float* const at = level + x;
      Store((Load(at) + Load(at + span)) + (Load(at + 2 * span) + Load(at + 3 * span)), sums + x);
    }
    return sums;
  }

  void SumParts(std::span<const float* const> parts, float* out) const {
    const Vec scale = Splat(1 / static_cast<float>(box_.side() * box_.side()));
    const int width = width_;
    for (int x = 0; x < width; x += 4 * kLanes) {
      Vec sums[] = {Splat(0), Splat(0), Splat(0), Splat(0)};
      for (const float* part : parts) {
        HWY_UNROLL(4)
        for (int j = 0; j < 4; ++j) sums[j] += Load(part + x + j * kLanes);
      }
      HWY_UNROLL(4)
      for (int j = 0; j < 4; ++j) {
        if (x + j * kLanes < width) Store(sums[j] * scale, out + x + j * kLanes);
      }
    }
  }

  const Box box_;
  const Image& source_;
  const int width_;
  Image rows_;
};

void BoxAlongAxis(const BoxAxis& k, const StageIo& io, Range item) {
  const Image& source = io.In(0);
  const Band band(k.params, source, item.begin);
  BoxSums sums(k.params, source);
  if (k.vertical) {
    sums.Down(band, [&](int y) {
      std::copy_n(sums.line(), source.width(), io.Out(0).Row(band.plane, y));
    });
    return;
  }
  for (int y = band.top; y < band.end; ++y) {
    std::copy_n(source.Row(band.plane, y), source.width(), sums.line());
    sums.Across(io.Out(0).Row(band.plane, y));
  }
}

void BoxAlongBoth(const Box& box, const StageIo& io, Range item) {
  const Band band(box, io.In(0), item.begin);
  BoxSums sums(box, io.In(0));
  sums.Down(band, [&](int y) { sums.Across(io.Out(0).Row(band.plane, y)); });
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {
namespace {

HWY_EXPORT(BoxAlongAxis);
HWY_EXPORT(BoxAlongBoth);

void PlanBox(const Box& params, Plan& plan) {
  if (params.radius == 0) return;
  constexpr int kPixelsPerThread = 8;  // RUN in box.hlsl.
  const Box box = {params.side() * plan.info().supersample / 2, params.edge};
  Buffer current = plan.Input(kColour);
  const Shape shape = current.shape;
  for (const bool vertical : {true, false}) {
    const char* const name = vertical ? "sum_y" : "sum_x";
    const Buffer next = plan.Create(name, shape);
    plan.Add({.name = name,
              .shader = "filter/box.hlsl",
              .entry = "box",
              .reads = {current},
              .writes = {next},
              .items = shape.planes() * DivideUp(shape.height, BandHeight(box)),
              .grain = 1,
              .threads = {DivideUp(shape.width, vertical ? 1 : kPixelsPerThread),
                          DivideUp(shape.height, vertical ? kPixelsPerThread : 1)}},
             BoxAxis{box, vertical}, HWY_DYNAMIC_DISPATCH(BoxAlongAxis));
    current = next;
  }
  plan.FuseLastTwo(box, HWY_DYNAMIC_DISPATCH(BoxAlongBoth));
  plan.Output(kColour, current);
}

}  // namespace

PassType BoxPass() {
  return DefinePass<Box, PlanBox>({
      .name = "filter.box",
      .summary = "Moving average over a square",
      .description =
          "Each window is put together from partial sums that lie wholly inside it (van Herk "
          "1992), so the cost hardly depends on the radius and, unlike with a running sum, a "
          "highlight leaves no residue behind it. Highlights become squares.",
      .exercises = {"radius=2", "radius=11,edge=mirror"},
  });
}

}  // namespace lensref
#endif
