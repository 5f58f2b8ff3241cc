// filter.box. A running sum would have to subtract what leaves the window, and rounding would leave
// a trace of every highlight behind it. So each window is put together from partial sums that lie
// wholly inside it, and nothing is ever subtracted.
#include <hwy/cache_control.h>

#include <array>
#include <bit>
#include <utility>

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

// The C++ bodies' items are blocks of rows, one window tall, plane after plane. Blocks that are
// done together share work, but give the same sums as they would apart.
template <class Work>
void ForEachBand(const Box& box, const Image& image, Range blocks, const Work& work) {
  const int per_plane = DivideUp(image.height(), box.side());
  for (int plane = blocks.begin / per_plane; plane * per_plane < blocks.end; ++plane) {
    work(plane, Range{std::max(blocks.begin - plane * per_plane, 0) * box.side(),
                      std::min((blocks.end - plane * per_plane) * box.side(), image.height())});
  }
}

}  // namespace
}  // namespace lensref
#endif

#include "passes/common/lane_shift-inl.h"
#include "passes/common/opaque_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

// The sum of the last `count` vectors, as a suffix of one block of them and a prefix of the next.
class SlidingSum {
 public:
  HWY_INLINE SlidingSum(float* ring, int count)
      : first_(ring), end_(ring + count * kLanes), slot_(ring), prefix_(Splat(0)) {
    std::fill(first_, end_ + kLanes, 0.0f);
  }

  HWY_INLINE Vec Next(Vec value) {
    prefix_ += value;
    Store(value, slot_);
    slot_ += kLanes;
    const Vec sum = prefix_ + Load(slot_);
    if (slot_ == end_) {
      Vec suffix = value;
      for (slot_ -= kLanes; slot_ > first_; slot_ -= kLanes)
        Store(suffix += Load(slot_ - kLanes), slot_ - kLanes);
      prefix_ = Splat(0);
    }
    return sum;
  }

 private:
  float *first_, *end_, *slot_;
  Vec prefix_;
};

// Rows to fetch while another is being worked on.
using Upcoming = std::array<const float*, 2>;

class BoxSums {
 public:
  BoxSums(const Box& box, const Image& source)
      : box_(box),
        source_(source),
        width_(source.width()),
        margin_(RoundUp(box.side(), kLanes)),
        rows_(Scratch({width_ + 2 * margin_ + 4 * kLanes,
                       kSuffixes + std::min(box.side(), source.height())})) {
    std::fill_n(Row(kZeros), RoundUp(width_, kLanes), 0.0f);
  }

  // Where Down leaves a row and Across expects it.
  float* line() { return Row(kLine); }

  // Sums down the columns, and calls `done(y, upcoming)` for each row, with rows to fetch. Of
  // `side` windows in turn, each is a suffix of the first plus a prefix of what follows (van Herk).
  template <class Done>
  void Down(int plane, Range rows, const Done& done) {
    const int r = box_.radius;
    const auto input = [&](int y) {
      const int index = EdgeIndex(y, source_.height(), box_.edge);
      return index < 0 ? Row(kZeros) : source_.Row(plane, index);
    };
    for (int top = rows.begin; top < rows.end; top += box_.side()) {
      const int count = std::min(box_.side(), rows.end - top);
      const float* below = Row(kZeros);
      for (int i = 2 * r; i >= 0; --i) {
        float* const suffix = Row(kSuffixes + std::min(i, count - 1));
        const bool kept = top > rows.begin && i < count - 1;
        Add(kept ? Row(kSuffixes + i) : input(top - r + i), below, suffix);
        below = suffix;
      }
      for (int i = 0; i < count; ++i) {
        Advance(i > 0 ? input(top + r + i) : Row(kZeros), i);
        done(top + i, {input(top + r + i + 1), Row(kSuffixes + std::min(i + 1, count - 1))});
      }
    }
  }

  // Sums along line() and divides by the box's area. A window is some whole vectors' worth of
  // pixels and then a remainder, both of which are summed by doubling. The caller must FlushStream.
  void Across(float* out, Upcoming upcoming) {
    PadRow(line(), width_, box_.radius, box_.edge);
    const int side = box_.side(), width = width_;
    const float* const ends = line() + box_.radius;
    const Vec scale = Splat(1 / static_cast<float>(side * side));
    SlidingSum wholes(Row(kRing) - margin_, side / kLanes);
    Vec sum_before[kSteps + 1], remainder_before[kSteps];
    HWY_UNROLL(4)
    for (int step = 0; step < kSteps; ++step) sum_before[step] = remainder_before[step] = Splat(0);
    sum_before[kSteps] = Splat(0);
    for (int x = -margin_; x < width; x += kLanes) {
      Vec sum = Load(ends + x);
      Vec remainder = sum;  // The side is odd.
      HWY_UNROLL(4)
      for (int step = 0; step < kSteps; ++step) {
        if (step > 0 && (side & 1 << step) != 0) {
          remainder = sum + ShiftedBack(std::exchange(remainder_before[step], remainder), remainder,
                                        1 << step);
        }
        sum += ShiftedBack(std::exchange(sum_before[step], sum), sum, 1 << step);
      }
      if (side > kLanes)
        remainder +=
            wholes.Next(ShiftedBack(std::exchange(sum_before[kSteps], sum), sum, side % kLanes));
      if (x < 0) continue;
      for (const float* row : upcoming) hwy::Prefetch(row + x);
      hn::Stream(remainder * scale, kF, out + x);
    }
  }

 private:
  enum ScratchRow { kZeros, kPrefix, kLine, kRing, kSuffixes };
  static constexpr int kSteps = std::countr_zero(static_cast<unsigned>(kLanes));

  float* Row(int i) { return rows_.Row(0, i) + margin_; }

  void Add(const float* a, const float* b, float* sum) const {
    for (int x = 0, width = width_; x < width; x += kLanes)
      Store(Load(a + x) + Load(b + x), sum + x);
  }

  // Makes window i of a block. The row that enters is kept for the next block, in the place of the
  // suffix that was used last, which is still in the cache.
  void Advance(const float* entering, int i) {
    const float* const so_far = Row(i > 0 ? kPrefix : kZeros);
    const float* const suffix = Row(kSuffixes + i);
    float* const kept = Row(i > 0 ? kSuffixes + i - 1 : kPrefix);
    float* const prefix = Row(kPrefix);
    float* const sums = line();
    for (int x = 0, width = width_; x < width; x += kLanes) {
      const Vec value = Load(entering + x);
      const Vec sum = Load(so_far + x) + value;
      Store(value, kept + x);
      Store(sum, prefix + x);
      Store(Load(suffix + x) + sum, sums + x);
    }
  }

  const Box box_;
  const Image& source_;
  const int width_;
  const int margin_;
  Image rows_;
};

void BoxAlongAxis(const BoxAxis& k, const StageIo& io, Range blocks) {
  const Image& source = io.In(0);
  Image& result = io.Out(0);
  BoxSums sums(k.params, source);
  ForEachBand(k.params, source, blocks, [&](int plane, Range rows) {
    if (k.vertical) {
      return sums.Down(plane, rows, [&](int y, Upcoming) {
        std::copy_n(sums.line(), source.width(), result.Row(plane, y));
      });
    }
    for (int y = rows.begin; y < rows.end; ++y) {
      std::copy_n(source.Row(plane, y), source.width(), sums.line());
      sums.Across(result.Row(plane, y),
                  {source.Row(plane, std::min(y + 1, rows.end - 1)), sums.line()});
    }
  });
  hwy::FlushStream();
}

void BoxAlongBoth(const Box& box, const StageIo& io, Range blocks) {
  BoxSums sums(box, io.In(0));
  ForEachBand(box, io.In(0), blocks, [&](int plane, Range rows) {
    FilterUnlessOpaque(io.In(0), io.Out(0), plane, rows, box.radius, box.edge, [&](Range some) {
      sums.Down(plane, some,
                [&](int y, Upcoming upcoming) { sums.Across(io.Out(0).Row(plane, y), upcoming); });
    });
  });
  hwy::FlushStream();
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
  const int blocks = shape.planes() * DivideUp(shape.height, box.side());
  for (const bool vertical : {true, false}) {
    const char* const name = vertical ? "sum_y" : "sum_x";
    const Buffer next = plan.Create(name, shape);
    plan.Add({.name = name,
              .shader = "filter/box.hlsl",
              .entry = "box",
              .reads = {current},
              .writes = {next},
              .items = blocks,
              .grain = DivideUp(blocks, 4 * ThreadCount()),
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
