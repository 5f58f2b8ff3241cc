// The C++ bodies of AddConvolution. Two pixels that share a weight are added before they are
// multiplied, which halves the multiplications.
#include <hwy/cache_control.h>

#include <utility>
#include <vector>

#include "passes/common/lane_shift-inl.h"
#include "passes/common/row_filter-inl.h"
#include "passes/common/scratch.h"
#include "passes/common/separable_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

// A filter for row_filter-inl.h.
class Convolution {
 public:
  // With `in_place`, it keeps a window of the source's last rows, so that they may be overwritten.
  Convolution(const Image& source, const Image& table, Edge edge, bool in_place = false)
      : source_(source),
        edge_(edge),
        width_(source_.width()),
        radius_(table.width() / 2 - 1),
        weights_(table.Row(0, 0) + 1 + radius_),
        margin_(RoundUp(radius_, kLanes) + (kVectors + 1) * kLanes),
        window_(in_place ? 2 * radius_ + kGroup : 0),
        rows_(Scratch({width_ + 2 * margin_, kGroup + 1 + window_})),
        inputs_(2 * radius_ + 2 * kGroup) {
    std::fill_n(Line(kGroup), RoundUp(width_, kLanes), 0.0f);
  }

  int radius() const { return radius_; }
  float* Line(int i) { return rows_.Row(0, i) + margin_; }

  template <class Done>
  void Down(int plane, Range rows, const Done& done) {
    int kept = 0;
    for (int top = rows.begin; top < rows.end; top += kGroup) {
      for (; window_ > 0 && kept < std::min(top + radius_ + kGroup, source_.height()); ++kept)
        std::copy_n(source_.Row(plane, kept), width_, InWindow(kept));
      for (int i = 0; i < std::ssize(inputs_); ++i) {
        const int index = EdgeIndex(top - radius_ + i, source_.height(), edge_);
        inputs_[i] = index < 0     ? Line(kGroup)
                     : i < window_ ? InWindow(index)
                                   : source_.Row(plane, index);
      }
      SumGroup();
      for (int i = 0; i < std::min(kGroup, rows.end - top); ++i)
        done(top + i, Line(i), inputs_[2 * radius_ + kGroup + i]);
    }
  }

  void Across(float* line, float* out, const float* upcoming) const {
    PadRow(line, width_, radius_, edge_);
    const float* const weights = weights_;
    const int width = width_, radius = radius_;
    const bool cached = window_ > 0;
    Vec odd_before = Splat(0);
    for (int x = -kLanes; x < width; x += kVectors * kLanes) {
      // One load serves an even tap and an odd one, whose sum comes out a pixel early.
      Vec even[kVectors], odd[kVectors], left[kVectors];
      const auto load = [&](int i, int tap) HWY_ATTR { return Load(line + x + i * kLanes + tap); };
      HWY_UNROLL(4)
      for (int i = 0; i < kVectors; ++i) {
        left[i] = load(i, 0);
        even[i] = left[i] * Splat(weights[0]);
        odd[i] = Splat(0);
      }
      for (int first = 0; first + 2 <= radius; first += kLanes) {
        const Stretch<kVectors> before(line + x - first - kLanes), after(line + x + first);
        for (int tap = 2; tap <= std::min(kLanes, radius - first); tap += 2) {
          HWY_UNROLL(4)
          for (int i = 0; i < kVectors; ++i) {
            const Vec right = after.At(i, tap);
            odd[i] = hn::MulAdd(left[i] + right, Splat(weights[first + tap - 1]), odd[i]);
            left[i] = before.At(i, kLanes - tap);
            even[i] = hn::MulAdd(left[i] + right, Splat(weights[first + tap]), even[i]);
          }
        }
      }
      HWY_UNROLL(4)
      for (int i = 0; i < kVectors; ++i) {
        if (radius % 2 == 1)
          odd[i] = hn::MulAdd(left[i] + load(i, radius + 1), Splat(weights[radius]), odd[i]);
        const Vec sum = even[i] + ShiftedBack(std::exchange(odd_before, odd[i]), odd[i], 1);
        StreamInRow(sum, x, i, width, out, upcoming, cached);
      }
    }
  }

 private:
  // Rows that are made together, so that each source row is loaded once for them all.
  static constexpr int kGroup = kLanes == 16 ? 8 : 4;
  // As many as there are registers for.
  static constexpr int kVectors = kLanes == 16 ? 4 : 3;

  float* InWindow(int y) { return Line(kGroup + 1 + y % window_); }

  void SumGroup() {
    const float* const* const rows = inputs_.data() + radius_;
    const float* const weights = weights_;
    float* const lines = Line(0);
    const ptrdiff_t stride = rows_.stride();
    for (int x = 0, width = width_, radius = radius_; x < width; x += kLanes) {
      // Rings of the rows that lie `tap` above and below the group's.
      Vec above[kGroup], below[kGroup], sums[kGroup];
      HWY_UNROLL(8)
      for (int i = 0; i < kGroup; ++i) {
        above[i] = below[i] = Load(rows[i] + x);
        sums[i] = above[i] * Splat(weights[0]);
      }
      for (int first = 0; first < radius; first += kGroup) {
        HWY_UNROLL(8)
        for (int turn = 1; turn <= kGroup; ++turn) {
          const int tap = first + turn;
          if (tap > radius) break;
          above[kGroup - turn] = Load(rows[-tap] + x);
          below[turn - 1] = Load(rows[kGroup - 1 + tap] + x);
          HWY_UNROLL(8)
          for (int i = 0; i < kGroup; ++i) {
            const Vec pair = above[(i + kGroup - turn) % kGroup] + below[(i + turn) % kGroup];
            sums[i] = hn::MulAdd(pair, Splat(weights[tap]), sums[i]);
          }
        }
      }
      HWY_UNROLL(8)
      for (int i = 0; i < kGroup; ++i) Store(sums[i], lines + i * stride + x);
    }
  }

  const Image& source_;
  const Edge edge_;
  const int width_, radius_;
  const float* const weights_;  // From the centre outwards.
  const int margin_, window_;
  Image rows_;  // The lines, a row of zeros, and the window.
  std::vector<const float*> inputs_;
};

void ConvolveAxis(const AxisWeights& k, const WeighIo& io, Range rows) {
  Convolution convolution(*io.source, *io.table, k.edge);
  for (int plane = 0; plane < io.result->planes(); ++plane)
    FilterOneAxis(convolution, k.vertical, *io.source, *io.result, plane, rows);
  hwy::FlushStream();
}

void ConvolveBoth(const BothAxes& k, const WeighIo& io, Range rows) {
  Convolution convolution(*io.source, *io.table, k.edge);
  for (int plane = 0; plane < io.result->planes(); ++plane)
    FilterBothAxes(convolution, convolution.radius(), k.edge, k.opaque, *io.source, *io.result,
                   plane, rows);
  hwy::FlushStream();
}

void ConvolvePlanes(const BothAxes& k, const Image& table, Image& image, Range planes) {
  Convolution convolution(image, table, k.edge, /*in_place=*/true);
  for (int plane = planes.begin; plane < planes.end; ++plane) {
    // Every row of such alpha comes out alike, and mostly as it was.
    const bool alike = k.opaque && plane + 1 == image.planes() && k.edge != Edge::kConstant;
    convolution.Down(plane, {0, alike ? 1 : image.height()},
                     [&](int y, float* line, const float* upcoming) {
                       convolution.Across(line, image.Row(plane, y), upcoming);
                     });
    if (!alike || IsOpaque(image, plane, 0, k.edge, [](int) {})) continue;
    for (int y = 1; y < image.height(); ++y) RepeatRow(image, plane, 0, y);
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(ConvolveAxis);
HWY_EXPORT(ConvolveBoth);
HWY_EXPORT(ConvolvePlanes);

void ConvolveAlongAxis(const AxisWeights& k, const WeighIo& io, Range rows) {
  HWY_DYNAMIC_DISPATCH(ConvolveAxis)(k, io, rows);
}

void ConvolveInPlace(const BothAxes& k, const Image& table, Image& image, Range planes) {
  HWY_DYNAMIC_DISPATCH(ConvolvePlanes)(k, table, image, planes);
}

void ConvolveBothAxes(const BothAxes& k, const WeighIo& io, Range rows) {
  HWY_DYNAMIC_DISPATCH(ConvolveBoth)(k, io, rows);
}

}  // namespace lensref
#endif
