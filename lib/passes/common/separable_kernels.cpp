#include "passes/common/separable_kernels.h"

#include <hwy/cache_control.h>

#include <array>
#include <utility>

#include "passes/common/scratch.h"

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

// Rows of the result that are made together, so that each source row is loaded once for them all.
constexpr int kGroup = 4;

// A source row, and its weight in each row of a group.
struct Term {
  int index;  // Before the edge mode.
  const float* row;
  std::array<float, kGroup> weights;
};

std::vector<Term> TermsOfGroup(const AxisWeights& k, const StageIo& io, int plane, Range group) {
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
    Term& term = terms.emplace_back(Term{i, source.Row(plane, index), {}});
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

#include "passes/common/lane_shift-inl.h"
#include "passes/common/opaque_rows-inl.h"
#include "passes/common/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

// Where one group's sums go.
struct GroupRows {
  std::array<float*, kGroup> rows;
  bool streamed;  // Past the cache. The caller must FlushStream.
};

template <int kVectors>
HWY_INLINE void SumTermsAt(std::span<const Term> terms, bool resume, int x, const GroupRows& out) {
  Vec sums[kGroup * kVectors];
  const auto place = [&](int i) { return out.rows[i % kGroup] + x + i / kGroup * kLanes; };
  HWY_UNROLL(16)
  for (int i = 0; i < kGroup * kVectors; ++i) sums[i] = resume ? Load(place(i)) : Splat(0);
  for (const Term& term : terms) {
    HWY_UNROLL(16)
    for (int i = 0; i < kGroup * kVectors; ++i) {
      const Vec value = Load(term.row + x + i / kGroup * kLanes);
      sums[i] = hn::MulAdd(value, Splat(term.weights[i % kGroup]), sums[i]);
    }
  }
  HWY_UNROLL(16)
  for (int i = 0; i < kGroup * kVectors; ++i)
    out.streamed ? hn::Stream(sums[i], kF, place(i)) : Store(sums[i], place(i));
}

// Meanwhile fetches `upcoming`: the hardware cannot foresee reads that move from row to row.
void SumSomeTerms(std::span<const Term> terms, std::span<const Term> upcoming, bool resume,
                  int width, const GroupRows out) {
  constexpr int kVectors = kLanes == 16 ? 4 : 2;  // As many as there are registers for.
  int x = 0;
  for (; x + (kVectors - 1) * kLanes < width; x += kVectors * kLanes) {
    for (const Term& term : upcoming) {
      HWY_UNROLL(4)
      for (int i = 0; i < kVectors * kLanes; i += Image::kPadding) hwy::Prefetch(term.row + x + i);
    }
    SumTermsAt<kVectors>(terms, resume, x, out);
  }
  for (; x < width; x += kLanes) SumTermsAt<1>(terms, resume, x, out);
}

// Makes `rows` of one plane, group by group. `place(group)` says where, and `done(group)` follows.
template <class Place, class Done>
void WeighGroups(const AxisWeights& k, const StageIo& io, int plane, Range rows, const Place& place,
                 const Done& done) {
  constexpr size_t kRowsAtOnce = 24;
  const auto group_at = [&](int top) { return Range{top, std::min(top + kGroup, rows.end)}; };
  std::vector<Term> next = TermsOfGroup(k, io, plane, group_at(rows.begin));
  for (int top = rows.begin; top < rows.end; top += kGroup) {
    const std::vector<Term> terms = std::exchange(next, {});
    if (top + kGroup < rows.end) next = TermsOfGroup(k, io, plane, group_at(top + kGroup));
    std::span<const Term> fresh = next;
    while (!fresh.empty() && !terms.empty() && fresh.front().index <= terms.back().index)
      fresh = fresh.subspan(1);

    GroupRows out = place(group_at(top));
    const size_t parts = std::max<size_t>(1, (terms.size() + kRowsAtOnce - 1) / kRowsAtOnce);
    out.streamed = out.streamed && parts == 1;
    for (size_t i = 0; i < parts; ++i) {
      const auto part = [&](std::span<const Term> all) {
        return all.first(all.size() * (i + 1) / parts).subspan(all.size() * i / parts);
      };
      SumSomeTerms(part(terms), part(fresh), i > 0, io.In(0).width(), out);
    }
    done(group_at(top));
  }
  hwy::FlushStream();
}

void WeighDown(const AxisWeights& k, const StageIo& io, Range rows) {
  Image& result = io.Out(0);
  Image spare = Scratch({result.width(), 1});
  for (int plane = 0; plane < result.planes(); ++plane) {
    const auto place = [&](Range group) {
      GroupRows out = {.streamed = result.height() > io.In(0).height()};
      for (int i = 0; i < kGroup; ++i)
        out.rows[i] =
            group.begin + i < group.end ? result.Row(plane, group.begin + i) : spare.Row(0, 0);
      return out;
    };
    WeighGroups(k, io, plane, rows, place, [](Range) {});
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

void WeighAcross(const AxisWeights& k, const StageIo& io, Range rows) {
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

// Rows with room on both sides for a convolution's taps.
class PaddedRows {
 public:
  PaddedRows(const Image& table, int width)
      : weights_(table.Row(0, 0) + 1),
        width_(width),
        radius_(table.width() / 2 - 1),
        margin_(RoundUp(radius_, kLanes) + 5 * kLanes),
        rows_(Scratch({width + 2 * margin_, kGroup})) {}

  float* Row(int i) { return rows_.Row(0, i) + margin_; }

  // The caller must FlushStream.
  void Convolve(int i, Edge edge, float* out) {
    constexpr int kVectors = kLanes == 16 ? 4 : 2;
    PadRow(Row(i), width_, radius_, edge);
    const float* const row = Row(i) - radius_ + kPhases - 1;
    const float* const weights = weights_;
    const int width = width_, taps = 2 * radius_ + 1;
    Vec sums[kPhases * (1 + kVectors)];  // Those of the vector before come first.
    SumPhases<1>(row - kLanes, weights, taps, sums);
    for (int x = 0; x < width; x += kVectors * kLanes) {
      SumPhases<kVectors>(row + x, weights, taps, sums + kPhases);
      HWY_UNROLL(4)
      for (int j = 0; j < kVectors; ++j) {
        if (x + j * kLanes < width)
          hn::Stream(JoinPhases(sums + j * kPhases, sums + (j + 1) * kPhases), kF,
                     out + x + j * kLanes);
      }
      HWY_UNROLL(4)
      for (int phase = 0; phase < kPhases; ++phase) sums[phase] = sums[kVectors * kPhases + phase];
    }
  }

 private:
  // One load serves four taps in a row. Each goes to a sum of its own, and the four sums are
  // shifted into line at the end.
  static constexpr int kPhases = 4;

  template <int kVectors, int kTaps>
  static HWY_INLINE void AddTaps(const float* row, const float* weights, Vec* sums) {
    HWY_UNROLL(16)
    for (int i = 0; i < kVectors * kTaps; ++i) {
      Vec& sum = sums[i / kTaps * kPhases + i % kTaps];
      sum = hn::MulAdd(Load(row + i / kTaps * kLanes), Splat(weights[i % kTaps]), sum);
    }
  }

  template <int kVectors>
  static HWY_INLINE void SumPhases(const float* row, const float* weights, int taps, Vec* sums) {
    HWY_UNROLL(16)
    for (int i = 0; i < kVectors * kPhases; ++i) sums[i] = Splat(0);
    int tap = 0;
    for (; tap + kPhases <= taps; tap += kPhases)
      AddTaps<kVectors, kPhases>(row + tap, weights + tap, sums);
    if (taps - tap == 1) {
      AddTaps<kVectors, 1>(row + tap, weights + tap, sums);
    } else {
      AddTaps<kVectors, 3>(row + tap, weights + tap, sums);
    }
  }

  static HWY_INLINE Vec JoinPhases(const Vec* before, const Vec* sums) {
    return (ShiftedBack(before[0], sums[0], 3) + ShiftedBack(before[1], sums[1], 2)) +
           (ShiftedBack(before[2], sums[2], 1) + sums[3]);
  }

  const float* weights_;
  int width_, radius_, margin_;
  Image rows_;
};

void ConvolveAcross(const AxisWeights& k, const StageIo& io, Range rows) {
  Image& result = io.Out(0);
  PaddedRows padded(io.In(1), result.width());
  for (int plane = 0; plane < result.planes(); ++plane) {
    for (int y = rows.begin; y < rows.end; ++y) {
      std::copy_n(io.In(0).Row(plane, y), result.width(), padded.Row(0));
      padded.Convolve(0, k.edge, result.Row(plane, y));
    }
  }
  hwy::FlushStream();
}

void ConvolveDownAndAcross(const AxisWeights& k, const StageIo& io, Range rows) {
  Image& result = io.Out(0);
  PaddedRows padded(io.In(1), result.width());
  const GroupRows out = {{padded.Row(0), padded.Row(1), padded.Row(2), padded.Row(3)}, false};
  for (int plane = 0; plane < result.planes(); ++plane) {
    const auto across = [&](Range group) {
      for (int y = group.begin; y < group.end; ++y)
        padded.Convolve(y - group.begin, k.edge, result.Row(plane, y));
    };
    FilterUnlessOpaque(
        io.In(0), result, plane, rows, io.In(1).width() / 2 - 1, k.edge,
        [&](Range some) { WeighGroups(k, io, plane, some, [&](Range) { return out; }, across); });
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(WeighDown);
HWY_EXPORT(WeighAcross);
HWY_EXPORT(ConvolveAcross);
HWY_EXPORT(ConvolveDownAndAcross);

void WeighAlongAxis(const AxisWeights& k, const StageIo& io, Range rows) {
  if (k.vertical) return HWY_DYNAMIC_DISPATCH(WeighDown)(k, io, rows);
  if (k.sliding) return HWY_DYNAMIC_DISPATCH(ConvolveAcross)(k, io, rows);
  HWY_DYNAMIC_DISPATCH(WeighAcross)(k, io, rows);
}

void ConvolveBothAxes(const AxisWeights& k, const StageIo& io, Range rows) {
  HWY_DYNAMIC_DISPATCH(ConvolveDownAndAcross)(k, io, rows);
}

}  // namespace lensref
#endif
